"""Results go to standard output or a file, and progress to a terminal's standard error."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

lazy import pandas as pd
lazy from rich.console import Console
lazy from rich.text import Text

from latentry.errors import InputError
lazy from latentry.engine.views.exports.files import spreadsheet_text, write_output


class View(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def print_view(view: View, as_json: bool) -> None:
    if as_json:
        print_json(view.to_dict())
    else:
        print(view)


def emit(
    content: str | bytes, path: Path | None, format: str = "json", inputs: Iterable[str | Path] = ()
) -> None:
    if path:
        write_output(path, content, format, inputs)
    elif isinstance(content, str):
        sys.stdout.write(content)
    elif sys.stdout.isatty():
        raise InputError("a terminal cannot show this format: name a file with -o")
    else:
        sys.stdout.buffer.write(content)


def emit_table(table: pd.DataFrame, path: Path | None, inputs: Iterable[str | Path] = ()) -> None:
    """As CSV or, if the file's name asks for it, Parquet."""
    if path and path.suffix.lower() == ".parquet":
        emit(table.to_parquet(index=False), path, "parquet", inputs)
    else:
        text = table.rename(columns=spreadsheet_text).to_csv(index=False, lineterminator="\n")
        emit(text, path, "csv", inputs)


@contextmanager
def progress(activity: str) -> Iterator[Callable[[str], None] | None]:
    """A spinner with a line of text to update. None if nobody is watching."""
    if not sys.stderr.isatty():
        yield None
        return
    with Console(stderr=True).status(Text(activity)) as status:
        yield lambda text: status.update(Text(text))
