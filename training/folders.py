"""Where a training run writes."""

import hashlib
from pathlib import Path

from cellsight.tables.errors import InputError


def require_run_folder(output: Path) -> None:
    if output.exists() and not (output / "work").is_dir() and (output.is_file() or any(output.iterdir())):
        raise InputError(f"{output} holds something other than a training run; choose a new folder")


def work_folder(output: Path, questions: Path | None, *others: Path | None) -> Path:
    """One folder for each set of inputs, so that a run never resumes from another's checkpoints."""
    inputs = hashlib.sha256(repr([path and path.resolve() for path in (questions, *others)]).encode())
    if questions and questions.is_file():
        inputs.update(questions.read_bytes())
    return output / "work" / inputs.hexdigest()[:8]
