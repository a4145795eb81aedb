import json
import shutil

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from pictures import ANSWER, QUESTION, draw_table
from scripted import SURE, untimed

from cellsight import InputError

THREAD = {"configurable": {"thread_id": "one"}}
RESUME = """
import json, sys
from langgraph.checkpoint.sqlite import SqliteSaver
from cellsight import Agent
from scripted import Scripted, untimed

with SqliteSaver.from_conn_string(sys.argv[1]) as saver:
    model = Scripted()
    result = Agent(model, checkpointer=saver).resume({"configurable": {"thread_id": "one"}})
    print(json.dumps([model.calls, untimed(result)]))
"""


@pytest.fixture
def interrupted(make_agent):
    def run(image, saver):
        agent = make_agent(checkpointer=saver, reflect=[RuntimeError("power cut"), SURE])
        with pytest.raises(RuntimeError, match="power cut"):
            agent.invoke(image, QUESTION, config=THREAD)
        return agent

    return run


@pytest.mark.parametrize("strict", ["true", "false"])
def test_a_new_process_resumes_from_sqlite(strict, interrupted, make_agent, table_file, tmp_path, run_python):
    with SqliteSaver.from_conn_string(str(tmp_path / "runs.db")) as saver:
        interrupted(table_file, saver)
    status, output, errors = run_python("-c", RESUME, tmp_path / "runs.db", LANGGRAPH_STRICT_MSGPACK=strict)
    assert status == 0, errors
    assert json.loads(output) == [["reflect"], untimed(make_agent().invoke(table_file, QUESTION))]


def test_a_picture_is_not_stored_and_has_to_be_given_again(interrupted):
    agent = interrupted(draw_table(), InMemorySaver())
    with pytest.raises(InputError, match="give its image again"):
        agent.resume(THREAD)
    assert agent.resume(THREAD, draw_table()).answer == ANSWER
    assert agent.resume(THREAD, draw_table()).answer == ANSWER  # a finished run gives its result again


def test_a_changed_file_is_not_resumed(interrupted, table_file, tmp_path):
    path = shutil.copy(table_file, tmp_path)
    agent = interrupted(path, InMemorySaver())
    draw_table(column_width=160).save(path)
    with pytest.raises(InputError, match="has changed"):
        agent.resume(THREAD)


def test_a_reused_thread_forgets_the_last_question(make_agent, table_file):
    agent, question = make_agent(checkpointer=InMemorySaver()), "What is the Stock of Plums?"
    with pytest.raises(InputError, match="no checkpoint"):
        agent.resume(THREAD)
    agent.invoke(table_file, QUESTION, page=1, config=THREAD)
    assert untimed(agent.invoke(table_file, question, config=THREAD)) == untimed(
        make_agent().invoke(table_file, question)
    )
