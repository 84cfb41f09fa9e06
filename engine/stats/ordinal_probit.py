"""Graded signals as probits of a few Gaussian latents, and each row's pull away from that model.

Given the latents the signals are independent, so a row's posterior is a product on a grid. A score
is the slope of a row's log likelihood in one departure from the model, and is exact: its mean is
zero under the model, wherever the thresholds lie.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import factorial, log, pi

import numpy as np
from numpy.polynomial.hermite_e import hermevander
from numpy.typing import NDArray
from scipy.special import ndtr

from latentry.engine.data.dataset import Array
from latentry.engine.stats.cumulants import entries

Grades = NDArray[np.intp]  # signals by rows; one past the highest grade means missing

REACH = 5.0  # of the grids, in standard deviations
POINTS = np.linspace(-REACH, REACH, 35)
SPACING = 1.8  # of the joint grid, in posterior standard deviations
CELLS_AT_ONCE = 400_000
UNLIKELY = 1e-7  # so that a product of four stays within single precision


@dataclass(frozen=True)
class Probit:
    """Each signal is its latent times a loading, plus noise, cut at thresholds."""

    thresholds: Sequence[Array]
    owners: NDArray[np.intp]
    loadings: Array
    correlation: Array  # of the latents

    @property
    def spreads(self) -> Array:
        spreads: Array = np.sqrt(1 - self.loadings**2)
        return spreads

    def simulated(self, rows: int, rng: np.random.Generator) -> tuple[Grades, Array]:
        """Rows and their weights. The latents are drawn wide, as their tails decide the scores."""
        white = 1.3 * rng.standard_normal((len(self.correlation), rows))
        weights = np.exp((1 / 1.3**2 - 1) * (white**2).sum(axis=0) / 2)
        latents = np.linalg.cholesky(self.correlation) @ white
        noise = self.spreads[:, None] * rng.standard_normal((len(self.owners), rows))
        behind = self.loadings[:, None] * latents[self.owners] + noise
        grades = [cuts.searchsorted(x) for cuts, x in zip(self.thresholds, behind, strict=True)]
        return np.array(grades), weights / weights.sum()


class Scores:
    """In order: the latents' cumulants but for their variances; a scale that the signals' noises
    share; each noise's skewness and kurtosis; and each signal's loading and thresholds."""

    def __init__(self, model: Probit) -> None:
        count = len(model.correlation)
        self._members = [np.flatnonzero(model.owners == k) for k in range(count)]
        self._tables = [
            _response(*each).astype(np.float32)
            for each in zip(model.thresholds, model.loadings, model.spreads, strict=True)
        ]
        # Each latent is a node of the joint grid plus a blur of its own, which keeps that grid
        # coarse however sharp the signals are. The blur adds nothing to the higher cumulants.
        blur = np.linalg.eigvalsh(model.correlation)[0] / 2
        covariance = model.correlation - blur * np.eye(count)
        precision = np.linalg.inv(covariance)
        error = 1 / np.bincount(model.owners, (model.loadings / model.spreads) ** 2)
        steps = SPACING / np.sqrt(1 / (error + blur) + precision.diagonal())
        ends = REACH * np.sqrt(covariance.diagonal()) // steps
        axes = [step * np.arange(-end, end + 1) for step, end in zip(steps, ends, strict=True)]
        kernels = [np.exp(-((axis[:, None] - POINTS) ** 2) / (2 * blur)) for axis in axes]
        kernels = [kernel / kernel.sum(axis=1, keepdims=True) for kernel in kernels]
        self._kernels = [kernel.round(9).astype(np.float32) for kernel in kernels]
        places = np.indices([len(axis) for axis in axes]).reshape(count, -1)
        nodes = np.array([axis[place] for axis, place in zip(axes, places, strict=True)])
        distance = (nodes * (precision @ nodes)).sum(axis=0)
        near = distance < REACH**2 + count
        self._places = places[:, near]
        prior = np.exp(-distance[near] / 2)
        tilts = _tilts(nodes[:, near], prior / prior.sum())
        margins = (np.eye(len(axis))[:, at] for axis, at in zip(axes, self._places, strict=True))
        self._sums = (np.vstack([tilts, *margins]) * prior).astype(np.float32)
        self._ends = np.cumsum([len(tilts), *map(len, axes[:-1])])

    def of(self, grades: Grades) -> Array:
        """Scores by rows."""
        width = max(CELLS_AT_ONCE // max(self._places.shape[1], 400), 50)
        starts = range(0, grades.shape[1], width)
        return np.hstack([self._block(grades[:, start : start + width]) for start in starts])

    def _block(self, grades: Grades) -> Array:
        rows = np.arange(grades.shape[1])
        fine, coarse = [], []
        joint = np.ones((self._places.shape[1], len(rows)), np.float32)
        for members, kernel, at in zip(self._members, self._kernels, self._places, strict=True):
            logs = np.sum(
                [np.log(self._tables[j][0].T).take(grades[j], 1) for j in members], axis=0
            )
            fine.append(np.exp(np.maximum(logs - logs.max(axis=0), log(UNLIKELY))))
            coarse.append(kernel @ fine[-1])
            joint *= coarse[-1][at]
        sums = self._sums @ joint
        tilts, *margins = np.split(sums / sums[self._ends[0] : self._ends[1]].sum(0), self._ends)
        shared, shapes, nuisance = np.zeros(len(rows)), [], []
        for k, members in enumerate(self._members):
            posterior = fine[k] * (self._kernels[k].T @ (margins[k] / coarse[k]))
            earlier = np.zeros_like(posterior)
            for j in members:
                scale, slopes = self._tables[j][1].T.take(grades[j], 1), self._tables[j][2:]
                shared += np.einsum("pr,pr,pr->r", posterior, earlier, scale)
                earlier += scale
                means = (slopes.reshape(-1, len(POINTS)) @ posterior).reshape(len(slopes), -1)
                own = means.take(grades[j] * len(rows) + rows, axis=1)
                shapes.append(own[:2])
                nuisance.append(own[2:])
        return np.vstack([tilts, shared, *shapes, *nuisance])


def is_variance(entry: tuple[int, ...]) -> bool:
    return entry == (entry[0],) * 2


def _tilts(nodes: Array, prior: Array) -> Array:
    """The relative changes of the density that each raise one cumulant by one, and no other."""
    listed = entries(len(nodes))
    degrees = np.array([len(entry) for entry in listed])
    white = np.linalg.solve(np.linalg.cholesky((nodes * prior) @ nodes.T), nodes)
    hermite = hermevander(white, 4) / [factorial(degree) for degree in range(5)]
    every = np.arange(len(nodes))
    powers = [np.bincount(entry, minlength=len(nodes)) for entry in listed]
    basis = np.array([hermite[every, :, power].prod(axis=0) for power in powers])
    basis -= (basis @ prior)[:, None]
    products = np.array([nodes[list(entry)].prod(axis=0) for entry in listed])
    raised = (basis * prior) @ products.T * (degrees[:, None] == degrees)
    return np.linalg.solve(raised, basis)[[not is_variance(entry) for entry in listed]]


def _response(thresholds: Array, loading: float, spread: float) -> Array:
    """By grade and point: the chance, and then the slopes of its logarithm in the noise's second,
    third and fourth cumulants, in the loading, and in each threshold."""
    z = (thresholds[:, None] - loading * POINTS) / spread
    chance = np.maximum(np.diff(ndtr(z), axis=0, prepend=0, append=1), UNLIKELY)
    factors = [-z / 2, (1 - z**2) / 6, z * (3 - z**2) / 24, np.broadcast_to(POINTS, z.shape)]
    each = np.broadcast_to(np.eye(len(z))[:, :, None], (len(z), *z.shape))
    pulls = np.concatenate([factors, each]) * np.exp(-(z**2) / 2) / np.sqrt(2 * pi)
    table = np.concatenate([[chance], np.diff(pulls, axis=1, prepend=0, append=0) / chance])
    missing = np.zeros_like(table[:, :1])
    missing[0] = 1
    return np.concatenate([table, missing], axis=1)
