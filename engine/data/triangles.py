"""Where each printed entry belongs in the square matrix."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import isqrt

import numpy as np
from numpy.typing import NDArray

from latentry.engine.data.dataset import Array
from latentry.engine.data.names import default_names, distinct_names, listing
from latentry.engine.data.printed import DEVIATION, STATISTIC, Line, numbering
from latentry.errors import InputError


@dataclass(frozen=True)
class Placed:
    names: list[str]
    entries: Array  # NaN where there is none
    deviations: Array | None = None  # from a row or column of them
    notes: tuple[str, ...] = ()
    guessed: bool = False  # so it counts only if it is a valid matrix


def placements(lines: list[Line], spaced: bool) -> Iterator[Placed | InputError]:
    """The readings of the lines, the plainest first."""
    filled = [place for place, line in enumerate(lines) if line.filled]
    if not filled:
        yield InputError("The file has no rows of numbers.")
        return
    first, last = filled[0], filled[-1]
    named = {_key(cell) for cell in lines[first].header}
    listed = [
        place
        for place, line in enumerate(lines)
        if line.filled
        or (line.label and line.length == 1)
        or line.numbered
        or (line.label and _key(line.label) in named)
    ]
    # A triangle with no diagonal begins or ends with a bare label, which could be a title.
    bare = [k for k in (first - 1, last + 1) if 0 <= k < len(lines) and k not in listed]
    for places in (listed, *(sorted([*listed, k]) for k in bare)):
        try:
            yield _by_rows([lines[place] for place in places], spaced)
        except InputError as error:
            yield error
    yield from _wrapped([lines[place] for place in filled])


def not_square(rows: int, columns: int) -> InputError:
    advice = "Check its header and its labels."
    if rows > 2 * columns + 10:
        advice = "For a table of observations, leave out --rows."
    return InputError(
        f"A covariance or correlation matrix is square, and this has {rows} rows and {columns} "
        f"columns. {advice}"
    )


def _key(label: str) -> str:
    return " ".join((numbering(label)[1] or label).casefold().split())


def _by_rows(lines: list[Line], spaced: bool) -> Placed:
    labelled = 2 * len({line.label for line in lines} - {""}) > max(2, len(lines) / 3)
    variables, others = _variables(lines) if labelled else (lines, [])
    labels = list(dict.fromkeys(line.label for line in variables)) if labelled else []
    width = max(line.length for line in variables)
    headers = {
        each: _trimmed(each, labels, width, spaced)
        for each in dict.fromkeys(line.header for line in variables)
    }
    header = headers[variables[0].header]
    names, columns = _columns(list(headers.values()), labels, len(variables), width)
    place = {label: names.index(label) if label in names else k for k, label in enumerate(labels)}
    lengths = [line.length for line in variables]
    upper = all(a > b for a, b in pairwise(lengths)) and len(lengths) > 2
    entries, deviations = np.full((len(names),) * 2, np.nan), np.full(len(names), np.nan)
    for order, line in enumerate(variables):
        own = headers[line.header]
        row, targets = place[line.label] if labelled else order, columns[own]
        cells = np.full(len(targets), np.nan)
        cells[: line.length] = line.entries[: line.length][: len(targets)]
        # Where blanks were lost, the entries at the end of a line belong at the end of the header.
        lead, trail = int(np.argmax(targets >= 0)), int(np.argmax(targets[::-1] >= 0))
        if upper:
            cells[lead:] = np.roll(cells[lead:], width - line.length)
        elif spaced and trail and (end := line.length - trail) >= 0:
            cells[end:] = np.roll(cells[end:], len(targets) - line.length)
        entries[row, targets[targets >= 0]] = cells[targets >= 0]
        for k in np.flatnonzero(targets[: len(own)] < 0):
            if DEVIATION.fullmatch(own[k]):
                deviations[row] = cells[k]
    targets = columns[header]
    for line in others:
        if any(map(DEVIATION.fullmatch, (line.label, *line.kind))):
            cells = np.append(line.entries, np.full(len(targets), np.nan))[: len(targets)]
            deviations[targets[targets >= 0]] = cells[targets >= 0]
    left = [cell for cell, target in zip(header, targets, strict=False) if cell and target < 0]
    left += dict.fromkeys(line.label for line in others if line.label and line.label not in labels)
    notes = (f"Left {listing(left)} out of the matrix.",) if left else ()
    return Placed(
        distinct_names(names), entries, deviations if all(deviations > 0) else None, notes
    )


def _variables(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """Each variable's first line under each header, and the lines that hold something else."""
    numbered = 2 * sum(line.numbered for line in lines) > sum(bool(line.label) for line in lines)
    header = lines[0].header
    named = {_key(cell) for each in {line.header for line in lines} for cell in each}
    room = sum(bool(cell) and not STATISTIC.fullmatch(cell) for cell in header) or max(
        line.length for line in lines
    )
    firsts: dict[tuple[Sequence[str], str], Line] = {}
    others = []
    for line in lines:
        statistic = STATISTIC.fullmatch(line.label) and _key(line.label) not in named
        if not line.label or (not line.numbered if numbered else statistic and len(firsts) >= room):
            others.append(line)
            continue
        first = firsts.setdefault((line.header, line.label), line)
        alike = np.array_equal(np.isnan(first.entries), np.isnan(line.entries))
        if first is not line and first.kind == line.kind and alike:
            raise InputError(
                f"There are several rows for {line.label!r}. Keep one matrix, and one row a name."
            )
    return list(firsts.values()), others


