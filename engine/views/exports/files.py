"""Write files whole or not at all, and never over an input."""

import io
import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
lazy from zipfile import BadZipFile

lazy from openpyxl import load_workbook
lazy from pyarrow.parquet import read_schema

from latentry.errors import InputError
from latentry.store.record import Run
from latentry.text import listed, printable

# The usual one first. A format that is not here is plain text.
EXTENSIONS = {
    "html": ("html", "htm"),
    "svg": ("svg",),
    "png": ("png",),
    "pdf": ("pdf",),
    "json": ("json",),
    "csv": ("csv",),
    "xlsx": ("xlsx",),
    "parquet": ("parquet",),
    "graphml": ("graphml", "xml"),
    "dot": ("dot", "gv", "txt"),
    "cypher": ("cypher", "cql", "txt"),
    "lavaan": ("lav", "lavaan", "r", "txt"),
    "tetrad": ("txt", "tetrad"),
}
_PLAIN_TEXT = ("txt", "md")
_TAKEN = {*_PLAIN_TEXT, *(each for some in EXTENSIONS.values() for each in some)} | set(
    "tsv tab dat data xls xlsm ods sav zsav por dta sas7bdat xpt rds rda rdata"  # noqa: SIM905
    " feather arrow pq npy npz mat h5 pkl db sqlite gz bz2 xz zip zst toml yaml yml py ipynb"
    " doc docx odt tex jpg jpeg gif tif tiff eps".split()
)
_RULE_FILES = (".cypher", ".toml")


def inputs_of(run: Run) -> list[str]:
    """The files and folders that a run read."""
    return [path for path in (run.source, run.settings.get("rules"), *run.inputs) if path]


def write_output(
    path: str | Path, content: str | bytes, format: str, inputs: Iterable[str | Path] = ()
) -> None:
    """Refuses to replace an input or other data, and to write a format under another's name."""
    data = content.encode() if isinstance(content, str) else content
    with _naming(path):
        _check_place(path, format, inputs)
        target = Path(path).expanduser()
        if format in ("csv", "xlsx", "parquet") and target.is_file():
            _check_same_table(target, data, format)
    with whole_file(path) as stream:
        stream.write(data)


@contextmanager
def _naming(path: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def _check_place(path: str | Path, format: str, inputs: Iterable[str | Path]) -> None:
    given = Path(path).expanduser()
    target = Path(os.path.realpath(given))
    for source in (Path(each).expanduser() for each in inputs):
        among_rules = target.suffix in _RULE_FILES and any(_same(source, p) for p in target.parents)
        if among_rules or _same(source, target):
            what = "is among the run's rules" if among_rules else "is an input"
            raise InputError(f"{path} {what}: choose another name for the output")
    for folder in target.parents:
        if (folder / "format").is_file() and (folder / "graph").is_dir():
            raise InputError(f"{path} is inside a store: choose another place for the output")
    allowed = EXTENSIONS.get(format, _PLAIN_TEXT)
    for name in (given, target):
        if (extension := name.suffix[1:].lower()) in _TAKEN and extension not in allowed:
            raise InputError(
                f"the output is {format}, but {name} names a .{extension} file:"
                f" end its name with .{allowed[0]}"
            )


def _same(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)


def _check_same_table(target: Path, data: bytes, format: str) -> None:
    """A table takes the place only of an earlier one of its kind. Any other may be data."""

    def stem(name: str) -> str:
        return re.sub(r"\d+$", "", name)

    ours = {"L", *map(stem, _headings(io.BytesIO(data), format))}
    with target.open("rb") as stream:
        others = [name for name in _headings(stream, format) if stem(name) not in ours]
    if others:
        raise InputError(
            f"{target} holds other data ({printable(listed(others, 4))[:80]}):"
            " choose another name for the output, or delete that file first"
        )


def _headings(stream: BinaryIO, format: str) -> list[str]:
    """A table's columns or a workbook's sheets. None if there is no data to lose."""
    try:
        if format == "xlsx":
            return list(load_workbook(stream, read_only=True).sheetnames)
        if format == "parquet":
            return list(read_schema(stream).names)
    except BadZipFile, KeyError, ValueError:
        return []
    header, *rows = stream.read(1 << 20).decode(errors="replace").splitlines() or [""]
    return header.split(",") if rows else []


@contextmanager
def whole_file(path: str | Path) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path` only once the block has ended well."""
    given = Path(path).expanduser()
    with _naming(path):
        if given.exists() and not given.is_file():  # a pipe or device must not be replaced
            with given.open("wb") as stream:
                yield stream
            return
        target = given.resolve()
        draft = target.with_name(f".latentry-{secrets.token_hex(4)}.part")
        try:
            with draft.open("xb") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def spreadsheet_text(text: str) -> str:
    """A CSV cell that spreadsheets and terminals show, and do not obey."""
    cell = "\n".join(map(printable, text.split("\n")))
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
