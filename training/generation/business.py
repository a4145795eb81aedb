"""Financial statements, invoices and tables of records, with other words for their labels."""

import re
from dataclasses import replace
from itertools import groupby

from cellsight.tables.table import Cell, Table
from cellsight.training.generation.sheets import Sheet
from cellsight.training.generation.wording import Script

Synonyms = dict[str, list[str]]


def label_for(script: Script, group: str, synonyms: Synonyms) -> str:
    """Prints one of "a = b = c" and keeps the rest for questions."""
    names = group.split(" = ")
    printed = script.pick(names[0], script.rng.choice(names))
    label = printed[0].upper() + printed[1:]
    synonyms[re.sub(r" \(.*", "", label)] = [re.sub(r" \(.*", "", name) for name in names if name != printed]
    return label


def _labels(script: Script, rule: str, count: int, synonyms: Synonyms) -> list[str]:
    return [label_for(script, group, synonyms) for group in script.sample(rule, count)]


def with_groups(table: Table) -> Table:
    """Merges equal neighbours in the top row into one header."""
    top: list[Cell] = []
    for _, run in groupby((cell for cell in table.cells if cell.row == 0), lambda cell: cell.text):
        first, *rest = run
        top.append(replace(first, col_span=1 + len(rest)))
    return replace(table, cells=(*top, *(cell for cell in table.cells if cell.row)))


def _period_header(script: Script) -> list[list[str]]:
    last, count = script.rng.randint(2005, 2026), script.pick(2, 2, 2, 3, 3, 4, 5)
    years = [str(last - at) for at in range(count)][:: script.pick(1, 1, -1)]
    if script.chance(0.12):
        groups = script.expand("<column_groups>").split(", ")
        return [["", *(group for group in groups for _ in range(2))], ["", *years[:2] * len(groups)]]
    if script.chance(0.12):
        return [["", *script.expand("<subperiods>").split(", ")]]
    pattern = script.expand("<year_pattern>")
    header = [script.expand("[|||<unit_line>]"), *(pattern.replace("*", year) for year in years)]
    return [["", *[script.expand("<year_ended>")] * count]] * script.chance(0.35) + [header]


def _with_change(rows: list[list[str]], header_rows: int, script: Script) -> list[list[str]]:
    """Adds a column of percentages that questions on the periods must pass over."""
    added = [""] * (header_rows - 1) + [script.pick("% Change", "Change (%)", "Variance %", "Growth")]
    added += [f"{script.rng.uniform(-40, 60):.1f}%" if row[1] else "" for row in rows[header_rows:]]
    return [[*row, text] for row, text in zip(rows, added, strict=True)]


