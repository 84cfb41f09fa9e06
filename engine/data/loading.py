"""From what the user gave to a `Dataset`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Unpack

import numpy as np

from latentry.engine.data import bookkeeping, limits, screening
from latentry.engine.data.algebra import fingerprint, scaled, standardise
from latentry.engine.data.dataset import Array, Dataset
from latentry.engine.data.dependence import derived_in_matrix, derived_in_rows
from latentry.engine.data.matrices import Matrix, as_correlation, matrix_in, read_matrix
from latentry.engine.data.measurements import Measurements, measurements
from latentry.engine.data.moments import dataset_of
from latentry.engine.data.names import Choice, listing
from latentry.engine.data.options import Reading, reading_in
from latentry.engine.data.ordinal import ordinal_columns
from latentry.engine.data.reading import opened, path_of, tidy
from latentry.engine.data.sources import Table
from latentry.errors import InputError


def load(
    table: Any = None,
    *,
    covariance: Any = None,
    rows: int | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    causes: Iterable[str] | None = None,
    minimum_columns: int = 4,
    **reading: Unpack[Reading],
) -> Dataset:
    """Read and check a table of observations or, given `rows`, a matrix of that many.

    Either may be a DataFrame, an array or a path. `columns`, `exclude` and `causes` hold names or
    patterns such as `x*`.
    """
    if (table is None) == (covariance is None):
        raise InputError("Give either a table, or a covariance matrix with its number of rows.")
    if rows is None and covariance is not None:
        raise InputError("A covariance matrix needs rows, the number of observations behind it.")
    if rows is not None and not (
        isinstance(rows, Real) and 0 < rows <= 10**15 and rows == int(rows)
    ):
        raise InputError(f"rows must be a whole number from 1 to 10^15, not {rows!r}.")
    given, choice = covariance if table is None else table, Choice(columns, exclude, causes)
    content = _content(given, rows is not None, reading)
    if isinstance(content, Matrix):
        return _from_matrix(content, rows, choice, minimum_columns, path_of(given))
    names, _ = choice.among(list(content.frame.columns))
    limits.check_columns(len(names))
    limits.check_rows(len(content.frame))
    found = measurements(content, choice, reading)
    del content
    return _from_observations(found, minimum_columns, path_of(given))


def reload(table: Any, settings: Mapping[str, Any]) -> Dataset:
    """Read a table as the run with these settings read its own."""
    choice: Any = {name: settings.get(name) for name in ("rows", "columns", "exclude", "causes")}
    return load(table, **(choice | reading_in(settings)))


def _content(given: Any, is_matrix: bool, reading: Reading) -> Matrix | Table:
    with opened(given, **reading) as source:
        if is_matrix:
            return read_matrix(source)
        try:
            table = tidy(source.table(), given)
        except InputError, ValueError:
            if matrix := matrix_in(source, None):
                return matrix
            raise
        return matrix_in(source, table.frame) or table


@dataclass
class _Kept:
    """The columns that are left, while others are set aside."""

    names: list[str]
    causes: list[str]
    minimum: int
    aside: dict[str, str]

    def without(self, reasons: dict[str, str]) -> list[str]:
        self.aside |= reasons
        for name in self.causes:
            if name in self.aside:
                raise InputError(f"The cause {name!r} cannot be used: it is {self.aside[name]}.")
        kept = [name for name in self.names if name not in self.aside]
        if len(kept) < self.minimum:
            alike: dict[str, list[str]] = {}
            for name, reason in self.aside.items():
                alike.setdefault(reason, []).append(name)
            why = "; ".join(
                [f"{listing(names, 3)} ({reason})" for reason, names in alike.items()][-6:]
            )
            raise InputError(
                f"Too few columns: at least {self.minimum} numeric columns are needed, "
                f"and {len(kept)} can be used.{f' Set aside: {why}.' if why else ''}"
            )
        return kept

    def reasons(self) -> dict[str, str]:
        return {name: self.aside[name] for name in self.names if name in self.aside}


def _from_matrix(
    matrix: Matrix, rows: int | None, choice: Choice, minimum: int, source: str
) -> Dataset:
    notes = matrix.notes
    if rows is None and matrix.rows is not None:
        rows = matrix.rows
        notes += (f"Took {rows:,} rows, the least N in the file; --rows gives another number.",)
    if rows is None:
        raise InputError(
            "This is a covariance or correlation matrix, not a table of observations. "
            "Give the number of observations behind it with --rows."
        )
    names, causes = choice.among(matrix.names)
    limits.check_columns(len(names))
    limits.check_rows(rows := int(rows))
    place = {name: k for k, name in enumerate(matrix.names)}
    left = _Kept(names, causes, minimum, {})

    def among(kept: list[str]) -> Array:
        return np.asarray(matrix.entries[np.ix_(*[[place[name] for name in kept]] * 2)])

    kept = left.without({n: "constant" for n in names if not matrix.entries[place[n], place[n]]})
    rounding = matrix.rounding()
    kept = left.without(derived_in_matrix(kept, scaled(among(kept)), rows, rounding, causes))
    slack = rounding * len(kept) ** 0.5 if limits.is_wide(rows, len(kept)) else 0
    correlation = as_correlation(kept, among(kept), slack)
    return Dataset(
        names=tuple(kept),
        correlation=correlation,
        rows=rows,
        effective_rows=rows,
        attenuation=np.ones(len(kept)),
        ordinal=np.zeros(len(kept), dtype=bool),
        values=None,
        means=None,
        deviations=None
        if matrix.deviations is None
        else matrix.deviations[[place[n] for n in kept]],
        set_aside=left.reasons(),
        notes=notes,
        source=source,
        fingerprint=fingerprint(correlation),
        causes=tuple(causes),
    )


def _from_observations(found: Measurements, minimum: int, source: str) -> Dataset:
    left, notes = _Kept(found.names, found.causes, minimum, found.aside), found.notes
    kept = left.without({})
    values = np.empty((len(found.columns[kept[0]]), len(kept)), order="F")
    for place, name in enumerate(kept):
        values[:, place] = found.columns.pop(name)

    def set_aside(values: Array, reasons: dict[str, str]) -> Array:
        nonlocal kept
        values = values[:, [name not in reasons for name in kept]] if reasons else values
        kept = left.without(reasons)
        answered = ~np.isnan(values).all(axis=1)
        return values if answered.all() else np.asfortranarray(values[answered])

    if np.isnan(values).any():
        values = set_aside(values, {})
        limits.check_rows(len(values))
        progress = bookkeeping.progress_columns(kept, values, ~np.isnan(values))
        values = set_aside(values, {n: why for n, why in progress.items() if n not in found.causes})
        values = set_aside(values, screening.never_together(kept, ~np.isnan(values)))
        if (others := bookkeeping.rows_of_other_instruments(~np.isnan(values))).any():
            notes.append(f"Left out {others.sum():,} rows that have none of most columns.")
            values = np.asfortranarray(values[~others])
            reasons = zip(kept, map(screening.why_uninformative, values.T), strict=True)
            values = set_aside(values, {name: reason for name, reason in reasons if reason})
    limits.check_rows(len(values))
    notes += screening.code_warnings(kept, values)
    scale = dict(zip(kept, np.transpose(standardise(values)), strict=True))
    notes += screening.outlier_warnings(kept, values)
    derived, correlation = derived_in_rows(kept, values, found.causes)
    if derived:
        values, correlation = set_aside(values, derived), None
    means, deviations = np.array([scale[name] for name in kept]).T
    ordinal = ordinal_columns(values) & ~np.isin(kept, found.causes)
    dataset = dataset_of(kept, values, ordinal, means, deviations, correlation)
    return replace(
        dataset,
        set_aside=left.reasons(),
        notes=(*notes, *dataset.notes),
        source=source,
        causes=tuple(found.causes),
        codings={name: found.codings[name] for name in kept if found.codings.get(name)},
    )
