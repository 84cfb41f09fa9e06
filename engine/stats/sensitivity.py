"""How precisely a fit fixes its estimates, by the expected information of one row."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.linalg import blas, lapack

from latentry.engine.data.dataset import Array
from latentry.engine.stats.solution import Indices, Solution, in_blocks, picked

Gradients = tuple[Array, Array]  # estimates, and rows whose squares sum to their variances


def spread_of(whitened: Array) -> Array:
    spread: Array = np.einsum("ij,ij->i", whitened, whitened) + 1e-30
    return spread


def damped_factor(information: Array, damping: float) -> Array | None:
    """A parameter with no information at all is held where it is."""
    damped, own = information.copy(), information.diagonal()
    damped.flat[:: len(damped) + 1] += np.where(own > 0, damping * own + 1e-14, 1e14)
    factor, failed = lapack.dpotrf(damped.T, lower=True, overwrite_a=True)
    return None if failed else factor


def inverse_factor(information: Array, least_damping: float = 1e-11) -> Array:
    """Lower triangular, and damped as little as it can be."""
    dampings = (max(each, least_damping) for each in (0, 1e-8, 1e-4, 1))
    factors = (damped_factor(information, damping) for damping in dampings)
    factor = next((each for each in factors if each is not None), np.eye(len(information)))
    return np.asarray(lapack.dtrtri(factor, lower=True, overwrite_c=True)[0])


class Sensitivity:
    """What the information says about the parameters at `among`, with the others held.

    A link is asked for by its place in the layout, which must be among them.
    """

    def __init__(self, solution: Solution, among: Indices) -> None:
        self.solution, self.among = solution, among
        self._directions = solution.layout.first[among], solution.layout.second[among]

    @cached_property
    def _root(self) -> Array:
        return inverse_factor(self.solution.own_information(self.among))

    def whitened(self, by_parameter: Array) -> Array:
        """Rows whose inner products are those under the inverse information."""
        if not len(by_parameter):
            return by_parameter
        whitened: Array = blas.dtrmm(1.0, self._root, by_parameter.T, lower=True).T
        return whitened

    def covered(self, first: Indices, second: Indices) -> Array:
        """For new parameters, given by their directions: the information that the present have."""
        shared = self.solution.information((first, second), self._directions)
        shared[:, self.solution.layout.is_fixed[self.among]] = 0
        return self.whitened(shared)

    def _imprints(self, nodes: Indices) -> tuple[Array, Array]:
        """Each node's part in the first and in the second direction of each parameter."""
        solution, (first, second) = self.solution, self._directions
        paths = np.searchsorted(self.among, solution.layout.paths.stop)
        own, shared = picked(solution.effects, nodes, first, second[paths:])
        (parents,) = picked(solution.covariance, nodes, second[:paths] - solution.layout.size)
        return own, np.hstack([parents, shared])

    def covariance_slopes(self, one: Indices, other: Indices) -> Array:
        """The derivatives of the covariances of `one[k]` and `other[k]` by the parameters."""
        a, b = self._imprints(one), self._imprints(other)
        return np.asarray(a[0] * b[1] + a[1] * b[0])

    def growth(self, nodes: Indices) -> Array:
        """Those of the logarithms of some nodes' deviations."""
        first, second = self._imprints(nodes)
        return np.asarray(first * second / self.solution.covariance[nodes, nodes, None])

    def _unit_slopes(self, places: Indices) -> Array:
        return np.asarray(places[:, None] == self.among, float)

    def _whitened_in_blocks(self, count: int, slopes: Callable[[slice], Array]) -> Array:
        first, *others = in_blocks(count)
        whole = self.whitened(slopes(first))
        if others:
            whole = np.resize(whole.astype(np.float32), (count, whole.shape[1]))  # half the memory
        for part in others:
            whole[part] = self.whitened(slopes(part))
        return whole

    def scales(self, nodes: Indices) -> Array:
        """The gradients of the logarithms of their deviations."""
        return self._whitened_in_blocks(len(nodes), lambda part: self.growth(nodes[part]))

    def paths(self, arrows: Indices) -> Gradients:
        """The slopes of children on parents, in units of their deviations."""
        layout, variances = self.solution.layout, self.solution.covariance.diagonal()
        parents, children = layout.parents[arrows], layout.children[arrows]
        scale = np.sqrt(np.abs(variances[parents] / variances[children]))
        values = self.solution.values[arrows] * scale

        def slopes(part: slice) -> Array:
            growth = self.growth(parents[part]) - self.growth(children[part])
            return self._unit_slopes(arrows[part]) * scale[part, None] + values[part, None] * growth

        return values, self._whitened_in_blocks(len(arrows), slopes)

    def correlations(self, one: Indices, other: Indices) -> Gradients:
        """Of the nodes `one[k]` and `other[k]`."""
        covariance = self.solution.covariance
        scale = np.sqrt(np.abs(covariance[one, one] * covariance[other, other]))
        values = covariance[one, other] / scale

        def slopes(part: slice) -> Array:
            growth = self.growth(one[part]) + self.growth(other[part])
            moved = self.covariance_slopes(one[part], other[part]) / scale[part, None]
            return moved - values[part, None] * growth

        return values, self._whitened_in_blocks(len(one), slopes)

    def residual_correlations(self, covariances: Indices) -> Gradients:
        """Each as a correlation of the two noises."""
        solution, layout = self.solution, self.solution.layout
        ends = layout.first[covariances], layout.second[covariances]
        variances = np.maximum(solution.variances, 1e-30)
        scale = np.sqrt(variances[ends[0]] * variances[ends[1]])
        values = solution.values[covariances] / scale
        slopes = self._unit_slopes(covariances) / scale[:, None]
        for end in ends:
            slopes -= self._unit_slopes(layout.own.start + end) * (values / variances[end])[:, None]
        return values, self.whitened(slopes)
