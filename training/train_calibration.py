"""Fits the confidence of a bundle whose adapters are trained."""

from cellsight.models.bundle import read_manifest
from cellsight.training.calibration import calibrate, candidates
from cellsight.training.job import Job
from cellsight.training.spreading import spread

# Mostly human and written questions: generated ones are easier, and would make the confidence too bold.
_CALIBRATED_ON = {"hitab": 600, "wtq": 800, "tatqa": 100, "tabfact": 300, "written": 1000, "school": 250}


def train(job: Job) -> dict[str, float]:
    manifest = read_manifest(job.bundle)
    cases = job.cases(job.corpus.held_out, _CALIBRATED_ON)
    calibration = calibrate({name: list(spread(candidates, job.bundle, pool, name)) for name, pool in cases.items()})
    manifest.model_copy(update={"calibration": calibration}).save(job.bundle)
    return calibration.scores
