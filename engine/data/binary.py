"""Pairs of yes-or-no columns, whose two-by-two tables can have cells that are nearly empty.

`shares` are each column's share of its higher answer, and `observed` their plain correlations.
"""

from statistics import NormalDist

import numpy as np

from latentry.engine.data.dataset import Array


def without_empty_cells(observed: Array, shares: Array, rows: float) -> Array:
    """Put half a row in an empty cell, which would otherwise mean a correlation of 1 or -1."""
    cells, spread = _cells(observed, shares)
    lacking = np.maximum(0.5 / rows - cells, 0)
    corrected: Array = observed + (lacking[:2].max(axis=0) - lacking[2:].max(axis=0)) / spread
    return corrected


def tetrachoric_variance(observed: Array, underlying: Array, shares: Array, rows: float) -> Array:
    """Each underlying correlation's sampling variance, times the rows."""
    cells = np.maximum(_cells(observed, shares)[0], 0.5 / rows)
    thresholds = np.array([NormalDist().inv_cdf(share) for share in shares])
    a, b, rest = thresholds[:, None], thresholds, np.maximum(1 - underlying**2, 1e-6)
    density = np.exp(-(a**2 - 2 * underlying * a * b + b**2) / (2 * rest)) / (2 * np.pi * rest**0.5)
    variance: Array = 1 / ((1 / cells).sum(axis=0) * np.maximum(density, 1e-12) ** 2)
    return variance


def _cells(observed: Array, shares: Array) -> tuple[Array, Array]:
    """The two cells that agree, then the two that differ; and their change per unit correlation."""
    a, b = shares[:, None], shares
    spread = np.sqrt(a * (1 - a) * b * (1 - b))
    both = a * b + observed * spread
    return np.array([both, 1 - a - b + both, a - both, b - both]), spread
