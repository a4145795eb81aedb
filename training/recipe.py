"""From data to a whole bundle: the corpus, each adapter in turn, and the calibration."""

import hashlib
import pickle
import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from cellsight.models.backend import NODES, Node
from cellsight.models.bundle import MANIFEST, SHIPPED, read_manifest
from cellsight.tables.errors import InputError
from cellsight.training import train_correct, train_crop_verify, train_locate, train_reason, train_reflect
from cellsight.training.calibration import calibrate
from cellsight.training.config import Config, load_config
from cellsight.training.corpus import Corpus
from cellsight.training.data import public
from cellsight.training.duplicates import without_duplicates
from cellsight.training.example import Example
from cellsight.training.generation.generate import generate
from cellsight.training.job import Job
from cellsight.training.lessons import teachable
from cellsight.training.own import own_examples

SCRIPTS: dict[Node, Callable[[Job, Config], dict[str, float]]] = {
    "locate": train_locate.train,
    "crop_verify": train_crop_verify.train,
    "reason": train_reason.train,
    "reflect": train_reflect.train,
    "correct": train_correct.train,
}

_GENERATED = 60_000
_REHEARSED = 4_000  # generated examples mixed into a fine-tuning run, so that it forgets less
# Mostly human questions: generated ones are easier, and would make the confidence too bold.
_CALIBRATED_ON = {"hitab": 600, "wtq": 400, "tatqa": 100, "tabfact": 200, "school": 300, "business": 150, "real": 100}


def _examples(data: Path | None, questions: Path | None, exclude: Sequence[Path]) -> list[Example]:
    examples = list(own_examples(questions)) if questions else []
    if questions and not any(example.program for example in examples):
        raise InputError(f"no program was found for any question of {questions}, so there is nothing to learn")
    tables = [table for source in public.tables(data).values() for table in source] if data else []
    if data and not tables:
        raise InputError(f"{data} holds none of the public data sets: {', '.join(public.SOURCES)}")
    examples += tqdm(public.examples(data), "finding programs", mininterval=1) if data else []
    count = _REHEARSED if questions else _GENERATED
    examples += tqdm(generate(count, seed=1, real_tables=tables), "generating", count, mininterval=1)
    return [
        example if not example.program or teachable(example) else replace(example, program="")
        for example in without_duplicates(examples, exclude)
    ]


def _work_folder(output: Path, questions: Path | None, *others: Path | None) -> Path:
    """One folder for each set of inputs, so that a run never resumes from another's checkpoints."""
    inputs = hashlib.sha256(repr([path and path.resolve() for path in (questions, *others)]).encode())
    if questions and questions.is_file():
        inputs.update(questions.read_bytes())
    return output / "work" / inputs.hexdigest()[:8]


def _corpus(work: Path, data: Path | None, questions: Path | None, exclude: Sequence[Path]) -> Corpus:
    store = work / "examples.pickle"
    if not store.exists():
        content = pickle.dumps(_examples(data, questions, exclude))
        work.mkdir(parents=True, exist_ok=True)
        store.with_suffix(".part").write_bytes(content)
        store.with_suffix(".part").replace(store)
    return Corpus.of(pickle.loads(store.read_bytes()))


def _calibrate(job: Job) -> dict[str, float]:
    cases = job.cases(job.corpus.held_out, _CALIBRATED_ON)
    calibration = calibrate(job.backend(*NODES), cases)
    job.manifest().model_copy(update={"calibration": calibration}).save(job.bundle)
    return calibration.scores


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
    if output.exists() and not (output / "work").is_dir() and (output.is_file() or any(output.iterdir())):
        raise InputError(f"{output} holds something other than a training run; choose a new folder")
    base = adapters or (SHIPPED if questions else None)
    if base:
        read_manifest(base)
        if base.resolve() == output.resolve():
            raise InputError("the output folder must differ from the bundle that is fine-tuned")
    nodes = [node for node in NODES if stage in (node, "all")]
    configs = {node: load_config(node, config, fine_tuning=bool(questions)) for node in nodes}
    work = _work_folder(output, questions, data, base, *exclude)
    job = Job(_corpus(work, data, questions, exclude), output, work, device, base)
    if base and not (output / MANIFEST).exists():
        for node in NODES:
            shutil.copytree(base / node, output / node, dirs_exist_ok=True)
        read_manifest(base).save(output)
    scores: dict[str, dict[str, float]] = {node: SCRIPTS[node](job, settings) for node, settings in configs.items()}
    # A user's few held-out questions cannot carry a calibration, so without the public data the base's stays.
    if stage == "calibrate" or (stage == "all" and data):
        if not data:
            raise InputError("calibrating needs the public data: name it with --data")
        scores["calibrate"] = _calibrate(job)
    return scores
