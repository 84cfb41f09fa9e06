"""What is left of a shape without a few odd rows, or without a distorted scale."""

from itertools import accumulate

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaln, log_ndtr, ndtr, ndtri

from latentry.engine.data.dataset import Array

SWEEPS = 4
MINORITIES = np.geomspace(0.002, 0.3, 80)
LEAST_NOISE = 0.05  # of the variance


def bulk_shape(signal: Array, reach: float) -> float:
    """A chi-square on two degrees against the rows within `reach` deviations being Gaussian.

    By Stein's identity, E g'(x) is then a linear function of E g(x) and E x g(x), for any g that
    vanishes outside the reach. The median and the quartiles keep the far rows from having a say.
    """
    low, middle, high = np.quantile(signal, [0.25, 0.5, 0.75])
    if low == high:
        return 0.0
    x = (signal - middle) / (high - low) * 2 * ndtri(0.75) / reach
    x = x[np.abs(x) < 1]
    monomials = np.array(list(accumulate([np.ones_like(x), *[x] * 5], np.multiply)))
    degrees = np.arange(4)[:, None]
    g = monomials[:4] - monomials[2:]
    slopes = degrees * monomials[[0, 0, 1, 2]] - (degrees + 2) * monomials[1:5]
    design = np.array([g.sum(axis=1), g @ x]).T
    line = np.linalg.lstsq(design[:2], slopes[:2].sum(axis=1))[0]
    left = slopes - g * (line[0] + line[1] * x)
    free = np.linalg.svd(design)[0][:, 2:].T @ left
    total = free.sum(axis=1)
    return float(total @ np.linalg.pinv(free @ free.T, hermitian=True) @ total)


def normal_scores(signals: Array, chosen: NDArray[np.bool_]) -> Array:
    """The chosen signals on a Gaussian scale.

    Equal values, as at a ceiling, share a stretch of that scale. Each is drawn within it as a
    Gaussian copula would place it given the other signals, so that ties say nothing against one.
    """
    scores, rows, tied = signals.copy(), signals.shape[1], {}
    for k in np.flatnonzero(chosen):
        _, place, counts = np.unique(signals[k], return_inverse=True, return_counts=True)
        above = counts.cumsum()
        scores[k] = ndtri((above - counts / 2) / rows)[place]
        if len(counts) < rows:
            bounds = np.array([above - counts + 0.25, above - 0.25]) / rows
            tied[k] = ndtri(bounds)[:, place]
    rng = np.random.default_rng(0)
    for k in list(tied) * SWEEPS:
        precision = np.linalg.inv(np.cov(scores))[k]
        expected, spread = scores[k] - precision @ scores / precision[k], precision[k] ** -0.5
        drawn = rng.uniform(*ndtr((tied[k] - expected) / spread))
        scores[k] = np.clip(expected + spread * ndtri(drawn), *tied[k])
    return scores


def detached_lead(signal: Array) -> float:
    """Twice the log-likelihood that a shifted minority of rows gains on a smooth tail.

    Each density is fitted to the skewness and kurtosis.
    """
    values = (signal - signal.mean()) / signal.std()
    squares = values * values
    skewness, kurtosis = float((squares * values).mean()), (squares * squares).mean() - 3
    values, skewness = values * np.copysign(1, skewness), max(abs(skewness), 1e-3)
    smooth = max(_skewed(values, skewness).sum(), _student(values, max(kurtosis, 1e-3)).sum())
    return 2 * float(_detached(values, skewness, kurtosis).sum() - smooth)


def _detached(values: Array, skewness: float, kurtosis: float) -> Array:
    """The log density of a dichotomy plus Gaussian noise."""
    spreads = MINORITIES * (1 - MINORITIES)
    shifts = np.cbrt(skewness / (spreads * (1 - 2 * MINORITIES)))
    best = np.abs(shifts**4 * spreads * (1 - 6 * spreads) - kurtosis).argmin()
    share, shift = MINORITIES[best], shifts[best]
    noise = max(1 - shift**2 * spreads[best], LEAST_NOISE)
    most, few = ((values + share * shift - centre) ** 2 / (2 * noise) for centre in (0, shift))
    both = np.logaddexp(np.log1p(-share) - most, np.log(share) - few)
    return np.asarray(both - np.log(2 * np.pi * noise) / 2)


def _skewed(values: Array, skewness: float) -> Array:
    """The log density of an exponential plus Gaussian noise."""
    scale = min(np.cbrt(skewness / 2), np.sqrt(1 - LEAST_NOISE))
    noise, moved = np.sqrt(1 - scale**2), values + scale
    tail = noise**2 / (2 * scale**2) - moved / scale - np.log(scale)
    return np.asarray(tail + log_ndtr(moved / noise - noise / scale))


def _student(values: Array, kurtosis: float) -> Array:
    degrees = 4 + 6 / kurtosis
    height = -betaln(degrees / 2, 0.5) - np.log(degrees - 2) / 2
    return np.asarray(height - (degrees + 1) / 2 * np.log1p(values * values / (degrees - 2)))
