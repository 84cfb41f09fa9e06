"""Which estimates the data can fix, and how precisely."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack, qr

from latentry.engine.data.dataset import Array
from latentry.engine.model.graphs import Pair
from latentry.engine.stats.sensitivity import Gradients, Sensitivity
from latentry.engine.stats.solution import Indices, Layout, Observation, Solution, in_blocks
from latentry.engine.stats.sparse import solution_at, times

_REDUNDANT = 1e-10  # of a parameter's information, left after that of the others
_MOVES = 1e-5  # a smaller slope along a redundant direction is rounding
_MANY = 500  # parameters
_ENDLESS = 1e4  # the deviation that stands for none at all


def _pivoted(information: Array) -> tuple[Array, Indices, int, Array]:
    """Its upper Cholesky factor in place, with the pivots, the rank and the scale taken out."""
    scale = np.sqrt(np.maximum(information.diagonal(), _REDUNDANT))
    information /= scale
    information /= scale[:, None]
    factor, pivots, rank, _ = lapack.dpstrf(information.T, tol=_REDUNDANT, overwrite_a=True)
    return factor, pivots, rank, scale


def generic_rank(layout: Layout) -> int:
    """The rank of the information, which redundant parameters do not raise."""
    solution = generic_solution(layout)
    if solution.discrepancy == np.inf:
        return len(layout.rows) - len(layout.fixed)
    return _pivoted(solution.own_information())[2]


def inverse_root(information: Array) -> tuple[Array, int]:
    """A root of a generalised inverse, in as many columns as the rank, which comes second.

    The other columns are the directions in which there is no information. It spoils its argument.
    """
    factor, pivots, rank, scale = _pivoted(information)
    for k, column in enumerate(factor.T):
        column[min(k + 1, rank) :] = 0
        column[k] += k >= rank
    inverse, back = lapack.dtrtri(factor, overwrite_c=True)[0], np.argsort(pivots)
    for part in in_blocks(len(scale)):
        inverse[:, part] = inverse[:, part][back] / scale[:, None]
    inverse[:, rank:] /= np.abs(inverse[:, rank:]).max(axis=0, initial=0)
    return inverse, rank


def generic_solution(layout: Layout) -> Solution:
    """At ordinary values, where only what holds for all values holds."""
    rng, children = np.random.default_rng(0), layout.children
    values = rng.uniform(0.5, 0.9, len(layout.rows))
    values[layout.paths] *= (
        rng.choice([-1, 1], len(children)) / np.bincount(children)[children] ** 0.5
    )
    ties = np.bincount(np.concatenate([layout.left, layout.right]), minlength=1).max()
    values[layout.shared] /= 2 * max(int(ties), 1)
    values[[k for k in layout.fixed if not layout.rows[k].value]] = 0
    columns = layout.size - len(layout.model.latents)
    return solution_at(layout, Observation(np.eye(columns)), values)


class Spread(Sensitivity):
    """Its gradients are multiplied by `root`, so that their squares sum to variances.

    What moves along `flat` has an endless error.
    """

    def __init__(self, solution: Solution, root: Array, flat: Array, rows: float = 1.0) -> None:
        super().__init__(solution, np.arange(len(solution.values)))
        self._parts = (_working(root), rows**-0.5), (np.ascontiguousarray(flat), _ENDLESS)

    def whitened(self, by_parameter: Array) -> Array:
        free = by_parameter * ~self.solution.layout.is_fixed
        return np.hstack([times(free.astype(a.dtype), a) * scale for a, scale in self._parts])

    @cached_property
    def of_paths(self) -> Gradients:
        return self.paths(np.arange(self.solution.layout.paths.stop))

    @cached_property
    def of_covariances(self) -> Gradients:
        return self.residual_correlations(self.among[self.solution.layout.shared])


def sandwich(root: Array, noise: Array) -> Array:
    """From a root of the inverse curvature, that of the estimates' covariance."""
    factor, pivots, rank, scale = _pivoted(noise.copy())
    root, order = _working(root), pivots - 1
    scaled = root[order] * scale[order, None].astype(root.dtype)
    return np.asarray(root @ (np.triu(_working(factor[:rank])) @ scaled).T)


def _working(matrix: Array) -> Array:
    """Single precision is ample for sampling errors, and halves the time of a large product."""
    return np.ascontiguousarray(matrix, np.float32) if len(matrix) > _MANY else matrix


@dataclass(frozen=True)
class Redundancy:
    """What no data could fix, because of the model's structure alone."""

    rank: int  # how many parameters can be fixed
    parameters: tuple[int, ...]  # those that cannot, by their places in the layout
    links: frozenset[Pair]  # the paths and covariances that cannot, even standardised
    spare: tuple[Pair, ...]  # holding these at their values would settle the others


def redundancy(layout: Layout) -> Redundancy:
    solution = generic_solution(layout)
    if solution.discrepancy == np.inf:
        return Redundancy(len(layout.rows) - len(layout.fixed), (), frozenset(), ())
    inverse, rank = inverse_root(solution.own_information())
    return redundancy_at(solution, inverse[:, rank:])


def redundancy_at(solution: Solution, flat: Array) -> Redundancy:
    """From the directions in which there is no information at this solution."""
    layout, model, noisy = solution.layout, solution.layout.model, solution.variances > 0
    spread = Spread(solution, flat, flat[:, :0])
    shared = spread.of_covariances[1] * (noisy[layout.left] & noisy[layout.right])[:, None]
    slopes, links = np.vstack([spread.of_paths[1], shared]), [*model.dag, *model.covariances]
    moving = np.flatnonzero(np.abs(slopes).max(axis=1, initial=0) > _MOVES)
    spare: list[Pair] = []
    if len(moving):
        triangle, pivots = qr(slopes[moving].T, mode="r", pivoting=True)
        spare = [links[moving[k]] for k in pivots[: (np.abs(triangle.diagonal()) > _MOVES).sum()]]
    return Redundancy(
        len(flat) - flat.shape[1],
        tuple(np.flatnonzero((np.abs(flat) > _MOVES).any(axis=1) & ~layout.is_fixed).tolist()),
        frozenset(links[k] for k in moving),
        tuple(spare),
    )
