"""Finds what can be asked about any table: how to call its rows and columns, and values to fill questions with."""

import re
from collections import Counter
from collections.abc import Callable
from fractions import Fraction

from cellsight.tables.layout import Layout
from cellsight.tables.table import Cell, Table
from cellsight.tables.text import content_words, words
from cellsight.tables.values import Kind, number_value, parse_value
from cellsight.training.generation.school_money import listed, spelled
from cellsight.training.generation.wording import Script
from cellsight.training.grounding import nested

_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_ASIDE = re.compile(r"\s*(?:\([^()]*\)|\[[^]]*\]|[*†‡:]+$)")
_SAYABLE = re.compile(r"[\w$][\w $%&'’,./+–-]{0,50}")
# Such a column is looked up but never added or ranked: the "highest" place is the smallest number.
_ORDINAL = re.compile(
    r"(?:rank|pos(?:ition)?|place|no|number|pick|round|week|game|year|season|grid|lane|seed)\.?", re.I
)
_LONGEST_NAME = 8  # words


def _sayable(text: str) -> bool:
    return bool(_SAYABLE.fullmatch(text) and content_words(text)) and len(text.split()) <= _LONGEST_NAME


def _names(lines: list[int], heads: Callable[[int], list[Cell]]) -> dict[int, list[str]]:
    """The fewest headers, from the innermost out, that tell each line from all the others."""
    paths = {line: [_ASIDE.sub("", cell.text).strip() for cell in heads(line)] for line in lines}
    tails = Counter(words(" ".join(path[-depth:])) for path in paths.values() for depth in range(1, len(path) + 1))
    names = {}
    for line, path in paths.items():
        tail = next((path[-depth:] for depth in (1, 2) if tails[words(" ".join(path[-depth:]))] == 1), [])
        if tail and all(map(_sayable, tail)):
            names[line] = tail
    return names


