"""From data to a whole bundle: the corpus, each adapter in turn, and the calibration."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from cellsight.models.backend import NODES, Node
from cellsight.models.bundle import MANIFEST, SHIPPED, read_manifest
from cellsight.tables.errors import InputError
from cellsight.training import (
    train_calibration,
    train_correct,
    train_crop_verify,
    train_locate,
    train_reason,
    train_reflect,
)
from cellsight.training.config import Config, load_config
from cellsight.training.folders import require_run_folder, work_folder
from cellsight.training.job import Job
from cellsight.training.sources import load_corpus
from cellsight.training.trainer import processes

SCRIPTS: dict[Node, Callable[[Job, Config], dict[str, float]]] = {
    "locate": train_locate.train,
    "crop_verify": train_crop_verify.train,
    "reason": train_reason.train,
    "reflect": train_reflect.train,
    "correct": train_correct.train,
}


def train(
    stage: str,
    output: Path,
    data: Path | None = None,
    questions: Path | None = None,
    config: Path | None = None,
    adapters: Path | None = None,
    device: str | None = None,
    exclude: Sequence[Path] = (),
) -> dict[str, dict[str, float]]:
    """Runs one stage, or "all", and returns each one's held-out scores. Run it again to resume.

    With `questions` or `adapters`, it fine-tunes a copy of that bundle (the shipped one by default).
    A question that is also in one of the `exclude` lists is left out.
    """
    if stage not in (*NODES, "calibrate", "all"):
        raise InputError(f"there is no stage {stage!r}")
    if not (data or questions):
        raise InputError("name the public data with --data, or your own questions with --questions")
    require_run_folder(output)
    base = adapters or (SHIPPED if questions else None)
    if base:
        read_manifest(base)
        if base.resolve() == output.resolve():
            raise InputError("the output folder must differ from the bundle that is fine-tuned")
    nodes = [node for node in NODES if stage in (node, "all")]
    configs = {node: load_config(node, config, fine_tuning=bool(questions)) for node in nodes}
    work = work_folder(output, questions, data, base, *exclude)
    with processes(device).main_process_first():  # the others then find its files
        job = Job(load_corpus(work, data, questions, exclude), output, work, device, base)
        if base and not (output / MANIFEST).exists():
            for node in NODES:
                shutil.copytree(base / node, output / node, dirs_exist_ok=True)
            read_manifest(base).save(output)
    scores: dict[str, dict[str, float]] = {node: SCRIPTS[node](job, settings) for node, settings in configs.items()}
    # A user's few held-out questions cannot carry a calibration, so without the public data the base's stays.
    if stage == "calibrate" or (stage == "all" and data):
        if not data:
            raise InputError("calibrating needs the public data: name it with --data")
        if processes(device).is_main_process:
            scores["calibrate"] = train_calibration.train(job)
    return scores
