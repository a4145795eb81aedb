"""Programs for questions that are answered by the name of a row or a column in a table of figures."""

import re
from collections.abc import Iterator

from cellsight.tables.table import Cell
from cellsight.tables.text import content_words
from cellsight.training.data.headers import COLUMNS, NAMED, ROWS, Headers
from cellsight.training.data.problem import Problem
from cellsight.training.data.writing import constant, listed

HIGHEST = r"highest|largest|most|greatest|biggest|top|maximum|longest|leading|main|fastest|peak\w*|majority|best"
LOWEST = r"lowest|smallest|least|fewest|minimum|shortest|slowest"
HIGHER = r"higher|larger|more|greater|bigger|longer|exceed\w*|above|over"
LOWER = r"lower|smaller|less|lesser|fewer|shorter|below|under"
_FALL = r"declin\w+|decreas\w+|drop\w*|loss\w*|reduc\w+"


def rankings(problem: Problem, headers: Headers, extreme: str = "", pairwise: bool = False) -> Iterator[str]:
    """`extreme` is "max" or "min", and `pairwise` says that two things are compared, where that is known."""
    superlative = problem.says(f"{HIGHEST}|{LOWEST}")
    if not extreme and (superlative or problem.says(f"{HIGHER}|{LOWER}")):
        extreme = "min" if problem.says(LOWEST if superlative else LOWER) else "max"
    if not (extreme and problem.answer_cells):
        return
    names = problem.answer_cells[0]
    names = [cell for cell in names if cell in headers.linked] or names
    for axis in (ROWS, COLUMNS):
        named = [line for line in headers.lines(axis) if set(names) & set(headers.heads(axis, line))]
        across = headers.best(1 - axis)
        if not named or len(across) != 1 or not (headers.is_named(1 - axis, across[0]) or _only(headers, 1 - axis)):
            continue
        name = "column_name" if axis else "row_name"
        for winner in headers.best(axis, named)[:2]:
            offered = any(headers.overlap(cell.text) >= NAMED for cell in names) and problem.says("or")
            if pairwise or offered:
                if len(problem.answers) == 1 and (rival := _rival(headers, axis, winner, names)) is not None:
                    lines = headers.in_question_order(axis, [winner, rival])
                    yield f"{name}({extreme}({_cells(axis, lines, across[0])}))"
                if problem.says("or") or not problem.says(f"{HIGHEST}|{LOWEST}|year"):
                    continue
            for field in _fields(headers, axis, winner, across[0], names):
                yield from (f"{name}({pick})" for pick in _picks(problem, field, extreme))


def _only(headers: Headers, axis: int) -> bool:
    return sum(headers.layout.kinds[col] == "number" for col in headers.lines(axis)) == 1 if axis else False


def _cells(axis: int, lines: list[int], across: int) -> str:
    return listed([(across, line) if axis else (line, across) for line in lines])


def _rival(headers: Headers, axis: int, winner: int, names: list[Cell]) -> int | None:
    """The line that the question sets against the winner: named, and otherwise as like it as can be."""
    own = headers.heads(axis, winner)
    texts = {cell.text for cell in own}
    answer = next(cell for cell in own if cell in names)
    scores: dict[int, float] = {}
    for line in headers.lines(axis):
        heads = headers.heads(axis, line)
        differing = [cell for cell in heads if cell.text not in texts]
        if not differing or any(cell.text == answer.text for cell in heads):
            continue
        evidence = max(_contrast(headers, cell, answer) for cell in differing)
        kept = sum(headers.evidence(cell) for cell in heads if cell.text in texts)
        if evidence >= NAMED:
            scores[line] = evidence + kept - 0.5 * len(differing) + 0.1 * len(set(heads) & set(own))
    ranked = sorted(scores, key=lambda line: -scores[line])
    return ranked[0] if ranked and all(scores[line] < scores[ranked[0]] for line in ranked[1:]) else None


def _contrast(headers: Headers, cell: Cell, answer: Cell) -> float:
    """A header's evidence, discounted where the question says only the words that it shares with the answer."""
    telling = content_words(cell.text) - content_words(answer.text)
    said = not telling or headers.overlap(" ".join(telling)) > 0
    return headers.evidence(cell) if said or cell in headers.linked else 0


def _fields(headers: Headers, axis: int, winner: int, across: int, names: list[Cell]) -> Iterator[str]:
    """The sets of cells that the winner may have been picked from, likeliest first."""
    layout = headers.layout
    if axis == ROWS:
        parent = layout.parents[winner]
        peers = [row for row in layout.data_rows if layout.parents[row] == parent]
        group_named = parent is not None and headers.overlap(layout.grid[parent][0].text) >= NAMED
        group = f"parts(r{parent})" if group_named else f"peers(r{min(peers, default=winner)})"
        grouped = [f"at({group}, c{across})"] if 1 < len(peers) < len(layout.data_rows) else []
        yield from [f"c{across}", *grouped] if parent is None else [*grouped, f"c{across}"]
        return

    def others(col: int, level: int) -> list[str]:
        return [cell.text for depth, cell in enumerate(layout.column_heads(col)) if depth != level]

    level = next(depth for depth, cell in enumerate(layout.column_heads(winner)) if cell in names)
    alike = [col for col in layout.data_columns if others(col, level) == others(winner, level)]
    if len(alike) < 2 or alike == layout.data_columns or len(layout.data_columns) <= 3:
        yield f"r{across}"
    if len(alike) > 2 and alike[-1] - alike[0] == len(alike) - 1:
        yield f"at(r{across}, span(c{alike[0]}, c{alike[-1]}))"
    elif len(alike) > 1:
        yield _cells(COLUMNS, alike, across)


def _picks(problem: Problem, field: str, extreme: str) -> Iterator[str]:
    order = "descending" if extreme == "max" else "ascending"
    places = [number for number in problem.numbers if number.text.isdecimal() and 1 < int(number.text) <= 10]
    ordinals = [number for number in places if problem.question[number.start : number.end][-2:] in ("nd", "rd", "th")]
    if len(problem.answers) > 1:
        yield from (f"take({order}({field}), {number.text})" for number in places)
    elif ordinals and not problem.says(r"(?:second|third)[- ](?:plus )?generation"):
        yield from (f"nth({order}({field}), {number.text})" for number in ordinals)
        return
    yield f"{extreme}({field})"
    if extreme == "max" and problem.says(_FALL):
        yield f"min({field})"


def thresholds(problem: Problem, headers: Headers) -> Iterator[str]:
    """Which, or how many, of a line's values pass a number in the question."""
    tests = [("over", HIGHER), ("under", LOWER), ("at_least", "at least"), ("at_most", "at most")]
    for number in problem.numbers:
        before = problem.question[: number.start].rstrip("$ ").removesuffix(" than").casefold().split()[-2:]
        for test, cue in tests:
            if not any(re.fullmatch(cue, text) for text in (*before[-1:], " ".join(before))):
                continue
            for axis, name in ((ROWS, "column_name"), (COLUMNS, "row_name")):
                lines = headers.best(axis)
                if len(lines) == 1 and headers.is_named(axis, lines[0]):
                    passing = f"{test}({'rc'[axis]}{lines[0]}, {constant(number.text)})"
                    if problem.says("how many|number of years") or problem.says("which|what years?"):
                        yield f"count({passing})" if problem.says("how many") else f"{name}({passing})"
