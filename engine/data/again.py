"""Other rows, read as a stored run read its own."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol, Unpack, cast

import numpy as np

from latentry.engine.data import limits
from latentry.engine.data.cells import MissingCodes
from latentry.engine.data.codes import codes_note, off_scale
from latentry.engine.data.coding import coded, has_own_numbers
from latentry.engine.data.dataset import Array, Coding, Dataset
from latentry.engine.data.loading import load
from latentry.engine.data.measurements import answers_in
from latentry.engine.data.names import listing
from latentry.engine.data.options import Reading
from latentry.engine.data.reading import read
from latentry.engine.data.resampling import of_values
from latentry.engine.data.sources import Table
from latentry.errors import InputError


class StoredColumn(Protocol):
    """What a run keeps of a column."""

    @property
    def name(self) -> str: ...
    @property
    def ordinal(self) -> bool: ...
    @property
    def role(self) -> str | None: ...
    @property
    def coding(self) -> str | None: ...


def coding_of(column: StoredColumn) -> Coding:
    return cast(Coding, json.loads(column.coding or "{}"))


def load_like(
    table: Any,
    columns: Sequence[StoredColumn],
    settings: Mapping[str, Any],
    rows: int | None = None,
    **reading: Unpack[Reading],
) -> Dataset:
    """Exactly these columns, with their codings and types. Given `rows`, the table is a matrix."""
    names = [column.name for column in columns]
    causes = tuple(column.name for column in columns if column.role == "cause")
    if rows is not None:
        found = load(table, rows=rows, columns=names, minimum_columns=len(names), **reading)
        return replace(found, causes=causes)
    values, given = values_like(table, columns, settings, **reading)
    values = np.asfortranarray(values[~np.isnan(values).all(axis=1)])
    limits.check_rows(len(values))
    found = of_values(names, values, np.array([c.ordinal for c in columns]), "The table")
    return replace(
        found,
        notes=given.notes + found.notes,
        source=given.source,
        causes=causes,
        codings={column.name: coding_of(column) for column in columns if column.coding},
    )


def values_like(
    table: Any,
    columns: Sequence[StoredColumn],
    settings: Mapping[str, Any],
    **reading: Unpack[Reading],
) -> tuple[Array, Table]:
    """Every row's numbers in the columns' own units. Codes that are new to these rows count too."""
    given = read(table, **reading)
    codings = {column.name: coding_of(column) for column in columns}
    needed = dict.fromkeys(coding.get("column", name) for name, coding in codings.items())
    if absent := [name for name in needed if name not in given.frame]:
        raise InputError(f"The table lacks {listing(absent)}, which the run's model uses.")
    missing = MissingCodes.of(settings.get("missing"))
    missing = missing.including(MissingCodes.of(reading.get("missing")).words)
    values = np.empty((len(given.frame), len(columns)), order="F")
    for place, (name, coding) in enumerate(codings.items()):
        values[:, place] = coded(given.frame, name, coding, missing)
    declared = MissingCodes.of(answers_in(reading) or settings.get("answers")).numbers
    items = {
        column.name: numbers
        for column, numbers in zip(columns, values.T, strict=True)
        if column.role != "cause" and has_own_numbers(codings[column.name].get("answers", {}))
    }
    losing = [column for column in off_scale(items, declared).columns if column.codes]
    notes = (codes_note(losing),) if losing else ()
    for column in losing:
        column.numbers[np.isin(column.numbers, [*column.codes])] = np.nan
    return values, replace(given, notes=given.notes + notes)
