"""The server back end against `transformers serve` on loopback, with SmolVLM's real weights."""

import socket
import time
from pathlib import Path

import pytest
from huggingface_hub import snapshot_download
from pictures import ANSWER, QUESTION
from transformers import AutoProcessor

from cellsight import Agent
from cellsight.tables.errors import ReplyError


@pytest.fixture
def served(start_python, tmp_path):
    """The agent's arguments. The model's folder keeps it to one tile, where it would take seventeen."""
    weights = Path(snapshot_download("HuggingFaceTB/SmolVLM-256M-Instruct", ignore_patterns="onnx/*"))
    AutoProcessor.from_pretrained(weights, do_image_splitting=False).save_pretrained(tmp_path)
    for name in ("config.json", "generation_config.json", "model.safetensors"):
        (tmp_path / name).symlink_to(weights / name)
    with socket.create_server(("127.0.0.1", 0)) as spare:
        host, port = spare.getsockname()
    options = ("--host", host, "--port", port, "--log-level", "error")
    server = start_python("-m", "transformers.cli.transformers", "serve", tmp_path, *options, HF_HUB_OFFLINE="1")
    while True:
        assert server.poll() is None, server.stderr.read()
        with socket.socket() as probe:
            if not probe.connect_ex((host, port)):
                return {"model": str(tmp_path), "server": f"http://{host}:{port}/v1"}
        time.sleep(0.2)


def test_a_real_server_answers_and_reports_a_cut_off_reply(served, table_file, one_reader):
    assert Agent(**served, setting="zero-shot").invoke(table_file, QUESTION).value == int(ANSWER)
    with pytest.raises(ReplyError, match="cut off"):
        Agent(**served, max_tokens=1).invoke(table_file, QUESTION)
