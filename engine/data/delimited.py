"""CSV and its dialects: the encoding, the separator, and the way that numbers are written."""

import codecs
import csv
import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import chardet
import pandas as pd

from latentry.engine.data.layout import HEAD_ROWS, find_layout, recurring_words
from latentry.engine.data.limits import MAX_LINE, check_cells, check_width
from latentry.engine.data.names import listing
from latentry.engine.data.sources import Grid, Table
from latentry.engine.data.spelling import decimal_mark, is_number, respell_numbers
from latentry.errors import InputError

SEPARATORS = "\t;|, "
HEAD_BYTES = 100_000_000
HEAD_CHARACTERS = 300_000
HEAD_LINES = 30
# A table has too few letters to tell one legacy encoding from another.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


class Delimited:
    def __init__(self, path: Path, encoding: str | None) -> None:
        with path.open("rb") as file:
            start = file.read(HEAD_BYTES)
        name = (
            encoding
            or chardet.detect(start, max_bytes=HEAD_BYTES, include_encodings=ENCODINGS)["encoding"]
        )
        self.path, self.encoding = path, codecs.lookup(str(name)).name
        self.notes: tuple[str, ...] = ()
        if self.encoding.startswith(("ascii", "utf-8")):
            self.encoding = "utf-8-sig"
        else:
            self.notes = (f"Read the text as {name}; --encoding names another encoding.",)
        self.lines = self._first_lines()
        self.separator = max(SEPARATORS, key=lambda mark: _fit(self.lines[:HEAD_LINES], mark))
        self.head = list(_split(self.lines, self.separator))

    def table(self) -> Table:
        layout = find_layout(self.head)
        width = len(layout.names)
        self._check_size(width)
        decimal = decimal_mark(self.head[layout.start :], self.separator == ";")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            warnings.simplefilter("error", pd.errors.ParserWarning)
            try:
                frame = pd.read_csv(
                    self.path,
                    sep=r"\s+" if self.separator == " " else self.separator,
                    decimal=decimal,
                    encoding=self.encoding,
                    compression=None,
                    header=None,
                    names=range(width),
                    index_col=False,
                    skiprows=layout.start,
                    skipinitialspace=True,
                    keep_default_na=False,  # "None" can be an answer
                    na_values=["", "NA", "NaN", "nan"],
                )
            except pd.errors.ParserWarning:
                raise InputError(
                    f"Row {layout.start + 1} has more cells than the header's {width}."
                ) from None
        respell_numbers(frame, decimal)
        frame, notes = layout.apply(frame)
        if frame.iloc[:, -1].isna().any():
            notes += self._short_rows(layout.start, width)
        return Table(frame, self.notes + notes)

    def grids(self) -> Iterator[Grid]:
        self._check_size(max(map(len, self.head), default=0))
        decimal = decimal_mark(self.head, self.separator == ";")
        yield Grid(list(self._rows()), self.notes, decimal, spaced=self.separator == " ")

    def _rows(self) -> Iterator[list[str]]:
        with self.path.open(encoding=self.encoding, newline="") as file:
            yield from _split(file, self.separator)

    def _check_size(self, width: int) -> None:
        sampled = max(1, len("".join(self.lines).encode(self.encoding)))
        check_cells(self.path.stat().st_size * len(self.lines) // sampled, width)

    def _short_rows(self, start: int, width: int) -> tuple[str, ...]:
        """The parser pads a short row, whose cells may then lie under the wrong names."""
        short, whole = [], 0
        for number, row in enumerate(self._rows(), 1):
            if number > start and len(row) >= width:
                whole += 1
            elif number > start and any(map(is_number, row)):
                short.append(str(number))
        if not 0 < len(short) < whole:  # where most rows are short, it is a triangle
            return ()
        rows = listing(short)
        return (f"Row {rows} has fewer cells than the header; check that none has slipped.",)

    def _first_lines(self) -> list[str]:
        lines: list[str] = []
        with self.path.open(encoding=self.encoding, newline="") as file:
            while len(lines) < HEAD_ROWS and (line := file.readline(MAX_LINE)):
                if len(line) == MAX_LINE:
                    raise InputError(
                        f"Row {len(lines) + 1} is over the limit of {MAX_LINE:,} characters."
                    )
                check_width(max(map(line.count, SEPARATORS.strip(" "))))
                lines.append(line)
                if len(lines) >= HEAD_LINES and sum(map(len, lines)) > HEAD_CHARACTERS:
                    break
        return lines


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
        yield [cell.strip() for cell in row]


def _fit(lines: Sequence[str], separator: str) -> int:
    """How many characters the separator sorts into numbers and recurring answers."""
    if not any(separator in line for line in lines):
        return 0
    rows = [row for row in _split(lines, separator) if len(row) > 1]
    labels = {word for word in recurring_words(rows, 2) if not set(word) & set('\t;|"')}
    if separator == " " and any(set(line) & set(SEPARATORS.strip(" ")) for line in lines):
        labels = set()  # they are the words of longer answers
    fit = sum(len(cell) for row in rows for cell in row if cell in labels or is_number(cell))
    # Spaces also part the words within cells, and commas the digits.
    return fit * {" ": 2, ",": 3}.get(separator, 6)
