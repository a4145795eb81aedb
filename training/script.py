"""Lets a node's training module run on its own."""

import runpy
import sys

from cellsight.models.backend import Node


def run_as_script(node: Node) -> None:
    """`python -m cellsight.training.train_NODE ...` is `cellsight train NODE ...`, so their options cannot differ."""
    sys.argv[1:1] = ["train", node]
    runpy.run_module("cellsight", run_name="__main__")
