import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import TypedDict

import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langgraph.graph import START, StateGraph
from pictures import ANSWER, LOOKUPS, QUESTION, draw_table
from scripted import SURE, scripted_agent, untimed

from cellsight import InputError, Result, Step
from cellsight.tables.reading import document, reader


def test_a_dictionary_is_the_same_as_two_arguments(make_agent, table_file):
    agent = make_agent()
    by_name = agent.invoke({"image": table_file, "question": QUESTION, "page": 1})
    assert untimed(by_name) == untimed(agent.invoke(table_file, QUESTION, 1))


def test_a_stream_is_the_trace_and_then_the_result(make_agent, table_file):
    agent = make_agent()

    async def gather():
        return [event async for event in agent.astream(table_file, QUESTION)]

    for *steps, result in (list(agent.stream(table_file, QUESTION)), asyncio.run(gather())):
        assert all(isinstance(step, Step) for step in steps) and isinstance(result, Result)
        assert steps == result.trace
        assert untimed(result) == untimed(agent.invoke(table_file, QUESTION))
        assert result.draw().size == draw_table().size


def test_a_step_arrives_before_the_next_node_runs(make_agent, table_file):
    stream = make_agent(locate=[RuntimeError("locate ran")]).stream(table_file, QUESTION)
    assert next(stream).node == "read"
    with pytest.raises(RuntimeError, match="locate ran"):
        next(stream)


def test_batch_keeps_the_order_and_can_return_errors(make_agent, table_file):
    inputs = [{"image": table_file, "question": question} for question in (*LOOKUPS, "")]
    *results, failure = make_agent().batch(inputs, {"max_concurrency": 3}, return_exceptions=True)
    assert [result.answer for result in results] == list(LOOKUPS.values())
    assert isinstance(failure, InputError)
    with pytest.raises(InputError):
        make_agent().batch(inputs)
    assert make_agent().batch([]) == []


def test_callbacks_see_each_node_with_the_tags_and_no_pixels(make_agent):
    seen = []

    class Listener(BaseCallbackHandler):
        def on_chain_start(self, serialized, inputs, *, name, tags, **others):
            seen.append((name, "mine" in tags, inputs.get("image")))

    config = {"callbacks": [Listener()], "tags": ["mine"]}
    result = make_agent().invoke({"image": draw_table(), "question": QUESTION}, config)
    assert seen == [(name, True, None) for name in ("cellsight", *(step.node for step in result.trace))]


def test_the_graph_is_a_subgraph_and_can_be_drawn(make_agent, table_file):
    class Outer(TypedDict, total=False):
        image: str
        question: str
        answer: str

    inner = make_agent().graph
    outer = StateGraph(Outer).add_node("table", inner).add_edge(START, "table").compile()
    assert outer.invoke({"image": str(table_file), "question": QUESTION})["answer"] == ANSWER
    assert "reflect -.-> correct" in inner.get_graph().draw_mermaid()


def test_a_call_loads_its_file_once_and_later_calls_read_nothing(table_file, monkeypatch):
    calls = []

    def counted(function):
        return lambda *arguments: calls.append(function.__name__) or function(*arguments)

    monkeypatch.setattr(reader, "load", counted(reader.load))
    monkeypatch.setattr(document, "read_page", counted(document.read_page))
    agent = scripted_agent()
    agent.invoke(table_file, QUESTION).draw()
    assert calls == ["load", "read_page"]
    agent.invoke(table_file.read_bytes(), "What is the Stock of Plums?")
    assert calls == ["load", "read_page", "load"]


@pytest.fixture(params=["scripted", "shipped"])
def agent(request):
    return scripted_agent() if request.param == "scripted" else request.getfixturevalue("shipped_agent")


def test_threads_and_tasks_get_the_answers_of_one_caller(agent, table_file):
    questions = list(LOOKUPS) * 2

    async def gather():
        return await asyncio.gather(*(agent.ainvoke(table_file, question) for question in questions))

    with ThreadPoolExecutor(8) as pool:
        threaded = list(pool.map(lambda question: agent.invoke(table_file, question), questions))
    alone = [untimed(agent.invoke(table_file, question)) for question in LOOKUPS]
    assert [result["answer"] for result in alone] == list(LOOKUPS.values())
    assert list(map(untimed, threaded)) == list(map(untimed, asyncio.run(gather()))) == alone * 2


def test_an_exception_leaves_the_next_call_unharmed(make_agent, table_file):
    agent = make_agent(reflect=[MemoryError(), SURE])
    with pytest.raises(MemoryError):
        agent.invoke(table_file, QUESTION)
    assert untimed(agent.invoke(table_file, QUESTION)) == untimed(make_agent().invoke(table_file, QUESTION))


def test_a_cancellation_leaves_the_next_call_unharmed(make_agent, table_file):
    entered, released = threading.Event(), threading.Event()

    def stall(passage):
        entered.set()
        released.wait(60)
        return SURE

    agent = make_agent(crop_verify=[stall, SURE])

    async def cancel_then_ask():
        task = asyncio.create_task(agent.ainvoke(table_file, "What is the Stock of Plums?"))
        await asyncio.to_thread(entered.wait, 60)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        result = await agent.ainvoke(table_file, QUESTION)
        released.set()
        return result

    assert untimed(asyncio.run(cancel_then_ask())) == untimed(make_agent().invoke(table_file, QUESTION))
