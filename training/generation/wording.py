"""The grammar of the TOML files beside this one.

`[a|b|]` picks one option, `<rule>` expands a rule afresh, and `{slot}` is a value set by code or else a rule that is
expanded once and remembered. Names nest, as in `<{cmp}_n>`. `^` capitalises the next letter and `a(n)` agrees with the
next word. In a rule, a new line is another `|`.

`[rules]` holds rules. Each of `[topics]` is a table of slots, its first line the names and `;` between fields.
`[questions.SECTION]` maps a program to its weight and its sentences; one that uses a slot nobody set is passed over.
"""

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from random import Random
from typing import NamedTuple

_TOKEN = re.compile(r"[][{}<>|\n]|[^][{}<>|\n]+")
_MONEY = {  # the one uncountable thing that sentences count
    "money were": "money was",
    "fewer money": "less money",
    "fewest money": "least money",
    "Number of money": "Amount of money",
    "number of money": "amount of money",
}


class MissingSlotError(KeyError):
    """The table has nothing to fill a slot with."""


class Node(NamedTuple):
    bracket: str
    options: list[list[Node | str]]


class Question(NamedTuple):
    program: str
    weight: float
    sentences: str


class Wording(NamedTuple):
    rules: dict[str, str]
    topics: dict[str, list[dict[str, str]]]
    questions: dict[str, list[Question]]


@cache
def wording() -> Wording:
    merged = Wording({}, {}, {})
    for path in sorted(files("cellsight.training.generation").iterdir(), key=lambda path: path.name):
        if not path.name.endswith(".toml"):
            continue
        content = tomllib.loads(path.read_text(encoding="utf-8"))
        for name, rule in content.get("rules", {}).items():
            if name in merged.rules:
                raise ValueError(f"{path.name} defines the rule {name!r} a second time")
            merged.rules[name] = rule.strip("\n")
        for name, text in content.get("topics", {}).items():
            names, *lines = ([field.strip() for field in line.split(";")] for line in text.strip().splitlines())
            merged.topics[name] = [dict(zip(names, line, strict=True)) for line in lines]
        for name, kinds in content.get("questions", {}).items():
            merged.questions[name] = [Question(key, weight, text.strip()) for key, (weight, text) in kinds.items()]
    return merged


@cache
def _parse(text: str) -> Node:
    def group(bracket: str, tokens: Iterator[str]) -> Node:
        options: list[list[Node | str]] = [[]]
        for token in tokens:
            if token in "]}>":
                break
            if token in "|\n":
                options.append([])
            else:
                options[-1].append(group(token, tokens) if token in "[{<" else token)
        return Node(bracket, options)

    return group("[", iter(_TOKEN.findall(text)))


def tidy(text: str) -> str:
    """Repairs the seams between the parts of a sentence."""
    text = re.sub(r" (?=[,?.:](?:\s|$))", "", " ".join(text.split()))
    text = re.sub(r"a\(n\) (?=(\S))", lambda found: "an " if found[1] in "aeiouAEIOU" else "a ", text)
    for counted, uncounted in _MONEY.items():
        text = text.replace(counted, uncounted)
    text = re.sub(r"\^[ ,]*(.?)", lambda found: found[1].upper(), re.sub(r"\^[ ^]+", "^", text))
    return re.sub(r"(?<!\.)\.\.(?!\.)", ".", text).strip()


class Script:
    """The slots of one question, and the source of its random choices."""

    def __init__(self, rng: Random, slots: dict[str, str] | None = None) -> None:
        self.rng = rng
        self.slots = dict(slots or {})

    def set(self, **slots: object) -> None:
        self.slots.update((name, str(value)) for name, value in slots.items())

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def pick[T](self, *options: T) -> T:
        return self.rng.choice(options)

    def topic(self, name: str) -> None:
        for slot, text in self.rng.choice(wording().topics[name]).items():
            self.slots[slot] = self.expand(text)

    def sample(self, rule: str, count: int) -> list[str]:
        """Up to `count` different options of a rule."""
        options = _parse(wording().rules[rule]).options
        return list(dict.fromkeys(map(self._join, self.rng.sample(options, min(count, len(options))))))

    def run_of(self, rule: str, count: int) -> list[str]:
        """Up to `count` consecutive options of a rule, such as the days of the week."""
        options = _parse(wording().rules[rule]).options
        start = self.rng.randrange(len(options))
        return [self._join(option) for option in (options[start:] + options[:start])[:count]]

    def name_lines(self, slots: str, axis: str, names: Sequence[tuple[int, str]]) -> list[int]:
        """Gives random rows ("r") or columns ("c") to slots: `a` is then what one is called and `ra` its term."""
        chosen = self.rng.sample(names, min(len(slots), len(names)))
        for slot, (index, name) in zip(slots, chosen, strict=False):
            self.slots[slot], self.slots[axis + slot] = name, f"{axis}{index}"
        return [index for index, _ in chosen]

    def __getitem__(self, slot: str) -> str:
        if slot not in self.slots:
            self.slots[slot] = self._rule(slot)
        return self.slots[slot]

    def expand(self, text: str) -> str:
        return self._join(self.rng.choice(_parse(text).options))

    def say(self, text: str) -> str:
        return tidy(self.expand(text))

    def _rule(self, name: str) -> str:
        if name not in wording().rules:
            raise MissingSlotError(name)
        return self.expand(wording().rules[name])

    def _join(self, parts: list[Node | str]) -> str:
        return "".join(part if isinstance(part, str) else self._node(part) for part in parts)

    def _node(self, node: Node) -> str:
        text = self._join(self.rng.choice(node.options))
        return text if node.bracket == "[" else self[text] if node.bracket == "{" else self._rule(text)
