"""ONNX Runtime sessions that keep to the process's share of the cores and report to nobody."""

import os
from pathlib import Path
from typing import Any

_MOST_THREADS = 8  # each session has its own pool, and these networks are too small to keep more busy


def cores() -> int:
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    if allowed.isdigit():
        return int(allowed)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def open_session(model: Path | bytes) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, on import
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.intra_op_num_threads = min(cores(), _MOST_THREADS)
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
