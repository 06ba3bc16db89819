"""Results, warnings and errors as a terminal should show them."""

import io
import re
import sys
import warnings
from typing import Any

import click

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_ARGUMENT = re.compile(r"`(\w+)`|(?<![\w'-])([a-z_]+)=|(?<![\w'-])([a-z]+_[a-z_]+)\b")


def in_options(message: str) -> str:
    """Spell the Python arguments in a message as the running command's options."""
    parameters = click.get_current_context().command.params
    flags = {p.name: p.opts[0] for p in parameters if isinstance(p, click.Option)}

    def spell(match: re.Match[str]) -> str:
        name = match[1] or match[2] or match[3]
        return flags[name] + " " * bool(match[2]) if name in flags else match[0]

    return _ARGUMENT.sub(spell, message)


def show(text: str, *, err: bool = False) -> None:
    """Print `text`, without any control codes that came from the user's file."""
    click.echo(_CONTROL.sub("\ufffd", text), err=err)


class Command(click.Command):
    """A command whose warnings are one line each, and whose errors one message."""

    def invoke(self, ctx: click.Context) -> Any:
        """Run the command."""
        shown = set()

        def show_warning(message: Warning | str, *_: object, **__: object) -> None:
            line = " ".join(in_options(str(message)).split())
            if line not in shown:  # folds and repeats would each raise it again
                shown.add(line)
                show(f"Warning: {line}", err=True)

        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            with warnings.catch_warnings():
                warnings.showwarning = show_warning
                for for_programmers in (DeprecationWarning, FutureWarning):
                    warnings.simplefilter("ignore", for_programmers)
                return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except ValueError as error:
            message = in_options(str(error))
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            message = f"{where}{error.strerror or error}."
        except MemoryError:
            message = "There is not enough memory for this many samples and features."
        except KeyboardInterrupt:
            show("\nInterrupted.", err=True)
            ctx.exit(130)
        raise click.ClickException(_CONTROL.sub("\ufffd", message))
