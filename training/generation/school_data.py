"""School tables of counts and measurements. Each function makes a table and sets the slots that its questions use."""

from cellsight.tables.table import Table
from cellsight.training.generation.school_money import spelled
from cellsight.training.generation.wording import Script, tidy


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _counts(script: Script, count: int) -> list[int]:
    """Numbers of one size. Some repeat, so that there is a mode."""
    low, high = script.pick((0, 10), (1, 20), (10, 99), (60, 99), (100, 999), (1000, 9999), (1, 20))
    numbers = [script.rng.randint(low, high) for _ in range(count)]
    if count > 4:
        numbers[script.rng.randrange(count)] = script.rng.choice(numbers)
    return numbers


def _grid(script: Script, corner: str, labels: list[str], headers: list[str], sign: str = "") -> Table:
    numbers = iter(_counts(script, len(labels) * len(headers)))
    rows = [[_capital(label), *(f"{sign}{next(numbers):,}" for _ in headers)] for label in labels]
    return Table.from_rows(
        [[_capital(corner), *map(_capital, headers)], *rows], 1, script.say("[|^{heading}|^{heading}]")
    )


def _activity(script: Script) -> None:
    script.topic("activity")
    script.topic(script["doers"])
    money = script["things"] == "money"
    script.set(many="much" if money else "many", sign="$" * money, heading=script.expand("<tally_title>"))


def _occasions(script: Script, count: int) -> list[str]:
    script.topic("occasion")
    if script["period"] == "year":
        start = script.rng.randint(1950, 2022)
        return [str(start + at) for at in range(count)]
    return script.run_of(f"{script['period']}s", count)


def _named_rows(script: Script, count: int) -> list[str]:
    labels = script.sample(script["members"], count)
    script.name_lines("abc", "r", [(row, script["article"] + label) for row, label in enumerate(labels, 1)])
    return labels


def tallies(script: Script) -> Table:
    """How much of something each doer did: in one column, on several occasions, or of several kinds."""
    _activity(script)
    labels, shape = _named_rows(script, script.rng.randint(3, 7)), script.pick("one", "one", "occasions", "kinds")
    script.set(xthings=script["things"], xwhen="", cx="c1")
    if shape == "occasions":
        headers = _occasions(script, script.pick(2, 2, 2, 3, 4))
        script.name_lines("xy", "c", list(enumerate(headers, 1)))
        script.set(xwhen=script.expand("{on} {x}"), ywhen=script.expand("{on} {y}"))
    elif shape == "kinds" and script["sorts"]:
        kinds = [f"{kind} {script['things']}" for kind in script.sample(script["sorts"], script.pick(2, 2, 3))]
        headers = kinds if script.chance(0.6) else [kind.split()[0] for kind in kinds]
        script.name_lines("xy", "c", list(enumerate(kinds, 1)))
        script.set(xthings=script["x"], ythings=script["y"])
    else:
        headers = [script.say("<tally_header>")]
        script.set(single="")
    script.slots.update(dict.fromkeys(["several"] * (len(headers) > 1) + ["two"] * (len(headers) == 2), ""))
    return _grid(script, script.say("<{members}_header>"), labels, headers, script["sign"])


def diaries(script: Script) -> Table:
    """One doer's amounts over time, as a single row that `generate` stands upright."""
    _activity(script)
    headers = _occasions(script, script.rng.randint(3, 7))
    script.name_lines("xyz", "c", list(enumerate(headers, 1)))
    script.set(doer=script.expand("{article}<{members}>"), length=len(headers))
    return _grid(script, script["period"], [script.say("<tally_header>")], headers, script["sign"])


def statistics(script: Script) -> Table:
    _activity(script)
    count = script.rng.randint(5, 9)
    if script.chance(0.5):
        labels, corner = script.sample(script["members"], count), script.say("<{members}_header>")
        script.set(told="tallies")
    else:
        labels, corner = _occasions(script, count), script["period"]
        script.set(told="diaries", doer=script.expand("{article}<{members}>"), length=len(labels))
    script.set(someone=script.rng.choice(labels) if corner != script.slots.get("period") else "a neighbor")
    return _grid(script, corner, labels, [script.say("<tally_header>")], script["sign"])


