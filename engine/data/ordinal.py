"""Ordinal columns, as normal variables cut at thresholds.

Each answer is scored by the mean of the normal variable behind it. The correlation of two such
scores is a power series in the underlying correlation (Mehler's formula), so one matrix product
and a few Newton steps give every polychoric correlation at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from latentry.engine.data.binary import tetrachoric_variance, without_empty_cells
from latentry.engine.data.dataset import Array

MAX_UNEVEN_LEVELS = 7
MAX_LEVELS = 11
TERMS = 120
MAX_CORRELATION = 0.999
MAX_EXCESS = 1.5  # the asymptotic variance overstates that of a pair with an empty cell


@dataclass(frozen=True)
class Margin:
    shares: Array  # of each answer
    coefficients: Array  # of the scores, on the Hermite polynomials from degree 1

    @property
    def fidelity(self) -> float:
        """The scores' correlation with the underlying variable."""
        return float(self.coefficients[0])


def ordinal_columns(values: Array) -> NDArray[np.bool_]:
    """Columns of a few distinct values: up to 7, or up to 11 that lie on an even scale."""
    steps = np.diff(np.sort(values[:100], axis=0), axis=0)
    ordinal: NDArray[np.bool_] = (steps > 0).sum(axis=0) < MAX_LEVELS
    for place in np.flatnonzero(ordinal):
        levels = np.unique(values[:, place])
        levels = levels[~np.isnan(levels)]
        points = (levels - levels[0]) / np.diff(levels).min()
        even = points[-1] < MAX_LEVELS - 0.5 and np.allclose(points, points.round(), atol=0.05)
        ordinal[place] = len(levels) <= MAX_UNEVEN_LEVELS or even
    return ordinal


def normal_scores(column: Array) -> tuple[Array, Margin]:
    """Each answer's expected underlying value, standardised."""
    levels, counts = np.unique(column, return_counts=True)
    shares = counts[~np.isnan(levels)] / counts[~np.isnan(levels)].sum()
    thresholds = np.array([NormalDist().inv_cdf(share) for share in shares.cumsum()[:-1]])
    density = np.exp(-(thresholds**2) / 2) / np.sqrt(2 * np.pi)
    means = -np.diff(density, prepend=0, append=0) / shares
    means /= np.sqrt(shares @ means**2)
    hermite = np.ones((TERMS, len(thresholds)))
    hermite[1] = thresholds
    for k in range(2, TERMS):
        hermite[k] = (thresholds * hermite[k - 1] - (k - 1) ** 0.5 * hermite[k - 2]) / k**0.5
    coefficients = hermite @ (np.diff(means) * density) / np.sqrt(np.arange(1, TERMS + 1))
    return np.append(means, np.nan)[np.searchsorted(levels, column)], Margin(shares, coefficients)


def attenuated_polychoric(
    observed: Array, margins: Sequence[Margin], rows: int
) -> tuple[Array, Array]:
    """From the scores' correlations: the polychoric ones, times the fidelity of both columns.

    Also how far each one's sampling variance, times the rows, exceeds that of a normal
    correlation of its size. That matters for yes-or-no columns only.
    """
    binary = np.array([len(margin.shares) == 2 for margin in margins])
    shares = np.array([margin.shares[-1] for margin in margins])[binary]
    block = np.ix_(binary, binary)
    observed = observed.copy()
    observed[block] = without_empty_cells(observed[block], shares, rows)
    underlying = _polychoric(observed, np.array([margin.coefficients for margin in margins]))
    fidelity = np.array([margin.fidelity for margin in margins])
    scale = np.outer(fidelity, fidelity)
    attenuated, excess = underlying * scale, np.zeros_like(scale)
    variance = tetrachoric_variance(observed[block], underlying[block], shares, rows)
    squares = attenuated[block] ** 2
    excess[block] = variance * scale[block] ** 2 - (1 - squares) ** 2 / (1 + squares)
    np.fill_diagonal(excess, 0)
    return attenuated, np.minimum(excess, MAX_EXCESS)


def _polychoric(observed: Array, coefficients: Array) -> Array:
    """The underlying correlations that would give the scores their `observed` ones."""
    first, second = np.triu_indices(len(observed), 1)
    underlying = np.eye(len(observed))
    for start in range(0, len(first), 20_000):
        i, j = first[start : start + 20_000], second[start : start + 20_000]
        series = np.ascontiguousarray((coefficients[i] * coefficients[j]).T)
        underlying[i, j] = underlying[j, i] = _solve(series, observed[i, j])
    return underlying


def _solve(series: Array, target: Array) -> Array:
    """Newton's method within a bracket, as the series is flat where thresholds differ widely."""
    low, high = np.full_like(target, -MAX_CORRELATION), np.full_like(target, MAX_CORRELATION)
    root: Array = np.clip(target, low, high)
    moving = np.arange(len(target))
    for _ in range(40):
        r = root[moving]
        value, slope = np.zeros_like(r), np.zeros_like(r)
        for term in series[::-1, moving]:
            value += term
            slope = slope * r + value
            value *= r
        excess = value - target[moving]
        low[moving] = np.where(excess < 0, r, low[moving])
        high[moving] = np.where(excess > 0, r, high[moving])
        step = r - excess / np.maximum(slope, 1e-12)
        inside = (low[moving] <= step) & (step <= high[moving])
        root[moving] = np.where(inside, step, (low[moving] + high[moving]) / 2)
        moving = moving[np.abs(root[moving] - r) > 1e-10]
        if not len(moving):
            break
    return root
