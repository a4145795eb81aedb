"""Fits the confidence of a bundle whose adapters are trained."""

from cellsight.models.backend import ADAPTERS
from cellsight.training.calibration import calibrate
from cellsight.training.job import Job

# Mostly human and written questions: generated ones are easier, and would make the confidence too bold.
_CALIBRATED_ON = {"hitab": 600, "wtq": 500, "tatqa": 100, "tabfact": 250, "written": 800, "school": 300}


def train(job: Job) -> dict[str, float]:
    cases = job.cases(job.corpus.held_out, _CALIBRATED_ON)
    calibration = calibrate(job.backend(*ADAPTERS), cases)
    job.manifest().model_copy(update={"calibration": calibration}).save(job.bundle)
    return calibration.scores
