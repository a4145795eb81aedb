"""Passes a LangChain callback and tags through to every node."""

from pathlib import Path
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler

from cellsight import Agent


class Announcer(BaseCallbackHandler):
    def on_chain_start(self, serialized: Any, inputs: Any, **run: Any) -> None:
        print("starting", run["name"], run["tags"])


request = {"image": Path(__file__).with_name("sales.png"), "question": "What was the revenue in the East in 2023?"}
print(Agent().invoke(request, config={"callbacks": [Announcer()], "tags": ["sales"]}).answer)
