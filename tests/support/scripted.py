"""A back end that follows a script, so that a test decides where the graph goes."""

from cellsight import Agent
from cellsight.models.backend import Judgement, Mark, Reply

SURE, DOUBTFUL = 6.0, -6.0
LOOKUP = "at B W"  # the best row in the best column


def by_shared_words(passage):
    return min(-3.5 + 3 * sum(mark in (Mark.SHARED, Mark.SHARED_RARE) for _, mark in passage.words), SURE)


class Scripted:
    """Each node's script gives its calls in turn, and the last entry repeats. By default it makes lookups."""

    def __init__(self, **scripts):
        self.scripts = {
            "locate": [by_shared_words],
            "crop_verify": [SURE],
            "reflect": [SURE],
            "reason": [[LOOKUP]],
            "correct": [[]],
        } | scripts
        self.calls = []

    def _next(self, node):
        script = self.scripts[node]
        entry = script[min(self.calls.count(node), len(script) - 1)]
        self.calls.append(node)
        if isinstance(entry, BaseException):
            raise entry
        return entry

    def rank(self, node, question, passages):
        entry = self._next(node)
        found = [entry(passage) if callable(entry) else entry for passage in passages]
        return [item if isinstance(item, Judgement) else Judgement(item) for item in found]

    def write(self, node, prompts, count):
        replies = [Reply(tuple(text.split()), -0.01 - place) for place, text in enumerate(self._next(node))]
        return [replies[:count] for _ in prompts]


def scripted_agent(**options):
    return Agent(**options | {"model": Scripted()})


def untimed(result):
    """A result or a record, without what differs from run to run."""
    fields = result if isinstance(result, dict) else result.model_dump(mode="json")
    return fields | {"trace": [step | {"seconds": 0} for step in fields.get("trace", [])]}
