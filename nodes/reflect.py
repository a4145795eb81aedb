"""reflect: exact checks first, then a learned verdict on whether the program answers the question."""

from collections.abc import Sequence

from cellsight.models.backend import Backend, Fault, Mark, Passage
from cellsight.models.calibration import Contest
from cellsight.nodes.confidence import chances, contest, signals
from cellsight.nodes.crop_verify import CONVINCING
from cellsight.nodes.overlap import Line, Overlap, clip
from cellsight.nodes.rereading import MOST_REREAD, dispute
from cellsight.nodes.shortlist import lines_of
from cellsight.nodes.sizes import size_of
from cellsight.nodes.state import Attempt, Move, State, best_attempt
from cellsight.nodes.tools import Tools
from cellsight.tables.periods import runs_backwards, timing
from cellsight.tables.programs.executor import Outcome, execute
from cellsight.tables.programs.operations import OPERATIONS
from cellsight.tables.programs.syntax import Call, Column, Constant, Program, Row, parse, terms

_NAME_WORDS = 9
_BY_POSITION = {"first", "last", "next", "previous"}


def _wording(overlap: Overlap, program: Program, unsaid: dict[Line, str]) -> str:
    """The program in words, naming each line in full only once. `unsaid` has each line's place in time, or ""."""
    match program:
        case Call(name, arguments):
            return OPERATIONS[name].wording.format(*(_wording(overlap, argument, unsaid) for argument in arguments))
        case Constant(text):
            return text
    if program not in unsaid:
        return "same"
    name = overlap.describe(program, _NAME_WORDS) or ("row" if isinstance(program, Row) else "column")
    return f"{unsaid.pop(program)} {name}"


def _gist(outcome: Outcome) -> str:
    """The sort of answer. A yes or a no is left out: which it is says nothing about the program."""
    if not outcome.values:
        return "nothing"
    value = outcome.values[0]
    if value.kind != "number" or value.number is None:
        gist = clip(value.text, 4) if value.kind == "text" else value.kind
    else:
        whole = "large number" if value.unit == "%" and abs(value.number) > 100 else f"{size_of(value)} number"
        size = "zero" if not value.number else "fraction" if abs(value.number) < 1 else whole
        year = value.text.isdecimal() and 1800 < value.number < 2100
        gist = "year" if year else f"{'negative ' * (value.number < 0)}{size} {value.unit}"
    return "several " * (len(outcome.values) > 1) + gist


def passage(overlap: Overlap, program: Program, outcome: Outcome) -> Passage:
    lines = lines_of(program)
    wording = _wording(overlap, program, dict.fromkeys(lines, "") | timing(overlap.layout, lines))
    # The answer and what is left over go first, where a long program cannot push them out.
    words = overlap.mark(_gist(outcome)) + overlap.left_over(wording) + overlap.mark(f"= {wording}")
    return Passage(words, overlap.lead(lines))


def weigh(backend: Backend, overlap: Overlap, attempts: Sequence[Attempt]) -> list[tuple[dict[str, float], Fault]]:
    """The signals and the likeliest fault of each attempt. All of them must run."""
    programs = [parse(attempt.program) for attempt in attempts]
    outcomes = [execute(program, overlap.layout) for program in programs]
    passages = [passage(overlap, *pair) for pair in zip(programs, outcomes, strict=True)]
    weighed = []
    for at, (odds, fault) in enumerate(backend.rank("reflect", overlap.marked_question, passages)):
        left_over = sum(mark in (Mark.ASKED_IN_ROW, Mark.ASKED_IN_COLUMN) for _, mark in passages[at].words)
        weighed.append((signals(overlap, attempts[at], programs[at], outcomes[at], odds, left_over), fault))
    return weighed


def _judge(tools: Tools, overlap: Overlap, attempts: list[Attempt], rivalry: Contest | None) -> list[Attempt]:
    sound = [attempt for attempt in attempts if not attempt.error]
    judged = []
    for attempt, (found, fault) in zip(sound, weigh(tools.backend, overlap, sound), strict=True):
        odds = (rivalry or tools.calibration).log_odds(found)
        marks = {"merit": odds} if rivalry else {"confidence": chances([odds])[0]}
        judged.append(attempt.model_copy(update={**marks, "fault": fault}))
    return judged + [attempt.model_copy(update={"confidence": 0.0}) for attempt in attempts if attempt.error]


def suspect(attempt: Attempt) -> Line | None:
    """The row or column to blame, if the fault is of that kind."""
    axis = {"row": Row, "column": Column}.get(attempt.fault)
    lines = [line for line in lines_of(parse(attempt.program)) if axis and isinstance(line, axis)]
    odds = attempt.focus.log_odds
    return min(lines, key=lambda line: odds[line], default=None)


def _reading_objection(tools: Tools, attempt: Attempt) -> str:
    """Why the cells under an attempt cannot be relied on, or ""."""
    layout = tools.reading.overlaps[attempt.focus.table].layout
    program = parse(attempt.program)
    cells = execute(program, layout).cells
    if any(isinstance(term, Call) and term.name in _BY_POSITION for term in terms(program)) and runs_backwards(layout):
        return "the rows run from latest to earliest, so their order on the page is not their order in time"
    if cells and attempt.focus.support < CONVINCING:
        return "no located cell fits the question"
    if len(cells) > MOST_REREAD:
        return f"the answer rests on {len(cells)} cells, too many to read twice"
    # A printed total that is not the sum of its cells is a reason to look at all of them again.
    others = (other for cell in cells for other in layout.broken_totals(cell.row, cell.col))
    return dispute(tools.reading.document, layout, list(dict.fromkeys((*cells, *others)))[:MOST_REREAD])


def reflect(state: State, tools: Tools) -> Move:
    focus = state["focus"]
    assert focus is not None
    calibration = tools.calibration
    rivalry = calibration.contest if state["rounds"] else None
    fresh = [attempt for attempt in state["attempts"] if attempt.confidence is None]
    attempts = [attempt for attempt in state["attempts"] if attempt.confidence is not None]
    attempts = contest(attempts + _judge(tools, tools.reading.overlaps[focus.table], fresh, rivalry))
    best = best_attempt(attempts)
    received = "; ".join(attempt.program for attempt in fresh)
    needed = calibration.contest.skipped_from if calibration.contest and not rivalry else calibration.threshold
    if (best.confidence or 0) >= needed:
        # Another program cannot mend a doubtful reading, so this ends the run either way.
        objection = _reading_objection(tools, best)
        why = objection or f"confidence {best.confidence:.2f}, and its cells read the same twice"
        decided = f"{'doubted' if objection else 'accepted'} {best.program}"
        return Move("verdict", {"attempts": attempts, "objection": objection}, received, decided, why)
    if best.error:
        objection = f"the program cannot run: {best.error}"
    else:
        step = suspect(best) or best.program
        objection = f"confidence is only {best.confidence:.2f}; the likeliest fault is a wrong {best.fault}, at {step}"
    update = {"attempts": attempts, "objection": objection}
    more = state["rounds"] < tools.max_rounds
    return Move("correct" if more else "verdict", update, received, f"rejected {best.program}", objection)
