"""Polychoric correlations in two steps (Olsson, 1979), and each row's influence on them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from latentry.engine.data.dataset import Array
from latentry.engine.stats.solution import Indices

LARGEST = 0.999
IMPOSSIBLE = float(np.finfo(float).eps) ** 0.5  # lavaan ignores a cell that is less likely
FAR = 30.0  # a threshold that no answer crosses
_PAIRS_AT_ONCE = 2048


@dataclass(frozen=True)
class Statistics:
    """Entries of a covariance matrix. Each one's error is the sum of the rows' influences."""

    first: Indices
    second: Indices
    values: Array
    variances: Array
    influence: Callable[[Indices], NDArray[np.float32]]  # of some rows, on each entry


class Answers:
    """Ordinal columns as ranks, padded to one number of levels. A gap has the rank `levels`."""

    def __init__(self, values: Array) -> None:
        self.points = [np.unique(column[~np.isnan(column)]) for column in values.T]
        self.levels = levels = max(map(len, self.points), default=2)
        self.ranks = np.empty(values.shape, np.uint8)
        counts = np.zeros((len(self.points), levels + 1))
        for k, (column, points) in enumerate(zip(values.T, self.points, strict=True)):
            self.ranks[:, k] = np.where(np.isnan(column), levels, np.searchsorted(points, column))
            counts[k] = np.bincount(self.ranks[:, k], minlength=levels + 1)
        totals = counts[:, :-1].cumsum(axis=1)
        below = totals[:, :-1] / totals[:, -1:]
        self.thresholds: Array = ndtri(below).clip(-FAR, FAR)
        # By column, rank and threshold: a row's influence on the share below that threshold.
        beneath = np.arange(levels + 1)[:, None] <= np.arange(levels - 1)
        self.pull: Array = (beneath - below[:, None, :]) / totals[:, -1, None, None]
        self.pull[:, levels] = 0

    def crossed(self) -> Array:
        """The counts of every pair of ranks: by column, column, rank and rank."""
        rows, width = len(self.ranks), len(self.points)
        size = width * (self.levels + 1)
        counts, step = np.zeros((size, size)), max(10_000_000 // size, 1)
        for start in range(0, rows, step):
            chosen = self.ranks[start : start + step, :, None] == np.arange(self.levels + 1)
            flat = chosen.reshape(-1, size).astype(np.float32)
            counts += flat.T @ flat
        return counts.reshape(width, self.levels + 1, width, -1).swapaxes(1, 2)


@cache
def _nodes(count: int) -> list[tuple[float, float]]:
    places, weights = np.polynomial.legendre.leggauss(count)
    return list(zip((places + 1) / 2, weights / 2, strict=True))


def joint_excess(h: Array, k: Array, r: Array) -> Array:
    """P(X < h, Y < k) less its value under independence, by pair and the two thresholds.

    It is the integral of the density over the correlation (Drezner and Wesolowsky, 1990).
    """
    h, k = h[:, :, None], k[:, None, :]
    found, nodes = h * k, np.select([np.abs(r) < 0.3, np.abs(r) < 0.75], [6, 12], 48)
    for count in np.unique(nodes).tolist():
        some = nodes == count
        products, squares = found[some], (h[some] ** 2 + k[some] ** 2) / 2
        angle, total = np.arcsin(r[some].clip(-1, 1))[:, None, None], np.zeros_like(products)
        for place, weight in _nodes(count):
            exponent = (products * np.sin(angle * place) - squares) / np.cos(angle * place) ** 2
            total += weight * np.exp(np.maximum(exponent, -100))
        found[some] = total * angle / (2 * np.pi)
    return found


def likeliest(slope: Callable[[Array, Indices], tuple[Array, Array]], start: Array) -> Array:
    """Many correlations at once. `slope` gives some likelihoods' slopes and rough curvatures."""
    root: Array = start.clip(-0.95, 0.95)
    low, high = np.full_like(root, -LARGEST), np.full_like(root, LARGEST)
    before, slope_before = np.full_like(root, np.nan), np.full_like(root, np.nan)
    moving = np.arange(len(root))
    for _ in range(50):
        if not len(moving):
            break
        r = root[moving]
        score, curvature = slope(r, moving)
        secant = (slope_before[moving] - score) / (r - before[moving])
        before[moving], slope_before[moving] = r, score
        low[moving] = np.where(score > 0, r, low[moving])
        high[moving] = np.where(score < 0, r, high[moving])
        step = r + score / np.where(secant > 0, secant, curvature + 1e-300)
        inside = (low[moving] <= step) & (step <= high[moving])
        root[moving] = np.where(inside, step, (low[moving] + high[moving]) / 2)
        moving = moving[np.abs(root[moving] - r) > 1e-6]
    return root


