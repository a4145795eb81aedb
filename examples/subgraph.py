"""Uses the compiled graph as one node of another, and draws both."""

from pathlib import Path
from typing import TypedDict

from langgraph.graph import START, StateGraph

from cellsight import Agent


class Chat(TypedDict, total=False):
    image: str
    question: str
    answer: str | list[str] | None
    verdict: str
    reply: str


def reply(state: Chat) -> Chat:
    return {"reply": f"It is {state['answer']} ({state['verdict']})."}


builder = StateGraph(Chat).add_node("table", Agent().graph).add_node("reply", reply)
chat = builder.add_edge(START, "table").add_edge("table", "reply").compile()

image = str(Path(__file__).with_name("sales.png"))
print(chat.invoke({"image": image, "question": "What was the revenue in the East in 2023?"})["reply"])
print(chat.get_graph(xray=True).draw_mermaid())
