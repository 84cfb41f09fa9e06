"""Where the header and the data lie in a grid of cells, as people lay out a spreadsheet."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from statistics import median_high

import pandas as pd

from latentry.engine.data.names import default_names, listing
from latentry.engine.data.spelling import BLANKS, is_number
from latentry.errors import InputError

HEAD_ROWS = 200
FOOT_ROWS = 10
LABEL_ROWS = 3  # a word in this many rows is an answer, and no name or remark
_SUMMARY = re.compile(r"(?i)((grand )?totals?|sum|means?|average|median|sd|std):?")
_ANY_ANSWER = re.compile(r"(?i)(open-ended )?response|other \(please specify\)")


@dataclass(frozen=True)
class Layout:
    names: list[str]
    start: int  # the first row of data
    labels: frozenset[str]  # the words that are answers
    notes: tuple[str, ...]

    def apply(self, body: pd.DataFrame) -> tuple[pd.DataFrame, tuple[str, ...]]:
        """Name the rows from `start` on, and cut the remarks and labelled totals below them."""
        body = body.set_axis(self.names, axis="columns")
        body.index += self.start + 1
        labels = {label.lower() for label in self.labels}
        cut: list[int] = []
        for place in reversed(range(len(body))[-FOOT_ROWS:]):
            cells = [text for cell in body.iloc[place].dropna() if (text := str(cell).strip())]
            holds_values = any(is_number(cell) or cell.lower() in labels for cell in cells)
            if holds_values and not _is_summary(cells[0], body):
                break
            if any(cell.lower() not in BLANKS for cell in cells):
                cut.insert(0, place)
        if not cut:
            return body, self.notes
        rows = listing([str(row) for row in body.index[cut]])
        note = f"Skipped remarks or totals below the table, in row {rows}."
        return body.iloc[: cut[0]], (*self.notes, note)


def recurring_words(rows: Sequence[Sequence[str]], least: int = LABEL_ROWS) -> frozenset[str]:
    counts = Counter(cell for row in rows for cell in set(row))
    recurring = (cell for cell, count in counts.items() if count >= least)
    return frozenset(c for c in recurring if c.lower() not in BLANKS and not is_number(c))


def count_values(rows: Sequence[Sequence[str]], labels: frozenset[str]) -> list[int]:
    return [sum(cell in labels or is_number(cell) for cell in row) for row in rows]


def find_layout(head: Sequence[Sequence[str]]) -> Layout:
    """Read the first rows of a grid, whose cells are stripped of spaces."""
    labels = recurring_words(head)
    values = count_values(head, labels)
    if not any(values):
        raise InputError("The file has no rows of numbers or answers.")
    words = [
        sum(cell.lower() not in BLANKS for cell in row) - count
        for row, count in zip(head, values, strict=True)
    ]
    usual_values = median_high(count for count in values if count)
    usual_words = median_high(w for w, count in zip(words, values, strict=True) if count)
    first_full = next(k for k, count in enumerate(values) if 2 * count >= usual_values)
    header = max(range(first_full + 1), key=lambda k: words[k])
    notes = []
    if 2 * (words[header] - usual_words) < usual_values:
        header = first_full
        if words[header] <= usual_words and not counts_up(head[header]):
            start = next(k for k, count in enumerate(values) if count)
            names = default_names(max(map(len, head[start:])))
            note = "The file has no header, so its columns are x1, x2, ..."
            return Layout(names, start, labels, (note,))
        notes.append(f"Took row {header + 1} for the header, although it holds numbers.")
    names = list(head[header])
    below = range(header + 1, len(head))
    first = next((k for k in below if values[k] > max(0, words[k] - usual_words) / 2), len(head))
    skipped = [k for k in range(header + 1, first) if words[k] > usual_words]
    start = max(skipped, default=header) + 1
    upper = header if header + 1 in skipped else header - 1
    if upper >= 0 and (joined := _two_rows(head[upper], head[upper + 1], names)) != names:
        names, skipped = joined, [k for k in skipped if k != upper + 1]
        notes.append(f"Took the names from rows {upper + 1} and {upper + 2}.")
    if skipped:
        notes.append(
            f"Skipped text below the header, in row {listing([str(k + 1) for k in skipped])}."
        )
    return Layout(_aligned(names, head[start:]), start, labels, tuple(notes))


def _two_rows(upper: Sequence[str], lower: Sequence[str], fuller: list[str]) -> list[str]:
    """A question above, perhaps across several columns, and its items below."""
    if sum(map(bool, upper)) < 2 and len(set(lower)) == len(lower):
        return fuller
    groups: list[tuple[str, list[str]]] = []
    for above, item in zip_longest(upper, lower, fillvalue=""):
        if groups and item and groups[-1][1][-1] and above in ("", groups[-1][0]):
            groups[-1][1].append(item)
        else:
            groups.append((above, [item]))
    uses = Counter(lower)
    names: list[str] = []
    for above, items in groups:
        for item in items:
            own = fuller[len(names)] if len(names) < len(fuller) else ""
            shared = uses[item] > 1
            if len(items) == 1:
                names.append(above if above and (shared or _ANY_ANSWER.fullmatch(item)) else own)
                names[-1] = names[-1] or above or item
            elif len(set(items)) < len(items):
                names.append(own)
            else:
                names.append(f"{above} {item}".strip() if shared else item)
    return names[: max(len(fuller), max((k + 1 for k, n in enumerate(names) if n), default=0))]


def _is_summary(label: str, body: pd.DataFrame) -> bool:
    """Whether a row's label marks a total, and is neither a matrix's variable nor a category."""
    if not _SUMMARY.fullmatch(label) or label in body.columns:
        return False
    return bool(body.isin([label]).any(axis="columns").sum() <= 1)


def counts_up(row: Sequence[str]) -> bool:
    """Whether a row of numbers is a header, such as item numbers or years."""
    cells = [cell for cell in row if is_number(cell)]
    if len(cells) < 2 or not all(cell.isdecimal() for cell in cells):
        return False
    return all(int(a) < int(b) for a, b in pairwise(cells))


def _aligned(names: list[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """R writes no name above its row labels, and some programs end rows with a separator."""
    longer = [row for row in rows if len(row) == len(names) + 1]
    if longer and not any(row[-1] for row in longer):
        return [*names, ""]
    if longer and len(longer) == sum(map(any, rows)):
        return ["", *names]
    return names
