"""`cellsight train`."""

from argparse import Namespace

from cellsight.apps.terminal import aligned, say
from cellsight.training.recipe import train


def run(arguments: Namespace) -> None:
    scores = train(
        stage=arguments.stage,
        output=arguments.output,
        data=arguments.data,
        questions=arguments.questions,
        config=arguments.config,
        adapters=arguments.adapters,
        device=arguments.device,
        exclude=arguments.exclude,
    )
    rows = [[stage, name, f"{value:.4g}"] for stage, found in scores.items() for name, value in found.items()]
    say(*aligned(rows, figures=False))
