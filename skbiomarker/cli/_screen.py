"""``skbiomarker screen`` and ``skbiomarker demo``."""

import warnings
from pathlib import Path
from typing import Any

import click

from ..exceptions import BiomarkerWarning
from . import _options as options
from ._messages import Command

_FILES = ("results.csv", "report.html")


@click.command(cls=Command)
@options.out(_FILES)
def demo(out: Path | None) -> None:
    """Screen a simulated study in which the true markers are known."""
    from .. import report

    options.deliver(report.run_demo(), out, _FILES)


@click.command(cls=Command)
@options.input_options
@options.methods
@options.alpha
@options.alternative
@options.jobs
@options.out(_FILES)
def screen(
    method: tuple[str, ...],
    alpha: float,
    alternative: str,
    n_jobs: int | None,
    out: Path | None,
    **source: Any,
) -> None:
    """Rank the features of FILE, and select those that mark the cases.

    FILE is a table (text or workbook, samples in rows or columns), a GEO series
    matrix, MaxQuant's proteinGroups.txt or Olink NPX in long form. Of several methods
    the first decides, and the others are shown beside it.
    """
    options.protect_input(source, out, _FILES)
    names = options.method_names(method)
    groups, notes = options.read_input(**source)

    from .. import report

    # The result lists each of these under "Before you trust this".
    with warnings.catch_warnings(action="ignore", category=BiomarkerWarning):
        result = report.screen(
            groups.X,
            groups.y,
            method=names,
            alpha=alpha,
            alternative=alternative,
            pos_label=groups.pos_label,
            covariates=groups.covariates,
            strata=groups.strata,
            annotations=groups.annotations,
            notes=notes,
            settings=options.describe(source),
            title=source["file"].name,
            n_jobs=n_jobs,
        )
    options.deliver(result, out, _FILES)
