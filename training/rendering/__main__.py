"""Draws tables in varied styles, and writes checked trajectories on them."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from cellsight.tables.errors import CellsightError, InputError
from cellsight.training.data import public
from cellsight.training.duplicates import without_duplicates
from cellsight.training.example import Example
from cellsight.training.generation.generate import FORMS, SCHOOL, SHEETS, generate
from cellsight.training.rendering.categories import LEVELS
from cellsight.training.rendering.dataset import require_empty, write_dataset
from cellsight.training.written import sheets

_TRIES = 1000  # generated examples for each one wanted: the rarest family is 0.4% of them
_INVENTED = (
    *(f"school/{build.__name__}" for build in SCHOOL),
    *(f"business/{build.__name__}" for build in (*FORMS, *SHEETS)),
)
_REAL = ("real/records", "real/series")


def _examples(count: int, seed: int, data: Path | None, prefix: str) -> Iterator[Example]:
    human = [name for name in public.SOURCES if prefix and name.startswith(prefix)]
    invented, real = (any(name.startswith(prefix) for name in names) for names in (_INVENTED, _REAL))
    if not (human or invented or real):
        raise InputError(f"no source starts with {prefix!r}: {', '.join((*public.SOURCES, *_REAL, *_INVENTED))}")
    if not (invented or data):
        raise InputError(f"the source {prefix!r} needs the public data: name it with --data")
    if data and not any((data / name).is_dir() for name in human or public.SOURCES):
        raise InputError(f"{data} holds none of these data sets: {', '.join(human or public.SOURCES)}")
    if data and human:
        return public.examples(data, human)
    tables = [table for source in public.tables(data).values() for table in source] if data and real else []
    return (example for example in generate(count * _TRIES, seed, tables) if example.source.startswith(prefix))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m cellsight.training.rendering", description=__doc__)
    parser.add_argument("output", type=Path, metavar="OUT", help="a new or empty folder")
    parser.add_argument("--count", type=int, default=1000, metavar="N", help="trajectories (default: 1000)")
    parser.add_argument("--seed", type=int, default=0, metavar="S")
    parser.add_argument("--data", type=Path, metavar="DIR", help="the public data sets, for real tables")
    parser.add_argument(
        "--source",
        default="",
        metavar="PREFIX",
        help="generated questions of school, business or real, or of one family such as business/statement; "
        f"or the human questions of {', '.join(public.SOURCES)} (default: all generated ones)",
    )
    parser.add_argument("--sheets", type=Path, metavar="FILE", help="written sheets, in place of a source")
    parser.add_argument("--max-cells", type=int, metavar="N", help="only tables of at most this many cells")
    parser.add_argument("--exclude", type=Path, nargs="+", default=[], metavar="LIST", help="questions to leave out")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        if arguments.count < 1:
            raise InputError("--count must be at least 1")
        require_empty(arguments.output)
        if arguments.sheets:
            examples = sheets.examples([arguments.sheets])
        else:
            examples = _examples(arguments.count, arguments.seed, arguments.data, arguments.source)
        if arguments.max_cells:
            examples = (example for example in examples if len(example.table.cells) <= arguments.max_cells)
        examples = without_duplicates(examples, arguments.exclude)
        summary = write_dataset(examples, arguments.output, arguments.count, arguments.seed)
    except (CellsightError, OSError) as error:
        print(f"cellsight: {error}", file=sys.stderr)
        return 2
    print(f"{summary.categories.total()} of {arguments.count} trajectories, on {summary.images} images")
    for category in LEVELS:
        print(f"{summary.categories[category]:7} {category}")
    for cause, count in summary.dropped.most_common():
        print(f"{count:7} dropped: {cause}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
