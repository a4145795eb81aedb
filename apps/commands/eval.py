"""`cellsight eval`."""

from argparse import Namespace

from cellsight.apps.commands.options import agent_maker, check_output, worker_count
from cellsight.apps.terminal import aligned, note, say, say_json
from cellsight.tables.errors import InputError
from cellsight.training.evaluation.marking import mark, sample
from cellsight.training.evaluation.records import read_records
from cellsight.training.evaluation.scores import score
from cellsight.training.evaluation.summary import summarise
from cellsight.training.questions import read_questions


def run(arguments: Namespace) -> None:
    check_output(arguments.report, arguments.force, arguments.questions, arguments.output, arguments.results)
    questions = read_questions(arguments.questions, arguments.encoding)
    if arguments.setting == "true-boxes" and not (questions := [row for row in questions if row.answer_boxes]):
        raise InputError(f"no question of {arguments.questions} has answer_boxes")
    if arguments.limit:
        questions = sample(questions, arguments.limit)
    if arguments.results:
        records = read_records(arguments.results)
    else:
        from cellsight.apps.batch import answer_rows
        from cellsight.apps.workers import on_this_machine

        make_agent = agent_maker(arguments)
        agent = make_agent()
        runner = on_this_machine(agent, make_agent, worker_count(arguments))
        records = list(answer_rows(agent, questions, arguments.output, runner))
    marks = mark(questions, records)
    if failed := [found for found in marks if "answer" not in found.record]:
        why = failed[0].record.get("error", "it has no result")
        note(f"{len(failed)} question(s) have no answer and count as wrong, first {failed[0].question.id!r}: {why}")
    scores = score(marks)
    if arguments.json:
        say_json(scores)
    else:
        say(*[line for table in summarise(scores) for line in ("", *aligned(table))][1:])
    if arguments.report:
        from cellsight.training.evaluation.report import report

        arguments.report.write_text(report(str(arguments.questions), scores, marks), encoding="utf-8")
