"""The `cellsight` command. Each subcommand's module is imported only when it runs, so that `--help` is quick."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from cellsight.apps.terminal import note
from cellsight.models.backend import SETTINGS, STAGES
from cellsight.models.starting import collector_paused
from cellsight.tables.errors import CellsightError

BAD_INPUT = 2
INTERRUPTED = 130
PIPE_CLOSED = 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        note(f"{self.prog}: {message} (see {self.prog} --help)")
        raise SystemExit(BAD_INPUT)


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1")
    return int(text)


def _add_bundle_options(group: Any) -> None:
    group.add_argument("--adapters", type=Path, metavar="DIR", help="an adapter bundle in place of the shipped one")
    group.add_argument(
        "--device", help="a torch device such as cpu or cuda (default: cpu to answer with compact, else CUDA if any)"
    )


def _add_agent_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("model")
    group.add_argument("--model", metavar="NAME", help="compact (the default), or a vision-language model")
    _add_bundle_options(group)
    group.add_argument("--max-rounds", type=int, metavar="N", help="corrections allowed; 0 turns reflection off")
    group = parser.add_argument_group("vision model")
    group.add_argument("--server", metavar="URL", help="an OpenAI-compatible server; its key is CELLSIGHT_API_KEY")
    group.add_argument("--escalate", action="store_const", const=True, help="ask compact first, and then --model")
    group.add_argument("--max-pixels", type=_count, metavar="N", help="the most that a picture is shown at")
    group.add_argument("--max-tokens", type=_count, metavar="N", help="the longest reply (default: 512)")
    group.add_argument("--timeout", type=float, metavar="SECONDS", help="for each try at the server (default: 120)")


def _add_file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="an image or a PDF")
    parser.add_argument("--page", type=int, metavar="N", help="a page, from 1 (default: the whole file)")


def _add_list(parser: argparse.ArgumentParser, fields: str) -> None:
    parser.add_argument("questions", type=Path, metavar="QUESTIONS", help=f"JSON Lines or CSV with {fields}")
    parser.add_argument("--encoding", default="utf-8-sig", help="the list's encoding (default: UTF-8)")
    parser.add_argument("--workers", type=_count, metavar="N", help="processes (default: by cores, memory and files)")


def _add_force(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="replace a picture or page that is already there")


def _ask(parser: argparse.ArgumentParser) -> None:
    """answer a question about a table"""
    _add_file(parser)
    parser.add_argument("question", metavar="QUESTION")
    parser.add_argument("--json", action="store_true", help="print the whole result as JSON")
    parser.add_argument("--trace", action="store_true", help="print each transition of the graph")
    parser.add_argument("--draw", type=Path, metavar="OUT.png", help="save the page with the evidence marked")
    parser.add_argument("--html", type=Path, metavar="OUT.html", help="save the result as one web page")
    _add_force(parser)
    _add_agent_options(parser)


def _read(parser: argparse.ArgumentParser) -> None:
    """print the tables of a file"""
    _add_file(parser)
    forms = parser.add_mutually_exclusive_group()
    forms.add_argument("--json", action="store_true", help="print cells with their spans and boxes")
    forms.add_argument("--csv", action="store_true", help="print CSV, with an empty line between tables")
    parser.add_argument("--draw", type=Path, metavar="OUT.png", help="save the page with the grid marked")
    _add_force(parser)


def _batch(parser: argparse.ArgumentParser) -> None:
    """answer a list of questions, and resume where a run stopped"""
    _add_list(parser, "file, question and optionally id and page")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="RESULTS.jsonl", help="where results go")
    parser.add_argument("--ray", type=_count, metavar="WORKERS", help="run on Ray Data with this many agents")
    _add_agent_options(parser)


def _eval(parser: argparse.ArgumentParser) -> None:
    """score answers against a list that has the right ones"""
    _add_list(parser, "file, question, answer and optionally id, page, kind and answer_boxes")
    files = parser.add_mutually_exclusive_group()
    files.add_argument("-o", "--output", type=Path, metavar="RESULTS.jsonl", help="save the results, or resume them")
    files.add_argument("--results", type=Path, metavar="RESULTS.jsonl", help="score saved results; run no model")
    parser.add_argument("--limit", type=_count, metavar="N", help="a seeded sample of N questions")
    parser.add_argument("--setting", choices=SETTINGS, help="one of the papers' comparisons (default: decoupled)")
    parser.add_argument("--json", action="store_true", help="print the scores as JSON")
    parser.add_argument("--report", type=Path, metavar="OUT.html", help="save a page that shows each miss")
    _add_force(parser)
    _add_agent_options(parser)


def _train(parser: argparse.ArgumentParser) -> None:
    """train or fine-tune adapters"""
    stages = (*STAGES, "calibrate", "all")
    parser.add_argument("stage", choices=stages, metavar="STAGE", help=", ".join(stages))
    parser.add_argument("--output", type=Path, required=True, metavar="DIR", help="where the bundle goes")
    parser.add_argument("--data", type=Path, metavar="DIR", help="public data, or rendered tables for a recipe")
    parser.add_argument("--questions", type=Path, metavar="FILE", help="your own questions and answers to fine-tune on")
    parser.add_argument("--config", type=Path, metavar="FILE", help="training settings in TOML")
    parser.add_argument("--exclude", type=Path, nargs="+", default=[], metavar="LIST", help="questions to keep out")
    _add_bundle_options(parser)
    group = parser.add_argument_group("vision model")
    group.add_argument("--recipe", choices=("tablevision", "mmtr", "smolvlm"), help="train this in place of compact")
    group.add_argument("--model", metavar="NAME", help="a base model in place of the recipe's")
    group.add_argument("--captions", type=Path, metavar="FILE", help="in LLaVA's format, for mmtr's first stage")


def _serve(parser: argparse.ArgumentParser) -> None:
    """run the HTTP service and its page"""
    parser.add_argument("--host", default="127.0.0.1", help="any but a loopback address needs CELLSIGHT_TOKEN set")
    parser.add_argument("--port", type=int, default=8000, help="(default: %(default)s)")
    parser.add_argument("--max-upload-mb", type=_count, default=25, metavar="N", help="(default: %(default)s)")
    parser.add_argument("--workers", type=_count, default=2, metavar="N", help="answers at once (default: %(default)s)")
    parser.add_argument("--queue", type=_count, default=32, metavar="N", help="requests held (default: %(default)s)")
    _add_agent_options(parser)


_COMMANDS = {"ask": _ask, "read": _read, "batch": _batch, "eval": _eval, "train": _train, "serve": _serve}


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="cellsight", description="Answers questions about tables in images and PDFs.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, add_arguments in _COMMANDS.items():
        add_arguments(commands.add_parser(name, help=add_arguments.__doc__, description=add_arguments.__doc__))
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with collector_paused():
            command = import_module(f"cellsight.apps.commands.{arguments.command}")
        command.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the last flush complains again
        return PIPE_CLOSED
    except (CellsightError, OSError) as error:
        note(f"cellsight: {error}")
        return BAD_INPUT
    except KeyboardInterrupt:
        note("cellsight: interrupted")
        return INTERRUPTED
    return 0