def statement(script: Script) -> Sheet:
    rng, synonyms = script.rng, Synonyms()
    header = _period_header(script)
    width, decimals, size = len(header[0]) - 1, script.pick(0, 0, 0, 1), script.pick(300, 9000, 90_000, 2_000_000)
    negative, sign = script.pick("({})", "({})", "-{}"), script.pick("", "", "$", "$ ", "£")
    indent, totalled, sectioned = script.pick("", "  "), script.chance(0.65), script.chance(0.55)

    def line(label: str, amounts: list[int], prefix: str = "") -> list[str]:
        texts = [f"{abs(amount) / 10**decimals:,.{decimals}f}" for amount in amounts]
        return [label, *(prefix + (negative.format(t) if a < 0 else t) for a, t in zip(amounts, texts, strict=True))]

    script.topic("statement")
    sections = [(name, f"{name.split()[-1]}_lines") for name in script["sections"].split(", ")]
    repeated = _labels(script, "income_lines", rng.randint(2, 3), synonyms) if script.chance(0.12) else []
    if repeated:
        sections, sectioned, totalled = [(name, "") for name in script.sample("segment", 3)], True, False
    rows = list(header)
    for name, rule in sections if sectioned else rng.sample(sections, 1):
        labels = repeated or _labels(script, rule, rng.randint(2, 5) if sectioned else rng.randint(3, 9), synonyms)
        rows += [[name[0].upper() + name[1:] + script.pick("", ":"), *[""] * width]] * sectioned
        amounts = []
        for at, label in enumerate(labels):
            base = rng.randint(size // 50, size) * script.pick(1, 1, 1, 1, 1, 1, -1)
            amounts.append([round(base * rng.uniform(0.6, 1.4)) for _ in range(width)])
            rows.append(line(indent * sectioned + label, amounts[-1], sign * (at == 0)))
        if totalled and rule != "income_lines":
            slip = script.pick(0, 0, 0, rng.randint(5, 90))  # so that "do they add up?" is sometimes "no"
            label = f"Total {name}" if len(sections) > 1 or script.chance(0.5) else "Total"
            label = label.replace("regions", "sales")
            rows.append(line(label, [sum(column) + slip for column in zip(*amounts, strict=True)], sign))
    compared = width < 4 and len(set(header[0][1:])) in (1, width) and script.chance(0.25)
    if compared:
        rows = _with_change(rows, len(header), script)
    table = Table.from_rows(rows, len(header), script.say("[|^{heading}|<companies>: {heading}]"))
    table = replace(table, notes=(script.expand("<unit_line>"),) * script.chance(0.3))
    for text in header[-1][1:]:
        synonyms[text] = [
            pattern.format(year)
            for year in re.findall(r"20\d\d", text)
            for pattern in ("{}",) * 5 + ("FY{}", "fiscal {}")
        ]
    sheet = Sheet(
        with_groups(table) if len(header) > 1 else table, synonyms, script.pick("item", "line item", "category")
    )
    sheet.section = "series"
    sheet.numeric = [col for col in sheet.numeric if col <= width]
    return sheet


def measure_in(script: Script, span: str) -> str:
    """A value for a span such as "$1.00..9.99", "5..60%", or the name of a rule."""
    if not (found := re.fullmatch(r"(\D?)([\d.]+?)\.\.([\d.]+)(\D*)", span)):
        return script.expand(f"<{span}>")
    sign, low, high, unit = found.groups()
    return f"{sign}{script.rng.uniform(float(low), float(high)):,.{len(low.partition('.')[2])}f}{unit}"


def records(script: Script) -> Sheet:
    script.topic("records")
    rng, synonyms = script.rng, Synonyms()
    names = script.sample(script["labels"], rng.randint(4, 11))
    columns = [spec.split(": ") for spec in script.sample(script["fields"], rng.randint(2, 6))]
    header = [[script.say("^{member}"), *(label_for(script, group, synonyms) for group, _ in columns)]]
    spans = [span for _, span in columns]
    if script.chance(0.25) and (kept := [at for at, span in enumerate(spans) if ".." in span][:3]):
        groups = script.expand(f"<{script['groups']}>").split(", ")
        lower = [header[0][0], *(header[0][at + 1] for _ in groups for at in kept)]
        header = [["", *(group for group in groups for _ in kept)], lower]
        spans = [spans[at] for _ in groups for at in kept]
    rows = [[name, *("-" if script.chance(0.015) else measure_in(script, span) for span in spans)] for name in names]
    if script.chance(0.3):
        sums = [
            f"{sum(int(row[col].replace(',', '')) for row in rows if row[col] != '-'):,}"
            if re.fullmatch(r"\d+\.\.\d+", span)
            else ""
            for col, span in enumerate(spans, 1)
        ]
        rows += [[script.pick("Total", "Total", "TOTAL", "Grand total"), *sums]] * any(sums)
    table = Table.from_rows(header + rows, len(header), script.say("[|^{heading}]"))
    sheet = Sheet(with_groups(table) if len(header) > 1 else table, synonyms, script["member"])
    sheet.section = "records"
    return sheet


def invoices(script: Script) -> Table:
    script.topic("bill")
    names, sign = script.sample(script.pick("goods", "services"), script.rng.randint(3, 8)), script.pick("", "$", "€")
    lines = [(name, script.rng.randint(1, 12), script.rng.randint(50, 30_000) / 100) for name in names]
    subtotal, rate = sum(count * price for _, count, price in lines), script.pick(5, 8, 10, 19, 20)
    rows = [script["columns"].split(", ")]
    rows += [[name.capitalize(), str(n), f"{sign}{price:,.2f}", f"{sign}{n * price:,.2f}"] for name, n, price in lines]
    footer = {"<subtotal>": subtotal, f"<levy>[| ({rate}%)| {rate}%]": subtotal * rate / 100}
    footer["<amount_due>"] = sum(footer.values())
    script.set(subtotal_row=f"r{len(rows)}", tax_row=f"r{len(rows) + 1}", due_row=f"r{len(rows) + 2}")
    script.set(items=f"span(r1, r{len(rows) - 1})", amount="c3")
    rows += [[script.say(f"^{label}"), "", "", f"{sign}{amount:,.2f}"] for label, amount in footer.items()]
    script.name_lines("ab", "r", list(enumerate(names, 1)))
    if script.chance(0.35):  # a receipt
        script.set(amount="c1", receipt="")
        return Table.from_rows([[row[0], row[3]] for row in rows], 1, script.say("[|<companies>|Receipt]"))
    script.set(count="c1", price="c2", k=script.rng.randint(2, 30))
    return Table.from_rows(rows, 1, script.say("[|<companies>|Invoice]"))


def facts(script: Script) -> Table:
    """One thing's properties, a row for each."""
    script.topic("records")
    synonyms = Synonyms()
    specs = [spec.split(": ") for spec in script.sample(script["fields"], script.rng.randint(4, 9))]
    rows = [[label_for(script, group, synonyms), measure_in(script, span)] for group, span in specs]
    header = [script.pick(["Item", "Value"], ["Metric", "Amount"], ["Property", "Value"])] * script.chance(0.5)
    names = [script.rng.choice([name.lower(), name, *others]) for name, others in synonyms.items()]
    script.name_lines("ab", "r", list(enumerate(names, len(header))))
    return Table.from_rows(header + rows, len(header), script.say("[|<{labels}>]"))
