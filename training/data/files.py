"""Table files, whether they are unpacked or still in the archive that they came in."""

import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def table_files(folder: Path, archive: str) -> Iterator[Callable[[str], str]]:
    """A function from a file's relative name to its text."""
    if (folder / archive).exists():
        with zipfile.ZipFile(folder / archive) as files:
            yield lambda name: files.read(name).decode()
    else:
        yield lambda name: (folder / name).read_text(encoding="utf-8")