def rates(script: Script) -> Table:
    _activity(script)
    count, step = script.rng.randint(4, 6), script.pick(1, 1, 1, 1, 2, 5, 10)
    script.set(period=script.pick("year", "year", "year", "year", "week", "day", "day"), length=count)
    start = script.rng.randint(1950, 2020) if script["period"] == "year" else script.pick(0, 1)
    labels = [str(start + at * step) for at in range(count)]
    early = script.rng.randrange(count - 1)
    late = script.pick(early + 1, early + 1, script.rng.randrange(early + 1, count))
    prefix = "" if script["period"] == "year" else script["period"] + " "
    if script["period"] == "day" and script.chance(0.7):
        labels, prefix = script.run_of("days", count), ""
    script.set(a=prefix + labels[early], ra=f"r{early + 1}", b=prefix + labels[late], rb=f"r{late + 1}")
    script.set(doer=script.expand("{article}<{members}>"))
    return _grid(script, script["period"], labels, [script.say("<tally_header>")], script["sign"])


def measures(script: Script) -> Table:
    """Quantities that questions compare by an adjective: oldest, cheapest, nearest."""
    script.topic("quality")
    script.topic(script["doers"])
    script.set(heading=script["quality_header"].partition(" (")[0])
    labels = _named_rows(script, script.rng.randint(3, 6))
    return _grid(script, script.say("<{members}_header>"), labels, [script["quality_header"]], script["sign"])


def fares(script: Script) -> Table:
    script.topic("fare")
    labels, headers = (
        script.sample("places", script.rng.randint(3, 6)),
        script.sample(script["classes"], script.pick(2, 3)),
    )
    script.name_lines("ab", "r", [(row, script["venue"].replace("*", label)) for row, label in enumerate(labels, 1)])
    script.name_lines("xy", "c", [(col, script["ticket"].replace("*", name)) for col, name in enumerate(headers, 1)])
    return _grid(script, script["member"], labels, headers, "$")


def shares(script: Script) -> Table:
    script.topic("trait")
    labels = script["values"].split(", ")
    script.rng.shuffle(labels)
    script.name_lines("ab", "r", list(enumerate(labels, 1)))
    script.set(heading=script.expand("{aspect}|<survey_title>"))
    script.set(has_a=script["has"].replace("*", script["a"]), had_a=script["had"].replace("*", script["a"]))
    return _grid(script, script["aspect"], labels, [script.say("Frequency|Number of {folk}s|{folk}s|Votes|Count")])


def chances(script: Script) -> Table:
    sides: list[list[str]] = []
    script.topic("trait")
    folk, aspect = script["folk"], ""
    for slot, axis in (("a", "r"), ("x", "c")):
        while script["folk"] != folk or script["aspect"] == aspect:
            script.topic("trait")
        aspect = script["aspect"]
        values = script.rng.sample(script["values"].split(", "), script.pick(2, 2, 2, 3))
        script.name_lines(slot, axis, list(enumerate(values, 1)))
        script.slots[f"has_{slot}"] = script["has"].replace("*", script[slot])
        script.slots[f"aspect_{slot}"] = aspect
        pattern = script.pick("*", "*", script["label"])
        sides.append([pattern.replace("*", value) for value in values])
    script.set(heading="")
    return _grid(script, "", sides[0], sides[1])


def _holder(script: Script) -> None:
    script.topic("holder")
    script.set(holds=script.pick(script["held"], script["held"], script["holding"]))


