"""``skbiomarker power``."""

import sys
from typing import Any

import click
from click import option

from . import _options as options
from ._messages import Command, show


@click.command(cls=Command)
@option("--power", type=options.SHARE, default=0.8, help="Share of markers to find.")
@option(
    "--n-cases",
    "sample_sizes",
    type=click.IntRange(2),
    multiple=True,
    help="Give the power at this size instead. May be repeated.",
)
@option(
    "--prevalence",
    type=click.FloatRange(0, 1, min_open=True),
    default=0.2,
    help="Share of cases in which a marker is raised.",
)
@option("--n-features", type=click.IntRange(1), default=10_000, help="Candidates.")
@option(
    "--n-markers",
    type=click.IntRange(1),
    help="True markers.  [default: 1 in 200 candidates]",
)
@option(
    "--sensitivity", type=options.SHARE, default=0.2, help="One marker's sensitivity."
)
@option("--specificity", type=options.SHARE, default=0.95, help="Where it has that.")
@option(
    "--shift",
    type=click.FloatRange(0, min_open=True),
    help="A marker's rise over noise of scale 1, in place of --sensitivity.",
)
@option(
    "--noise",
    type=click.Choice(["normal", "t3"]),
    default="normal",
    help="t3 has outliers.",
)
@option(
    "--control-ratio",
    type=click.FloatRange(0, min_open=True),
    default=1.0,
    help="Controls per case.",
)
@option(
    "--method",
    type=str.lower,
    multiple=True,
    metavar="NAME",
    help=f"{options.METHOD_NAMES} or all. May be repeated.  [default: "
    f"{options.DEFAULT_METHOD}, beside pauc or, at a prevalence of 1, t]",
)
@options.alpha
@option(
    "--repeats",
    "n_repeats",
    type=click.IntRange(2),
    default=20,
    help="Simulated studies per size.",
)
@options.seed
@options.jobs
def power(method: tuple[str, ...], **settings: Any) -> None:
    """Find by simulation how many samples a screen needs."""
    from ._planning import plan_study

    classical = "pauc" if settings["prevalence"] < 1 else "t"
    methods = options.method_names(method or (options.DEFAULT_METHOD, classical))
    show(plan_study(methods, progress=sys.stderr.isatty(), **settings))