class Sheet:
    """A table with its askable rows and columns. `synonyms` gives other words for what is printed."""

    def __init__(self, table: Table, synonyms: dict[str, list[str]] | None = None, member: str = "") -> None:
        self.layout = layout = Layout(table)
        self.synonyms = synonyms or {}
        self.rows = _names(layout.rows, layout.row_heads)
        columns = _names(list(layout.columns), layout.column_heads)
        label = columns.pop(layout.label_column, [""])[-1]
        self.member = member or (label.lower() if label.lower() not in ("name", "total") else "")
        self.columns = columns
        numeric = [col for col in columns if self._mostly(col, "number")]
        self.ordinal = [col for col in numeric if _ORDINAL.fullmatch(columns[col][-1])]
        self.numeric = [col for col in numeric if col not in self.ordinal]
        self.textual = [col for col in columns if self._mostly(col, "text")]
        self.years = {col: int(found[0]) for col in self.numeric if (found := _YEAR.search(" ".join(columns[col])))}
        self.flat = not any(layout.parents.values()) and len(layout.total_rows) < 2
        periods = len(self.years) == len(self.numeric) > 1 and all(len(columns[col][-1]) < 20 for col in self.years)
        self.section = "series" if periods else "records"

    def _mostly(self, col: int, kind: Kind) -> bool:
        values = (self.layout.values[row][col] for row in self.layout.data_rows)
        kinds = ["text" if "(" in value.text else value.kind for value in values]  # "14.17 (101)" is no amount
        return kinds.count(kind) >= max(2, 0.85 * (len(kinds) - kinds.count("missing")))

    def _call(self, script: Script, path: list[str]) -> str:
        names = [
            script.rng.choice(self.synonyms[name]) if self.synonyms.get(name) and script.chance(0.4) else name
            for name in path
        ]
        if self.section == "series" and script.chance(0.7):
            names = [name[0].lower() + name[1:] if name[1:].islower() else name for name in names]
        if len(names) == 1:
            return names[0]
        return script.pick("{0} {1}", "{0} {1}", "{1} for {0}", "{1} ({0})", "{1} in {0}").format(*names)

    def _name(self, script: Script, slots: str, axis: str, lines: list[int]) -> list[int]:
        paths = self.rows if axis == "r" else self.columns
        chosen = script.rng.sample(lines, min(len(slots), len(lines)))
        for slot, line in zip(slots, chosen, strict=False):
            name = self._call(script, paths[line])
            if axis == "c" and name[1:].islower() and script.chance(0.8):
                name = name.lower()
            if axis == "r" and name.isdecimal() and not _YEAR.fullmatch(name):
                name = f"{self.member or 'number'} {name}"
            script.slots[slot], script.slots[axis + slot] = name, f"{axis}{line}"
        return chosen

    def cast(self, script: Script) -> None:
        """Sets the slots of one question: rows a, b, c, columns of numbers x, y, z and columns of text t, u."""
        layout = self.layout
        script.set(member=self.member or script.pick("row", "entry", "item"), label=f"c{layout.label_column}")
        script.set(members=re.sub("(?<=[^aeiou])ys$", "ies", re.sub("(?<=[sh])s$", "", script["member"] + "s")))
        if self.flat:
            script.set(flat="")
        if layout.table.title:
            script.set(titled="")
        plain = [row for row in self.rows if row not in layout.total_rows]
        rows = self._name(script, "abc", "r", list(self.rows) if self.section == "series" else plain)
        numeric = self._name(script, "xyz", "c", self.numeric)
        self._name(script, "o", "c", self.ordinal)
        textual = self._name(script, "tu", "c", self.textual)
        if rows and numeric:
            self._cast_numbers(script, rows[0], numeric[0], plain)
        if rows and len(numeric) > 1 and (second := layout.values[rows[0]][numeric[1]]).kind == "number":
            script.set(true_y=second.text)
        if textual:
            self._cast_text(script, rows[:1], textual)
        if len(numeric) > 1 and len({self.columns[col][-1] for col in numeric[:2]} | {""}) == 2:
            script.set(alike="")  # one measure under two groups
        if self.section == "series":
            self._cast_periods(script, numeric)

    def _cast_numbers(self, script: Script, row: int, col: int, plain: list[int]) -> None:
        layout, rng = self.layout, script.rng
        numbers = {
            other: value.number
            for other in layout.data_rows
            if (value := layout.values[other][col]).kind == "number" and value.number is not None
        }
        ranked = sorted(numbers, key=numbers.__getitem__)

        def printed(other: int) -> str:
            text = layout.grid[other][col].text
            return text if re.fullmatch(r"\$?\d[\d,.]*%?", text) else layout.values[other][col].text

        def bound(other: int) -> str:
            rounded = number_value(Fraction(f"{float(numbers[other]):.2g}")).text
            return script.pick(printed(other), rounded, rounded)

        low, high = sorted(rng.sample(ranked, 2), key=numbers.__getitem__)
        script.set(k=bound(script.pick(low, high)), exact=printed(low))
        if numbers[low] < numbers[high]:
            script.set(n=printed(low), m=printed(high))
        script.set(ceiling=printed(script.pick(ranked[-1], low)), floor=printed(script.pick(ranked[0], high)))
        if row in numbers:
            script.set(claimed=printed(script.pick(row, rng.choice([other for other in ranked if other != row]))))
            script.set(own=bound(row), actual=printed(row))
        if script["x"].endswith("s"):
            script.set(xs=script["x"])
        if (limit := parse_value(script["k"]).number) is not None:
            script.set(above=sum(number > limit for number in numbers.values()) + script.pick(0, 0, 1, 2))
        if list(numbers.values()).count(numbers[low]) == 1:
            script.set(unique=printed(low))
        best = script.pick(ranked[-1 if script["ext"] == "max" else 0], rng.choice(ranked))
        self._name(script, "e", "r", [best] if best in plain else [])
        if len(plain) > 3 and self.flat:
            start = rng.randrange(len(plain) - 2)
            self._name(script, "f", "r", [plain[start]])
            self._name(script, "g", "r", [plain[rng.randrange(start + 2, len(plain))]])
        parent = layout.parents.get(row)
        if parent is not None and _sayable(group := layout.row_heads(parent)[-1].text.rstrip(":")):
            script.set(group=group.lower(), rgroup=f"r{parent}")
        totals = [total for total, parts in layout.total_rows.items() if row in parts and total in self.rows]
        for total in self._name(script, "s", "r", totals):
            script.set(addends=f"span(r{layout.total_rows[total][0]}, r{layout.total_rows[total][-1]})")
            if self.flat:
                script.set(grand="")
        if not layout.total_rows:
            script.set(untotalled="")

    def _cast_text(self, script: Script, rows: list[int], columns: list[int]) -> None:
        layout = self.layout
        texts = {row: layout.grid[row][columns[0]].text for row in layout.data_rows}
        counts = Counter(filter(_sayable, texts.values()))
        if not counts:
            return
        text = script.rng.choices(list(counts), [count**2 for count in counts.values()])[0]
        script.set(phrase=text, tally=spelled(script, max(1, counts[text] + script.pick(0, 0, 0, 1, -1, 2)), 0.3))
        holding = [row for row, other in texts.items() if set(words(text)) <= set(words(other))]
        script.slots["repeated" if len(holding) > 1 else "once"] = ""
        script.set(rphrase=f"r{holding[0]}")
        own = texts.get(rows[0], "") if rows else ""
        if own in counts and len(counts) > 1:
            script.set(true_text=own, told=script.pick(own, script.rng.choice([t for t in counts if t != own])))
        if len(counts) < len(texts) * 0.8:
            script.set(categorical="")

    def _cast_periods(self, script: Script, numeric: list[int]) -> None:
        order = {col: self.years.get(col, col) for col in self.numeric}
        if len(set(order.values())) < len(order) or len(order) < 2:
            return
        early, late = sorted(numeric[:2], key=order.__getitem__)
        self._name(script, "p", "c", [early])
        self._name(script, "q", "c", [late])
        timeline = sorted(order, key=order.__getitem__)
        if timeline.index(late) == timeline.index(early) + 1:
            script.set(consecutive="")
        if len(timeline) == 2:
            script.set(pair="")
        if abs(early - late) > 1:
            script.set(run=f"span(c{min(early, late)}, c{max(early, late)})")
        if self.numeric == self.layout.data_columns:
            script.set(whole="")
        named = script.pick(timeline[-3:], timeline[-3:][::-1])
        script.set(periods=listed([self.columns[col][-1] for col in named], script))
        if len(named) > 2:
            script.set(cperiods=nested("and", [f"c{col}" for col in named]))
