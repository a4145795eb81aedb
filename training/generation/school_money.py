"""School tables about money. Each function makes a table and sets the slots that its questions use."""

import re
from itertools import product

from cellsight.tables.table import Table
from cellsight.training.generation.wording import Script, tidy
from cellsight.training.grounding import nested

NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def spelled(script: Script, number: int, probability: float = 0.12) -> str:
    return NUMBER_WORDS[number] if 0 <= number < len(NUMBER_WORDS) and script.chance(probability) else str(number)


def listed(names: list[str], script: Script) -> str:
    last = script.pick(", and ", ", and ", " and ") if len(names) > 2 else " and "
    return last.join(filter(None, (", ".join(names[:-1]), names[-1])))


def plural(item: str) -> str:
    head, *rest = re.split(r"( (?:of|for|with|about|on|to|from|made|painted) )", item, maxsplit=1)
    head = re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(s|x|ch|sh)$", r"\1e", re.sub(r"(?<=[lra])f$", "ve", head)))
    return head + "s" + "".join(rest)


def _money(cents: int, whole: bool = False, sign: str = "$") -> str:
    return f"{sign}{cents // 100:,}" if whole else f"{sign}{cents / 100:,.2f}"


def _goods(script: Script, shelf: str) -> list[str]:
    """Items for sale, many of them alike but for a word or two."""
    count = script.rng.randint(4, 7)
    if script.chance(0.35):
        return script.sample(shelf, count)
    if shelf == "goods" and script.chance(0.35):
        script.topic("range")
        return [script["pattern"].replace("*", word) for word in script.sample(script["variety"], count)]
    nouns = script.sample(shelf, script.pick(1, 2, 3, 5))
    names = [f"{quality} {noun}" for quality, noun in product(script.sample(f"{shelf}_quality", 6), nouns)]
    return script.rng.sample(names, min(count, len(names)))


def _price_list(script: Script, names: list[str], printed: list[str]) -> tuple[Table, int]:
    header = [[script.say("<item_header>"), script.say("<price_header>")]] * script.chance(0.15)
    rows = [[name, price] for name, price in zip(names, printed, strict=True)]
    return Table.from_rows(header + rows, len(header), script.say("[||||||<price_title>]")), len(header)


