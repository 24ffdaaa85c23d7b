"""The `outwit` command. Results go to standard output; progress and errors go to standard error."""

import io
import sys
import warnings

import typer

from ...bt import NodeError
from ...common.errors import OutwitError
from ...common.text import printable
from . import files, learning, playing, tuning

app = typer.Typer(
    help="Game AI for 2D Python games.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)

app.command()(playing.demo)
for command in (playing.play, playing.simulate, playing.report, learning.record, learning.train, learning.calibrate):
    # So that `--set a=1 b=2` works as well as `--set a=1 --set b=2`.
    app.command(context_settings={"allow_extra_args": True})(command)
app.command(context_settings={"allow_extra_args": True})(tuning.tune)
for command in (files.inspect, files.model, files.level):
    app.command()(command)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A layer's name may not exist in the console's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.formatwarning = lambda message, *_, **__: f"warning: {printable(message)}\n"
    try:
        sys.exit(app(standalone_mode=False))
    except typer.Abort:
        sys.exit("Interrupted.")
    except (OutwitError, OSError) as error:
        sys.exit(_one_line(error))
    except NodeError as error:
        if not isinstance(error.__cause__, OutwitError):
            raise
        sys.exit(_one_line(error))
    except Exception as error:
        # A mistake in the arguments. Its class belongs to click, which typer may or may not bundle.
        if not hasattr(error, "format_message"):
            raise
        message = error.format_message()  # pyright: ignore[reportAttributeAccessIssue]
        sys.exit(f"error: {printable(message)} See outwit --help." if message else 2)


def _one_line(error: Exception) -> str:
    return printable(" ".join(["error:", str(error), *getattr(error, "__notes__", ())]))
