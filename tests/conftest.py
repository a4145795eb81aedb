import os
import subprocess
import sys
from pathlib import Path

import pytest
from pictures import draw_table
from scripted import Scripted, scripted_agent
from served import MockServer

import cellsight
from cellsight.agent import Agent
from cellsight.apps.cli import main
from cellsight.graph import Opener

SUPPORT = Path(__file__).with_name("support")


@pytest.fixture(scope="session")
def table_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "fruit.png"
    draw_table().save(path)
    return path


@pytest.fixture(scope="session")
def session_reader():
    return Opener()


@pytest.fixture
def one_reader(monkeypatch, session_reader):
    """New agents share a reader, so that a picture goes through OCR once for all tests."""
    monkeypatch.setattr("cellsight.agent.Opener", lambda: session_reader)


@pytest.fixture
def make_agent(one_reader):
    agent_class = cellsight.Agent

    def make(max_rounds=2, checkpointer=None, **scripts):
        return agent_class(Scripted(**scripts), max_rounds=max_rounds, checkpointer=checkpointer)

    return make


@pytest.fixture(scope="session")
def shipped_agent():
    return cellsight.Agent()


@pytest.fixture
def scripted_default(one_reader, monkeypatch):
    """`cellsight.Agent()` uses the scripted back end."""
    monkeypatch.setattr(cellsight, "Agent", scripted_agent)


@pytest.fixture
def command(scripted_default, capsys):
    """Runs the command in this process, and gives its status, output and errors."""

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def start_python():
    """Starts Python with the support modules on its path."""
    processes = []

    def start(*arguments, **variables):
        environment = os.environ | {"PYTHONPATH": str(SUPPORT)} | variables
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        processes.append(subprocess.Popen([sys.executable, *map(str, arguments)], env=environment, **pipes))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()


@pytest.fixture
def run_python(start_python):
    def run(*arguments, **variables):
        process = start_python(*arguments, **variables)
        output, errors = process.communicate(timeout=600)
        return process.returncode, output, errors

    return run


@pytest.fixture
def mock_server():
    servers = []

    def start(**scripts):
        servers.append(MockServer(**scripts))
        return servers[-1]

    yield start
    for server in servers:
        server.close()


@pytest.fixture
def served_agent(mock_server, one_reader):
    """An agent on a mock server, and that server. `options` go to the agent."""

    def make(options=None, **scripts):
        server = mock_server(**scripts)
        return Agent(**{"model": "mock", "server": server.url} | (options or {})), server

    return make