def stems(script: Script) -> Table:
    _holder(script)
    rng, first = script.rng, script.pick(0, 1, 1, 1, 2, 3, 4, 5)
    stems = range(first, min(10, first + rng.randint(3, 9)))
    leaves = [sorted(rng.choices(range(10), k=script.pick(0, 1, 2, 2, 3, 3, 4, 5, 7))) for _ in stems]
    leaves[0], gap = leaves[0] or [rng.randrange(10)], script.pick(" ", " ", " ", "", ", ")
    numbers = [stem * 10 + leaf for stem, row in zip(stems, leaves, strict=True) for leaf in row]
    step = script.pick(1, 1, 10)
    low, high = sorted(rng.sample(range(max(first * 10, step), stems[-1] * 10 + 11, step), 2))
    script.set(n=low, m=high, exact=script.pick(rng.choice(numbers), rng.choice(numbers), low))
    script.set(k=script.pick(low, high, rng.choice(numbers)))
    rows = [[str(stem), gap.join(map(str, row))] for stem, row in zip(stems, leaves, strict=True)]
    header = script.pick(["Stem", "Leaf"], ["Stem", "Leaf"], ["Stem", "Leaves"])
    return Table.from_rows([header, *rows], 1, script.say("^<holder_title>"))


def frequencies(script: Script) -> Table:
    _holder(script)
    first = script.pick(0, 0, 0, 0, 1, 1, script.rng.randint(2, 90))
    values = range(first, first + script.rng.randint(4, 7))
    low, high = sorted(script.rng.sample(values[1:], 2))
    script.set(n=low, m=high, k=spelled(script, script.rng.choice(values[1:-1])), exact=script.rng.choice(values))
    if not first:
        script.set(zero="0")
    header = [script.say("^<holder_header>"), script.say("Frequency|Frequency|Frequency|Number of {holders}|Count")]
    rows = [[str(value), str(script.rng.randint(0, 20))] for value in values]
    return Table.from_rows([header, *rows], 1, script.say("[|^<holder_title>|^<holder_title>]"))


def proportions(script: Script) -> Table:
    script.topic("container")
    each, count = script.rng.randint(2, 12), script.rng.randint(3, 10)
    script.set(each=spelled(script, each), total=spelled(script, count))
    header = script.pick("Number of {}", "Number of {}", "^{}")
    rows = [[str(at), str(at * each) if at < count else "?"] for at in range(1, count + 1)]
    return Table.from_rows([[tidy(header.format(script[slot])) for slot in ("holders", "things")], *rows])


def _points(script: Script, xs: list[int], ys: list[int]) -> Table:
    header = script.pick(["x", "y"], ["x", "y"], ["x", "y"], ["Input", "Output"], ["x", "f(x)"], ["t", "d"])
    return Table.from_rows([header, *([str(x), str(y)] for x, y in zip(xs, ys, strict=True))])


def functions(script: Script) -> Table:
    rng = script.rng
    start, step, slope, offset = rng.randint(-12, 18), rng.randint(1, 6), rng.randint(-9, 9), rng.randint(-15, 20)
    xs = [start + at * step for at in range(rng.randint(3, 5))]
    ys = [offset + slope * at for at in range(len(xs))]
    ys[rng.randrange(len(ys))] += script.pick(0, rng.randint(1, 9))
    return _points(script, xs, ys)


def relations(script: Script) -> Table:
    xs = script.rng.sample(range(script.pick(0, -20), 21), script.rng.randint(3, 6))
    if script.chance(0.5):
        xs[script.rng.randrange(1, len(xs))] = xs[0]
    return _points(script, xs, [script.rng.randint(-9, 20) for _ in xs])


def signed(script: Script) -> Table:
    script.topic("signed")
    labels = script.sample(script["members"], script.pick(2, 2, 2, 3, 4))
    sizes = script.rng.sample(range(1, script.pick(10, 60, 400)), len(labels))
    script.name_lines("ab", "r", list(enumerate(labels, 1)))
    plus = script.pick("", "", "+")
    rows = [[label, f"{script.pick('-', plus)}{size}"] for label, size in zip(labels, sizes, strict=True)]
    script.slots["changes" if "hange" in script["signed_header"] else "levels"] = ""
    return Table.from_rows([[_capital(script["member"]), script["signed_header"]], *rows])
