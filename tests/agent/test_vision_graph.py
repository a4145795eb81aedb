import pytest
from langgraph.checkpoint.memory import InMemorySaver
from pictures import ANSWER, QUESTION
from PIL import Image
from served import boxed, cell_box

from cellsight import Agent, InputError, ModelError, Result
from cellsight.tables.reading.document import Document

FIRST_PASS = ["read", "locate", "crop_verify", "reason", "reflect"]
STOCK = {"locate": [boxed(2, 2)], "reason": ["Program: at(r2, c2)", "Program: at(r2, c1)"]}


def path_of(result):
    return [step.node for step in result.trace]


def test_a_box_is_snapped_and_its_cell_is_the_evidence(served_agent, table_file):
    agent, server = served_agent()
    result = agent.invoke(table_file, QUESTION)
    assert (result.answer, result.verdict, path_of(result)) == (ANSWER, "verified", [*FIRST_PASS, "verdict"])
    (anchor,) = result.anchors
    assert anchor.written.iou(cell_box(2, 1)) < 0.7 < 0.9 < anchor.box.iou(cell_box(2, 1))
    assert [(item.text, item.box) for item in result.evidence if item.label == "cell"] == [(ANSWER, anchor.box)]
    prompts = {request["task"]: request["prompt"] for request in server.requests}
    assert prompts["reason"].endswith("Pears (r2) | Price (c1) = 27")
    assert prompts["crop_verify"].endswith("#1 [cell] Pears (r2) | Price (c1)")
    assert Result.model_validate_json(result.model_dump_json()).anchors == result.anchors


DOUBTS = {
    "reads no cell": {"reason": ["Program: 27"]},
    "'3' is not in the question": {"reason": ["Program: add(at(r2, c1), 3)"], "direct": ["30"]},
    "does not speak of [Plums]": {"locate": [boxed(3, 1)], "reason": ["at(r3, c1)"], "direct": ["45"]},
    "fits [Price] better than [Stock]": STOCK | {"direct": ["85"]},
    "wrong operation": {"reflect": ["That looks correct to me, or perhaps not"]},
    "[Pears] was not located": {"locate": [boxed(3, 1)]},
    "no evidence was located": {"crop_verify": ["1: 27\nno"]},
    "by the model as '21'": {"crop_verify": ["1: 21\nyes"]},
    "the model answers '45'": {"direct": ["Program: 45"]},
    "'__import__' is not an operation": {"reason": ["Program: __import__('os')"]},
}


@pytest.mark.parametrize("doubt", DOUBTS)
def test_the_models_own_word_verifies_nothing(doubt, served_agent, table_file):
    agent, _ = served_agent({"max_rounds": 1}, **{"correct": ["I give up"]} | DOUBTS[doubt])
    result = agent.invoke(table_file, QUESTION)
    assert (result.verdict, result.confidence < 0.5) == ("unverified", True)
    assert doubt in result.reason


def test_a_yes_does_not_answer_a_choice(served_agent, table_file):
    claim = ["Program: any(over(at(r2, c1), at(r1, c1)))"]
    agent, _ = served_agent(reason=claim, correct=["I give up"], direct=["any(over(27, 12))"])
    request = {"image": table_file, "boxes": [cell_box(1, 1), cell_box(2, 1)]}
    assert agent.invoke(request, "Is the Price of Pears over that of Apples?").verdict == "verified"
    assert agent.invoke(request, "Is the Price of Pears or Apples higher?").verdict == "unverified"


def test_two_ocr_readings_that_disagree_end_the_run(served_agent, table_file, monkeypatch):
    monkeypatch.setattr(Document, "reread", lambda _, cells: ["21"] * len(cells))
    result = served_agent()[0].invoke(table_file, QUESTION)
    assert (result.verdict, path_of(result)) == ("unverified", [*FIRST_PASS, "verdict"])
    assert "'21'" in result.reason


def test_failed_evidence_is_located_again(served_agent, table_file):
    agent, server = served_agent(locate=[boxed(1, 1), boxed(2, 1)], crop_verify=["1: 12\nno", "1: 27\nyes"])
    result = agent.invoke(table_file, QUESTION)
    assert (result.verdict, server.tasks[:4]) == ("verified", ["locate", "crop_verify"] * 2)
    assert "Rejected: [cell]" in server.requests[2]["prompt"]


