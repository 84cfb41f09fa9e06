"""A run's tables for a paper, as CSV and as a workbook."""

import csv
import io
import re
from collections.abc import Iterator

lazy from openpyxl import Workbook
lazy from openpyxl.styles import Font
lazy from openpyxl.utils import get_column_letter

from latentry.engine.views.exports.files import spreadsheet_text
from latentry.engine.views.measurement import measurement_tables
from latentry.engine.views.structure import Structure
from latentry.engine.views.summary import fit_table, latent_table
from latentry.errors import InputError
from latentry.store.record import Record
from latentry.text import Table, printable

_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_WIDEST = 60


def paper_tables(record: Record, only: str | None) -> dict[str, Table]:
    """Those that have rows, or the one that is asked for."""
    structure = Structure(record)
    objections = [
        [o.text, o.rule, f"{o.statistic or 0:.3f}", f"{o.p_value or 0:.2g}"]
        for o in record.objections
    ]
    tables = {
        "fit": fit_table({"this model": record.fit, **record.other_fits}),
        "reliability": latent_table(structure),
        **measurement_tables(structure),
        "objections": Table("Objections", ("", "Rule", "Statistic", "P-value"), objections),
    }
    tables = {name: table for name, table in tables.items() if table.rows}
    if not tables:
        raise InputError("this run found no edge, so it has no tables")
    if only is not None and only not in tables:
        raise InputError(f"this run has no table {only!r}; choose from {', '.join(tables)}")
    return tables if only is None else {only: tables[only]}


def _cells(table: Table) -> Iterator[list[tuple[str, bool]]]:
    """Each with whether it is a number. A name is never one, whatever it looks like."""
    yield [(name, False) for name in table.header]
    named = [k == 0 or name in ("Columns", "Measures") for k, name in enumerate(table.header)]
    for row in table.rows:
        yield [
            (cell, not name and bool(_NUMBER.fullmatch(cell)))
            for cell, name in zip(row, named, strict=True)
        ]


def to_csv(record: Record, only: str | None = None) -> str:
    """Several tables follow each other under their titles, all padded to one width."""
    rows: list[list[str]] = []
    for table in paper_tables(record, only).values():
        body = [
            [c if number else spreadsheet_text(c) for c, number in row] for row in _cells(table)
        ]
        rows += (
            body if only else [[table.title], *body, *([[table.note]] if table.note else []), []]
        )
    text, width = io.StringIO(), max(map(len, rows))
    csv.writer(text, lineterminator="\n").writerows(row + [""] * (width - len(row)) for row in rows)
    return text.getvalue()


def to_xlsx(record: Record, only: str | None = None) -> bytes:
    book = Workbook()
    book.remove(book.active)
    for name, table in paper_tables(record, only).items():
        sheet = book.create_sheet(name)
        for line, row in enumerate(_cells(table), 1):
            for place, (text, is_number) in enumerate(row, 1):
                if is_number:
                    cell = sheet.cell(line, place, float(text))
                    cell.number_format = re.sub(r"\d", "0", re.sub(r"-?\d+", "0", text, count=1))
                elif text:
                    sheet.cell(line, place, printable(text)).data_type = "s"  # never a formula
        for place, column in enumerate(zip(table.header, *table.rows, strict=True), 1):
            sheet.cell(1, place).font = Font(bold=True)
            width = min(max(map(len, column)) + 2, _WIDEST)
            sheet.column_dimensions[get_column_letter(place)].width = width
        sheet.freeze_panes = "B2"
        if table.note:
            sheet.cell(len(table.rows) + 3, 1, table.note)
    book.save(stream := io.BytesIO())
    return stream.getvalue()