def prices(script: Script) -> Table:
    names, top = _goods(script, "goods"), script.pick(10, 100, 100, 1000, 1000, 10_000, 10_000, 100_000, 1_000_000)
    step = script.pick(1, 5, 100, 100) if top > 100 else 1
    whole, sign = step == 100 and script.chance(0.5), script.pick(*"$$$$$$$$£€")
    cents = [max(step, script.rng.randrange(top // 10, top) // step * step) for _ in names]
    table, first = _price_list(script, names, [_money(price, whole, sign) for price in cents])
    rows = script.name_lines("abcd", "r", [(row, tidy(f"a(n) {name}")) for row, name in enumerate(names, first)])
    several = script.chance(0.6)
    phrases, costs, total = [], [], 0
    bought = rows[: script.pick(1, 2, 2, 2, 2, 3, 3, 4)]
    for slot, row in zip("abcd", bought, strict=False):
        count = script.rng.randint(2, 9) if several and script.chance(0.75) else 1
        amount = spelled(script, count)
        phrases.append(f"{amount} {plural(names[row - first])}" if count > 1 else script[slot])
        costs.append(f'multiply("{amount}", at(r{row}, c1))' if count > 1 else f"at(r{row}, c1)")
        total += count * cents[row - first]
    cost = nested("add", costs)
    if len(costs) > 2 and "multiply" not in cost:
        cost = f"sum(at({nested('and', [f'r{row}' for row in bought])}, c1))"
    margin = script.rng.randint(0, total // step // 3 + 1) * step
    script.set(basket=listed(phrases, script), cost=cost, plenty=_money(total + margin, whole, sign))
    script.set(budget=_money(max(step, total + script.pick(margin, -margin - step)), whole, sign))
    script.set(short=_money(max(step, total - margin - step), whole, sign))
    return table


def _weight(script: Script, style: int) -> tuple[str, str]:
    """An amount, and the same with its unit."""
    whole, bottom = script.rng.randint(1, 5), script.pick(2, 3, 4, 5, 8, 10)
    part = f"{script.pick(1, bottom - 1)}/{bottom}"
    amounts = (str(whole), f"{whole - 1}.{script.rng.randint(1, 9)}", f"{whole}{script.pick(*' +')}{part}", part)
    amount = amounts[style]
    if style == 3:
        return amount, amount + script.expand(" [of a(n) {unit}|of a(n) {unit}|{unit}]")
    return amount, amount + script.expand(" {unit}" if amount == "1" else " [{unit}s|{unit}s|{unit}s|{short_unit}]")


def unit_prices(script: Script) -> Table:
    script.topic("measure")
    names, per = _goods(script, "bulk"), script.expand("[/| per ][{unit}|{short_unit}]")
    whole = script.chance(0.6)
    printed = [_money(script.rng.randint(100, 1299), whole) + per for _ in names]
    table, first = _price_list(script, names, printed)
    rows = script.name_lines("abcd"[: script.pick(1, 1, 1, 2, 2, 3)], "r", list(enumerate(names, first)))
    style = script.pick(0, 0, 1, 2, 3)
    weights = [_weight(script, script.pick(style, style, 0)) for _ in rows]
    phrases = [f"{phrase} of {script[slot]}" for slot, (_, phrase) in zip("abc", weights, strict=False)]
    costs = [f'multiply("{amount}", at(r{row}, c1))' for row, (amount, _) in zip(rows, weights, strict=True)]
    script.set(basket=listed(phrases, script), cost=nested("add", costs))
    return table


def markets(script: Script) -> Table:
    rng, count = script.rng, script.rng.randint(4, 6)
    start, step, size = rng.randint(1, 900), rng.randint(1, 40) * 5, script.pick(1, 10, 100, 100)
    demand, supply = (sorted(rng.sample(range(5, 250), count), reverse=falls) for falls in (True, False))
    wanted, offered = script.pick((1, 2), (1, 2), (1, 2), (2, 1))
    script.topic("market")
    rows = [["Price", *(script["demand"], script["supply"])[:: offered - wanted]]]
    for at, amounts in enumerate(zip(demand, supply, strict=True)):
        rows.append([f"${start + at * step:,}", *(f"{amount * size:,}" for amount in amounts[:: offered - wanted])])
    (row,) = script.name_lines("a", "r", [(row, cells[0]) for row, cells in enumerate(rows)][1:])
    script.set(wanted=f"at(r{row}, c{wanted})", offered=f"at(r{row}, c{offered})")
    return Table.from_rows(rows)


def pay_stubs(script: Script) -> Table:
    gross, taxes = script.rng.randint(20, 600) * 1000, script.sample("tax", script.pick(2, 2, 3, 3, 4))
    if script.chance(0.6):
        taxes = ["Federal income tax", *["State income tax"] * script.chance(0.5), "Other taxes"]
    gross_at, tax_at = script.pick((2, 1), (2, 1), (2, 1), (1, 1))

    def line(label: str, text: str, col: int) -> list[str]:
        return [label, *(text if at == col else "" for at in range(1, gross_at + 1))]

    heading = [line("Employee", "Pay period", 1), line(script.say("{who} <surname>"), script.say("<pay_period>"), 1)]
    rows = [*heading[: script.pick(2, 2, 2, 0)], line(script.say("<gross_pay>"), _money(gross), gross_at)]
    script.set(gross=f"r{len(rows) - 1}", taxes=nested("and", [f"r{len(rows) + at}" for at in range(len(taxes))]))
    script.name_lines("a", "r", [(row, tax.lower()) for row, tax in enumerate(taxes, len(rows))])
    header_rows = script.pick(1, 1, 0) if len(rows) > 1 else 0
    rows += [line(tax, _money(script.rng.randint(gross // 50, gross // 7)), tax_at) for tax in taxes]
    rows += [line(script.say(label), "?", gross_at) for label in ("<all_taxes>", "<net_pay>")]
    return Table.from_rows(rows, header_rows)


def ledgers(script: Script) -> Table:
    script.topic("calendar")
    script.topic("ledger")
    days = sorted(script.rng.sample(range(1, 29), script.rng.randint(3, 6)))
    balance, numeric = script.rng.randint(2000, 12000) * 5, script.chance(0.7)
    rows = [script["columns"].split(", "), ["", script.say("<opening>"), "", "", _money(balance)]]
    jobs, goods = script.sample("job", len(days)), script.sample("goods", len(days))
    asked = script.rng.choice(days)
    for day, job, item in zip(days, jobs, goods, strict=True):
        amount, earned = script.rng.randint(20, 500) * 5, script.chance(0.4)
        balance += amount if earned else -amount
        date = f"{script['month_number']}/{day}" if numeric else f"{script['month'][:3]} {day}"
        entry = [job, _money(amount), ""] if earned else [item, "", _money(amount)]
        if day == asked:
            script.set(entry=f"r{len(rows)}", date=f"{script['month']} {day}")
            script.slots["earned_for" if earned else "spent_on"] = job if earned else tidy(f"a(n) {item}")
            script.slots["income" if earned else "expense"] = "c2" if earned else "c3"
        rows.append([date, *entry, _money(balance)])
    return Table.from_rows(rows)
