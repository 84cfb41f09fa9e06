"""Columns that are computed from others: copies, totals and means, and ranks."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from latentry.engine.data.algebra import is_positive_definite, pearson, precision_of, standardise
from latentry.engine.data.dataset import Array
from latentry.engine.data.gaps import pairwise_correlation
from latentry.engine.data.limits import is_wide
from latentry.engine.data.names import listing
from latentry.engine.data.ordinal import MAX_LEVELS
from latentry.engine.data.screening import why_uninformative
from latentry.errors import InputError

EXACT = 1e-9  # shares of a column's variance that the others leave unexplained
ROUNDED = 2e-3
CENTRED = 0.015  # scores that were centred in each row, and then all rounded
# The squared standardised weights of a sum add up to at most 1, and those of a difference to more.
CLEAR_SUM = 1.25
MAX_SUSPECTS = 30
SPARE_COMPLETE_ROWS = 20


class _Dependence(NamedTuple):
    name: str
    parts: list[str]
    clear: bool  # that `name` is the derived one
    ipsative: bool = False  # it and its parts have the same sum in every row


def derived_in_matrix(
    names: Sequence[str], correlation: Array, rows: int, rounding: float, causes: Collection[str]
) -> dict[str, str]:
    """The columns to set aside, with reasons. `rounding` is the matrix's last printed digit."""
    if is_wide(rows, len(names)):
        return _reasons(_copies(names, correlation), causes)
    if rounding > 1e-7 and (found := _rounded_dependences(names, correlation, rounding)):
        return _reasons(found, causes)
    if not is_positive_definite(correlation, -EXACT):
        return {}
    return _reasons(_dependences(names, correlation, lambda _: EXACT), causes)


def derived_in_rows(
    names: Sequence[str], values: Array, causes: Collection[str]
) -> tuple[dict[str, str], Array | None]:
    """The same, from standardised columns. Also their correlations, if they have no gaps."""
    seen = ~np.isnan(values)
    if seen.all():
        correlation = pearson(values)
        return _reasons(_in_full_rows(names, values, correlation), causes), correlation
    if seen.all(axis=1).sum() >= 2 * len(names) + SPARE_COMPLETE_ROWS:
        return _reasons(_confirmed(names, values, np.arange(len(names))), causes), None
    pairwise = pairwise_correlation(values, seen)
    derived: dict[str, str] = {}
    for copy in _copies(names, pairwise):
        pair = np.sort([names.index(copy.name), names.index(copy.parts[0])])
        if seen[:, pair].all(axis=1).sum() >= SPARE_COMPLETE_ROWS:
            derived |= _reasons([copy], causes)
    if is_wide(*values.shape) or is_positive_definite(pairwise, 5 * CENTRED):
        return derived, None
    # Too few rows are complete, so look at each suspect with its closest partners only.
    eigenvalues, eigenvectors = np.linalg.eigh(pairwise)
    ties = np.abs(eigenvectors / (np.abs(eigenvalues) + 0.02) @ eigenvectors.T)
    for suspect in np.argsort(-np.diag(ties))[:MAX_SUSPECTS]:
        costs_rows = ~seen[seen[:, suspect]].all(axis=0)
        ranked = np.lexsort((-ties[suspect], costs_rows))
        partners = np.array([k for k in ranked if names[k] not in derived], dtype=int)
        complete = np.logical_and.accumulate(seen[:, partners], axis=1).sum(axis=0)
        enough = complete >= 2 * np.arange(1, len(partners) + 1) + SPARE_COMPLETE_ROWS
        derived |= _reasons(_confirmed(names, values, np.sort(partners[enough])), causes)
    return derived, None


def _copies(names: Sequence[str], correlation: Array) -> list[_Dependence]:
    firsts = (np.abs(correlation) > 1 - EXACT).argmax(axis=0).tolist()
    return [
        _Dependence(names[k], [names[first]], True) for k, first in enumerate(firsts) if first < k
    ]


def _in_full_rows(names: Sequence[str], values: Array, correlation: Array) -> list[_Dependence]:
    rows, width = values.shape
    if is_wide(rows, width):
        return _copies(names, correlation)
    # With few rows to spare, the others explain most of any column by chance.
    spare = (rows - width) / rows
    floor = cache(lambda column: max(EXACT, _rounding_variance(values[:, column])) * spare)
    return _dependences(names, correlation, floor, CENTRED * spare**2)


