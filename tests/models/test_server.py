import json
import logging
import traceback

import pytest
from pictures import ANSWER, QUESTION
from served import HANG, cell_box, completion

from cellsight import Agent, CellsightError, InputError, ModelError
from cellsight.apps.cli import main
from cellsight.models.backend import NODES
from cellsight.models.bundle import WEIGHTS, AdapterRecord
from cellsight.models.vision import server as backend
from cellsight.models.vision.bundle import VisionManifest
from cellsight.tables.errors import ReplyError

KEY = "sk-test-0123456789"


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(backend._RETRIES, "backoff_factor", 0)


@pytest.fixture
def bundle(tmp_path):
    manifest = VisionManifest.without_adapters("base")
    for node in NODES:
        (tmp_path / node).mkdir()
        (tmp_path / node / WEIGHTS).touch()
        manifest.tasks[node] = node
        manifest.adapters[node] = AdapterRecord(base_model="base", data={}, settings={}, scores={})
    manifest.save(tmp_path)
    return tmp_path


VLLM = {"/v1/models": (200, {"data": [{"id": name} for name in ("mock", *NODES)]})}


@pytest.mark.parametrize(("setting", "reflector"), [("decoupled", "reflect"), ("prompted-reflection", "mock")])
def test_vllm_gets_the_adapter_as_the_model(setting, reflector, served_agent, bundle, table_file):
    agent, server = served_agent({"adapters": bundle, "setting": setting}, listings=VLLM)
    agent.invoke(table_file, QUESTION)
    assert [request["model"] for request in server.requests] == ["locate", "crop_verify", "reason", reflector, "mock"]
    assert all(request["temperature"] == 0 and request["key"] is None for request in server.requests)


def test_llama_cpp_gets_a_scale_for_each_adapter(served_agent, bundle, table_file):
    loaded = [{"id": number, "path": f"loras/{node}.gguf"} for number, node in enumerate(NODES)]
    agent, server = served_agent({"adapters": bundle}, listings={"/lora-adapters": (200, loaded)})
    agent.invoke(table_file, QUESTION)
    assert [[at["id"] for at in request["lora"] if at["scale"]] for request in server.requests] == [
        [0],
        [1],
        [2],
        [3],
        [],
    ]


def test_a_server_without_the_adapters_is_not_asked(served_agent, bundle, table_file):
    agent, server = served_agent({"adapters": bundle})
    with pytest.raises(ModelError, match="serves no adapter named locate"):
        agent.invoke(table_file, QUESTION)
    assert not server.requests


@pytest.mark.parametrize(
    ("reply", "error", "cause", "tries"),
    [
        (completion(None, refusal=f"not with {KEY}"), ReplyError, "refused to reply", 1),
        (completion("", "content_filter"), ReplyError, "content filter", 1),
        (completion(" \n"), ReplyError, "is empty", 1),
        (completion("[cell] (1,2)(3,4", "length"), ReplyError, "cut off; max_tokens is 512", 1),
        ((200, {"choices": [], "echo": KEY}), ReplyError, "other than a chat completion", 1),
        ((400, {"error": "the prompt is too long"}), ReplyError, "400.*too long", 1),
        ((401, {"error": f"{KEY} is no key"}), ModelError, r"401.*\[key\] is no key", 1),
        ((307, {}), ModelError, "307", 1),
        ((503, {}), ModelError, "503", 3),
        (HANG, ModelError, "did not reply within 0.5 s", 3),
    ],
)
def test_each_failure_is_named_without_the_key(reply, error, cause, tries, served_agent, table_file, caplog):
    caplog.set_level(logging.DEBUG)
    agent, server = served_agent({"api_key": KEY, "timeout": 0.5 if reply is HANG else 60}, locate=[reply])
    with pytest.raises(error, match=cause) as raised:
        agent.invoke(table_file, QUESTION)
    assert [request["key"] for request in server.requests] == [f"Bearer {KEY}"] * tries
    assert KEY not in "".join(traceback.format_exception(raised.value)) + caplog.text


def test_a_busy_server_is_tried_again(served_agent, table_file):
    agent, _ = served_agent(reason=[(429, {}), (503, {}), "Program: at(r2, c1)"])
    assert agent.invoke(table_file, QUESTION).answer == ANSWER


def test_a_server_that_has_gone_is_named(served_agent, table_file):
    agent, server = served_agent()
    server.close()
    with pytest.raises(ModelError, match=f"{server.url} cannot be reached"):
        agent.invoke(table_file, QUESTION)


def test_the_key_reaches_no_result(served_agent, table_file, monkeypatch):
    monkeypatch.setenv(backend.KEY_VARIABLE, KEY)
    agent, server = served_agent(reason=[f"Steps: {KEY}\nProgram: at(r2, c1)"])
    result = agent.invoke(table_file, QUESTION)
    assert server.requests[0]["key"] == f"Bearer {KEY}"
    assert KEY not in result.model_dump_json() + repr(vars(agent))


@pytest.mark.parametrize(
    "options",
    [
        {"server": f"http://me:{KEY}@127.0.0.1/v1"},
        {"server": f"http://127.0.0.1/v1?key={KEY}"},
        {"server": "127.0.0.1:port"},
        {"server": "http://127.0.0.1/v1", "api_key": f"{KEY}\nmore"},
    ],
)
def test_an_unusable_address_or_key_is_refused_unquoted(options):
    with pytest.raises(CellsightError) as raised:
        Agent("mock", **options)
    assert (raised.type, KEY in str(raised.value)) == (InputError, False)


@pytest.fixture
def run_served(mock_server, one_reader, table_file, tmp_path, capsys):
    """Runs a command on a list of two questions, and gives its status and output."""
    row = {"file": str(table_file), "question": QUESTION, "answer": ANSWER}
    (tmp_path / "list.jsonl").write_text(f"{json.dumps(row | {'answer_boxes': [cell_box(2, 1)]})}\n{json.dumps(row)}")

    def run(command, *arguments, **scripts):
        served = ["--model", "mock", "--server", mock_server(**scripts).url, "--max-pixels", "90000"]
        return main([command, str(tmp_path / "list.jsonl"), *map(str, arguments), *served]), capsys.readouterr().out

    return run


def test_a_cut_off_reply_fails_only_its_row_of_a_batch(run_served, tmp_path):
    status, _ = run_served("batch", "-o", tmp_path / "out.jsonl", reason=[completion("at(", "length"), "at(r2, c1)"])
    first, second = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert (status, "cut off" in first["error"], second["verdict"]) == (0, True, "verified")


def test_eval_scores_the_boxes_as_written_and_as_snapped(run_served):
    located = json.loads(run_served("eval", "--json")[1])["located_iou"]
    assert 0.5 < located["written"]["mean"] < 0.7 < 0.9 < located["snapped"]["mean"]
    assert "snapped" in run_served("eval")[1]


def test_eval_gives_the_true_boxes_to_the_questions_that_have_them(run_served):
    scores = json.loads(run_served("eval", "--json", "--setting", "true-boxes", locate=[(401, {})])[1])
    assert (scores["questions"], scores["accuracy"]) == (1, 100)
