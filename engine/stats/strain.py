"""Where a fitted model is under strain or slack: score and Wald statistics, for one row of data."""

from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh
from scipy.sparse.linalg import eigsh
from scipy.special import chdtri

from latentry.engine.data.dataset import Array
from latentry.engine.stats.fitting import Fitted
from latentry.engine.stats.patches import Patchwork
from latentry.engine.stats.sensitivity import spread_of
from latentry.engine.stats.solution import Indices
from latentry.engine.stats.sparse import LARGE

_MOST_SIBLINGS = 40  # pairs of one latent's children that are examined


class MissingPath(NamedTuple):
    source: str
    target: str
    gain: float  # as a further parent
    instead: float  # in place of a present one


class Slack(NamedTuple):
    """A link, with Wald statistics for its absence and for a perfect correlation of its ends."""

    a: str
    b: str
    absent: float
    perfect: float = np.inf
    correlation: float = 0.0


class Strain:
    def __init__(self, fitted: Fitted) -> None:
        self._fitted, self._solution = fitted, fitted.solution
        self._layout, self._model = fitted.solution.layout, fitted.model
        self._patches = Patchwork(fitted.solution)
        self._size, self._nodes = len(fitted.nodes), fitted.nodes
        self._columns = self._size - len(self._model.latents)
        self._slopes = fitted.solution.scores()

    def _scores(self, first: Indices, second: Indices) -> tuple[Array, Array, Array]:
        """For new parameters: the step, the information left, and the part already covered."""
        overlap = self._solution.overlap
        whole = overlap(first, first) * overlap(second, second) + overlap(first, second) ** 2
        covered = self._patches.covered(first, second, first)
        left = whole - spread_of(covered)
        left = np.where(left > 1e-9 * whole, left, np.inf)  # a redundant one gains nothing
        return self._slopes[first, second] / left, np.minimum(left, 1e300), covered

    @cached_property
    def _joined(self) -> NDArray[np.bool_]:
        joined, layout = np.eye(self._size, dtype=bool), self._layout
        joined[layout.parents, layout.children] = joined[layout.children, layout.parents] = 1
        return joined

    def missing_paths(
        self, sources: Collection[str], least: float, shortlist: int
    ) -> Iterator[MissingPath]:
        """The nodes that would most like one of `sources` as a parent."""
        size, solution, layout = self._size, self._solution, self._layout
        at = np.array(sorted(layout.index[v] for v in sources), np.intp)
        # A rough statistic picks the shortlist. It allows only for the node's present parent.
        own = solution.overlap(*[np.arange(2 * size)] * 2)
        news = np.tile(own[size + at], (size, 1))
        shared = solution.overlaps_among(size + layout.inner, size + at)[layout.inner_place]
        news[layout.children] -= shared**2 / (own[size + layout.parents, None] + 1e-30)
        rough = self._slopes[:, size + at] ** 2 / (own[:size, None] * np.maximum(news, 0) + 1e-12)
        rough[self._joined[:, at] | (self._solution.effects[at].T != 0)] = 0
        chosen = _leading(rough, shortlist)
        chosen &= (rough > 4 * least) | (rough == rough.max(axis=1, keepdims=True, initial=0))
        # The likeliest edges to be missing close a triangle, so those are always on it.
        adjacent = self._joined[np.ix_(at, at)].astype(float)
        chosen[at] |= adjacent @ adjacent > 0
        target, place = np.nonzero(chosen & (rough > least / 3))
        step, left, covered = self._scores(target, size + at[place])
        paths, gradients = self._patches.paths
        for k in np.flatnonzero(step**2 * left > least):
            present = np.flatnonzero(layout.children == target[k])
            shift = gradients[present] @ covered[k]
            spread = spread_of(gradients[present]) + shift**2 / left[k]
            loss = ((paths[present] - step[k] * shift) ** 2 / spread).min(initial=np.inf)
            gain = float(step[k] ** 2 * left[k])
            yield MissingPath(self._nodes[at[place[k]]], self._nodes[target[k]], gain, gain - loss)

    @cached_property
    def _leftovers(self) -> Array:
        """For every two noises, about the square root of what their covariance would gain."""
        scale = np.sqrt(np.abs(self._solution.own_overlaps)) + 1e-150
        left: Array = self._slopes[:, : self._size] / np.outer(scale, scale)
        np.fill_diagonal(left, 0)
        return left

    @cached_property
    def typical_leftover(self) -> float:
        """The median gain of a covariance of columns, on a scale where chance gives 1 / rows."""
        among = self._leftovers[np.triu_indices(self._columns, 1)]
        free = 1 - (self._layout.own.start - 1) / (len(among) + 1)
        return float(np.median(among**2) / chdtri(1, 0.5) / max(free, 0.1))

    def best_gains(self, count: int) -> float:
        """About what so many new links would gain together, if each were the best of any kind."""
        solution, size = self._solution, self._size
        noises = np.nonzero(np.triu(~self._joined))
        target, place = np.nonzero(~self._joined[:, self._layout.inner])
        first = np.append(noises[0], target)
        second = np.append(noises[1], size + self._layout.inner[place])
        step, left, covered = self._scores(first, second)
        slopes, floor, total = step * left, 1e-6 * left, 0.0
        for _ in range(count if len(first) else 0):
            gains = np.where(left > floor, slopes**2 / np.maximum(left, floor), 0)
            best = int(gains.round(12).argmax())
            if not gains[best]:
                break
            total += gains[best]
            shared = solution.information((first, second), (first[[best]], second[[best]]))[:, 0]
            shared = (shared - covered @ covered[best]) / left[best] ** 0.5
            slopes = slopes - shared * slopes[best] / left[best] ** 0.5
            left, covered = left - shared**2, np.column_stack([covered, shared])
        return float(total)

    def missing_covariances(self, least: float, shortlist: int) -> Iterator[tuple[str, str, float]]:
        columns = slice(self._columns)
        rough = self._leftovers[columns, columns] ** 2 * ~self._joined[columns, columns]
        chosen = _leading(rough, shortlist) & (rough > least / 20)
        first, second = np.nonzero(np.triu(chosen | chosen.T))
        step, left, _ = self._scores(first, second)
        for k in np.flatnonzero(step**2 * left > least):
            yield self._nodes[first[k]], self._nodes[second[k]], float(step[k] ** 2 * left[k])

    def missing_factors(
        self, least: float, loading: float, rows: float, of_latents: bool
    ) -> Iterator[tuple[list[str], float]]:
        """Nodes that share the leading pattern of what is left: all, and those of either sign.

        Each member must bring about the gain `least`, and have a loading of that size.
        """
        for part in (slice(self._columns), slice(self._columns, None))[: 1 + of_latents]:
            among, nodes = self._leftovers[part, part], self._nodes[part]
            if len(nodes) < 4 or (among**2).sum() < 4 * least:
                continue
            (size,), pattern = (
                eigsh(among, 1, which="LA", v0=np.abs(among).sum(axis=0), tol=1e-6)
                if len(nodes) > LARGE
                else eigh(among, subset_by_index=[len(nodes) - 1] * 2)
            )
            pattern = pattern[:, 0] / np.abs(pattern).max()
            gain = 2 * (size - np.log1p(size)) - 4 * len(nodes) / rows  # less that of pure noise
            for side in (np.abs(pattern), pattern, -pattern):
                members = [nodes[k] for k in np.flatnonzero(side > 0.25)]
                typical = size * np.sum(side[side > 0.25] ** 2) / (pattern @ pattern)
                if len(members) > 3 and min(gain / least, typical / loading**2) > len(members):
                    yield members, float(gain)

    def missing_latents(
        self, least: float, of_latents: bool
    ) -> Iterator[tuple[str, list[str], float]]:
        """For each latent, the sets of its children that share the most beyond it."""
        solution, layout, nodes, families = self._solution, self._layout, self._nodes, []
        nested = (layout.children < self._columns) | of_latents
        for parent in layout.inner[layout.inner >= self._columns]:
            arrows = np.flatnonzero((layout.parents == parent) & nested)
            if len(arrows) < 2 or len(self._model.neighbours[nodes[parent]]) < 4:
                continue
            pairs = np.array(list(combinations(arrows, 2)))
            first, second = layout.children[pairs].T
            weights = solution.coefficients[pairs].prod(axis=1)
            rough = np.sign(weights) * self._leftovers[first, second]
            if rough.max() ** 2 > least / 30:
                keep = np.argsort(-rough, kind="stable")[:_MOST_SIBLINGS]
                families.append((parent, first[keep], second[keep], weights[keep]))
        if not families:
            return
        ends = (np.concatenate([family[k] for family in families]) for k in (1, 2))
        near = np.repeat(
            [family[0] for family in families], [len(family[1]) for family in families]
        )
        explained = self._patches.covered(next(ends), next(ends), near)
        for parent, first, second, weights in families:
            covered, explained = explained[: len(first)], explained[len(first) :]
            whole = solution.information((first, second), (first, second))
            left = (whole * (1 + 1e-9) - covered @ covered.T) * np.outer(weights, weights)
            for score, members in _best_sets(
                first, second, weights * self._slopes[first, second], left, self._columns
            ):
                if score > least:
                    yield nodes[parent], [nodes[member] for member in members], score

    @cached_property
    def slack(self) -> list[Slack]:
        """Of each path, and then of each covariance."""
        paths, gradients = self._patches.paths
        absent = paths**2 / spread_of(gradients)
        correlations, gradients = self._patches.correlations()
        perfect = (1 - np.abs(correlations)) ** 2 / spread_of(gradients)
        figures = np.column_stack([absent, perfect, correlations]).tolist()
        found = [Slack(*pair, *own) for pair, own in zip(self._model.dag, figures, strict=True)]
        shared, gradients = self._patches.residual_correlations()
        absent = shared**2 / spread_of(gradients)
        pairs = zip(self._model.covariances, absent.tolist(), strict=True)
        return found + [Slack(*pair, own) for pair, own in pairs]


