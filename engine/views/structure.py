"""The final graph of a run, indexed by name, with the numbers that a reader may be shown."""

import re
from collections import deque
from functools import cached_property
from typing import NamedTuple

from latentry.store.implied import Implied
from latentry.store.record import Covariance, Edge, Record

Tie = Edge | Covariance


def is_arrow(tie: Tie) -> bool:
    return isinstance(tie, Edge) and tie.directed


def natural(name: str) -> tuple[list[str], str]:
    """A key that puts L2 before L10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)], name


def ends(tie: Tie) -> tuple[str, str]:
    """Cause and effect, or else by name: never in the order that was fitted."""
    a, b = tie.source, tie.target
    return (a, b) if is_arrow(tie) or natural(a) <= natural(b) else (b, a)


def mark(tie: Tie) -> str:
    return "↔" if isinstance(tie, Covariance) else "→" if tie.directed else "—"


def edge_text(tie: Tie) -> str:
    return f" {mark(tie)} ".join(ends(tie))


class Strength(NamedTuple):
    """A tie's own estimate or, if that hangs on a direction not known, its ends' correlation."""

    value: float | None
    error: float | None = None
    is_correlation: bool = False


class Structure:
    def __init__(self, record: Record) -> None:
        self.record = record
        self.variables = {variable.name: variable for variable in record.variables}
        self.place = {name: k for k, name in enumerate(self.variables)}
        self.latents = [variable.name for variable in record.variables if variable.latent]
        self.edges = sorted(record.edges, key=self._position)
        self.covariances = sorted(record.covariances, key=self._position)
        self.all_ties: list[Tie] = [*self.edges, *self.covariances]
        self.around: dict[str, dict[str, Edge]] = {name: {} for name in self.variables}
        self.covarying: dict[str, dict[str, Covariance]] = {name: {} for name in self.variables}
        for edge in self.edges:
            self.around[edge.source][edge.target] = self.around[edge.target][edge.source] = edge
        for link in self.covariances:
            self.covarying[link.source][link.target] = link
            self.covarying[link.target][link.source] = link
        self.placed = [v.name for v in record.variables if v.latent or self.ties(v.name)]

    def _position(self, tie: Tie) -> list[int]:
        return [self.place[name] for name in ends(tie)]

    def ties(self, name: str) -> list[Tie]:
        return [*self.around[name].values(), *self.covarying[name].values()]

    def outgoing(self, name: str) -> list[Edge]:
        """Its arrows, and the undirected edges that were fitted as if they left it."""
        return [edge for edge in self.around[name].values() if edge.source == name]

    def incoming(self, name: str) -> list[Edge]:
        return [edge for edge in self.around[name].values() if edge.target == name]

    def is_loading(self, tie: Tie) -> bool:
        source, target = self.variables[tie.source], self.variables[tie.target]
        is_item = not target.latent and target.role in ("item", None)
        return is_arrow(tie) and source.latent and is_item

    def indicators(self, name: str) -> list[str]:
        """A latent's items."""
        return [edge.target for edge in self.outgoing(name) if self.is_loading(edge)]

    def measures(self, name: str) -> list[str]:
        """An item's latents."""
        return [edge.source for edge in self.incoming(name) if self.is_loading(edge)]

    def possible_causes(self, name: str) -> list[str]:
        """Its neighbours by undirected edges that may point to it, and make no new collider."""
        causes = {edge.source for edge in self.incoming(name) if edge.directed}
        return [
            other
            for other, edge in self.around[name].items()
            if not edge.directed and (edge.target == name or causes <= self.around[other].keys())
        ]

    def residual(self, name: str) -> float | None:
        return None if self.possible_causes(name) else self.variables[name].residual

    def strength(self, tie: Tie) -> Strength:
        effects = [tie.target] if is_arrow(tie) else [tie.source, tie.target]
        if mark(tie) != "—" and not any(map(self.possible_causes, effects)):
            return Strength(tie.estimate, tie.standard_error)
        error = tie.correlation_error if isinstance(tie, Edge) else None
        return Strength(self.correlation(tie.source, tie.target), error, True)

    @cached_property
    def _implied(self) -> Implied:
        return Implied(self.record)

    @cached_property
    def _stored(self) -> dict[frozenset[str], float]:
        return {frozenset((c.first, c.second)): c.estimate for c in self.record.latent_correlations}

    def correlation(self, a: str, b: str) -> float | None:
        """As the model implies it."""
        edge = self.around[a].get(b)
        if edge and edge.correlation is not None:
            return edge.correlation
        stored = self._stored.get(frozenset((a, b)))
        return self._implied.correlation(a, b) if stored is None else stored

    def correlations(self) -> dict[str, dict[str, float | None]]:
        found: dict[str, dict[str, float | None]] = {}
        for a in self.latents:
            others = (b for b in self.latents if b != a)
            found[a] = {b: found[b][a] if b in found else self.correlation(a, b) for b in others}
        return found

    def path(self, start: str, goal: str) -> list[Tie]:
        """A shortest one, whatever the directions. Empty if there is none."""
        onward: dict[str, tuple[str, Tie]] = {}
        frontier = deque([goal])
        while frontier and start not in onward:
            here = frontier.popleft()
            for name, tie in (self.covarying[here] | self.around[here]).items():
                if name not in onward and name != goal:
                    onward[name] = here, tie
                    frontier.append(name)
        ties = []
        while start in onward:
            start, tie = onward[start]
            ties.append(tie)
        return ties
