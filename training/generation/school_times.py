"""School timetables. Each function makes a table and sets the slots that its questions use."""

from itertools import accumulate

from cellsight.tables.table import Table
from cellsight.training.generation.wording import Script

_HOURS_24 = "{h24:02}:{m:02}"
_PRINTED = ("{h}:{m:02} {H}.M.", "{h}:{m:02} {H}.M.", "{h}:{m:02} {H}M", "{h}:{m:02} {half}m", _HOURS_24)
_ASKED = ("{h}.{m:02} {H}.M.", "{h}.{m:02} {H}.M.", "{h}:{m:02} {H}.M.", "{h}:{m:02} {half}m", "{h}:{m:02} {half}.m.")


def _clock(minutes: int, style: str) -> str:
    hour, minute = divmod(minutes % (24 * 60), 60)
    half = "ap"[hour >= 12]
    return style.format(h=hour % 12 or 12, h24=hour, m=minute, half=half, H=half.upper())


def _styles(script: Script) -> tuple[str, str]:
    printed = script.pick(*_PRINTED)
    return printed, printed if printed == _HOURS_24 else script.pick(*_ASKED)


def _times(script: Script, count: int, step: int, most_steps: int) -> list[int]:
    gaps = (step * script.rng.randint(1, most_steps) for _ in range(count - 1))
    return list(accumulate(gaps, initial=script.rng.randint(20, 44) * 15))


def _programme(script: Script, header: list[str], names: list[str]) -> Table:
    printed, asked = _styles(script)
    width = len(header) - 1
    times = _times(script, len(names) * width, 5, 12)
    lines = [times[at * width : (at + 1) * width] for at in range(len(names))]
    row, *_ = script.name_lines("ab", "r", list(enumerate(names, 1)))
    script.set(start=_clock(lines[row - 1][0], asked), end=_clock(lines[row - 1][-1], asked), cend=f"c{width}")
    rows = [[name, *(_clock(time, printed) for time in line)] for name, line in zip(names, lines, strict=True)]
    return Table.from_rows([header, *rows], 1, script.say("[|^{heading} [schedule|timetable|times]]"))


def events(script: Script) -> Table:
    script.topic("programme")
    header = [script.say("^{member}|Event"), *script.expand("<event_columns>").split(", ")]
    return _programme(script, header, script.sample(script["members"], script.rng.randint(4, 9)))


def stops(script: Script) -> Table:
    script.set(heading=script["vehicle"])
    header = [script.say("Location|Stop|Station|Place"), *script.expand("<stop_columns>").split(", ")]
    if len(header) > 2:
        script.set(pauses="")
    return _programme(script, header, script.sample(script.pick("places", "landmarks"), script.rng.randint(4, 9)))


def timetables(script: Script) -> Table:
    """One row for each stop and one column for each run."""
    printed, asked = _styles(script)
    kind = script.pick("places", "landmarks")
    names = script.sample(kind, script.rng.randint(4, 9))
    runs = _times(script, script.rng.randint(3, 5), 15, 6)
    legs = list(accumulate((15 * script.rng.randint(1, 4) for _ in names[1:]), initial=0))
    header = [["Stop", *(f"{script['vehicle'].title()} {at + 1}" for at in range(len(runs)))]] * script.chance(0.25)
    early, late = sorted(script.rng.sample(range(len(names)), 2))
    for slot, at in (("a", early), ("b", late)):
        script.name_lines(slot, "r", [(at + len(header), "the " * (kind == "landmarks") + names[at])])
    leaves = script.rng.choice(runs[:-1]) + legs[early]
    script.set(time=_clock(leaves, asked), about=_clock(leaves + script.pick(-15, -10, -5, 0, 5, 15), asked))
    rows = [[name, *(_clock(run + leg, printed) for run in runs)] for name, leg in zip(names, legs, strict=True)]
    return Table.from_rows(header + rows, len(header), script.say("[|^{vehicle} [schedule|timetable|departures]]"))
