"""Asks several questions on threads, and then as tasks. The table is read once."""

import asyncio
from pathlib import Path

from cellsight import Agent

agent, image = Agent(), Path(__file__).with_name("sales.png")
questions = [f"What was the revenue in the {region} in 2023?" for region in ("East", "West")]

for result in agent.batch([{"image": image, "question": question} for question in questions]):
    print(result.answer)


async def main() -> None:
    for result in await asyncio.gather(*(agent.ainvoke(image, question) for question in questions)):
        print(result.answer)


asyncio.run(main())
