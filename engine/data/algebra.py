"""Standardised columns and their correlation matrices."""

import zlib

import numpy as np

from latentry.engine.data.dataset import Array

RIDGE = 1e-11


def standardise(values: Array) -> tuple[Array, Array]:
    """Give each column mean 0 and variance 1, in place. Returns the means and deviations."""
    means, deviations = np.empty((2, values.shape[1]))
    for place, column in enumerate(values.T):
        gaps = np.isnan(column)
        seen = ~gaps if gaps.any() else slice(None)
        unit = np.abs(column[seen]).max()  # so that squares neither overflow nor vanish
        column /= unit
        mean = column[seen].mean()
        column -= mean
        deviation = np.sqrt(np.square(column[seen]).mean())
        column /= deviation
        means[place], deviations[place] = mean * unit, deviation * unit
    return means, deviations


def pearson(values: Array) -> Array:
    """Of complete, standardised columns."""
    correlation: Array = values.T @ values / len(values)
    np.fill_diagonal(correlation, 1)
    return correlation


def is_positive_definite(matrix: Array, margin: float = 0.0) -> bool:
    try:
        np.linalg.cholesky(matrix - margin * np.eye(len(matrix)))
    except np.linalg.LinAlgError:
        return False
    return True


def precision_of(covariance: Array) -> Array:
    """The inverse, which stays finite where columns are linearly dependent."""
    return np.asarray(np.linalg.inv(covariance + RIDGE * np.eye(len(covariance))), dtype=float)


def fingerprint(values: Array) -> str:
    """A checksum that tells data sets apart; it is no defence against forgery."""
    checksum = 0
    for column in values.T:
        checksum = zlib.crc32(column.astype("<f4").tobytes(), checksum)
    return f"{values.shape[0]}x{values.shape[1]}-{checksum:08x}"


def scaled(covariance: Array) -> Array:
    """To a unit diagonal."""
    deviations = np.sqrt(np.diag(covariance))
    correlation: Array = covariance / deviations / deviations[:, None]
    correlation = (correlation + correlation.T) / 2
    np.fill_diagonal(correlation, 1)
    return correlation


def square_root(correlation: Array) -> Array:
    """A matrix whose product with its transpose is `correlation`, less any negative part."""
    eigenvalues, eigenvectors = np.linalg.eigh(correlation)
    positive = eigenvalues > RIDGE
    root: Array = eigenvectors[:, positive] * np.sqrt(eigenvalues[positive])
    return root


def without_negative_part(correlation: Array) -> Array:
    root = square_root(correlation)
    return scaled(root @ root.T)
