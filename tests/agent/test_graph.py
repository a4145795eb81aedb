import numpy as np
import pytest
from pictures import ANSWER, QUESTION, draw_table, png
from PIL import Image
from scripted import DOUBTFUL, LOOKUP, SURE, by_shared_words, scripted_agent

from cellsight import Agent, InputError, ModelError
from cellsight.models.backend import Judgement
from cellsight.tables import errors
from cellsight.tables.reading.document import Document

BLANK = Image.new("RGB", (300, 200), "white")
WRONG_COLUMN = "at B Z"
FIRST_PASS = "read locate crop_verify reason"

# The agent's script, the nodes that it visits, and its verdict and answer.
RUNS = {
    "right at once": ({}, f"{FIRST_PASS} reflect verdict", "verified", ANSWER),
    "no reflection": ({"max_rounds": 0}, f"{FIRST_PASS} verdict", "unverified", ANSWER),
    "evidence fails once": (
        {"locate": [lambda passage: -by_shared_words(passage) / 10], "crop_verify": [DOUBTFUL, by_shared_words]},
        "read locate crop_verify locate crop_verify reason reflect verdict",
        "verified",
        ANSWER,
    ),
    "evidence keeps failing": (
        {"crop_verify": [DOUBTFUL]},
        "read locate crop_verify locate crop_verify reason reflect verdict",
        "unverified",
        ANSWER,
    ),
    "no column fits": (
        {"locate": [DOUBTFUL], "reason": [[WRONG_COLUMN]], "reflect": [2 * DOUBTFUL]},
        f"{FIRST_PASS} reflect correct verdict",
        "unanswerable",
        None,
    ),
    "a new program": (
        {"reason": [[WRONG_COLUMN, LOOKUP]], "correct": [[LOOKUP]], "reflect": [DOUBTFUL, 7.0], "max_rounds": 1},
        f"{FIRST_PASS} reflect correct reflect verdict",
        "corrected",
        ANSWER,
    ),
    "a correction that is no better": (
        {"correct": [[WRONG_COLUMN]], "reflect": [DOUBTFUL], "max_rounds": 1},
        f"{FIRST_PASS} reflect correct reflect verdict",
        "unverified",
        ANSWER,
    ),
    "new evidence": (
        {"reflect": [Judgement(-7, "row"), SURE], "reason": [["at B W"]]},
        f"{FIRST_PASS} reflect correct crop_verify reason reflect verdict",
        "corrected",
        "12",
    ),
    "nothing new to try": (
        {"reflect": [DOUBTFUL], "correct": [[LOOKUP]]},
        f"{FIRST_PASS} reflect correct verdict",
        "unverified",
        ANSWER,
    ),
    "a refusal": ({"reason": [["unanswerable"]]}, f"{FIRST_PASS} reflect verdict", "unanswerable", None),
}


def path_of(result):
    return " ".join(step.node for step in result.trace)


@pytest.mark.parametrize("name", RUNS)
def test_each_way_through_the_graph(name, make_agent, table_file):
    script, path, verdict, answer = RUNS[name]
    result = make_agent(**script).invoke(table_file, QUESTION)
    assert (path_of(result), result.verdict, result.answer) == (path, verdict, answer)
    assert [step.next for step in result.trace] == [*path.split()[1:], None]
    assert all(step.decided and step.why and step.received for step in result.trace)


def test_the_runs_take_every_edge(make_agent, table_file):
    results = [make_agent(**script).invoke(table_file, QUESTION) for script, *_ in RUNS.values()]
    results.append(make_agent().invoke(BLANK, QUESTION))
    taken = {("__start__", result.trace[0].node) for result in results}
    taken |= {(step.node, step.next or "__end__") for result in results for step in result.trace}
    assert taken == {(edge.source, edge.target) for edge in make_agent().graph.get_graph().edges}


def test_the_evidence_is_the_cell_that_was_read(make_agent, table_file):
    result = make_agent().invoke(table_file, QUESTION)
    texts = {item.label: item.text for item in result.evidence}
    assert texts == {"cell": "27", "rowhead": "Pears", "row": "Pears", "colhead": "Price", "column": "Price"}
    box = next(item.box for item in result.evidence if item.label == "cell")
    assert box.to_pixels(draw_table().size) == pytest.approx((180, 118, 330, 162), abs=4)
    assert (result.value, result.kind, result.program) == (27, "number", "at(r2, c1)")


