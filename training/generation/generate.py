"""Mixes the families of questions, and keeps the examples whose programs run."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count as endless
from random import Random

from cellsight.tables.errors import ProgramError
from cellsight.tables.layout import Layout
from cellsight.tables.programs.executor import execute
from cellsight.tables.programs.syntax import Call, Column, Program, Row, parse, terms
from cellsight.tables.table import Table
from cellsight.tables.text import content_words
from cellsight.training.example import Example
from cellsight.training.generation import business, panels, school_data, school_money, school_times
from cellsight.training.generation.sheets import Sheet
from cellsight.training.generation.variations import mentions, transposed, transposed_program, without_line
from cellsight.training.generation.wording import MissingSlotError, Script, wording
from cellsight.training.grounding import ground

# Percentages of the mix. A family's questions are in the section that has its name.
SCHOOL: dict[Callable[[Script], Table], float] = {
    school_money.prices: 7.5,
    school_money.unit_prices: 3,
    school_money.markets: 1,
    school_money.pay_stubs: 0.8,
    school_money.ledgers: 0.9,
    school_data.statistics: 2.6,
    school_data.rates: 1.3,
    school_data.stems: 5,
    school_data.frequencies: 3.2,
    school_data.tallies: 5,
    school_data.diaries: 2.3,
    school_data.measures: 1,
    school_data.fares: 1.2,
    school_data.shares: 1.3,
    school_data.chances: 1.6,
    school_data.proportions: 1,
    school_data.functions: 0.6,
    school_data.relations: 0.4,
    school_data.signed: 1,
    school_times.events: 1.3,
    school_times.stops: 1,
    school_times.timetables: 2,
}
FORMS: dict[Callable[[Script], Table], float] = {
    business.invoices: 2,
    business.facts: 0.8,
    panels.panels: 6,
    panels.settings: 0.8,
}
SHEETS: dict[Callable[[Script], Sheet], float] = {business.statement: 12.5, business.records: 9.7}
REAL_SHARE = 34  # about 30 in the end, as some real tables suit no question

_QUESTIONS_PER_SHEET = 5
_ATTEMPTS = 8
_LONGEST_ANSWER = 8
_SPOILED = 0.08  # of the questions that name a row or a column, which leaves about 6% of all unanswerable
_TURNED = {"diaries": 0.9, "tallies": 0.1, "functions": 0.1, "series": 0.2}
_SINGLE_WINNER = {"max", "min", "mode", "rarest"}
_PRESUMES_ORDER = re.compile(r"\b(?:than|more|exceed|beat|lead|outperform|fall|drop|decline)\b")
_ROWS_ONLY = {"next", "previous", "without", "peers", "parts", "headers", "first", "last"}


@dataclass
class _Scene:
    source: str
    table_id: str
    section: str
    layout: Layout
    script: Script


def generate(count: int, seed: int, real_tables: Sequence[tuple[str, Table]] = ()) -> Iterator[Example]:
    """`count` examples, the same for the same seed. `real_tables` pairs each table with its id."""
    rng = Random(seed)
    examples = (example for scene in _scenes(rng, seed, real_tables) if (example := _ask(scene)))
    return (example for _, example in zip(range(count), examples, strict=False))


def _scenes(rng: Random, seed: int, real_tables: Sequence[tuple[str, Table]]) -> Iterator[_Scene]:
    tables = SCHOOL | FORMS
    shares = [sum(tables.values()), sum(SHEETS.values()) / _QUESTIONS_PER_SHEET, REAL_SHARE / _QUESTIONS_PER_SHEET]
    shares[-1] *= bool(real_tables)
    for number in endless():
        script, table_id = Script(rng), f"generated/{seed}/{number}"
        (part,) = rng.choices(("tables", "sheets", "real"), shares)
        if part == "tables":
            script.topic("pronouns")
            (build,) = rng.choices(list(tables), list(tables.values()))
            source = f"{'school' if build in SCHOOL else 'business'}/{build.__name__}"
            yield _Scene(source, table_id, build.__name__, Layout(build(script)), script)
            continue
        if part == "sheets":
            (make,) = rng.choices(list(SHEETS), list(SHEETS.values()))
            sheet, source = make(script), f"business/{make.__name__}"
        else:
            table_id, table = rng.choice(real_tables)
            sheet = Sheet(table)
            source = f"real/{sheet.section}"
        for _ in range(_QUESTIONS_PER_SHEET):
            script = Script(rng)
            sheet.cast(script)
            yield _Scene(source, table_id, sheet.section, sheet.layout, script)


def _ask(scene: _Scene) -> Example | None:
    script, kinds = scene.script, wording().questions[scene.section]
    for kind in script.rng.choices(kinds, [kind.weight for kind in kinds], k=_ATTEMPTS):
        try:
            text = script.expand(kind.program)
            question = _phrase(scene, kind.sentences)
            program = ground(parse(text), question, scene.layout)
            if example := _spoiled(scene, question, program) or _answered(scene, question, program):
                return example
        except MissingSlotError, ProgramError:
            continue
    return None


def _phrase(scene: _Scene, sentences: str) -> str:
    script = scene.script
    script.set(asked=script.say(f"^[{sentences}]"), section=scene.section)
    if scene.source.startswith("school"):
        return script.say("<school_frame>")
    question = script.say("<everyday_frame>")
    question = question.lower() if script.chance(0.3) else question
    return question.rstrip("?") if script.chance(0.12) else question


def _answered(scene: _Scene, question: str, program: Program) -> Example | None:
    layout = scene.layout
    operations = {term.name for term in terms(program) if isinstance(term, Call)}
    if _turns(scene) and not operations & _ROWS_ONLY:
        layout, program = Layout(transposed(layout.table)), transposed_program(program)
    if program == Call("unanswerable"):
        return Example(scene.source, scene.table_id, layout.table, question, None, str(program))
    answer = execute(program, layout).answer
    if answer is None or (isinstance(answer, list) and (len(answer) > _LONGEST_ANSWER or operations & _SINGLE_WINNER)):
        return None
    if "subtract" in operations and str(answer).startswith("-") and _PRESUMES_ORDER.search(scene.script["asked"]):
        return None
    return Example(scene.source, scene.table_id, layout.table, question, answer, str(program))


def _turns(scene: _Scene) -> bool:
    layout = scene.layout
    if not scene.script.chance(_TURNED.get(scene.section, 0)):
        return False
    return layout.header_rows == 1 and not layout.sections and not layout.total_rows and len(layout.grid) < 9


def _spoiled(scene: _Scene, question: str, program: Program) -> Example | None:
    """The same question on the table without a row or a column that it names."""
    script, layout = scene.script, scene.layout
    if not script.chance(_SPOILED * (2 if scene.source == "business/records" else 1)):
        return None
    asked = content_words(script["asked"])
    named = {
        script[slot]: script[slot[1]]
        for slot in ("ra", "rb", "cx", "cy", "cp", "cq")
        if slot in script.slots and slot[1] in script.slots and content_words(script[slot[1]]) <= asked
    }
    lines = [term for term in terms(program) if isinstance(term, Row | Column) and str(term) in named]
    if not lines:
        return None
    line = script.rng.choice(lines)
    if isinstance(line, Row):
        heads, spare = layout.row_heads(line.index), len(layout.data_rows) > 2 and line.index not in layout.total_rows
    else:
        heads, spare = (
            layout.column_heads(line.index),
            len(layout.columns) > 2 and line.index not in layout.total_columns,
        )
    table = without_line(layout.table, line)
    names = [named[str(line)], *(cell.text for cell in heads[-1:])]
    if not spare or any(mentions(table, name) for name in names):
        return None
    table = transposed(table) if _turns(scene) else table
    return Example(scene.source, scene.table_id, table, question, None, "unanswerable()")
