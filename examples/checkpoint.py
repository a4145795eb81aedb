"""Stops a run half way and finishes it from SQLite, as another process could. Needs langgraph-checkpoint-sqlite."""

import sqlite3
from pathlib import Path

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver

from cellsight import Agent


def saving_agent() -> Agent:
    strict = JsonPlusSerializer(allowed_msgpack_modules=None)  # the agent adds its own types, and no others load
    return Agent(checkpointer=SqliteSaver(sqlite3.connect("runs.db", check_same_thread=False), serde=strict))


thread: RunnableConfig = {"configurable": {"thread_id": "east-2023"}}
image, question = str(Path(__file__).with_name("sales.png")), "What was the revenue in the East in 2023?"

saving_agent().graph.invoke({"image": image, "question": question}, thread, interrupt_before=["reason"])
print(saving_agent().resume(thread).answer)
