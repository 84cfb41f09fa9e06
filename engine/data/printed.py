"""The cells of a matrix as journals and programs print it: headers, labels and entries."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from latentry.engine.data.dataset import Array
from latentry.engine.data.sources import Grid
from latentry.engine.data.spelling import BLANKS

LABEL_COLUMNS = 3
DEVIATION = re.compile(r"(?i:s\.?\s?d\.?|std\.?\s?dev\w*\.?|standard deviations?)")
STATISTIC = re.compile(
    rf"(?i){DEVIATION.pattern}|m|mw|means?|median|mdn|se|var(iance)?|n|(m|mean)\s?\(sd\)"
    r"|(cronbach.?s?\s)?(alpha|α)|(mcdonald.?s?\s)?(omega|ω)|rel(iability|\.)?|cr|√?ave|msv|icc"
    r"|skew(ness)?|kurt(osis)?|min(imum)?|max(imum)?|range|(no\. of )?items"
)
_ENTRY = re.compile(
    r"(?P<open>[(\[]?)(?P<number>[-+]?\s?(?:\d[\d.,]*|[.,]\d+))(?P<power>[eEdD][-+]?\d+)?[)\]]?"
    r"(?P<marks>(?:\s?(?:[*∗⁎†‡+ᵃᵇᶜᵈ]|\(\*+\)|(?<=[.,]\d\d)[a-d]|(?<=[.,]\d{3})[a-d]|n\.?s\.?),?)*)"
    r"(?:\s*[(\[][^a-z]*[)\]])?"
)
_DASHES = str.maketrans("−–—‐‑‒﹣－\u00a0\u2009", "--------  ")
_NUMBERING = re.compile(r"[(\[]?(\d+)(?:[.):\]]\s*(?=\D)|\s+|[.):\]]?$)(.*)", re.DOTALL)
_REMARK = re.compile(
    r"(?i)(notes?[.:]|table\s?\d|table$|n\s?=|[*†]+\.?\s?(p|corr)|sep=).*", re.DOTALL
)
_RULE = re.compile(r"[-_=+|]{4,}|\|")
_OTHER_KIND = re.compile(r"(?i)df|sig\b.*|p([- ]value)?")


@dataclass
class Line:
    label: str
    numbered: bool
    entries: Array  # NaN where there is none
    length: int  # up to its last cell that holds anything
    header: tuple[str, ...]  # the one above it, cell for cell; empty if there is none
    kind: tuple[str, ...]  # such as "Pearson Correlation"

    @property
    def filled(self) -> bool:
        return not np.isnan(self.entries).all()


@dataclass
class Printed:
    lines: list[Line] = field(default_factory=list)
    counts: list[float] = field(default_factory=list)  # of observations, in SPSS's rows of N
    correlations: bool = False  # whether stars or brackets show that it holds them


def numbering(cell: str) -> tuple[int | None, str]:
    """Splits "3. Calm" into its number and its name."""
    found = _NUMBERING.fullmatch(cell)
    return (int(found[1]), found[2].strip()) if found else (None, cell)


def read_printed(grid: Grid) -> Printed:
    rows = [row for row in grid.rows if any(row) and not _REMARK.fullmatch(next(filter(None, row)))]
    margin = min((next(k for k, cell in enumerate(row) if cell) for row in rows), default=0)
    rows = [row[margin:] for row in rows]
    rows = _regrouped(rows) if grid.spaced else rows
    headers = [_is_header(row) for row in rows]
    body = [row for row, header in zip(rows, headers, strict=True) if not header]
    start, at = _label_columns(body)
    printed = Printed()
    header: tuple[str, ...] = ()
    for row, is_header in zip(rows, headers, strict=True):
        if is_header:
            unnamed = start == 1 and row[0] and len(row) < max(map(len, body), default=0)
            header = tuple(row[:] if unnamed and _is_label(row[0], body) else row[start:])
            continue
        front = [*row, *[""] * start][:start]
        number, name = numbering(front[at]) if start else (None, "")
        numbered = number is not None or (at > 0 and numbering(front[at - 1])[0] is not None)
        kind = tuple(cell for k, cell in enumerate(front) if k != at and _is_text(cell))
        entries = _entries(row[start:], grid.decimal, printed)
        if any(cell.lower() == "n" for cell in kind):
            printed.counts += entries[entries > 0].tolist()
        elif not any(map(_OTHER_KIND.fullmatch, kind)):
            length = next((k for k in range(len(entries), 0, -1) if row[start + k - 1]), 0)
            printed.lines.append(Line(name, numbered, entries, length, header, kind))
    return printed


def _is_label(cell: str, body: list[Sequence[str]]) -> bool:
    return any(row[0] == cell for row in body)


def _entry(cell: str) -> re.Match[str] | None:
    return _ENTRY.fullmatch(cell.translate(_DASHES))


def _is_dash(cell: str) -> bool:
    return bool(cell) and not cell.translate(_DASHES).strip("-_() ")


def _is_text(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and cell.lower() not in BLANKS and not _entry(cell)


def _entries(cells: Sequence[str], decimal: str, printed: Printed) -> Array:
    with suppress(ValueError):
        return np.array([cell or "nan" for cell in cells], dtype=float)
    entries = np.full(len(cells), np.nan)
    for place, found in enumerate(map(_entry, cells)):
        if found:
            number, power = found["number"].replace(" ", ""), (found["power"] or "e0")[1:]
            if decimal == "," and "," in number:
                number = number.replace(".", "").replace(",", ".")
            with suppress(ValueError):
                entries[place] = float(f"{number.replace(',', '')}e{power}")
                printed.correlations |= bool(found["open"] or found["marks"])
    return entries


def _is_header(row: Sequence[str]) -> bool:
    """Names, or numbers that count the variables, and no entries."""
    cells = [cell for cell in row if cell]
    numbers = []
    for cell in cells:
        if _is_dash(cell) or (cell[0] in "<[" and not _entry(cell) and not _is_text(cell)):
            return False
        if _entry(cell):
            number, rest = numbering(cell)
            if number is None or rest:
                return False
            numbers.append(number)
    if len(numbers) > 1:
        return all(b == a + 1 for a, b in pairwise(numbers))
    words = [cell for cell in cells if _is_text(cell)]
    return not numbers and len(words) > (0 if not row[0] else 1)


def _label_columns(body: list[Sequence[str]]) -> tuple[int, int]:
    """Where the entries start, and which column before that holds the names."""
    distinct = []
    for place in range(LABEL_COLUMNS + 1):
        cells = [row[place] for row in body if len(row) > max(place, 1) and row[place]]
        words = [cell for cell in cells if _is_text(cell)]
        if cells and 2 * len(words) < len(cells) and not (place == 0 and _counts(cells)):
            break
        distinct.append(len(set(words)) or bool(cells) / 2)
    while distinct and not distinct[-1]:
        distinct.pop()
    if not distinct:
        return 0, 0
    # With three variables, the kinds of row are as many as the names; but the kinds recur.
    return len(distinct), max(range(len(distinct)), key=lambda place: distinct[place])


def _counts(cells: Sequence[str]) -> bool:
    numbers = [numbering(cell)[0] for cell in cells if not _is_text(cell)]
    first = numbers[0] if numbers else None
    return (
        first is not None and len(numbers) > 2 and numbers == [*range(first, first + len(numbers))]
    )


def _regrouped(rows: list[Sequence[str]]) -> list[Sequence[str]]:
    """Words split at spaces, as a label and then the cells."""
    regrouped: list[Sequence[str]] = []
    labels: set[str] = set()
    for row in rows:
        words = [part for word in row if not _RULE.fullmatch(word) for part in _unglued(word)]
        end = max((k + 1 for k, word in enumerate(words[:12]) if _is_text(word)), default=0)
        lone_label = end == len(words) and (
            (end == 1 and words[0] not in labels) or (end > 1 and bool(_entry(words[0])))
        )
        if words and not lone_label and _is_header(["", *words]):
            regrouped.append(["", *words])
        elif words:
            labels.add(" ".join(words[:end]))
            regrouped.append([" ".join(words[:end]), *words[end:]])
    if labels <= {""}:
        return [row[1:] for row in regrouped]
    return regrouped


def _unglued(word: str) -> list[str]:
    """Fixed-width numbers leave no space before a minus sign."""
    return re.split(r"(?<=\d)(?=-\d*\.\d)", word) if "-" in word[1:] else [word]
