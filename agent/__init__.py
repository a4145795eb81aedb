"""Answers questions about tables in images and PDFs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cellsight.tables.errors import CellsightError, InputError, ModelError

if TYPE_CHECKING:
    from cellsight.agent import Agent
    from cellsight.nodes.state import Evidence, Step
    from cellsight.result import Result

__all__ = ["Agent", "CellsightError", "Evidence", "InputError", "ModelError", "Result", "Step"]

# Imported on first use, so that `cellsight --help` and `cellsight.tables` do not pay for the graph.
_HOMES = {"Agent": "agent", "Evidence": "nodes.state", "Result": "result", "Step": "nodes.state"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cellsight' has no attribute {name!r}")
    return getattr(import_module(f"cellsight.{_HOMES[name]}"), name)
