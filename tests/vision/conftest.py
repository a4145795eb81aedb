"""The tests that need the `vision` extra."""

import json

import pytest

from cellsight.training.generation.generate import generate
from cellsight.training.rendering.dataset import write_dataset


@pytest.fixture(scope="session")
def tiny_models(tmp_path_factory):
    import tiny

    builders = (tiny.qwen3, tiny.qwen2_5, tiny.llava, tiny.clip, tiny.language)
    return {build.__name__: tiny.save(build, tmp_path_factory.mktemp(build.__name__)) for build in builders}


@pytest.fixture(scope="session")
def rendered(tmp_path_factory):
    """A few small tables, with captions in LLaVA's format beside them."""
    folder = tmp_path_factory.mktemp("rendered")
    write_dataset((example for example in generate(200, seed=2) if len(example.table.cells) < 12), folder, 3, seed=2)
    turns = [{"from": "human", "value": "<image>\nWhat is this?"}, {"from": "gpt", "value": "A table."}]
    (folder / "captions.json").write_text(json.dumps([{"image": "000000.png", "conversations": turns}]))
    return folder
