"""The covariances of continuous columns beside ordinal ones, as in Muthén (1984)."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from latentry.engine.data.dataset import Array
from latentry.engine.stats.polychoric import FAR, Answers, Statistics, likeliest, polychoric
from latentry.engine.stats.solution import Indices


def mixed_statistics(values: Array, ordinal: NDArray[np.bool_]) -> Iterator[Statistics]:
    """Of standardised columns with gaps: every covariance, and the continuous ones' variances."""
    answers, places = Answers(values[:, ordinal]), np.flatnonzero(ordinal)
    if len(places) > 1:
        yield polychoric(answers, places)
    others = np.flatnonzero(~ordinal)
    numbers = _Numbers(values[:, others])
    for k, column in enumerate(others.tolist()):
        blocks: list[tuple[Indices, Array, Callable[[Indices], Array]]] = [
            (others[k : k + 1], np.ones(1), partial(numbers.on_variance, k))
        ]
        if k:
            blocks.append((others[:k], *_pearson(numbers, k)))
        if len(places):
            blocks.append((places, *_polyserial(numbers, k, answers)))
        for partners, found, influence in blocks:
            yield _statistics(column, partners, found, influence, len(values))


def _statistics(
    column: int, partners: Indices, values: Array, influence: Callable[[Indices], Array], rows: int
) -> Statistics:
    variances = (influence(np.arange(rows)) ** 2).sum(axis=0)
    first = np.full(len(partners), column)
    return Statistics(first, partners, values, variances, lambda at: influence(at).astype("f4"))


class _Numbers:
    def __init__(self, values: Array) -> None:
        self.seen, self.z = ~np.isnan(values), np.nan_to_num(values)
        scores = np.stack([self.z, self.seen * (self.z**2 - 1) / 2], axis=2)
        # A dichotomy's variance follows from its mean, so its information is singular.
        inverse = np.linalg.pinv(np.einsum("nca,ncb->cab", scores, scores), 1e-9)
        self.pull: Array = np.einsum("nca,cab->ncb", scores, inverse)  # on the mean and variance

    def on_variance(self, column: int, rows: Indices) -> Array:
        return self.pull[:, column, 1:].take(rows, axis=0)


def _normal_score(x: Array, y: Array, r: Array) -> Array:
    rest = 1 - r**2
    score: Array = (r + x * y - r * (x**2 - 2 * r * x * y + y**2) / rest) / rest
    return score


def _sensitivity(scores: Array, x: Array, slope: Array) -> Array:
    """To the mean and variance of `x`. `slope` is that of the log likelihood by the mean."""
    return np.stack([(scores * slope).sum(axis=0), (scores * (x * slope - 1)).sum(axis=0) / 2])


def _pearson(numbers: _Numbers, k: int) -> tuple[Array, Callable[[Indices], Array]]:
    """With each earlier continuous column."""
    x, y = numbers.z[:, k, None], numbers.z[:, :k]

    def scores_at(r: Array, rows: Indices | slice, some: Indices | slice) -> Array:
        both = numbers.seen[rows, k, None] & numbers.seen[rows, :k][:, some]
        return both * _normal_score(x[rows], y[rows][:, some], r)

    def slope(r: Array, some: Indices) -> tuple[Array, Array]:
        scores = scores_at(r, slice(None), some)
        return scores.sum(axis=0), (scores**2).sum(axis=0)

    r = likeliest(slope, x[:, 0] @ y / len(y))
    scores = scores_at(r, slice(None), slice(None))
    information = (scores**2).sum(axis=0) + 1e-300
    to_x = _sensitivity(scores, x, (x - r * y) / (1 - r**2)) / information
    to_y = _sensitivity(scores, y, (y - r * x) / (1 - r**2)) / information
    to_x[1] -= r / 2  # a covariance also grows with the two deviations
    to_y[1] -= r / 2

    def influence(rows: Indices) -> Array:
        found: Array = scores_at(r, rows, slice(None)) / information - numbers.pull[rows, k] @ to_x
        found -= np.einsum("nca,ac->nc", numbers.pull[rows, :k], to_y)
        return found

    return r, influence


def _polyserial(
    numbers: _Numbers, k: int, answers: Answers
) -> tuple[Array, Callable[[Indices], Array]]:
    """With each ordinal column."""
    x, levels = numbers.z[:, k, None], answers.levels
    every_row, each = np.arange(len(x)), np.arange(len(answers.points))
    bounds = np.pad(answers.thresholds, ((0, 0), (1, 2)), constant_values=(-FAR, FAR))

    def terms(r: Array, rows: Indices, some: Indices) -> tuple[Array, Array, Array]:
        """The log likelihood's slopes by the correlation, and by the upper and lower threshold."""
        ranks, rest = answers.ranks[rows][:, some], np.sqrt(1 - r**2)
        upper, lower = bounds[some, ranks + 1], bounds[some, ranks]
        above, below = (upper - r * x[rows]) / rest, (lower - r * x[rows]) / rest
        both = numbers.seen[rows, k, None] & (ranks < levels)
        scale = both / np.maximum(ndtr(above) - ndtr(below), 2e-16) / rest / np.sqrt(2 * np.pi)
        up, down = scale * np.exp(-(above**2) / 2), -scale * np.exp(-(below**2) / 2)
        return (up * (upper * r - x[rows]) + down * (lower * r - x[rows])) / rest**2, up, down

    def slope(r: Array, some: Indices) -> tuple[Array, Array]:
        scores = terms(r, every_row, some)[0]
        return scores.sum(axis=0), (scores**2).sum(axis=0)

    r = likeliest(slope, np.zeros(len(each)))
    scores, up, down = terms(r, every_row, each)
    information = (scores**2).sum(axis=0) + 1e-300
    to_x = _sensitivity(scores, x, x + r * (up + down)) / information
    to_x[1] -= r / 2
    to_bounds = np.zeros_like(bounds)
    np.add.at(to_bounds, (each, answers.ranks + 1), scores * up)
    np.add.at(to_bounds, (each, answers.ranks), scores * down)
    density = np.exp(-(answers.thresholds**2) / 2) / np.sqrt(2 * np.pi)
    to_shares = np.where(answers.thresholds < FAR, to_bounds[:, 1:levels] / density, 0)
    by_rank = np.einsum("crt,ct->cr", answers.pull, to_shares)

    def influence(rows: Indices) -> Array:
        found: Array = (terms(r, rows, each)[0] - by_rank[each, answers.ranks[rows]]) / information
        found -= numbers.pull[rows, k] @ to_x
        return found

    return r, influence
