"""crop_verify: whether the located cells are what was asked for, and whether they read the same twice."""

from cellsight.models.backend import Backend, Passage
from cellsight.nodes.overlap import Overlap, clip
from cellsight.nodes.rereading import dispute
from cellsight.nodes.sizes import size_of
from cellsight.nodes.state import Focus, Move, State
from cellsight.nodes.tools import Tools
from cellsight.tables.programs.syntax import Column, Row

CONVINCING = -3.0  # log odds that some cell must reach
MOST_RETRIES = 1
_NAME_WORDS = 10


def passage(overlap: Overlap, row: int, col: int) -> Passage:
    layout = overlap.layout
    value = layout.values[row][col]
    content = clip(value.text, 3) if value.kind == "text" else f"{size_of(value)} {value.kind} {value.unit}"
    names = f"{overlap.describe(Row(row), _NAME_WORDS)} : {overlap.describe(Column(col), _NAME_WORDS)}"
    text = f"{'first ' * (row in layout.rows[:1])}{names} = {content}"
    return Passage(overlap.mark(text) + overlap.left_over(text, 4), overlap.lead([Row(row), Column(col)]))


def judge(backend: Backend, overlap: Overlap, focus: Focus) -> Focus:
    """Scores the proposed cells, and moves the best cell's row and column to the top."""
    passages = [passage(overlap, row, col) for row, col in focus.proposed]
    judgements = backend.rank("crop_verify", overlap.marked_question, passages)
    fresh = [(row, col, judgement.log_odds) for (row, col), judgement in zip(focus.proposed, judgements, strict=True)]
    rows, columns = dict(focus.rows), dict(focus.columns)
    judged = sorted(focus.judged + fresh, key=lambda cell: -(rows[cell[0]] + columns[cell[1]] + cell[2]))
    focus = focus.model_copy(update={"proposed": [], "judged": judged})
    if focus.support < CONVINCING:
        return focus
    row, col, _ = judged[0]
    return focus.model_copy(update={"rows": _promote(focus.rows, row), "columns": _promote(focus.columns, col)})


def _promote(ranking: list[tuple[int, float]], winner: int) -> list[tuple[int, float]]:
    """Changes the order and keeps the scores, so that as many lines stay likely as `locate` found."""
    order = [winner, *(line for line, _ in ranking if line != winner)]
    return [(line, odds) for line, (_, odds) in zip(order, ranking, strict=True)]


def crop_verify(state: State, tools: Tools) -> Move:
    located = state["focus"]
    assert located is not None
    overlap = tools.reading.overlaps[located.table]
    layout = overlap.layout
    focus = judge(tools.backend, overlap, located)
    received = f"{len(located.proposed)} cell(s) of table {focus.table + 1}"
    if focus.support >= CONVINCING:
        row, col, odds = focus.judged[0]
        cell = layout.grid[row][col]
        second = dispute(tools.reading.document, layout, [cell]) or "a second reading agrees"
        decided = f"{layout.address(row, col)} = {cell.text!r}"
        return Move("reason", {"focus": focus}, received, decided, f"log odds {odds:.1f}; {second}")
    why = f"no cell fits the question (log odds {focus.support:.1f} at best)"
    if len(state["rejected"]) < MOST_RETRIES and not state["attempts"]:
        return Move("locate", {"focus": focus, "rejected": [focus]}, received, "evidence failed", why)
    least_bad = focus if state["attempts"] else max([*state["rejected"], focus], key=lambda tried: tried.support)
    return Move("reason", {"focus": least_bad}, received, "going on without verified evidence", why)
