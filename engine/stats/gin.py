"""The generalised independent noise (GIN) condition among a latent's own columns."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from latentry.engine.data.dataset import Array

Single = NDArray[np.float32]
# The powers of the surrogate and of a witness whose products are compared with independence.
POWERS = ((1, 2), (2, 1), (1, 3), (3, 1), (2, 2))
BOUND = 2.0  # in standard deviations
ROWS_PER_MOMENT = 10


def dependence(triples: Array) -> float:
    """A chi-square against what the first two signals of each triple do not share, which is the
    surrogate, being independent of the third. The signals are centred, and by rows."""
    rows = triples.shape[2]
    second = triples @ triples.mT / rows
    a, b = (second[:, :2, 2] / np.sqrt(second[:, 2:, 2])).T
    weights = np.zeros_like(second)
    weights[:, 0, 0], weights[:, 0, 1], weights[:, 1, 2] = -b, a, 1
    weights[:, :2] /= np.sqrt((weights @ second * weights).sum(axis=2, keepdims=True)[:, :2])
    # An error in the surrogate's weights adds this signal to it, times the sample's Cov(E, Z).
    weights[:, 2, :2] = np.array([a, b]).T / np.maximum(a * a + b * b, rows**-2)[:, None]
    moments = np.vstack(
        [_influence(*signals) for signals in (weights @ triples).astype(np.float32)]
    )
    total, spread = moments.sum(axis=1, dtype=float), (moments @ moments.T).astype(float)
    return float(total @ np.linalg.pinv(spread, 1e-6, hermitian=True) @ total)


def _influence(surrogate: Single, witness: Single, leak: Single) -> Single:
    """Of each row on the cross-moments."""
    (shapes, slopes), (probes, _) = _bounded_powers(surrogate), _bounded_powers(witness)
    ours, theirs = np.transpose(POWERS) - 1
    pulls = (slopes * leak @ probes.T / len(leak))[ours, theirs, None]
    return np.asarray(shapes[ours] * probes[theirs] - pulls * (witness * surrogate))


def _bounded_powers(signal: Single) -> tuple[Single, Single]:
    """A standardised signal, its tamed square and cube less their linear parts, and the slopes."""
    tamed = np.tanh(signal / BOUND)
    square = tamed * tamed
    slope = (1 - square) / BOUND
    shapes = np.array([signal, square, square * tamed])
    slopes = np.array([np.ones_like(signal), 2 * tamed * slope, 3 * square * slope])
    linear = shapes[1:] @ signal[:, None] / len(signal)
    shapes[1:] -= shapes[1:].mean(axis=1, keepdims=True) + linear * signal
    slopes[1:] -= linear
    return shapes, slopes
