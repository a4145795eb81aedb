"""Makes the slow imports quicker."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Importing torch and transformers makes a million lasting objects, and sweeping them takes a third of the time."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # files them as old, unswept; but a program's own freeze must stay
            gc.freeze()
            gc.unfreeze()
        if was_running:
            gc.enable()
