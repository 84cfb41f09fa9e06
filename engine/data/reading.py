"""Files and objects in memory, as frames with distinct text names."""

import bz2
import gzip
import lzma
import os
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, Unpack

import numpy as np
import pandas as pd

from latentry.engine.data.delimited import Delimited
from latentry.engine.data.limits import MAX_UNPACKED, check_cells
from latentry.engine.data.names import default_names, distinct_names, listing
from latentry.engine.data.options import Reading
from latentry.engine.data.sources import Framed, Source, Table, picked
from latentry.engine.data.typed import open_parquet, open_r, open_statistical
from latentry.engine.data.workbooks import open_other, open_xlsx
from latentry.errors import InputError

_PACKED: dict[str, Callable[[Path], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_WORKBOOKS = dict.fromkeys((".xlsx", ".xlsm"), open_xlsx) | dict.fromkeys(
    (".xls", ".xlsb", ".ods"), open_other
)
_R = (".rds", ".rdata", ".rda")
_STATISTICAL = {".sav": "sav", ".zsav": "sav", ".por": "por", ".dta": "dta"}
_STATISTICAL |= {".sas7bdat": "sas7bdat", ".xpt": "xport", ".xport": "xport"}
_UNREAD = {".numbers", ".json", ".tar", ".tgz", ".7z", ".zst", ".pdf", ".docx", ".jasp", ".omv"}


def read(table: Any, **reading: Unpack[Reading]) -> Table:
    with opened(table, **reading) as source:
        return tidy(source.table(), table)


def tidy(found: Table, given: Any) -> Table:
    check_cells(*found.frame.shape)
    frame = found.frame.copy(deep=False)
    frame.columns = distinct_names(frame.columns)
    return replace(found, frame=frame, source=path_of(given))


def path_of(table: Any) -> str:
    return str(os.fspath(table)) if isinstance(table, str | os.PathLike) else ""


@contextmanager
def opened(table: Any, **reading: Unpack[Reading]) -> Iterator[Source]:
    """Whatever goes wrong with a file inside the block is reported in one line."""
    if not isinstance(table, str | os.PathLike):
        yield Framed(_as_frame(table))
        return
    path = Path(table).expanduser()
    name = repr(str(path))
    try:
        if not path.is_file():
            raise InputError(
                f"{name} is not a file." if path.exists() else f"No such file: {name}."
            )
        with ExitStack() as stack:
            yield _open(path, reading.get("sheet"), reading.get("encoding"), stack)
    except InputError:
        raise
    except UnicodeError:
        raise InputError(f"Cannot decode {name}: name its encoding with --encoding.") from None
    except Exception as error:  # each reader has errors of its own for a damaged file
        cause = " ".join(str(error).split()) or type(error).__name__
        raise InputError(f"Cannot read {name}: {cause}") from error


def _open(path: Path, sheet: str | int | None, encoding: str | None, stack: ExitStack) -> Source:
    suffix = path.suffix.lower()
    if suffix in _PACKED:
        path = _unpacked(stack.enter_context(_PACKED[suffix](path)), path.stem, stack)
    elif suffix == ".zip":
        archive = stack.enter_context(zipfile.ZipFile(path))
        files = [name for name in archive.namelist() if not _is_clutter(name)]
        if len(files) != 1 and sheet is None:
            raise InputError(
                f"The archive holds {listing(files) or 'no file'}: pick one with --sheet."
            )
        if len(files) != 1 and sheet is not None:
            files, sheet = [picked(files, sheet)], None
        path = _unpacked(stack.enter_context(archive.open(files[0])), files[0], stack)
    suffix = path.suffix.lower()
    if suffix in _UNREAD:
        raise InputError(f"Cannot read {suffix} files: save {path.name!r} as CSV, xlsx or Parquet.")
    if suffix in _WORKBOOKS:
        return _WORKBOOKS[suffix](path, sheet)
    if suffix in _R:
        return open_r(path, sheet, encoding)
    if sheet is not None:
        raise InputError(f"{path.name!r} has no sheets, so leave out --sheet.")
    if suffix in _STATISTICAL:
        return open_statistical(path, _STATISTICAL[suffix], encoding)
    if suffix in (".feather", ".arrow"):
        return Framed(pd.read_feather(path))
    return open_parquet(path) if suffix in (".parquet", ".pq") else Delimited(path, encoding)


def _is_clutter(member: str) -> bool:
    return member.endswith("/") or Path(member).name.startswith(".")


def _unpacked(packed: IO[bytes], name: str, stack: ExitStack) -> Path:
    path = Path(stack.enter_context(TemporaryDirectory())) / Path(name).name
    with path.open("wb") as file:
        while block := packed.read(1 << 24):
            if file.write(block) and file.tell() > MAX_UNPACKED:
                raise InputError(f"The file unpacks to over the limit of {MAX_UNPACKED:,} bytes.")
    return path


def _as_frame(table: Any) -> pd.DataFrame:
    if isinstance(table, pd.DataFrame):
        return table
    if hasattr(table, "to_pandas"):
        return table.to_pandas()
    try:
        frame = pd.DataFrame(table, copy=False)
    except TypeError, ValueError:
        shape = f" of shape {table.shape}" if isinstance(table, np.ndarray) else ""
        raise InputError(
            "Expected a DataFrame, an array of rows and columns, or a path, "
            f"not {type(table).__name__}{shape}."
        ) from None
    if isinstance(frame.columns, pd.RangeIndex):
        frame.columns = default_names(frame.shape[1])
    return frame
