"""The one form that every source of training data is brought into."""

from dataclasses import dataclass

from cellsight.tables.table import Table

Answer = str | list[str] | None


@dataclass(frozen=True, slots=True)
class Example:
    """A question on a table. `program` is empty until one is known to give `answer`."""

    source: str  # the data set or the family of generated questions
    table_id: str  # examples of one table stay on one side of every split
    table: Table
    question: str
    answer: Answer
    program: str = ""
