"""Prints each transition as it happens, with and without asyncio."""

import asyncio
from pathlib import Path

from cellsight import Agent, Result, Step

agent = Agent()
request = {"image": Path(__file__).with_name("sales.png"), "question": "What was the revenue in the East in 2023?"}


def show(event: Step | Result) -> None:
    print(f"{event.node}: {event.decided}" if isinstance(event, Step) else event.answer)


async def main() -> None:
    async for event in agent.astream(request):
        show(event)


for event in agent.stream(request):
    show(event)
asyncio.run(main())
