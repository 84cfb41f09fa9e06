"""The likelihood ratio of a small change to a fitted graph, at a cost that its size does not set.

The parameters around the change are refitted, and the rest are held. The data then act only
through the best predictions of the region's border, so those stand in for all the columns.
"""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from latentry.engine.fitting.graph import Statement
from latentry.engine.fitting.likelihood import Observation, maximise
from latentry.engine.fitting.model import Guess, Model


class Refitter:
    def __init__(self, model: Model, precision: float) -> None:
        self._model, self._precision = model, precision
        self._latents = set(model.graph.latents)

    def region(self, changes: Collection[Statement]) -> set[str]:
        """The changed nodes and their neighbours, with whatever ties these together outside."""
        graph = self._model.graph
        core = {node for change in changes for node in change[1:] if node in self._model.index}
        core |= {parent for node in core - self._latents for parent in graph.neighbours[node]}
        core |= self._between(core & self._latents)
        region = core.union(*(graph.neighbours[node] for node in core))
        region = region.union(*(graph.parents[node] for node in region))
        region |= self._between(region & self._latents)
        for block in {block for node in region for block in graph.blocks[node]}:
            if len(block & region) > 1:
                region |= block
        return region

    def _between(self, ends: set[str]) -> set[str]:
        """The latents on shortest paths from one of `ends` to the others."""
        if len(ends) < 2:
            return set()
        frontier = [min(ends)]
        came_from, missing = {frontier[0]: frontier[0]}, ends - set(frontier)
        for node in frontier:
            if not missing:
                break
            for other in sorted(self._model.graph.among_latents[node] - came_from.keys()):
                came_from[other] = node
                missing.discard(other)
                frontier.append(other)
        passed: set[str] = set()
        for node in ends - missing:
            while node not in passed:
                passed.add(node)
                node = came_from[node]
        return passed

    def gain(
        self, region: set[str], add: Collection[Statement], remove: Collection[Statement]
    ) -> float:
        """By how much the discrepancy falls when the graph is so revised."""
        model, near = self._model, self._model.graph.neighbours
        present = model.graph.within(region)
        border = sorted(v for v in region if v not in self._latents or not near[v] <= region)
        at = np.ix_(*[[model.index[node] for node in border]] * 2)
        predictable = model.predictable[at]
        spread, axes = np.linalg.eigh(predictable)
        informative = spread > 1e-11 * spread[-1]
        whiten = (axes[:, informative] / np.sqrt(spread[informative])).T
        signal = whiten @ predictable
        view = np.linalg.solve(model.solution.covariance[at], signal.T).T
        identity = np.eye(len(whiten))
        sample = identity + whiten @ model.surplus[at] @ whiten.T

        revised = present.revised(add, remove)
        nodes = (*border, *(v for v in revised.latents if v not in border))
        wide = np.pad(view, ((0, 0), (0, len(nodes) - len(border))))
        observation = Observation(sample, wide, identity - view @ signal.T)
        known = sorted(region)
        inside = np.ix_(*[[model.index[node] for node in known]] * 2)
        guess = Guess(known, model.solution.covariance[inside] + model.surplus[inside])
        best, _ = maximise(guess.start(revised, nodes, observation), self._precision, iterations=25)
        before = sample.trace() - len(sample) - observation.log_determinant
        return float(before - best.discrepancy)