def _in_cells(corners: Array) -> Array:
    return np.diff(np.diff(corners, axis=1, prepend=0, append=0), axis=2, prepend=0, append=0)


def _shares(below: Array) -> Array:
    return np.diff(below, prepend=0, append=1)


def _cell_scores(h: Array, k: Array, r: Array) -> tuple[Array, Array]:
    """Each cell's slope of the log likelihood, and the inverse of its probability."""
    alone = _shares(ndtr(h))[:, :, None] * _shares(ndtr(k))[:, None, :]
    chance = alone + _in_cells(joint_excess(h, k, r))
    inverse = (chance > IMPOSSIBLE) / np.maximum(chance, IMPOSSIBLE)
    h, k, r = h[:, :, None], k[:, None, :], r[:, None, None]
    exponent = np.maximum((r * h * k - (h**2 + k**2) / 2) / (1 - r**2), -100)
    return _in_cells(np.exp(exponent) / (2 * np.pi * np.sqrt(1 - r**2))) * inverse, inverse


def _without_empty_cell(counts: Array, binary: NDArray[np.bool_]) -> Array:
    """A table of two by two gets half a row in a lone empty cell, and keeps its margins."""
    counts, signs = counts.copy(), np.array([[1, -1], [-1, 1]])
    empty = counts[:, :2, :2] == 0
    lone = binary & (empty.sum(axis=(1, 2)) == 1)
    counts[lone, :2, :2] += (empty[lone] * signs).sum(axis=(1, 2))[:, None, None] * signs / 2
    return counts


def _through_thresholds(pull: Array, h: Array, k: Array, r: Array, weights: Array) -> Array:
    """What a row of each rank does to the score, by moving its own column's thresholds."""
    r = r[:, None, None]
    given = _shares(ndtr((k[:, None, :] - r * h[:, :, None]) / np.sqrt(1 - r**2)))
    sensitivity = (given * -np.diff(weights, axis=1)).sum(axis=2)
    moved: Array = np.einsum("prt,pt->pr", pull, sensitivity)
    return moved


def _fit_pairs(answers: Answers, one: Indices, other: Indices, every: Array) -> tuple[Array, Array]:
    """The correlations, and the influence of a row in each cell, the gaps' cells included."""
    h, k, counts = answers.thresholds[one], answers.thresholds[other], every[:, :-1, :-1]
    binary = np.array([len(points) == 2 for points in answers.points])
    fitted = _without_empty_cell(counts, binary[one] & binary[other])

    def slope(r: Array, some: Indices) -> tuple[Array, Array]:
        scores = _cell_scores(h[some], k[some], r)[0]
        weighted = fitted[some] * scores
        return weighted.sum(axis=(1, 2)), (weighted * scores).sum(axis=(1, 2))

    r = likeliest(slope, np.zeros(len(one)))
    scores, inverse = _cell_scores(h, k, r)
    weights = counts * scores * inverse
    table = np.pad(scores, ((0, 0), (0, 1), (0, 1)))
    table -= _through_thresholds(answers.pull[one], h, k, r, weights)[:, :, None]
    table -= _through_thresholds(answers.pull[other], k, h, r, weights.swapaxes(1, 2))[:, None, :]
    information = (counts * scores**2).sum(axis=(1, 2))
    return r, table / np.where(information > 0, information, np.inf)[:, None, None]


def polychoric(answers: Answers, places: Indices) -> Statistics:
    """Of every pair of ordinal columns, which lie at `places` among all the columns."""
    first, second = np.triu_indices(len(places), 1)
    counts, side = answers.crossed()[first, second], answers.levels + 1
    values, tables = np.empty(len(first)), np.empty_like(counts)
    for start in range(0, len(first), _PAIRS_AT_ONCE):
        some = slice(start, start + _PAIRS_AT_ONCE)
        values[some], tables[some] = _fit_pairs(answers, first[some], second[some], counts[some])
    cells, offsets = tables.astype(np.float32).ravel(), np.arange(len(first)) * side**2

    def influence(rows: Indices) -> NDArray[np.float32]:
        ranks, start = answers.ranks[rows].astype(np.intp), 0
        found = np.empty((len(rows), len(first)), np.float32)
        for column in range(len(places) - 1):  # one column's tables stay in the cache
            own = slice(start, start := start + len(places) - column - 1)
            at = ranks[:, column + 1 :] + offsets[own]
            at += side * ranks[:, column, None]
            found[:, own] = cells.take(at)
        return found

    variances = (counts * tables**2).sum(axis=(1, 2))
    return Statistics(places[first], places[second], values, variances, influence)
