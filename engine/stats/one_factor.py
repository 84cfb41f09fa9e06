"""A closed-form guess at one factor behind a few signals."""

import numpy as np

from latentry.engine.data.dataset import Array


def one_factor(correlation: Array) -> tuple[Array, Array]:
    """Loadings and unique variances, from the least-squares solution of all triads.

    Any leading axes hold further matrices.
    """
    size = correlation.shape[-1]
    if size == 1:
        return np.full(1, 0.9), np.full(1, 0.19)
    unit = np.eye(size)
    off = correlation - unit
    squares = np.vecdot(off, off)
    if size == 2:
        unique = 1 - np.sqrt(squares)
    else:
        triads = np.vecdot(off @ off, off)
        unique = 1 - triads / np.maximum(squares.sum(axis=-1, keepdims=True) - 2 * squares, 1e-12)
        # What the other signals leave unexplained bounds a unique variance from above.
        unexplained = 1 / np.linalg.inv(correlation + 1e-10 * unit).diagonal(0, -2, -1)
        unique = np.minimum(np.maximum(unique, 0.15 * unexplained), unexplained)
    unique = np.minimum(np.maximum(unique, 1e-9), 1 - 1e-9)
    central = np.vecdot(correlation, unit[squares.argmax(axis=-1), None])
    return np.copysign(np.sqrt(1 - unique), central + 0.0), unique
