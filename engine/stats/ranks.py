"""Canonical-correlation statistics for the rank of a cross-covariance, many at a time."""

import numpy as np

from latentry.engine.data.dataset import Array

_RIDGE = 1e-13


def rank_discrepancies(correlations: Array, given: int, right: int, rank: int) -> Array:
    """For one row of data, the chi-square against that rank. NaN if signals are collinear.

    Each matrix of the stack lists the signals to partial out, then one side, then the other.
    """
    factors = np.linalg.cholesky(correlations + _RIDGE * np.eye(correlations.shape[-1]))
    left = slice(given + right, None)
    # The squared singular values of this are r² / (1 - r²), for each canonical correlation r.
    odds = np.linalg.solve(factors[:, left, left], factors[:, left, given : given + right])
    beyond = np.linalg.svd(odds, compute_uv=False)[:, rank:]
    collinear = factors.diagonal(axis1=1, axis2=2).min(axis=1) ** 2 < 10 * _RIDGE
    return np.where(collinear, np.nan, np.log1p(beyond**2).sum(axis=1))
