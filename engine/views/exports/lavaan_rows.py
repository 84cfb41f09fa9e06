"""A discovered model as rows of lavaan's syntax."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from math import copysign, sqrt

from latentry.engine.model.graphs import neighbours_in, reached
from latentry.engine.model.lavaan_defaults import UNDIRECTED, Hypothesis
from latentry.engine.model.lavaan_syntax import (
    COVARIES,
    MEASURES,
    NOTHING,
    REGRESSION,
    Row,
)
from latentry.engine.views.structure import Structure
from latentry.store.record import Covariance, Edge, Record


class FoundRows:
    """A unit variance sets a latent's scale, as a fixed loading often stops lavaan converging."""

    def __init__(self, record: Record, ordinal: set[str]) -> None:
        self._record, self._ordinal = record, ordinal
        self._structure = structure = Structure(record)
        self._residual = {name: v.residual for name, v in structure.variables.items()}
        self._loadings = {latent: self._measures(latent) for latent in structure.latents}
        undirected = (edge for edge in record.edges if not edge.directed)
        self._labels = {edge: f"{UNDIRECTED}{k}" for k, edge in enumerate(undirected, 1)}

    def _measures(self, latent: str) -> list[Edge]:
        """To its items or, if it has none, all: lavaan would start mere regressions at a saddle."""
        structure = self._structure
        to_items = [structure.around[latent][name] for name in structure.indicators(latent)]
        return to_items or structure.outgoing(latent)

    def _noisy(self, name: str) -> bool:
        return (residual := self._residual[name]) is None or residual > 0

    def _anchor(self, name: str) -> Edge | None:
        """The path that gives an ordinal column without noise its scale."""
        if name not in self._ordinal or self._noisy(name):
            return None
        edges = (edge for edge in self._structure.incoming(name) if self._noisy(edge.source))
        return max(edges, key=lambda edge: abs(edge.estimate or 0), default=None)

    def _deviation(self, name: str) -> float:
        if anchor := self._anchor(name):
            return self._deviation(anchor.source) / abs(anchor.estimate or 1)
        if name not in self._loadings:
            return self._record.sampling.deviations.get(name, 1) if self._record.sampling else 1
        if self._noisy(name):
            return 1 / sqrt(self._residual[name] or 1)
        marker = self._loadings[name][0]
        return (marker.estimate or 1) * self._deviation(marker.target)

    def _value(self, edge: Edge) -> float | None:
        source, target = edge.source, edge.target
        if self._loadings.get(source, [])[:1] == [edge] and not self._noisy(source):
            return 1
        if edge == self._anchor(target):
            return copysign(1, edge.estimate or 1)
        if (source, target) in self._record.spare and edge.estimate is not None:
            return self._weight(edge)
        return None

    def _weight(self, edge: Edge) -> float:
        return (edge.estimate or 0) * self._deviation(edge.target) / self._deviation(edge.source)

    def _noise(self, name: str) -> float:
        return self._deviation(name) ** 2 * (self._residual[name] or 0)

    def _covariance(self, link: Covariance) -> float:
        noises = self._noise(link.source) * self._noise(link.target)
        signs = self._deviation(link.source) * self._deviation(link.target)
        return (link.estimate or 0) * copysign(sqrt(abs(noises)), signs)

    def _paths(self) -> Iterator[Row]:
        for latent, edges in self._loadings.items():
            for e in edges:
                label = self._labels.get(e, "")
                yield Row(latent, MEASURES, e.target, self._value(e), e == edges[0], label)
            if not edges:
                yield Row(latent, MEASURES, NOTHING, 0.0)
        loaded = {edge for edges in self._loadings.values() for edge in edges}
        for name in self._structure.placed:
            for e in (e for e in self._structure.incoming(name) if e not in loaded):
                yield Row(name, REGRESSION, e.source, self._value(e), label=self._labels.get(e, ""))

    def _variances(self) -> Iterator[Row]:
        """lavaan would fix those of a lone indicator, and of a column without a cause."""
        lone = {edges[0].target for edges in self._loadings.values() if len(edges) == 1}
        for name in self._structure.placed:
            if self._residual[name] == 0:
                yield Row(name, COVARIES, name, 0.0)
            elif name in self._loadings:
                yield Row(name, COVARIES, name, 1.0 if self._noisy(name) else None)
            elif name in lone or not self._structure.incoming(name):
                yield Row(name, COVARIES, name, 1.0 if name in self._ordinal else None, freed=True)

    def _covariances(self) -> Iterator[Row]:
        spare = set(map(frozenset, self._record.spare))
        for link in self._record.covariances:
            held = frozenset((link.source, link.target)) in spare
            yield Row(link.source, COVARIES, link.target, self._covariance(link) if held else None)

    def _promotions(self, rows: list[Row]) -> Iterator[Row]:
        """lavaan needs a regression, if only of zero, on an item far along a chain of covariances.

        It follows such a chain from a latent, or from a variable of a regression, for one step.
        """
        regressed = (end for r in rows if r.operator == REGRESSION for end in (r.left, r.right))
        inner = dict.fromkeys([*self._loadings, *regressed])
        near = neighbours_in([(c.source, c.target) for c in self._record.covariances])
        far = {v for start in inner for v, _ in reached(near, start) if not near[v] & inner.keys()}
        for item in sorted(far - inner.keys()):
            unlinked = (v for v in inner if v not in self._structure.around[item])
            yield from (Row(item, REGRESSION, v, 0.0) for v in islice(unlinked, 1))

    def rows(self) -> list[Row]:
        rows = [*self._paths(), *self._covariances(), *self._variances()]
        rows += list(self._promotions(rows))
        return [*rows, *(replace(row, value=0.0) for row in Hypothesis(rows).added_covariances())]

    def starts(self) -> Iterator[Row]:
        """Each parameter at the run's estimate, in the units that the rows set."""
        for row in (row for row in self._paths() if row.right != NOTHING):
            edge = self._structure.around[row.left][row.right]
            yield Row(row.left, row.operator, row.right, self._weight(edge))
        for link in self._record.covariances:
            yield Row(link.source, COVARIES, link.target, self._covariance(link))
        yield from (Row(v, COVARIES, v, self._noise(v)) for v in self._structure.placed)
