"""Back ends, adapter bundles and the shipped adapters."""

import os

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # the hub's client reads it once, on import
