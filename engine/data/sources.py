"""What every kind of file gives: a table of observations, or bare cells to find a matrix in."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import pandas as pd

from latentry.engine.data.names import listing
from latentry.errors import InputError

Codes = Mapping[str, Sequence[float | str]]  # by column, those labelled as no answer


@dataclass(frozen=True)
class Table:
    """Cells as they came. The index names rows in messages, as a spreadsheet numbers them."""

    frame: pd.DataFrame
    notes: tuple[str, ...] = ()
    source: str = ""
    codes: Codes = field(default_factory=dict)


@dataclass(frozen=True)
class Grid:
    rows: Sequence[Sequence[str]]
    notes: tuple[str, ...] = ()
    decimal: str = "."
    spaced: bool = False  # split at spaces, so blank cells are lost and labels are in pieces


class Source(Protocol):
    def table(self) -> Table: ...

    def grids(self) -> Iterable[Grid]:
        """Each place where a matrix may be, the likeliest first."""
        ...


@dataclass(frozen=True)
class Framed:
    """A source whose columns have names and types already."""

    frame: pd.DataFrame
    notes: tuple[str, ...] = ()
    codes: Codes = field(default_factory=dict)

    def table(self) -> Table:
        return Table(self.frame, self.notes, codes=self.codes)

    def grids(self) -> Iterator[Grid]:
        frame = self.frame
        rows = [as_cells(frame.columns), *map(as_cells, frame.to_numpy(object, na_value=None))]
        if not pd.api.types.is_numeric_dtype(frame.index):
            labels = ["", *as_cells(frame.index)]
            rows = [[label, *row] for label, row in zip(labels, rows, strict=True)]
        yield Grid(rows, self.notes)


def as_cells(row: Iterable[object]) -> list[str]:
    return ["" if cell is None else str(cell).strip().removesuffix(".0") for cell in row]


def picked(parts: Sequence[str], sheet: str | int) -> str:
    """The sheet, R object or archived file of this name, or else of this number from 1."""
    wanted = str(sheet).strip()
    known = {str(number): part for number, part in enumerate(parts, 1)}
    known |= {part.strip().casefold(): part for part in parts} | {part: part for part in parts}
    if found := known.get(wanted) or known.get(wanted.casefold()):
        return found
    raise InputError(f"There is no sheet {wanted!r}. The file has {listing(parts)}.")
