"""`cellsight batch`."""

from argparse import Namespace

from cellsight.apps.batch import answer_rows
from cellsight.apps.commands.options import agent_maker, needing_extra, worker_count
from cellsight.apps.terminal import note
from cellsight.apps.workers import on_this_machine
from cellsight.training.questions import read_rows


def run(arguments: Namespace) -> None:
    rows, make_agent = read_rows(arguments.questions, arguments.encoding), agent_maker(arguments)
    agent = make_agent()
    if arguments.ray:
        with needing_extra("ray"):
            from cellsight.apps.cluster import on_ray
        runner = on_ray(make_agent, arguments.ray)
    else:
        runner = on_this_machine(agent, make_agent, worker_count(arguments))
    records = answer_rows(agent, rows, arguments.output, runner)
    errors = [record for record in records if "error" in record]
    note(f"{len(rows) - len(errors)} answered and {len(errors)} failed, in {arguments.output}")
    if errors:
        note(f"the first to fail is {errors[0]['id']!r}: {errors[0]['error']}")