def _trimmed(header: Sequence[str], labels: list[str], width: int, spaced: bool) -> tuple[str, ...]:
    """Without blanks at its end or, in spaced text, the words above the labels."""
    cells = list(header)
    while cells and not cells[-1]:
        cells.pop()
    if spaced and labels:
        keys = {_key(label) for label in labels}
        known = [
            bool(_key(cell) in keys or numbering(cell)[0] is not None or STATISTIC.fullmatch(cell))
            for cell in cells
        ]
        if any(known) and all(known[known.index(True) :]):
            counted = any(numbering(cell)[0] is not None for cell in cells)
            surplus = len(cells) if counted else max(0, len(cells) - width)
            return tuple(cells[min(known.index(True), surplus) :])
        return tuple(cells[-width:]) if len(cells) >= width else ()
    return tuple(cells)


def _columns(
    headers: list[tuple[str, ...]], labels: list[str], rows: int, width: int
) -> tuple[list[str], dict[tuple[str, ...], NDArray[np.intp]]]:
    """The variables' names, and under each header the variable of each column, or -1."""
    names = list(labels)
    place = {_key(label): k for k, label in enumerate(labels)}
    numbers = [numbering(cell)[0] for header in headers for cell in header]
    base = 0 if 0 in numbers else 1
    rows = len(labels) or rows

    def target(cell: str) -> int:
        number = numbering(cell)[0]
        counted = number is not None and 0 <= number - base < rows
        return place.get(_key(cell), number - base if number is not None and counted else -1)

    found = {header: np.array([target(cell) for cell in header], int) for header in headers}
    header, targets = next(iter(found.items()))
    loose = [k for k, cell in enumerate(header) if targets[k] >= 0 or _is_name(cell)]
    if labels and sorted(targets[targets >= 0]) == [*range(rows)] and len(headers) == 1:
        names = [labels[k] for k in targets[targets >= 0].tolist()]
        targets[targets >= 0] = np.arange(rows)
        return names, found
    if labels and len(headers) > 1:
        return names, found
    if not labels and len(loose) != rows and header:
        loose = [k for k, cell in enumerate(header) if cell]
    matched = targets[targets >= 0]
    in_place = all(targets[k] in (-1, order) for order, k in enumerate(loose))
    if labels and len(matched) >= max(2, rows - 1) and not (in_place and len(loose) == rows):
        # A triangle without its first row: the first column is a variable too.
        lone = [k for k in loose if targets[k] < 0]
        if len(matched) == rows - 1 and len(lone) == 1 and 0 in targets[lone[0] + 1 :][:1]:
            targets[targets >= 0] += 1
            targets[lone[0]], names = 0, [header[lone[0]], *names]
        return names, found
    count = len(loose) if header else width
    if not count or count not in (rows, rows - bool(labels)) or width > max(len(header), count):
        raise not_square(rows, max(count, width) if count == rows else count)
    targets = np.full(max(len(header), width), -1)
    targets[loose if header else np.arange(count)] = np.arange(count)
    own = [header[k] for k in loose]
    shortened = labels and (len(matched) or len("".join(own)) < len("".join(labels)))
    if count == rows and own and not shortened:
        names = [numbering(cell)[1] or cell for cell in own]
    return names or default_names(rows), dict.fromkeys(headers, targets)


def _is_name(cell: str) -> bool:
    return bool(cell) and not STATISTIC.fullmatch(cell)


def _wrapped(lines: list[Line]) -> Iterator[Placed]:
    """Entries in one stream, as LISREL and Mplus take them, perhaps with means and deviations."""
    stream = np.concatenate([line.entries[~np.isnan(line.entries)] for line in lines])
    labels = [line.label for line in lines if line.label]
    given = labels or [cell for cell in lines[0].header if cell]
    root = isqrt(2 * len(stream))
    for extras in (0, 1, 2):
        for size in sorted({isqrt(len(stream)), *range(max(root - 3, 3), root + 2)}):
            if labels and size != len(labels):
                continue
            for cells in (
                np.tril_indices(size),
                np.triu_indices(size),
                tuple(np.indices((size, size)).reshape(2, -1)),
                np.tril_indices(size, -1),
            ):
                if len(cells[0]) + extras * size != len(stream) or size < 3:
                    continue
                names = given if len(given) == size else default_names(size)
                for start in {extras * size: None, 0: None}:
                    entries = np.full((size, size), np.nan)
                    entries[cells] = stream[start : start + len(cells[0])]
                    note = f"Read the {len(stream):,} numbers as a matrix of {size} columns"
                    note += f", with {extras * size} means or deviations." if extras else "."
                    yield Placed(distinct_names(names), entries, None, (note,), guessed=True)
