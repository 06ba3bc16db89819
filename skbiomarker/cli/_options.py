"""Options that several commands share."""

import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click import option

from ..exceptions import DataWarning
from ._messages import in_options, show

if TYPE_CHECKING:
    from ..io import Comparison

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

DEFAULT_METHOD = "adaptive"
METHOD_NAMES = (
    "t, welch, moderated-t, ks, mann-whitney, auc, pauc, sensitivity, tail, adaptive"
)
SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _several(*flags: str, metavar: str, help: str, **settings: Any) -> Decorator:
    text = f"{help} May be repeated."
    return option(*flags, multiple=True, metavar=metavar, help=text, **settings)


_INPUT = [
    click.argument("file", type=_FILE),
    option("--label", required=True, metavar="COLUMN", help="The column of groups."),
    _several("--case", metavar="VALUE", help="The cases' group; required."),
    _several("--control", metavar="VALUE", help="The controls', if others remain."),
    option(
        "--samples", type=_FILE, metavar="SHEET", help="Sample sheet, joined by ID."
    ),
    _several("--covariate", "covariates", metavar="COLUMN", help="Adjust for this."),
    option("--strata", metavar="COLUMN", help="Compare within site, plate or pair."),
    _several("--drop", metavar="COLUMN", help="Leave out this column or sample."),
    _several("--keep", metavar="COLUMN", help="A feature, whatever it looks like."),
    option("--log", is_flag=True, help="Take log2; zeros rank lowest."),
    option("--normalize", type=click.Choice(["median"]), help="Equalise the samples."),
    option(
        "--scale",
        type=click.Choice(["linear", "log"]),
        help="That of the file's values, if --normalize guesses wrong.",
    ),
    _several("--missing", metavar="TEXT", help="A cell that means missing."),
    _several("--below-detection", metavar="TEXT", help="One that ranks lowest: '<*'."),
    _several("--above-range", metavar="TEXT", help="One that ranks highest."),
    option("--id-column", metavar="COLUMN", help="The column of sample IDs."),
    option("--decimal", metavar="MARK", help="'.' or ',', if the file is ambiguous."),
    option("--quantity", metavar="NAME", help="MaxQuant's columns, such as iBAQ."),
    option("--worksheet", metavar="NAME", help="The sheet of a workbook."),
    option("--encoding", metavar="NAME", help="Of text files, if names look wrong."),
]

methods = _several(
    "--method",
    metavar="NAME",
    type=str.lower,
    default=[DEFAULT_METHOD],
    help=f"{METHOD_NAMES} or all.",
)
alpha = option(
    "--alpha",
    type=click.FloatRange(0, 1, min_open=True),
    default=0.1,
    help="False discovery rate.",
)
alternative = option(
    "--alternative",
    type=click.Choice(["greater", "less", "two-sided"]),
    default="greater",
    help="Whether markers are higher or lower in cases.",
)
jobs = option("--jobs", "n_jobs", type=int, help="Cores to use; -1 for all.")
seed = option("--seed", "random_state", type=click.IntRange(0), default=0, help="Seed.")


def out(files: Iterable[str]) -> Decorator:
    """Add --out."""
    return option(
        "--out",
        type=click.Path(file_okay=False, writable=True, path_type=Path),
        metavar="DIR",
        help=f"Write {' and '.join(files)} here.",
    )


def input_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the file and the options that `read_input` takes."""
    for decorate in reversed(_INPUT):
        command = decorate(command)
    return command


def protect_input(
    source: dict[str, Any], out: Path | None, files: Iterable[str]
) -> None:
    """Refuse to write `files` in `out` if one is an input, under any name."""
    inputs = [path for path in (source["file"], source["samples"]) if path]
    for target in [out / name for name in files] if out else []:
        # Resolved first, since new/../in.csv exists only once new has been made.
        resolved = target.resolve()
        if resolved.exists() and any(map(resolved.samefile, inputs)):
            raise ValueError(
                f"{target} is an input file and would be overwritten. Choose another "
                "folder for `out`."
            )


def read_input(
    *,
    file: Path,
    label: str,
    case: tuple[str, ...],
    control: tuple[str, ...],
    covariates: tuple[str, ...],
    strata: str | None,
    log: bool,
    normalize: str | None,
    scale: str | None,
    subject: str | None = None,
    **reading: Any,
) -> tuple["Comparison", list[str]]:
    """Return the cases and controls, and the notes in the command's terms."""
    from ..io import read_study

    named = [name for name in (*covariates, strata, subject) if name is not None]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DataWarning)  # each is among the notes
        groups = (
            read_study(file, label=label, annotations=named, **reading)
            .transform(log=log, normalize=normalize, scale=scale)
            .compare(
                label,
                case,
                control,
                covariates=covariates,
                strata=strata,
                subject=subject,
            )
        )
    return groups, [in_options(note) for note in groups.notes]


def describe(source: dict[str, Any]) -> dict[str, str]:
    """List the input options that were given, with files by name only."""
    context = click.get_current_context()
    settings = {}
    for parameter in context.command.params:
        name = parameter.name or ""
        origin = context.get_parameter_source(name)
        if name in source and origin is not click.core.ParameterSource.DEFAULT:
            value = source[name]
            parts = value if isinstance(value, tuple) else [value]
            settings[parameter.opts[0].lstrip("-")] = ", ".join(
                part.name if isinstance(part, Path) else str(part) for part in parts
            )
    return settings


def method_names(given: Iterable[str]) -> list[str]:
    """Check the names, and expand "all" to every method, the default first."""
    from ..report._methods import expand

    return list(dict.fromkeys(name for one in given for name in expand(one)))


def deliver(result: Any, out: Path | None, files: Iterable[str]) -> None:
    """Save and then print, so that a pipe that closes early costs no file."""
    if out is not None:
        result.save(out)
    show(result.to_text())
    if out is not None:
        show(f"\nWrote {' and '.join(str(out / name) for name in files)}.")
