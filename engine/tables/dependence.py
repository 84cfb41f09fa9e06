"""Columns that are computed from others: copies, totals and means."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from latentry.engine.tables.dataset import Array
from latentry.engine.tables.names import listing
from latentry.engine.tables.ordinal import MAX_LEVELS
from latentry.errors import InputError

RIDGE = 1e-11
EXACT = 1e-9  # shares of a column's variance that the others leave unexplained
ROUNDED = 2e-3
# The squared standardised weights of a sum of like parts add up to at most 1; of a difference, more.
CLEAR_SUM = 1.25


def is_positive_definite(matrix: Array, margin: float = 0.0) -> bool:
    try:
        np.linalg.cholesky(matrix - margin * np.eye(len(matrix)))
    except np.linalg.LinAlgError:
        return False
    return True


def derived_columns(
    names: Sequence[str], correlation: Array, values: Array | None = None
) -> dict[str, str]:
    """The columns to set aside, with reasons. Standardised `values` reveal rounded totals too."""
    if is_positive_definite(correlation, ROUNDED):
        return {}
    kept = np.ones(len(names), dtype=bool)
    floors: dict[int, float] = {}

    def floor(column: int) -> float:
        if column not in floors:
            floors[column] = EXACT if values is None else _rounding_variance(values[:, column])
        return floors[column]

    while True:
        places = np.flatnonzero(kept)
        block = correlation[np.ix_(kept, kept)] + RIDGE * np.eye(len(places))
        unexplained = 1 / np.diag(np.linalg.inv(block))
        suspects = [
            (int(place), share)
            for place, share in zip(places, unexplained, strict=True)
            if share < ROUNDED and share < floor(int(place))
        ]
        if not suspects:
            break
        # A total is explained better than any of its parts. Of equal copies, the first stays.
        least = min(share for _, share in suspects)
        kept[max(place for place, share in suspects if share <= least + 0.01 * abs(least))] = False
    weights = np.linalg.solve(block, correlation[np.ix_(kept, ~kept)]).T
    return {
        names[column]: _reason(names[column], [names[k] for k in places], row, unexplained)
        for column, row in zip(np.flatnonzero(~kept), weights, strict=True)
    }


def _rounding_variance(column: Array) -> float:
    """What rounding to the column's finest step could leave unexplained."""
    levels = np.unique(column)
    if not MAX_LEVELS < len(levels) < len(column):
        return EXACT
    return max(EXACT, float(np.diff(levels).min() ** 2 / 3))


def _reason(name: str, others: list[str], weights: Array, unexplained: Array) -> str:
    contributions = np.abs(weights) * np.sqrt(unexplained)
    parts = [others[k] for k in np.flatnonzero(contributions > 0.03 * contributions.max())]
    if len(parts) == 1:
        return f"a duplicate of {listing(parts)}"
    if weights @ weights > CLEAR_SUM:
        raise InputError(
            f"Columns {listing([name, *parts])} are linearly dependent, and it is not clear "
            "which is derived from the others. Leave that one out with --exclude."
        )
    return f"derived: a linear combination of {listing(parts, most=30)}"
