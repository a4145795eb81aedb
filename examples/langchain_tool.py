"""Makes a tool that a chat model can call: `model.bind_tools([tool])`."""

from pathlib import Path

from cellsight import Agent
from cellsight.apps.tool import table_tool

tool = table_tool({"sales": Path(__file__).with_name("sales.png")}, Agent())
print(tool.invoke({"document": "sales", "question": "What was the revenue in the East in 2023?"}))
