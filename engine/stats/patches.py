"""The information of a large graph, taken patch by patch. A small graph is one patch.

Parameters share little information unless their nodes are near each other. So each question goes
to the patch that owns its node, and the parameters beyond that patch's margin are held.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
lazy import networkx as nx

from latentry.engine.data.dataset import Array
from latentry.engine.stats.sensitivity import Gradients, Sensitivity, inverse_factor, spread_of
from latentry.engine.stats.solution import SMALLEST_VARIANCE, Indices, Layout, Solution

OWNED, MARGIN = 80, 40  # nodes of a patch


def _walk(layout: Layout, coupling: Array) -> Indices:
    """The nodes depth first, each under the parent with which it shares most information."""
    above = np.full(layout.size, -1)
    weakest_first = np.argsort(coupling[layout.parents, layout.children].round(9), kind="stable")
    above[layout.children[weakest_first]] = layout.parents[weakest_first]
    forest = nx.DiGraph(zip(above.tolist(), range(layout.size), strict=True))
    return np.array(list(dict.fromkeys([*nx.dfs_preorder_nodes(forest, -1), *forest]))[1:], np.intp)


class Patchwork:
    def __init__(self, solution: Solution) -> None:
        self._solution, layout = solution, solution.layout
        self._home = np.zeros(layout.size, np.intp)
        if layout.size <= OWNED + 2 * MARGIN:
            self._patches = [Sensitivity(solution, np.arange(len(layout.rows)))]
            return
        each, scale = np.arange(layout.size), np.sqrt(np.abs(solution.own_overlaps)) + 1e-150
        coupling = np.abs(solution.overlaps_among(each, each))
        coupling /= scale
        coupling /= scale[:, None]
        self._patches = []
        for owned in np.array_split(_walk(layout, coupling), -(-layout.size // OWNED)):
            self._home[owned] = len(self._patches)
            closeness = coupling[owned].max(axis=0)
            closeness[owned] = np.inf
            inside = np.zeros(layout.size, bool)
            inside[np.argsort(-closeness.round(9), kind="stable")[: len(owned) + MARGIN]] = True
            self._patches.append(Sensitivity(solution, np.flatnonzero(inside[layout.first])))

    def _stitched(
        self, nodes: Indices, ask: Callable[[Sensitivity, Indices], Gradients]
    ) -> Gradients:
        """Only rows that come from one patch can be compared."""
        width = max(len(patch.among) for patch in self._patches)
        values, rows, homes = np.empty(len(nodes)), np.zeros((len(nodes), width)), self._home[nodes]
        for home in set(homes.tolist()):
            at, patch = np.flatnonzero(homes == home), self._patches[home]
            values[at], rows[at, : len(patch.among)] = ask(patch, at)
        return values, rows

    def covered(self, first: Indices, second: Indices, near: Indices) -> Array:
        """See `Sensitivity`. Each new parameter is judged in the patch of its node in `near`."""
        return self._stitched(
            near, lambda p, at: (np.zeros(len(at)), p.covered(first[at], second[at]))
        )[1]

    @cached_property
    def paths(self) -> Gradients:
        return self._stitched(self._solution.layout.children, Sensitivity.paths)

    def correlations(self) -> Gradients:
        """Along each arrow. They differ from the paths only under two parents."""
        layout, (values, rows) = self._solution.layout, (part.copy() for part in self.paths)
        arrows = np.flatnonzero(np.bincount(layout.children)[layout.children] > 1)
        a, b = layout.parents[arrows], layout.children[arrows]
        values[arrows], rows[arrows] = self._stitched(b, lambda p, at: p.correlations(a[at], b[at]))
        return values, rows

    def residual_correlations(self) -> Gradients:
        layout = self._solution.layout
        return self._stitched(
            layout.left, lambda p, at: p.residual_correlations(layout.shared.start + at)
        )

    def solver(self, held: NDArray[np.bool_], damping: float) -> Callable[[Array], Array]:
        """Roughly, the inverse information times a gradient: the sum of the patches' own steps."""
        parts = [patch.among[~held[patch.among]] for patch in self._patches]
        roots = [inverse_factor(self._solution.own_information(at), damping) for at in parts]

        def solve(gradient: Array) -> Array:
            step = np.zeros_like(gradient)
            for at, root in zip(parts, roots, strict=True):
                step[at] += root @ gradient[at] @ root
            return step

        return solve


def improprieties(solution: Solution, spread: float | None) -> int:
    """How many estimates are out of bounds, or have run away.

    A standardised path above 1 counts if its variance for one row exceeds `spread`. With no such
    allowance, all of them count, and so does a variance of zero.
    """
    layout, own = solution.layout, solution.variances
    count = (solution.values[layout.shared] ** 2 > own[layout.left] * own[layout.right]).sum()
    large = solution.squared_paths > 1.001
    if spread is None:
        count += large.sum() + (own <= SMALLEST_VARIANCE).sum()
    elif large.any() and solution.discrepancy < np.inf:
        count += (spread_of(Patchwork(solution).paths[1][large]) > spread).sum()
    return int(count)
