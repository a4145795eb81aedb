"""`cellsight train`."""

from argparse import Namespace

from cellsight.apps.terminal import aligned, say
from cellsight.tables.errors import InputError
from cellsight.training.recipe import train as train_compact
from cellsight.training.trainer import processes


def run(arguments: Namespace) -> None:
    shared = {name: getattr(arguments, name) for name in ("stage", "output", "data", "config", "device", "exclude")}
    if arguments.recipe:
        if arguments.questions or arguments.adapters:
            raise InputError("--questions and --adapters are for compact; a recipe trains on the rendered --data")
        from cellsight.training.vision.recipe import train

        scores = train(**shared, recipe=arguments.recipe, model=arguments.model, captions=arguments.captions)
    elif arguments.model or arguments.captions:
        raise InputError("--model and --captions are for a vision model: name its --recipe")
    else:
        scores = train_compact(**shared, questions=arguments.questions, adapters=arguments.adapters)
    if processes(arguments.device).is_main_process:
        rows = [[stage, name, f"{value:.4g}"] for stage, found in scores.items() for name, value in found.items()]
        say(*aligned(rows, figures=False))
