"""``skbiomarker validate``."""

import sys
from pathlib import Path
from typing import Any

import click

from . import _options as options
from ._messages import Command

_FILES = ("performance.csv", "panel.csv")
_ANALYSIS = (
    "panel_sizes",
    "alpha",
    "alternative",
    "specificity",
    "n_splits",
    "n_repeats",
    "random_state",
    "n_jobs",
)


@click.command(cls=Command)
@options.input_options
@click.option("--subject", metavar="COLUMN", help="Hold out its samples together.")
@options.methods
@click.option(
    "--panel-size",
    "panel_sizes",
    type=click.IntRange(1),
    multiple=True,
    default=[10],
    metavar="N",
    help="Features in the panel. May be repeated.",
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
@click.option(
    "--folds",
    "n_splits",
    type=click.IntRange(2),
    metavar="N",
    help="Folds.  [default: 5, or the size of the smaller group]",
)
@click.option(
    "--repeats",
    "n_repeats",
    type=click.IntRange(1),
    default=10,
    metavar="N",
    help="Splits into folds.",
)
@options.seed
@options.jobs
@options.out(_FILES)
def validate(method: tuple[str, ...], out: Path | None, **source: Any) -> None:
    """Estimate how a panel chosen from FILE will classify new samples.

    The choice of features, imputation, scaling and a logistic regression are all
    redone within each training fold. Of several methods or panel sizes, an inner
    cross-validation picks one. FILE is read as by the screen command.
    """
    options.protect_input(source, out, _FILES)
    methods = options.method_names(method)
    analysis = {name: source.pop(name) for name in _ANALYSIS}
    groups, notes = options.read_input(**source)

    from ..report._panel import validate_panel

    result = validate_panel(
        groups, notes=notes, methods=methods, progress=sys.stderr.isatty(), **analysis
    )
    options.deliver(result, out, _FILES)
