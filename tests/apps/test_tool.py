import json

import pytest
from pictures import ANSWER, QUESTION

from cellsight.apps.tool import table_tool


@pytest.fixture
def call(make_agent, table_file):
    tool = table_tool({"fruit": table_file}, make_agent())
    assert set(tool.args) == {"document", "question", "page"}
    return lambda **arguments: tool.invoke({"type": "tool_call", "id": "1", "name": tool.name, "args": arguments})


def test_the_model_gets_the_verdict_and_the_app_the_whole_result(call):
    message = call(document="fruit", question=QUESTION)
    assert json.loads(message.content).items() >= {"answer": ANSWER, "verdict": "verified"}.items()
    assert message.artifact.evidence


def test_a_path_is_not_a_document(call, table_file):
    message = call(document=str(table_file), question=QUESTION)
    assert message.status == "error" and "choose from: fruit" in message.content


def test_bad_input_goes_back_to_the_model(call):
    message = call(document="fruit", question=QUESTION, page=4)
    assert message.status == "error" and "no page 4" in message.content
