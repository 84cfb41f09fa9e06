"""Spreadsheets: the cells of each sheet, and which sheet holds the data."""

import io
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
lazy import openpyxl
lazy from python_calamine import CalamineWorkbook, SheetVisibleEnum

from latentry.engine.data.layout import HEAD_ROWS, count_values, find_layout, recurring_words
from latentry.engine.data.limits import MAX_SHEET_CELLS, MIN_ROWS, check_cells
from latentry.engine.data.sources import Grid, Table, as_cells, picked
from latentry.engine.data.spelling import UNCOMPUTED, decimal_mark, respell_numbers

Row = Sequence[object]


@dataclass(frozen=True)
class Workbook:
    sheets: dict[str, bool]  # whether each is visible
    cells: Callable[[str], Iterable[Row]]
    sheet: str | int | None

    def table(self) -> Table:
        names = self._candidates()
        name = names[0] if len(names) == 1 else self._with_data(names)
        rows = _rectangle(self.cells(name))
        layout = find_layout([as_cells(row) for row in rows[:HEAD_ROWS]])
        body = rows[layout.start :]
        frame = pd.DataFrame(body, columns=range(len(layout.names)))
        respell_numbers(frame, _decimal_mark(body))
        frame, notes = layout.apply(frame)
        return Table(frame, self._note(name) + notes)

    def grids(self) -> Iterator[Grid]:
        for name in self._candidates():
            rows = _rectangle(self.cells(name))
            yield Grid([as_cells(row) for row in rows], self._note(name), _decimal_mark(rows))

    def _candidates(self) -> list[str]:
        if self.sheet is not None:
            return [picked(list(self.sheets), self.sheet)]
        return [name for name, visible in self.sheets.items() if visible] or list(self.sheets)

    def _note(self, name: str) -> tuple[str, ...]:
        guessed = self.sheet is None and len(self.sheets) > 1
        return (f"Read the sheet {name!r}; --sheet picks another.",) if guessed else ()

    def _with_data(self, names: list[str]) -> str:
        """The first sheet with rows enough that is no codebook of another."""
        heads = {
            name: [as_cells(row) for row in _rectangle(islice(self.cells(name), HEAD_ROWS))]
            for name in names
        }

        def merit(name: str) -> tuple[bool, bool, bool]:
            values = count_values(heads[name], recurring_words(heads[name]))
            rows = sum(count > 2 for count in values)
            codebook = any(_lists(heads[name], heads[other]) for other in names if other != name)
            return rows >= MIN_ROWS and not codebook, rows >= MIN_ROWS, sum(map(bool, values)) > 1

        return max(names, key=merit)


def open_xlsx(path: Path, sheet: str | int | None) -> Workbook:
    """By openpyxl, which shows formulas, and needs no room for a sheet's empty cells."""
    content = path.read_bytes()

    def book(data_only: bool) -> Any:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # about styles, which are of no use here
            return openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=data_only)

    def rows(of: Any, name: str) -> Iterator[Sequence[Any]]:
        of[name].reset_dimensions()  # the size that a sheet declares is often wrong
        yield from of[name].iter_rows()

    def cells(name: str) -> Iterator[Row]:
        stored = None
        for place, row in enumerate(rows(written, name)):
            if stored is None and any(cell.data_type == "f" for cell in row):
                stored = islice(rows(book(data_only=True), name), place, None)
            yield (
                [cell.value for cell in row]
                if stored is None
                else [*map(_stored, row, next(stored), strict=False)]
            )

    written = book(data_only=False)
    return Workbook({s.title: s.sheet_state == "visible" for s in written.worksheets}, cells, sheet)


def _stored(written: Any, stored: Any) -> object:
    lost = written.data_type == "f" and stored.value is None and stored.data_type == "n"
    return UNCOMPUTED if lost else stored.value


def open_other(path: Path, sheet: str | int | None) -> Workbook:
    """xls, xlsb and ods."""
    with path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)

    def cells(name: str) -> Iterator[Row]:
        for row in book.get_sheet_by_name(name, load_merged_cells=False).to_python(
            skip_empty_area=False
        ):
            yield [None if cell == "" else cell for cell in row]

    sheets = {s.name: s.visible == SheetVisibleEnum.Visible for s in book.sheets_metadata}
    return Workbook(sheets, cells, sheet)


def _rectangle(cells: Iterable[Row]) -> list[Row]:
    """From the first cell to the last one that holds anything."""
    rows: list[Row] = []
    width = 0
    for place, row in enumerate(cells):
        if filled := [k for k, cell in enumerate(row) if cell is not None]:
            rows += [()] * (place - len(rows)) + [row[: filled[-1] + 1]]
            width = max(width, filled[-1] + 1)
            check_cells(len(rows), width, MAX_SHEET_CELLS)
    return [(*row, *[None] * (width - len(row))) for row in rows]


def _decimal_mark(rows: Sequence[Row]) -> str:
    """Of the numbers that are stored as text."""
    return decimal_mark([c.strip() for c in row if isinstance(c, str)] for row in rows[:HEAD_ROWS])


def _lists(head: list[list[str]], other: list[list[str]]) -> bool:
    """Whether a column of `head` holds the names at the top of `other`."""
    names = {cell for row in other[:5] for cell in row if any(map(str.isalpha, cell))}
    names -= recurring_words(other)
    for column in zip(*head, strict=True):
        listed = set(column) - {""}
        shared = len(listed & names)
        if shared >= 4 and any(2 * len(listed & set(row)) > shared for row in other[:5]):
            return True
    return False
