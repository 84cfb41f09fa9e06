"""Files that name and type their columns: Arrow's, SPSS's, Stata's, SAS's and R's."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
lazy import pyreadstat
lazy from pyarrow import default_memory_pool, parquet
lazy from rdata import conversion, parser

from latentry.engine.data.limits import MIN_ROWS, check_cells
from latentry.engine.data.names import default_names
from latentry.engine.data.sources import Framed, picked
from latentry.engine.data.vocabulary import is_no_answer, key_of
from latentry.errors import InputError

_DATE_FORMAT = re.compile(
    r"%-?(t[cCdwmqh]|d).*|(\w*(DATE|TIME)\w*|YY\w*|MMDD\w*|DDMM\w*|[BE]8601\w*|MOYR|QYR|WKYR|TOD)[\d.]*"
)


def open_parquet(path: Path) -> Framed:
    with parquet.ParquetFile(path, pre_buffer=False) as file:
        check_cells(file.metadata.num_rows, file.metadata.num_columns)
        frame = file.read(use_threads=False).to_pandas(split_blocks=True, self_destruct=True)
    default_memory_pool().release_unused()
    return Framed(frame)


def open_statistical(path: Path, kind: str, encoding: str | None) -> Framed:
    """Codes rather than their labels, and declared missing values as gaps."""
    reader = getattr(pyreadstat, f"read_{kind}")
    options = {"encoding": encoding} if encoding and kind != "por" else {}
    _, about = reader(str(path), metadataonly=True, **options)
    check_cells(about.number_rows or 0, about.number_columns)
    frame, about = reader(str(path), disable_datetime_conversion=True, **options)
    for name, shown_as in about.original_variable_types.items():
        if _DATE_FORMAT.fullmatch(shown_as or ""):
            frame[name] = pd.NaT  # dates are never analysed, so a bad one does no harm
    frame.index += 1
    labels = about.variable_value_labels
    _in_words(frame, labels)
    codes = {
        name: [code for code, label in own.items() if is_no_answer(key_of(label))]
        for name, own in labels.items()
    }
    return Framed(frame, codes=codes)


def _in_words(frame: pd.DataFrame, labels: Mapping[str, Mapping[Any, str]]) -> None:
    """Codes that merely count a shared scale's labels in alphabetical order give way to them."""
    sharing = Counter(frozenset(own.values()) for own in labels.values())
    for name, own in labels.items():
        words = [own[code] for code in sorted(own, key=lambda code: (isinstance(code, str), code))]
        plain = len(words) > 2 and all(word[1:2] and not re.search(r"\d", word) for word in words)
        shared = plain and words == sorted(words) and sharing[frozenset(words)] >= 3
        if shared and frame[name].dropna().isin(own).all():
            frame[name] = frame[name].map(own)


def open_r(path: Path, sheet: str | int | None, encoding: str | None) -> Framed:
    """The data frame or matrix that `sheet` names, or else the first that could be the data."""
    objects = dict(_r_objects(path, encoding or "utf-8"))
    tables = {name: table for each in objects for name, table in _tables(objects[each], each)}
    if not tables:
        raise InputError(f"{str(path)!r} holds no data frame or matrix.")
    if sheet is not None:
        return Framed(tables[picked(list(tables), sheet)])

    def merit(name: str) -> tuple[bool, bool, bool]:
        rows, columns = tables[name].shape
        return columns > 3, rows >= MIN_ROWS, name in objects

    name = max(tables, key=merit)
    note = f"Read the object {name!r}; --sheet picks another."
    return Framed(tables[name], (note,) if len(tables) > 1 else ())


def _r_objects(path: Path, encoding: str) -> list[tuple[str, Any]]:
    """One by one, as a workspace may also hold functions and the like, which do not convert."""
    classes = {**conversion.DEFAULT_CLASS_MAP, "Date": _dates, "POSIXct": _dates}
    convert = conversion.SimpleConverter(classes, default_encoding=encoding).convert
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # a tibble is read as the data frame it is
        rest = parser.parse_file(path).object
        objects = [] if rest.tag else [(path.stem, convert(rest))]
        while rest.tag:
            with suppress(AssertionError, NotImplementedError, TypeError, ValueError):
                objects.append((str(convert(rest.tag)), convert(rest.value[0])))
            rest = rest.value[1]
    return objects


def _dates(values: Any, _attributes: Any) -> Any:
    return np.full(len(values), "NaT", dtype="datetime64[s]")


def _tables(content: Any, name: str) -> Iterator[tuple[str, pd.DataFrame]]:
    if isinstance(content, Mapping):
        for key, each in content.items():
            yield from _tables(each, f"{name}${key}")
    elif isinstance(content, pd.DataFrame):
        yield name, content
    elif getattr(content, "ndim", 0) == 2:
        frame = content.to_pandas() if hasattr(content, "to_pandas") else pd.DataFrame(content)
        if isinstance(frame.columns, pd.RangeIndex):
            frame.columns = default_names(frame.shape[1])
        yield name, frame
