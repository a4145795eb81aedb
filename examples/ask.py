"""Asks a question, and saves the answer as a picture and as a web page."""

from pathlib import Path

from cellsight import Agent

result = Agent().invoke(Path(__file__).with_name("sales.png"), "What was the revenue in the East in 2023?")
print(result.answer, result.verdict)
result.draw().save("answer.png")
Path("answer.html").write_text(result.to_html(), encoding="utf-8")
