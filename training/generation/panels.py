"""Tables in which a value needs three names: a member, a measure and a year, or a measure and two settings."""

from itertools import product

from cellsight.tables.table import Table
from cellsight.training.generation.business import Synonyms, label_for, measure_in, with_groups
from cellsight.training.generation.wording import Script


def _measures(script: Script, count: int) -> list[tuple[str, str, str]]:
    """For each numeric field of a topic: its header, a name that a question uses, and its span."""
    script.topic("records")
    measures = []
    for group, span in (spec.split(": ") for spec in script.sample(script["fields"], 8)):
        synonyms = Synonyms()
        header = label_for(script, group, synonyms)
        ((name, others),) = synonyms.items()
        measures += [(header, script.rng.choice([name, name, name, *others]).lower(), span)] * (".." in span)
    return measures[:count]


def panels(script: Script) -> Table:
    """Members down the side, and one or more measures over the years."""
    rng, measures = script.rng, _measures(script, script.pick(1, 2, 2, 3))
    start = rng.randint(1995, 2023)
    years = [str(start + at) for at in range(script.pick(2, 3, 3, 4))][:: script.pick(1, 1, -1)]
    names = script.sample(script["labels"], rng.randint(3, 7))
    columns, years_on_top = list(product(measures, years)), len(measures) > 1 and script.chance(0.25)
    if years_on_top:
        columns.sort(key=lambda column: years.index(column[1]))
    header = [["", *(measure[0] for measure, _ in columns)], ["", *(year for _, year in columns)]]
    header = header[1:] if len(measures) == 1 else header[:: -1 if years_on_top else 1]
    header[-1][0] = script.say("^{member}")
    asked, (early, late) = rng.choice(measures), sorted(rng.sample(years, 2))
    places = {year: f"c{columns.index((asked, year)) + 1}" for year in years}
    year = rng.choice(years)
    script.set(x=asked[1], p=early, q=late, y=year, cp=places[early], cq=places[late], cy=places[year])
    script.set(missing_year=script.pick(start - rng.randint(1, 4), start + len(years) + rng.randint(0, 3)))
    script.name_lines("ab", "r", list(enumerate(names, len(header))))
    rows = [[name, *(measure_in(script, measure[2]) for measure, _ in columns)] for name in names]
    table = Table.from_rows(header + rows, len(header), asked[0] if len(measures) == 1 else script.say("[|^{heading}]"))
    return with_groups(table) if len(header) > 1 else table


def settings(script: Script) -> Table:
    """A row for each combination of two settings, so that neither alone names it."""
    rng, measures = script.rng, _measures(script, script.pick(2, 3))
    keys = [spec.split(": ") for spec in script.sample("setting", 2)]
    combinations = list(product(*(rng.sample(values.split(", "), 2) for _, values in keys)))
    rows = [[*(name.capitalize() for name, _ in keys), *(header for header, _, _ in measures)]]
    rows += [[*values, *(measure_in(script, span) for _, _, span in measures)] for values in combinations]
    row, col = rng.randrange(len(combinations)), rng.randrange(len(measures))
    said = [
        script.pick(f"{value} {name}", f"{value} {name}", f"{name} {value}") if value.isdecimal() else f"{name} {value}"
        for (name, _), value in zip(keys, combinations[row], strict=True)
    ]
    script.set(x=measures[col][1], cx=f"c{col + 2}", ra=f"r{row + 1}", setup=" and ".join(said))
    return Table.from_rows(rows)
