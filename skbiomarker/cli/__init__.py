"""The ``skbiomarker`` command.

Each command imports the library in its body, so that ``--help`` answers at once.
"""

import atexit
import gc
from functools import partial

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
@click.pass_context
def main(context: click.Context) -> None:
    """Screen for biomarkers, including those raised in only some of the cases."""
    # Searching the libraries' own objects for garbage, as they load and again at exit,
    # would take a sixth of a screen's time.
    context.call_on_close(partial(gc.set_threshold, *gc.get_threshold()))
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
