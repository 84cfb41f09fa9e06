"""How numbers and blanks are written in cells of text."""

import re
from collections.abc import Iterable

import pandas as pd

from latentry.errors import InputError

BLANKS = frozenset(
    {"", ".", "-", "–", "—", "?", "*", "na", "n/a", "n.a.", "nan", "-nan", "<na>", "null", "none"}
    | {"#n/a", "#na", "#null!"}
)
UNCOMPUTED = "a formula with no stored value"  # stands in such a cell of a sheet

_NUMBER = re.compile(
    r"\(\d*\.\d+\)|[-+−–]?(\d[\d.,'’\u00a0\u202f]*\d|\d\.?|[.,]\d+)([eEdD][-+]?\d+)?( ?[*†]+)?"
)
_GROUPED = r"[-+−]?[1-9]\d{{0,2}}(?:[{marks}]\d{{3}})+"
_EITHER_WAY = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
_FRACTION = re.compile(r"([.,])\d+(?:[eE][-+]?\d+)?\**$")


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def decimal_mark(rows: Iterable[Iterable[str]], semicolons: bool = False) -> str:
    """The mark that most numbers use for fractions. Semicolons are a sign of decimal commas."""
    votes = {".": 0, ",": 0}
    unclear = []
    for cell in (cell for row in rows for cell in row):
        fraction = _FRACTION.search(cell)
        if fraction and is_number(cell) and cell.count(fraction[1]) == 1:
            if not _EITHER_WAY.fullmatch(cell) or (semicolons and fraction[1] == ","):
                votes[fraction[1]] += 1
            elif fraction[1] == "," or semicolons:
                unclear.append(cell)
    if unclear and not any(votes.values()):
        raise InputError(
            f"The mark in {unclear[0]!r} could stand for decimals or for thousands. "
            "Save the file with commas between cells, decimal points and no thousands marks."
        )
    return "," if votes[","] > votes["."] else "."


def respell_numbers(frame: pd.DataFrame, decimal: str) -> None:
    """In the columns that were left as text, drop thousands marks and write decimal points."""
    for place in frame.select_dtypes(exclude=["number", "bool", "datetime", "timedelta"]):
        places, cells = pd.factorize(frame[place], use_na_sentinel=False)
        respelled = _plain_numbers(pd.Series(cells, dtype=object), decimal)
        frame[place] = respelled.array[places]


def _plain_numbers(column: pd.Series, decimal: str) -> pd.Series:
    text = column.astype("string").str.strip()
    marks = ("." if decimal == "," else ",") + "'’ \u00a0\u202f"
    written = column.map(lambda cell: isinstance(cell, str)).astype(bool)
    whole = _GROUPED.format(marks=marks)
    grouped = written & text.str.fullmatch(rf"{whole}(?:[{decimal}]\d+)?", na=False)
    # A column that has 0.25 as well as 1.234 does not use the point for thousands.
    if not (written & ~grouped & text.str.contains(rf"\d[{marks}]\d", na=False)).any():
        text = text.mask(grouped, text.str.replace(f"[{marks}]", "", regex=True))
    fractional = text.str.fullmatch(r"[-+−]?\d*,\d+(?:[eE][-+]?\d+)?", na=False)
    return text.mask(fractional & (decimal == ","), text.str.replace(",", "."))
