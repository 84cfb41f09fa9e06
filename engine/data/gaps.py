"""Correlations of standardised columns with missing values."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from latentry.engine.data.algebra import precision_of
from latentry.engine.data.dataset import Array

MAX_ITERATIONS = 300
MAX_WORK = 3e10
BATCH_CELLS = 2_000_000


@dataclass(frozen=True)
class _Batch:
    """Rows that lack the same number of values, so that their algebra stacks."""

    rows: NDArray[np.intp]
    patterns: NDArray[np.intp]  # the distinct sets of missing columns
    pattern_of: NDArray[np.intp]


def suits_likelihood(seen: NDArray[np.bool_]) -> bool:
    """Whether EM has rows enough not to overfit, and can finish within seconds."""
    rows, width = seen.shape
    gaps = width - seen.sum(axis=1, dtype=float)
    present = 1 - gaps.mean() / width
    # A step costs the cube of a row's gaps, and the more is missing, the more steps it takes.
    work = (gaps**3).sum() * 10 / present**6
    return bool(present > 0.55 and work < MAX_WORK and rows_overfitted(seen) < (rows - width) / 3)


def rows_overfitted(seen: NDArray[np.bool_]) -> float:
    """The rows' worth that EM loses by predicting gaps from its own estimates; from simulation."""
    present = float(seen.mean())
    return float(8 * seen.shape[1] * (1 - present) / present)


def likelihood_correlation(values: Array, seen: NDArray[np.bool_]) -> Array:
    """The normal maximum-likelihood estimate, by EM (Dempster, Laird and Rubin, 1977)."""
    rows, width = values.shape
    complete = values[seen.all(axis=1)]
    complete_sum, complete_products = complete.sum(axis=0), complete.T @ complete
    del complete
    batches = list(_batches(seen))
    mean, covariance = np.zeros(width), np.eye(width)
    for _ in range(MAX_ITERATIONS):
        precision = precision_of(covariance)
        total, products = complete_sum.copy(), complete_products.copy()
        for batch in batches:
            filled, uncertainty = _expected(values[batch.rows], batch, mean, precision)
            total += filled.sum(axis=0)
            products += filled.T @ filled + uncertainty
        mean, previous = total / rows, covariance
        covariance = products / rows - np.outer(mean, mean)
        # Relative to the covariance itself, so that small residual variances converge as well.
        change = precision @ (covariance - previous)
        if np.abs((change * change.T).sum(axis=1)).max() * rows < 1e-3:
            break
    deviations = np.sqrt(np.diag(covariance))
    correlation: Array = covariance / np.outer(deviations, deviations)
    return correlation


def pairwise_correlation(values: Array, seen: NDArray[np.bool_]) -> Array:
    """Each pair's correlation in the rows that have both."""
    width = values.shape[1]
    counts, sums, squares, products = np.zeros((4, width, width))
    step = max(1, BATCH_CELLS // width)
    for start in range(0, len(values), step):
        block = np.nan_to_num(values[start : start + step])
        present = seen[start : start + step].astype(float)
        counts += present.T @ present
        sums += block.T @ present
        squares += (block**2).T @ present
        products += block.T @ block
    counts = np.maximum(counts, 1)
    spread = np.sqrt(np.maximum(squares - sums**2 / counts, 1e-6))
    correlation: Array = (products - sums * sums.T / counts) / (spread * spread.T)
    return correlation


def predict_gaps(values: Array, covariance: Array) -> None:
    """Fill each gap in centred columns with its regression on the rest of its row, in place."""
    mean, precision = np.zeros(len(covariance)), precision_of(covariance)
    for batch in _batches(~np.isnan(values)):
        values[batch.rows] = _expected(values[batch.rows], batch, mean, precision)[0]


def _batches(seen: NDArray[np.bool_]) -> Iterator[_Batch]:
    gaps = seen.shape[1] - seen.sum(axis=1)
    for count in np.unique(gaps[gaps > 0]):
        alike = np.flatnonzero(gaps == count)
        step = max(1, BATCH_CELLS // max(count**2, seen.shape[1]))
        for start in range(0, len(alike), step):
            rows = alike[start : start + step]
            missing = np.nonzero(~seen[rows])[1].reshape(len(rows), count).copy()
            keys = missing.view(f"V{missing.itemsize * count}").ravel()
            _, first, pattern_of = np.unique(keys, return_index=True, return_inverse=True)
            yield _Batch(rows, missing[first], pattern_of)


def _expected(block: Array, batch: _Batch, mean: Array, precision: Array) -> tuple[Array, Array]:
    """The rows with their gaps predicted, and the summed covariance of the errors in that."""
    width = len(mean)
    places = (np.arange(len(block))[:, None], batch.patterns[batch.pattern_of])
    cells = batch.patterns[:, :, None] * width + batch.patterns[:, None, :]
    errors = np.linalg.inv(precision.ravel()[cells])
    block -= mean
    block[places] = 0
    block[places] = -np.einsum("rij,rj->ri", errors[batch.pattern_of], (block @ precision)[places])
    errors *= np.bincount(batch.pattern_of)[:, None, None]
    uncertainty = np.bincount(cells.ravel(), errors.ravel(), width**2).astype(float)
    return block + mean, uncertainty.reshape(width, width)
