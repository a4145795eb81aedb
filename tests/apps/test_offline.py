"""Python's audit hook stops every look-up and connection before it is made."""

import pytest
from pictures import ANSWER, QUESTION

UNPLUGGED = """
import os, sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        print("NETWORK", arguments, file=sys.stderr)
        raise OSError("there is no network")

sys.addaudithook(refuse)
import cellsight
from cellsight.apps.cli import main
if os.environ.get("SCRIPTED"):
    from scripted import scripted_agent
    cellsight.Agent = scripted_agent
status = main()
assert status or os.environ["ORT_DISABLE_TELEMETRY"] == "1"  # native code, which the hook cannot see
raise SystemExit(status)
"""


@pytest.mark.parametrize("scripted", ["yes", ""])
def test_an_answer_needs_no_connection(scripted, request, run_python, table_file):
    if not scripted:
        request.getfixturevalue("shipped_agent").invoke(table_file, QUESTION)  # fills the cache
    variables = {"SCRIPTED": scripted, "HF_HUB_OFFLINE": "0", "ORT_DISABLE_TELEMETRY": ""}
    status, output, errors = run_python("-c", UNPLUGGED, "ask", table_file, QUESTION, **variables)
    assert (status, output.split("\n")[0], errors) == (0, ANSWER, "")


@pytest.mark.usefixtures("shipped_agent")
def test_with_no_cache_and_no_network_the_error_says_what_to_download(run_python, table_file, tmp_path):
    variables = {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    status, _, errors = run_python("-c", UNPLUGGED, "ask", table_file, QUESTION, **variables)
    assert (status, errors.count("\n")) == (2, 1)
    assert "hf download" in errors
