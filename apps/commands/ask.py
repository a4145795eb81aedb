"""`cellsight ask`."""

from argparse import Namespace

from cellsight.apps.commands.options import agent_maker, check_output, check_picture
from cellsight.apps.terminal import aligned, say, say_json
from cellsight.models.starting import collector_paused
from cellsight.result import Result

_CELLS_SHOWN = 8


def run(arguments: Namespace) -> None:
    check_picture(arguments.draw, arguments.force, arguments.file, arguments.html)
    check_output(arguments.html, arguments.force, arguments.file)
    with collector_paused():
        agent = agent_maker(arguments)()
    result = agent.invoke(arguments.file, arguments.question, arguments.page)
    if arguments.json:
        say_json(result.model_dump(mode="json"))
    else:
        say(result.answer_text, *aligned(_details(result), figures=False))
        if arguments.trace:
            _say_trace(result)
    if arguments.draw:
        result.draw().save(arguments.draw)
    if arguments.html:
        arguments.html.write_text(result.to_html(), encoding="utf-8")


def _details(result: Result) -> list[list[str]]:
    cells = [item for item in result.evidence if item.label == "cell"]
    rows = [
        ("unit", result.measure),
        ("verdict", f"{result.verdict} (confidence {result.confidence:.2f}): {result.reason}"),
        ("working", result.explanation),
        ("program", result.program),
        *(("cell", f"{cell.text} (page {cell.page}, box {list(cell.box)})") for cell in cells[:_CELLS_SHOWN]),
        ("", f"and {len(cells) - _CELLS_SHOWN} more" if len(cells) > _CELLS_SHOWN else ""),
    ]
    return [[f"  {name}", text] for name, text in rows if text]


def _say_trace(result: Result) -> None:
    for step in result.trace:
        say("", f"{step.node} -> {step.next or 'end'} ({step.seconds:.2f} s)")
        say(*aligned([["  in", step.received], ["  decided", step.decided], ["  why", step.why]], figures=False))
