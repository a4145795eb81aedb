"""Answers a list of questions, a file at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import chain
from pathlib import Path

from cellsight.agent import Agent, Request
from cellsight.apps.journal import open_journal
from cellsight.apps.terminal import note, progress
from cellsight.tables.errors import CellsightError, ModelError
from cellsight.training.evaluation.records import Record, heading
from cellsight.training.questions import BadRow, Question

Runner = Callable[[list[list[Question]]], Iterator[Record]]  # from the questions on each file to their records


def answer_rows(
    agent: Agent, rows: Sequence[Question | BadRow], output: Path | None, runner: Runner | None = None
) -> Iterator[Record]:
    """One record for each row: first those that `output` already holds, then each new one once it is written."""
    headings = {row.id: heading(row, agent.settings) for row in rows}
    with open_journal(output, headings) if output else nullcontext() as journal:
        done = set()
        for record in journal.earlier() if journal else ():
            done.add(record["id"])
            yield record
        if done:
            note(f"{output} already holds {len(done)} of the {len(rows)} results")
        bad: list[Record] = []
        by_file: dict[Path, list[Question]] = defaultdict(list)
        for row in (row for row in rows if row.id not in done):
            if isinstance(row, BadRow):
                bad.append(headings[row.id] | {"error": row.error})
            else:
                by_file[row.file].append(row)
        fresh = (runner or partial(in_turn, agent))(list(by_file.values())) if by_file else ()
        for record in progress(chain(bad, fresh), "question", len(rows), len(done)):
            if journal:
                journal.add(record)
            yield record


def in_turn(agent: Agent, files: list[list[Question]]) -> Iterator[Record]:
    for questions in files:
        yield from answer_file(agent, questions)


def answer_file(agent: Agent, questions: list[Question]) -> Iterator[Record]:
    """Opens the questions' one file once. Only a model that cannot load stops the run: it would fail every row."""
    try:
        document = agent.open(questions[0].file)
    except Exception as error:
        yield from (heading(row, agent.settings) | _failure(error) for row in questions)
        return
    true_boxes = agent.settings.get("setting") == "true-boxes"
    for row in questions:
        try:
            request: Request = {"image": document, "boxes": row.answer_boxes} if true_boxes else document
            fields = agent.invoke(request, row.question, row.page).model_dump(mode="json")
        except ModelError:
            raise
        except Exception as error:
            fields = _failure(error)
        yield heading(row, agent.settings) | fields


def _failure(error: Exception) -> Record:
    return {"error": str(error) if isinstance(error, CellsightError) else f"internal error: {error!r}"}
