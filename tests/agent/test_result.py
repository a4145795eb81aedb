import copy
import pickle

import pytest
from pictures import QUESTION, draw_table
from PIL import ImageChops
from scripted import DOUBTFUL, LOOKUP

from cellsight import InputError, Result

MARKUP = '<script>alert("x")</script>'


@pytest.fixture
def result(make_agent, table_file):
    agent = make_agent(reason=[["at B Z"]], correct=[[LOOKUP]], reflect=[DOUBTFUL, 7.0], max_rounds=1)
    return agent.invoke(table_file, QUESTION)


def test_drawing_marks_the_cell_and_leaves_the_rest(result):
    changes = ImageChops.difference(result.draw(), draw_table())
    assert changes.getpixel((300, 140)) != (0, 0, 0)
    assert changes.getpixel((450, 185)) == (0, 0, 0)


def test_the_page_holds_boxes_crops_program_and_rounds(result):
    page = result.to_html()
    assert page.count("data:image/jpeg") == 4  # the page, the cell and its two headers
    assert all(text in page for text in (result.program, "First pass", "Round 1", "Before reflection"))
    assert "http:" not in page and "https:" not in page


def test_markup_stays_text(result):
    texts = dict.fromkeys(("question", "answer", "first_answer", "reason", "explanation", "program", "scale"), MARKUP)
    evidence = [item.model_copy(update={"text": MARKUP}) for item in result.evidence]
    trace = [step.model_copy(update=dict.fromkeys(("received", "decided", "why"), MARKUP)) for step in result.trace]
    marked = result.model_copy(update=texts | {"evidence": evidence, "trace": trace})
    for page in (marked.to_html(), marked._repr_html_()):
        assert "<script" not in page and '"x"' not in page
        assert "&lt;script&gt;" in page


def test_a_stored_result_has_everything_but_its_file(result):
    for stored in (Result.model_validate_json(result.model_dump_json()), pickle.loads(pickle.dumps(result))):
        assert stored.model_dump() == result.model_dump()
        assert result.program in stored._repr_html_()
        with pytest.raises(InputError, match="without its file"):
            stored.draw()
    assert copy.deepcopy(result).draw() == result.draw()
