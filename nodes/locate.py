"""locate: which table, rows and columns the question is about."""

import math
from collections import Counter

from cellsight.models.backend import Backend, Passage
from cellsight.nodes.overlap import Line, Overlap, clip
from cellsight.nodes.sizes import size_of
from cellsight.nodes.state import Focus, Move, State
from cellsight.nodes.tools import Tools
from cellsight.tables.programs.syntax import Row

_MOST_LINES = 60  # of each axis; word overlap picks these from a larger table
_NAME_WORDS = 14
_MOST_TABLES = 4
_COVERAGE_WEIGHT = 10  # log odds that a table gains for holding every telling word of the question
_RUNNER_UP_GAP = 4
_PROPOSED_CELLS = 6


def candidates(overlap: Overlap) -> list[Line]:
    vocabulary, totals = overlap.vocabulary, overlap.layout.total_rows
    rows = sorted(vocabulary.rows, key=lambda row: -overlap.scores[row] - (row.index in totals) / 2)
    columns = sorted(vocabulary.columns, key=lambda column: -overlap.scores[column])
    return [*rows[:_MOST_LINES], *columns[:_MOST_LINES]]


def passage(overlap: Overlap, line: Line) -> Passage:
    layout, at = overlap.layout, line.index
    name = overlap.describe(line, _NAME_WORDS)
    if isinstance(line, Row):
        traits = {
            "first": at in layout.rows[:1],
            "last": at in layout.rows[-1:],
            "total": at in layout.total_rows,
            "group": at in layout.sections,
        }
        text = f"{' '.join(trait for trait, holds in traits.items() if holds)} row {name}"
    else:
        place = "label" if at == layout.label_column else "last" if at == layout.columns[-1] else ""
        text = f"{place} column {name} | {_sample(overlap, at)}"
    return Passage(overlap.mark(f"{overlap.vocabulary.timing.get(line, '')} {text}"), overlap.lead([line]))


def _sample(overlap: Overlap, col: int) -> str:
    """What a column holds: the words that the question quotes from it, or else its kind of value."""
    layout = overlap.layout
    first = next((value for row in layout.rows if (value := layout.values[row][col]).kind != "missing"), None)
    kind = layout.kinds[col]
    shown = kind if not first else clip(first.text, 3) if kind == "text" else f"{size_of(first)} {kind} {first.unit}"
    phrase = overlap.phrase(col)
    return f"{'' if kind == 'text' else shown} = {clip(phrase.text, 6)}" if phrase else shown


def focus_on(backend: Backend, overlap: Overlap, table: int = 0) -> Focus:
    """Scores each line by the log odds that the program names it."""
    lines = candidates(overlap)
    judgements = backend.rank("locate", overlap.marked_question, [passage(overlap, line) for line in lines])
    ranked = sorted(zip(lines, judgements, strict=True), key=lambda pair: -pair[1].log_odds)
    rows = [(line.index, judgement.log_odds) for line, judgement in ranked if isinstance(line, Row)]
    columns = [(line.index, judgement.log_odds) for line, judgement in ranked if not isinstance(line, Row)]
    return propose(Focus(table=table, rows=rows[:10], columns=columns[:10]), overlap)


def propose(focus: Focus, overlap: Overlap) -> Focus:
    """Adds the likeliest crossings of a row and a column that have not been judged yet."""
    judged = {(row, col) for row, col, _ in focus.judged}
    crossings = {
        (row, col): row_odds + column_odds
        for row, row_odds in focus.rows[:5]
        for col, column_odds in focus.columns[:4]
        if (row, col) not in judged and row not in overlap.layout.sections
    }
    return focus.model_copy(update={"proposed": sorted(crossings, key=lambda at: -crossings[at])[:_PROPOSED_CELLS]})


def _coverage(overlaps: list[Overlap]) -> list[float]:
    """How much of the question each table holds, with more weight on the words that few tables hold."""
    held = [overlap.asked & overlap.vocabulary.title.union(*overlap.vocabulary.counts.values()) for overlap in overlaps]
    counts = Counter(word for found in held for word in found)
    weights = {word: math.log(1 + len(overlaps) / count) for word, count in counts.items()}
    return [math.fsum(weights[word] for word in found) / (math.fsum(weights.values()) or 1) for found in held]


def _rank_tables(backend: Backend, overlaps: list[Overlap]) -> list[Focus]:
    coverage = _coverage(overlaps)
    likeliest = sorted(range(len(overlaps)), key=lambda table: -coverage[table])[:_MOST_TABLES]
    foci = [focus_on(backend, overlaps[table], table) for table in likeliest]

    def score(focus: Focus) -> float:
        pointed = sum(min(max(lines[0][1], -2), 4) for lines in (focus.rows, focus.columns))
        return _COVERAGE_WEIGHT * coverage[focus.table] + pointed / 2

    foci.sort(key=score, reverse=True)
    return [focus for focus in foci if score(focus) > score(foci[0]) - _RUNNER_UP_GAP]


def locate(state: State, tools: Tools) -> Move:
    overlaps, previous = tools.reading.overlaps, state["focus"]
    if previous is None:
        focus, *waiting = _rank_tables(tools.backend, overlaps)
        received, why = state["question"], "these rank highest for the question"
    elif state["waiting"]:
        focus, *waiting = state["waiting"]
        received, why = "evidence that failed", "this is the next likeliest table"
    else:
        focus, waiting = propose(previous, overlaps[previous.table]), []
        received, why = "evidence that failed", "these are the next likeliest cells"
    layout = overlaps[focus.table].layout
    cells = "; ".join(layout.address(row, col) for row, col in focus.proposed[:3])
    decided = f"table {focus.table + 1} on page {layout.table.page}: {cells}"
    return Move("crop_verify", {"focus": focus, "waiting": waiting}, received, decided, why)