def _dependences(
    names: Sequence[str], correlation: Array, floor: Callable[[int], float], centred: float = EXACT
) -> list[_Dependence]:
    """`floor` is the share of a derived column's variance that rounding could leave unexplained."""
    if is_positive_definite(correlation, max(centred / 3, EXACT)):
        return []
    kept = np.ones(len(names), dtype=bool)
    found = []
    while True:
        places = np.flatnonzero(kept)
        precision = precision_of(correlation[np.ix_(kept, kept)])
        unexplained = 1 / np.diag(precision)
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
    rest = [names[k] for k in places.tolist()]
    weights = correlation[np.ix_(~kept, kept)] @ precision
    for column, row in zip(np.flatnonzero(~kept).tolist(), weights, strict=True):
        found.append(
            _dependence(names[column], rest, row, np.abs(row) * np.sqrt(unexplained), 0.03)
        )
    for place in np.flatnonzero(unexplained < centred).tolist():
        row = -precision[place] * unexplained[place] * (places != places[place])
        if (loose := _dependence(rest[place], rest, row, np.abs(row), 0.15)).ipsative:
            found.append(loose)
    return found


def _dependence(
    name: str, others: Sequence[str], weights: Array, sizes: Array, least: float
) -> _Dependence:
    parts = sizes > least * sizes.max()
    clear = bool(weights @ weights <= CLEAR_SUM)
    ipsative = not clear and bool((weights[parts] < 0).all()) and int(parts.sum()) > 1
    return _Dependence(name, [others[k] for k in np.flatnonzero(parts).tolist()], clear, ipsative)


def _rounded_dependences(
    names: Sequence[str], correlation: Array, step: float
) -> list[_Dependence]:
    """Rounding moves the zero eigenvalues of a matrix with totals a little, to either side."""
    reach = step * (1 + len(names) ** 0.5 / 4)
    if is_positive_definite(correlation, reach):
        return []
    eigenvalues, eigenvectors = np.linalg.eigh(correlation)
    null = eigenvectors[:, np.abs(eigenvalues) < reach]
    kept = np.ones(len(names), dtype=bool)
    for _ in range(null.shape[1]):
        weight = np.square(null).sum(axis=1).round(9)
        kept[pivot := len(names) - 1 - int(weight[::-1].argmax())] = False
        null = null - np.outer(null @ null[pivot], null[pivot]) / (null[pivot] @ null[pivot])
    among = correlation[np.ix_(kept, kept)]
    if not kept.any() or not is_positive_definite(among, reach):
        return []
    rest, found = [names[k] for k in np.flatnonzero(kept).tolist()], []
    for column in np.flatnonzero(~kept).tolist():
        weights = np.linalg.solve(among, correlation[kept, column])
        unexplained = 1 - weights @ correlation[kept, column]
        each = _dependence(names[column], rest, weights, np.abs(weights), 0.15)
        if len(each.parts) == 1:  # strong correlations are no fault, unless they are perfect
            alike = np.abs(correlation[kept, column]).max() > 1 - EXACT
            found += [each] if alike else []
        elif abs(unexplained) < 1.7 * step * (1 + weights @ weights) and (
            each.clear or each.ipsative
        ):
            found.append(each)
    return found


def _confirmed(names: Sequence[str], values: Array, places: NDArray[np.intp]) -> list[_Dependence]:
    """Coarse columns can agree by chance in a few rows, so all the rows they share must agree."""

    def confirmed(found: _Dependence) -> bool:
        involved = np.sort([names.index(name) for name in (found.name, *found.parts)])
        return bool(_in_complete_rows(names, values, involved))

    return list(filter(confirmed, _in_complete_rows(names, values, places)))


def _in_complete_rows(
    names: Sequence[str], values: Array, places: NDArray[np.intp]
) -> list[_Dependence]:
    rows = np.flatnonzero(~np.isnan(values[:, places]).any(axis=1))[:50_000]
    varying = [k for k in places.tolist() if not why_uninformative(values[rows, k])]
    if len(varying) < 2:
        return []
    block = np.asfortranarray(values[np.ix_(rows, varying)])
    standardise(block)
    return _in_full_rows([names[k] for k in varying], block, pearson(block))


def _rounding_variance(column: Array) -> float:
    """What rounding to the column's finest step could leave unexplained."""
    levels = np.unique(column)
    if not MAX_LEVELS < len(levels) < len(column):
        return 0.0
    return float(np.diff(levels).min() ** 2 / 3)


def _reasons(dependences: Iterable[_Dependence], causes: Collection[str]) -> dict[str, str]:
    reasons: dict[str, str] = {}
    for name, parts, clear, ipsative in dependences:
        if name in reasons:
            continue
        if len(parts) == 1:
            copy, original = (parts[0], name) if name in causes else (name, parts[0])
            reasons[copy] = f"a duplicate of {listing([original])}"
        elif ipsative:
            reason = (
                f"one of {len(parts) + 1} ipsative columns, such as ranks or row-centred scores, "
                "which sum to the same in every row; use the scores before ranking or centring"
            )
            reasons |= dict.fromkeys([*parts, name], reason)
        elif clear:
            reasons[name] = f"derived: a linear combination of {listing(parts, most=30)}"
        else:
            raise InputError(
                f"Columns {listing([name, *parts])} are linearly dependent, and it is not clear "
                "which is derived from the others. Leave that one out with --exclude."
            )
    return reasons
