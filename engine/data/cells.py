"""Cells as numbers, with NaN for what is missing."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from latentry.engine.data.dataset import Array
from latentry.engine.data.spelling import BLANKS, UNCOMPUTED
from latentry.engine.data.vocabulary import is_no_answer, key_of
from latentry.errors import InputError

_RECALCULATE = "open the file in a spreadsheet program and save it"
_NEGATIVE = re.compile(
    r"^[−–](.+)$|^\(([\d.]+)\)$|^(\d*\.\d+)-$"
)  # as typesetters and accountants do
_TRUTHS = {"true": "1", "false": "0"}


@dataclass(frozen=True)
class MissingCodes:
    words: frozenset[str]  # those that were named, besides the usual blanks
    numbers: tuple[float, ...]

    @classmethod
    def of(cls, codes: Iterable[object] | str | float | None) -> MissingCodes:
        if codes is None:
            codes = []
        elif isinstance(codes, str) or not isinstance(codes, Iterable):
            codes = [codes]
        words = [str(code).strip().lower() for code in codes]
        numbers = pd.to_numeric(words, errors="coerce") if words else []
        return cls(frozenset(words), tuple(float(n) for n in numbers if not np.isnan(n)))

    def including(self, codes: Iterable[object]) -> MissingCodes:
        return MissingCodes.of([*self.words, *codes])

    def __contains__(self, text: str) -> bool:
        return text.lower() in BLANKS or text.lower() in self.words

    def blanks_label(self, text: str) -> bool:
        """Among words, "None" is an answer or a group like any other."""
        return text in self and (text.lower() != "none" or "none" in self.words)


def as_texts(column: pd.Series) -> tuple[NDArray[np.intp], list[str]]:
    """Each cell's place among the column's distinct texts, which are stripped of spaces."""
    try:
        places, cells = pd.factorize(column, use_na_sentinel=False)
    except TypeError:  # lists and the like
        places, cells = pd.factorize(column.map(str))
    blank = pd.isna(cells)
    return places, [
        "" if gap else str(cell).strip() for cell, gap in zip(cells, blank, strict=True)
    ]


def declining_texts(column: pd.Series) -> list[str]:
    """Those such as "Don't know"."""
    texts = as_texts(column)[1] if column.dtype.kind == "O" else []
    return [
        t
        for t in texts
        if not t[-1:].isdigit() and t.lower() not in BLANKS and is_no_answer(key_of(t))
    ]


def why_no_numbers(column: pd.Series) -> str:
    if column.dtype.kind == "O" and UNCOMPUTED in as_texts(column)[1]:
        return f"made of formulas with no stored value: {_RECALCULATE}"
    return "text, not numbers"


def as_numbers(column: pd.Series, missing: MissingCodes) -> Array | None:
    """A column's numbers, or None if it holds text or dates. The result may share its memory."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object)
    if column.dtype.kind in "biuf":
        numbers: Array | None = column.to_numpy(dtype=float, na_value=np.nan)
    else:
        numbers = None if column.dtype.kind in "cmM" else _parsed(column, missing)
    if numbers is None:
        return None
    if missing.numbers:
        numbers = np.where(np.isin(numbers, missing.numbers), np.nan, numbers)
    infinite = np.isinf(numbers)
    if infinite.any():
        row = int(infinite.argmax())
        raise InputError(
            f"Column {column.name!r} has an infinite value in row {column.index[row]}. "
            f"Correct it, or pass --missing={numbers[row]} to treat it as missing."
        )
    return numbers


def _parsed(column: pd.Series, missing: MissingCodes) -> Array | None:
    places, cells = as_texts(column)
    words = pd.Series(cells, dtype=object).str.normalize("NFKC").str.lower()
    words = words.str.replace(_NEGATIVE, r"-\1\2\3", regex=True)
    blank = words.isin(BLANKS | missing.words).to_numpy()[places]
    parsed = pd.to_numeric(words.map(lambda word: _TRUTHS.get(word, word)), errors="coerce")
    numbers: Array = parsed.to_numpy(dtype=float)[places]
    stray = np.isnan(numbers) & ~blank
    if not stray.any():
        return numbers
    if 2 * stray.sum() > (~blank).sum():
        return None
    row = int(stray.argmax())
    if cells[places[row]] == UNCOMPUTED:
        raise InputError(
            f"Column {column.name!r} has {UNCOMPUTED} in row {column.index[row]}: {_RECALCULATE}."
        )
    raise InputError(
        f"Column {column.name!r} holds numbers, but row {column.index[row]} has "
        f"{cells[places[row]][:40]!r}. Correct it, name it with --missing, or --exclude the column."
    )
