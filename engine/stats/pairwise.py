"""The pairwise LiNGAM likelihood ratio of Hyvärinen and Smith (JMLR 2013).

For standardised x and y, it is the mean log-likelihood of "x causes y" less that of "y causes x".
A noise's log-likelihood exceeds a Gaussian's by its negentropy, for which the maximum-entropy
approximation of Hyvärinen (1998) stands in.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from heapq import heappop, heappush
from math import hypot, sqrt

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from latentry.engine.data.dataset import Array

EVEN_WEIGHT, ODD_WEIGHT = 79.047, 7.4129
GAUSSIAN_LOG_COSH = 0.37457


@dataclass(frozen=True, slots=True)
class Ratio:
    """Positive when the first variable is the likelier cause."""

    value: float
    standard_error: float

    @property
    def z(self) -> float:
        return self.value / self.standard_error if self.standard_error else 0.0

    @property
    def p_value(self) -> float:
        return float(2 * ndtr(-abs(self.z)))


def standardised(signals: Array) -> Array:
    """Here and below, the table's rows lie along the last axis."""
    centred = signals - signals.mean(axis=-1, keepdims=True)
    scaled: Array = centred / centred.std(axis=-1, keepdims=True)
    return scaled


def contrasts(signals: NDArray[np.floating]) -> tuple[NDArray[np.floating], NDArray[np.floating]]:
    """An even and an odd function, which both average zero over a standard Gaussian."""
    size = np.abs(signals)
    even = size + np.log(1 + np.exp(-2 * size)) - float(np.log(2) + GAUSSIAN_LOG_COSH)
    # The cap keeps single precision clear of its slow subnormal numbers.
    return even, signals * np.exp(-0.5 * np.minimum(size, 12) ** 2)


def negentropy(signals: NDArray[np.floating]) -> Array:
    even, odd = (contrast.mean(axis=-1).astype(float) for contrast in contrasts(signals))
    value: Array = EVEN_WEIGHT * even**2 + ODD_WEIGHT * odd**2
    return value


def likeliest_roots(signals: Array, faint: float) -> Iterator[tuple[int, float]]:
    """Standardised signals by the norm of the ratios against their being the cause, least first.

    Pairs with a correlation under `faint` carry only noise, and are left out. A norm can only grow
    with each pair, so a best-first search ranks the first few after a small part of all the pairs.
    """
    correlation = signals @ signals.T / signals.shape[1]
    closeness = np.abs(correlation) * (1 - np.eye(len(signals)))
    partners = [[k for k in np.argsort(row).tolist() if row[k] > faint] for row in closeness]

    single = signals.astype(np.float32)
    own = [negentropy(signal) for signal in single]

    @cache
    def fit(cause: int, effect: int) -> float:
        slope = float(correlation[cause, effect])
        noise = (single[effect] - slope * single[cause]) / sqrt(1 - slope**2)
        return float(own[cause] + negentropy(noise))

    queue = [(0.0, k) for k in range(len(signals))]
    while queue:
        against, k = heappop(queue)
        if partners[k]:
            other = partners[k].pop()
            heappush(queue, (hypot(against, min(fit(k, other) - fit(other, k), 0)), k))
        else:
            yield k, against


def non_gaussianity(cause: Array, effect: Array) -> float:
    """Of a model's two noises. If both are Gaussian, it is a chi-square on four degrees."""
    return float(2 * len(cause) * negentropy(noises_of(cause, effect)).sum())


def noises_of(cause: Array, effect: Array) -> NDArray[np.float32]:
    """Single precision is several times as fast, and errs far less than any sample does."""
    residual = standardised(effect - np.mean(cause * effect) * cause)
    return np.array([cause, residual], dtype=np.float32)


def likelihood_ratio(x: Array, y: Array) -> Ratio:
    """The ratio of two standardised signals, with a standard error by the delta method."""
    (forward, pushes), (backward, pulls) = model_fit(x, y), model_fit(y, x)
    return Ratio(forward - backward, float(np.std(pushes - pulls) / np.sqrt(len(x))))


def model_fit(cause: Array, effect: Array) -> tuple[float, Array]:
    """The negentropy of a model's two noises, and each row's influence on it."""
    noises = noises_of(cause, effect)
    even, odd = contrasts(noises)
    on_even = 2 * EVEN_WEIGHT * even.mean(axis=1, keepdims=True)
    on_odd = 2 * ODD_WEIGHT * odd.mean(axis=1, keepdims=True)
    slopes = on_even * np.tanh(noises) + on_odd * (1 - noises**2) * np.exp(-0.5 * noises**2)
    influence = on_even * even + on_odd * odd
    # The means, the variances and the regression were estimated from the same rows.
    influence -= slopes.mean(axis=1, keepdims=True) * noises
    influence -= (slopes * noises).mean(axis=1, keepdims=True) * noises**2 / 2
    regression = np.mean(slopes[1] * noises[0]) * noises.prod(axis=0)
    return float(negentropy(noises).sum()), influence.sum(axis=0) - regression