def _leading(scores: Array, count: int) -> NDArray[np.bool_]:
    """In each row, where the highest few are."""
    if scores.shape[1] <= count:
        return np.ones(scores.shape, dtype=bool)
    return scores >= np.partition(scores, -count, axis=1)[:, -count, None]


def _best_sets(
    first: Indices, second: Indices, slopes: Array, information: Array, columns: int
) -> list[tuple[float, list[int]]]:
    """The best pair by its one-sided score, the best set that grows from it, and all the columns.

    Where a latent has taken the place of its parent, only all its columns together show that.
    """
    children = np.union1d(first, second)
    holds_first, holds_second = (side == children[:, None] for side in (first, second))

    def scores(sets: Array) -> Array:
        inside = (sets @ holds_first) * (sets @ holds_second)
        spread = np.maximum(((inside @ information) * inside).sum(axis=1), 1e-30)
        found: Array = np.maximum(inside @ slopes, 0) ** 2 / spread
        return found

    sets = (holds_first | holds_second).T.astype(float)
    steps = []
    while len(sets):
        each = scores(sets)
        grown = sets[each.argmax()]
        steps.append((float(each.max()), children[grown > 0].tolist()))
        sets = grown + np.eye(len(children))[grown == 0]
    best = max(score for score, _ in steps)
    found = [steps[0], next(step for step in steps if step[0] >= best * (1 - 1e-6))]
    if 1 < (measured := children < columns).sum() < len(children):
        found.append((float(scores(measured[None].astype(float))[0]), children[measured].tolist()))
    return found
