"""The ``skbiomarker`` command.

Each command imports the library in its body, so that ``--help`` answers at once.
"""

import click

from .. import __version__
from ._power import power
from ._screen import demo, screen
from ._validate import validate

__all__ = ["main"]


@click.group(
    commands=[demo, screen, validate, power],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__, prog_name="skbiomarker")
def main() -> None:
    """Screen for biomarkers, including those raised in only some of the cases."""
