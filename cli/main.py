"""The `latentry` command. Modules here import the engine only inside their commands."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence

from typer import Typer, TyperException

from latentry.cli import analysis, checking, directions, reading, repeating, storage
from latentry.errors import LatentryError
lazy from latentry.text import printable

FAILED, MISUSED, INTERRUPTED = 1, 2, 130

app = Typer(
    help="Find the hidden causes behind a table of measurements, with an audit of every edge.",
    epilog="Start with `latentry discover FILE`. `latentry COMMAND --help` lists the options.",
    add_completion=False,
    rich_markup_mode=None,  # rich's help alone would take longer than all the rest
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for commands in (analysis, checking, directions, reading, repeating, storage):
    app.add_typer(commands.app)


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns the exit status. With LATENTRY_DEBUG set, an error shows its traceback."""
    gc.set_threshold(200_000)  # a run is many small, lasting objects: collecting often only costs
    atexit.register(gc.freeze)  # spares a last collection, of every library loaded
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    given = sys.argv[1:] if arguments is None else arguments
    try:
        status = app(given or ["--help"], prog_name="latentry", standalone_mode=False)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit would flush
        return FAILED
    except Exception as error:
        if os.environ.get("LATENTRY_DEBUG"):
            raise
        print(f"latentry: {printable(_cause(error))}", file=sys.stderr)
        return MISUSED if isinstance(error, TyperException) else FAILED
    return int(status or 0)


def _cause(error: Exception) -> str:
    if isinstance(error, TyperException):
        return f"{error.format_message().rstrip('.')} (see --help)"
    if isinstance(error, LatentryError | OSError):
        return str(error)
    if isinstance(error, MemoryError):
        return "out of memory: try fewer rows or columns"
    return f"unexpected {type(error).__name__}: {error} (LATENTRY_DEBUG=1 shows where)"
