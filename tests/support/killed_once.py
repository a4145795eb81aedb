"""`killed_once GRAVE ARGUMENT...`: the command, but the first agent to be asked about plums is killed."""

import os
import signal
import sys
from functools import partial
from pathlib import Path

import cellsight
from cellsight.agent import Agent
from cellsight.apps.cli import main


def mortal_agent(grave):
    agent = Agent()
    invoke = agent.invoke

    def invoke_or_die(document, question, page):
        if "Plums" in question and not grave.exists():
            grave.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return invoke(document, question, page)

    agent.invoke = invoke_or_die
    return agent


if __name__ == "__main__":
    cellsight.Agent = partial(mortal_agent, Path(sys.argv[1]))
    raise SystemExit(main(sys.argv[2:]))
