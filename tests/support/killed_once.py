"""`killed_once MODEL GRAVE ARGUMENT...`: the command, but the first agent to be asked about plums is killed."""

import os
import signal
import sys
from functools import partial
from pathlib import Path

from scripted import Scripted

import cellsight
from cellsight.agent import Agent
from cellsight.apps.cli import main


def mortal_agent(model, grave):
    agent = Agent(Scripted() if model == "scripted" else "compact")
    invoke = agent.invoke

    def invoke_or_die(document, question, page):
        if "Plums" in question and not grave.exists():
            grave.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return invoke(document, question, page)

    agent.invoke = invoke_or_die
    return agent


if __name__ == "__main__":
    cellsight.Agent = partial(mortal_agent, sys.argv[1], Path(sys.argv[2]))
    raise SystemExit(main(sys.argv[3:]))