def test_a_correction_on_the_same_evidence(served_agent, table_file):
    result = served_agent(reason=["Program: at(r2, c1"])[0].invoke(table_file, QUESTION)
    assert (result.verdict, path_of(result)) == ("corrected", [*FIRST_PASS, "correct", "reflect", "verdict"])


def test_a_correction_that_needs_other_cells_has_them_verified(served_agent, table_file):
    result = served_agent(**STOCK, crop_verify=["1: 85\nyes", "1: 27\nyes"])[0].invoke(table_file, QUESTION)
    assert (result.first_answer, result.answer, result.verdict) == ("85", ANSWER, "corrected")
    assert path_of(result) == [*FIRST_PASS, "correct", "crop_verify", "reason", "reflect", "verdict"]


def test_a_refusal_that_reflection_upholds_is_not_corrected_to_the_nearest_cell(served_agent, table_file):
    result = served_agent(reason=["Program: unanswerable()"])[0].invoke(table_file, "What is the Price of Figs?")
    assert (result.answer, result.verdict, path_of(result)) == (None, "unanswerable", [*FIRST_PASS, "verdict"])


def test_with_no_grid_arithmetic_is_still_executed(served_agent):
    agent, server = served_agent(reason=["Steps: #1 less 0.1, so 5\nProgram: subtract(27.3, 0.1)"])
    result = agent.invoke(Image.new("RGB", (300, 200), "white"), "What is the price, less 0.1?")
    assert (result.answer, result.verdict) == ("27.2", "unverified")
    assert [(item.box, item.text) for item in result.evidence] == [(cell_box(2, 1, 8), "27")]
    assert ("no grid" in result.reason, "correct" in server.tasks) == (True, False)


@pytest.mark.parametrize(("setting", "tasks"), [("zero-shot", ["plain"]), ("end-to-end", ["direct"])])
def test_the_settings_without_boxes_make_one_call(setting, tasks, served_agent, table_file):
    agent, server = served_agent({"setting": setting})
    result = agent.invoke(table_file, QUESTION)
    assert (result.answer, result.verdict, server.tasks) == (ANSWER, "unverified", tasks)


def test_given_boxes_that_fill_a_column_become_one_anchor(served_agent, table_file):
    agent, server = served_agent({"max_rounds": 0}, reason=["Program: sum(c1)"])
    boxes = [list(cell_box(row, 1)) for row in (1, 2, 3)]
    result = agent.invoke({"image": table_file, "question": "What do all cost?", "boxes": boxes})
    assert (result.answer, server.tasks) == ("84", ["reason"])
    assert result.trace[3].received.startswith("#1 [column]") and "#2" not in result.trace[3].received


def test_given_boxes_overrule_what_compact_would_locate(make_agent, table_file):
    request = {"image": table_file, "question": QUESTION, "boxes": [cell_box(3, 2)]}
    assert make_agent().invoke(request).answer == "610"
    assert make_agent().invoke(request | {"boxes": [[0, 0, 5, 5]]}).answer == ANSWER
    with pytest.raises(InputError, match="boxes must be"):
        make_agent().invoke(request | {"boxes": [[5, 5, 1000]]})


def test_an_interrupted_run_resumes_with_its_anchors(served_agent, table_file):
    agent, server = served_agent({"checkpointer": InMemorySaver()}, reflect=[(401, {}), "correct: 27"])
    thread = {"configurable": {"thread_id": "one"}}
    with pytest.raises(ModelError, match="401"):
        agent.invoke(table_file, QUESTION, config=thread)
    assert (agent.resume(thread).verdict, server.tasks.count("locate")) == ("verified", 1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"escalate": True}, "escalate is for a vision model"),
        ({"server": "http://127.0.0.1/v1"}, "server is for a vision model"),
        ({"setting": "zero-shot"}, "needs a vision model"),
        ({"setting": "best"}, "no setting"),
        ({"model": "a/b", "max_pixels": 0}, "max_pixels must be"),
    ],
)
def test_options_that_do_not_fit_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        Agent(**options)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr("cellsight.models.vision.local.find_spec", lambda name: None)
    with pytest.raises(ModelError, match=r"cellsight\[vision\]"):
        Agent("Qwen/Qwen3-VL-8B-Instruct")


def test_compact_imports_nothing_of_the_vision_models(run_python):
    _, loaded, _ = run_python("-c", "import sys, cellsight.apps.cli; cellsight.Agent(); print(*sys.modules)")
    assert "cellsight.graph" in loaded.split()
    assert not [name for name in loaded.split() if "vision" in name or name in ("torch", "accelerate")]