def test_a_correction_keeps_the_first_answer(make_agent, table_file):
    result = make_agent(**RUNS["a new program"][0]).invoke(table_file, QUESTION)
    assert result.first_answer not in (None, result.answer)


@pytest.mark.parametrize("replies", [[], [""], ["at B"], ["at B W W"], ["__import__ os"], ["divide at B W zero"]])
def test_a_reply_that_does_not_run_goes_to_correct_and_ends(replies, make_agent, table_file):
    result = make_agent(reason=[replies], correct=[replies], max_rounds=50).invoke(table_file, QUESTION)
    assert path_of(result) == f"{FIRST_PASS} reflect correct verdict"
    assert (result.answer, result.verdict) == (None, "unverified")
    assert "cannot run" in result.reason


def test_a_reply_that_does_not_parse_can_be_corrected(make_agent, table_file):
    result = make_agent(reason=[["at at"]], correct=[[LOOKUP]], reflect=[7.0]).invoke(table_file, QUESTION)
    assert (result.first_answer, result.answer) == (None, ANSWER)


def test_max_rounds_ends_a_run_that_always_has_a_new_program(make_agent, table_file):
    script = {"reflect": [Judgement(-7, "row")], "correct": [["sum W"], ["max W"], ["min W"], ["mean W"]]}
    result = make_agent(max_rounds=2, **script).invoke(table_file, QUESTION)
    assert (path_of(result).count("correct"), result.verdict) == (2, "unverified")


def test_two_readings_that_disagree_are_both_told(make_agent, table_file, monkeypatch):
    monkeypatch.setattr(Document, "reread", lambda self, cells: ["21"] * len(cells))
    result = make_agent().invoke(table_file, QUESTION)
    assert result.verdict == "unverified"
    assert "'27'" in result.reason and "'21'" in result.reason
    assert result.confidence <= 0.5


def test_an_image_with_no_table_is_unanswerable(make_agent):
    result = make_agent().invoke(BLANK, QUESTION)
    assert (result.answer, result.verdict, result.evidence) == (None, "unanswerable", [])
    assert "no table" in result.reason


@pytest.mark.parametrize("form", [png, np.asarray, lambda image: image])
def test_every_form_of_image(form, make_agent):
    assert make_agent().invoke(form(draw_table()), QUESTION).answer == ANSWER


@pytest.mark.parametrize(
    ("changed", "error", "words"),
    [
        ({"image": "absent.png"}, errors.MissingFileError, "absent.png"),
        ({"image": b""}, errors.UnreadableFileError, "empty"),
        ({"image": png(draw_table())[:400]}, errors.UnreadableFileError, "the file"),
        ({"image": b"Fruit,Price"}, errors.UnreadableFileError, "the file"),
        ({"image": 7}, InputError, "int"),
        ({"question": " "}, errors.QuestionError, "empty"),
        ({"question": None}, errors.QuestionError, "text"),
        ({"question": "why " * 300}, errors.LimitError, "1,200"),
        ({"page": 2}, errors.PageError, "1 page"),
        ({"page": "1"}, errors.PageError, "whole number"),
        ({"pgae": 1}, InputError, "pgae"),
    ],
)
def test_bad_input_has_a_typed_error(changed, error, words, make_agent, table_file):
    with pytest.raises(error, match=words):
        make_agent().invoke({"image": table_file, "question": QUESTION} | changed)


def test_bad_settings_are_refused(tmp_path):
    with pytest.raises(InputError, match="max_rounds"):
        Agent(max_rounds=-1)
    with pytest.raises(ModelError, match="no model 'large'"):
        Agent(model="large")
    with pytest.raises(ModelError, match="not an adapter bundle"):
        Agent(adapters=tmp_path)


def test_a_scale_is_not_said_twice():
    picture = draw_table([["Fruit", "Sales (million)"], ["Pears", "27 million"], ["Plums", "45 million"]])
    result = scripted_agent().invoke(picture, "Sales of pears?")
    assert (result.answer, result.measure) == ("27", "million")
