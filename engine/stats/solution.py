"""A linear Gaussian model at some values of its parameters: its likelihood and the derivatives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas, lapack

from latentry.engine.data.dataset import Array
from latentry.engine.model.model import FREE, Model

Indices = NDArray[np.intp]
Directions = tuple[Indices, Indices]  # the first and the second, of some parameters
SMALLEST_VARIANCE = 1e-7
_ROWS_A_BLOCK = 256


def in_blocks(rows: int) -> list[slice]:
    """A large matrix is worked through in parts, so that its intermediate results stay small."""
    return [slice(start, start + _ROWS_A_BLOCK) for start in range(0, rows or 1, _ROWS_A_BLOCK)]


def picked(matrix: Array, rows: Indices, *columns: Indices) -> list[Array]:
    """The same rows, at each set of columns."""
    if 8 * len(columns[0]) < matrix.shape[1]:
        return [matrix[rows[:, None], each] for each in columns]
    whole = matrix[rows]
    return [whole.take(each, 1) for each in columns]


@dataclass(frozen=True)
class Observation:
    """The sample covariance of `view @ nodes + noise`. Without a view, of the first nodes."""

    covariance: Array
    view: Array | None = None
    noise: Array | None = None

    def see(self, by_node: Array) -> Array:
        return by_node[: len(self.covariance)] if self.view is None else self.view @ by_node

    @cached_property
    def log_determinant(self) -> float | None:
        """None if it is singular, as with more columns than rows."""
        factor, failed = lapack.dpotrf(self.covariance, lower=True)
        if failed or (factor.diagonal() ** 2 < 1e-13 * self.covariance.diagonal()).any():
            return None
        return 2 * float(np.log(factor.diagonal()).sum())


class Layout:
    """A model's parameters as positions: its paths, its covariances, and each node's variance."""

    def __init__(self, model: Model, nodes: Sequence[str]) -> None:
        self.model, self.nodes, self.size = model, tuple(nodes), len(nodes)
        self.index = {node: k for k, node in enumerate(nodes)}
        pairs = [*model.dag, *model.covariances]
        places = [self.index[end] for pair in pairs for end in pair]
        one, other = np.array(places, np.intp).reshape(-1, 2).T
        count, each = len(model.dag), np.arange(self.size)
        self.paths, self.shared = slice(0, count), slice(count, len(pairs))
        self.own = slice(len(pairs), None)
        self.parents, self.children = one[:count], other[:count]
        self.left, self.right = one[count:], other[count:]
        # Every parameter moves the covariance along the symmetric product of two directions.
        self.first = np.concatenate([other, each])
        self.second = np.concatenate([self.parents + self.size, self.left, each])
        # Leaves pass nothing on, so most products need only the other nodes.
        self.inner, self.inner_place = np.unique(self.parents, return_inverse=True)
        self.rows = [
            *model.dag.values(),
            *(model.parameters["covariance", a, b] for a, b in model.covariances),
            *(model.parameters.get(("variance", v, v), FREE) for v in nodes),
        ]
        self.is_fixed = np.array([row.fixed for row in self.rows], bool)
        self.fixed = np.flatnonzero(self.is_fixed)


@dataclass(frozen=True, eq=False)
class Solution:
    layout: Layout
    observation: Observation
    values: Array

    @property
    def coefficients(self) -> Array:
        return self.values[self.layout.paths]

    @property
    def variances(self) -> Array:
        return self.values[self.layout.own]

    @property
    def squared_paths(self) -> Array:
        """In units of the variances of their ends."""
        layout, variances = self.layout, self.covariance.diagonal()
        return self.coefficients**2 * variances[layout.parents] / variances[layout.children]

    @cached_property
    def effects(self) -> Array:
        """The total effect of each node's noise (columns) on each node (rows)."""
        layout = self.layout
        effects, inner = np.eye(layout.size), layout.inner
        if len(inner):
            direct = np.zeros((len(inner), layout.size))
            direct[layout.inner_place, layout.children] = self.coefficients
            *_, total, singular = lapack.dgesv(np.eye(len(inner)) - direct[:, inner], direct)
            effects[:, inner] += np.nan if singular else total.T
        return effects

    @cached_property
    def covariance(self) -> Array:
        """Of all the nodes."""
        layout, effects, variances = self.layout, self.effects, self.variances.copy()
        inner = effects[:, layout.inner]
        covariance = self._spread_by(inner, variances[layout.inner])
        variances[layout.inner] = 0
        covariance.flat[:: layout.size + 1] += variances
        if len(layout.left):
            half = (effects[:, layout.left] * self.values[layout.shared]) @ effects.T[layout.right]
            covariance += half + half.T
        return covariance

    def _spread_by(self, effects: Array, variances: Array) -> Array:
        return np.asarray((effects * variances) @ effects.T)

    @cached_property
    def implied(self) -> Array:
        """The covariance of what is observed."""
        seen = self.observation.see(self.observation.see(self.covariance).T)
        return seen if self.observation.noise is None else seen + self.observation.noise

    @cached_property
    def whitener(self) -> Array | None:
        factor, failed = lapack.dpotrf(self.implied, lower=True)
        if failed or not np.isfinite(factor.trace()):
            return None
        inverse: Array = lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
        return inverse

    @cached_property
    def misfit(self) -> Array:
        """The whitened difference between the sample covariance and the implied one."""
        half = blas.dtrmm(1.0, self.whitener, self.observation.covariance - self.implied, lower=1)
        whole: Array = blas.dtrmm(1.0, self.whitener, half, lower=1, side=1, trans_a=1)
        return whole

    @cached_property
    def discrepancy(self) -> float:
        """Times the rows, the chi-square. If the sample is singular, only differences count."""
        if self.whitener is None:
            return np.inf
        log_determinant = -2 * np.log(self.whitener.diagonal()).sum()
        found = self.misfit.trace() + log_determinant - (self.observation.log_determinant or 0)
        return float(found) if np.isfinite(found) else np.inf

    @cached_property
    def directions(self) -> Array:
        """Whitened imprints on the data: of each node's noise, and then of each node."""
        seen = self.observation.see(np.hstack([self.effects, self.covariance]))
        imprints: Array = blas.dtrmm(1.0, self.whitener, seen, lower=True)
        return imprints

    @cached_property
    def overlaps(self) -> Array:
        return np.asarray(self.directions.T @ self.directions)

    def overlap(self, one: Indices, other: Indices) -> Array:
        """That of the directions `one[k]` and `other[k]`."""
        return np.asarray(self.overlaps[one, other])

    @cached_property
    def own_overlaps(self) -> Array:
        """Of each node's noise with itself: how much the data say about it."""
        return self.overlap(*[np.arange(self.layout.size)] * 2)

    def overlaps_among(self, rows: Indices, columns: Indices) -> Array:
        """Neither list has a direction twice."""
        return picked(self.overlaps, rows, columns)[0]

    def _overlaps_for(
        self, one: Directions, other: Directions
    ) -> tuple[Array, Directions, Directions]:
        """A matrix that has theirs, and their places in it."""
        return self.overlaps, one, other

    @cached_property
    def surplus(self) -> Array:
        """By how much the nodes' best predictions covary more in the sample than in the model."""
        imprints = self.directions[:, self.layout.size :]
        return np.asarray(imprints.T @ self.misfit @ imprints)

    def scores(self) -> Array:
        """The gradient of any parameter, present or not, by its first and its second direction."""
        return np.asarray(self.pulls @ self.directions)

    def information(self, one: Directions, other: Directions) -> Array:
        """Between two sets of parameters, each given by its two directions. It is for one row."""
        overlaps, one, other = self._overlaps_for(one, other)
        product = np.empty((len(one[0]), len(other[0])))
        for part in in_blocks(len(product)):
            first, second = (picked(overlaps, rows[part], *other) for rows in one)
            product[part] = first[0] * second[1] + first[1] * second[0]
        return product

    def own_information(self, among: Indices | slice = slice(None)) -> Array:
        """Here and in the gradient, a variance is counted in halves. Fixed rows are zero."""
        directions = self.layout.first[among], self.layout.second[among]
        whole, fixed = self.information(directions, directions), self.layout.is_fixed[among]
        whole[fixed] = whole[:, fixed] = 0
        return whole

    @cached_property
    def pulls(self) -> Array:
        """For each node's noise, the misfit along its direction."""
        return np.asarray(self.directions[:, : self.layout.size].T @ self.misfit)

    def gradient(self) -> Array:
        layout = self.layout
        pulls, directions = self.pulls[layout.first], self.directions.T[layout.second]
        slopes: Array = np.einsum("ij,ij->i", pulls, directions)
        slopes[layout.fixed] = 0
        return slopes

    def moved(self, step: Array, floor: float) -> Solution:
        values, own = self.values + step, self.layout.own
        values[own] = np.maximum(values[own] + step[own], floor)
        values[self.layout.fixed] = self.values[self.layout.fixed]
        return replace(self, values=values)
