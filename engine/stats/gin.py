"""The generalised independent noise (GIN) condition among a latent's own columns."""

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
    by_triple = np.empty((len(triples), len(POWERS), rows), np.float32)
    for own, signals in zip(by_triple, (weights @ triples).astype(np.float32), strict=True):
        _influence(signals, own)
    moments = by_triple.reshape(-1, rows)
    sizes, axes = np.linalg.eigh((moments @ moments.T).astype(float))
    kept = sizes > 1e-6 * sizes[-1]
    return float((moments.sum(axis=1) @ axes[:, kept]) ** 2 @ (1 / sizes[kept]))


def _influence(signals: Single, moments: Single) -> None:
    """Of each row on the cross-moments of the surrogate and the witness. The third is the leak."""
    plain, leak, rows = signals[:2], signals[2], signals.shape[1]
    # Each standardised signal, and its tamed square and cube less their linear parts.
    shapes, tamed = np.empty((3, 2, rows), np.float32), np.tanh(plain / BOUND)
    shapes[0], square = plain, tamed * tamed
    shapes[1], shapes[2] = square, square * tamed
    linear = np.vecdot(shapes[1:], plain)[..., None] / rows
    shapes[1:] -= linear * plain + shapes[1:].sum(axis=2, keepdims=True) / rows
    slope = (1 - square[0]) * leak / BOUND
    pulls = np.array([leak, 2 * tamed[0] * slope, 3 * square[0] * slope]) @ shapes[:, 1].T / rows
    pulls[1:] -= linear[:, 0] * pulls[0]
    product = plain[0] * plain[1]
    for moment, (ours, theirs) in zip(moments, POWERS, strict=True):
        np.multiply(shapes[ours - 1, 0], shapes[theirs - 1, 1], out=moment)
        moment -= pulls[ours - 1, theirs - 1] * product
