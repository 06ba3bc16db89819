"""``skbiomarker validate``."""

from pathlib import Path
from typing import Any

import click

from . import _options as options
from ._messages import Command

_FILES = ("performance.csv", "panel.csv")


@click.command(cls=Command)
@options.input_options
@click.option("--subject", metavar="COLUMN", help="Hold out its samples together.")
@click.option(
    "--method",
    metavar="NAME",
    type=str.lower,
    default=options.DEFAULT_METHOD,
    help=f"{options.METHOD_NAMES}.",
)
@click.option(
    "--panel-size", type=click.IntRange(1), default=10, help="Features in the panel."
)
@click.option(
    "--alpha",
    type=options.SHARE,
    help="Admit only hits at this false discovery rate to the panel.",
)
@options.alternative
@click.option(
    "--specificity", type=options.SHARE, default=0.9, help="Give sensitivity at this."
)
@click.option("--folds", "n_splits", type=click.IntRange(2), default=5, help="Folds.")
@click.option(
    "--repeats",
    "n_repeats",
    type=click.IntRange(1),
    default=10,
    help="Splits into folds.",
)
@options.seed
@options.jobs
@options.out(_FILES)
def validate(out: Path | None, **source: Any) -> None:
    """Estimate how a panel chosen from FILE will classify new samples.

    The choice of features, imputation, scaling and a logistic regression are all
    redone within each training fold. FILE is read as by the screen command.
    """
    options.protect_input(source, out, _FILES)
    analysis = {
        name: source.pop(name)
        for name in (
            *("method", "panel_size", "alpha", "alternative", "specificity"),
            *("n_splits", "n_repeats", "random_state", "n_jobs"),
        )
    }
    groups, notes = options.read_input(**source)

    from ..report._panel import validate_panel

    options.deliver(validate_panel(groups, notes=notes, **analysis), out, _FILES)
