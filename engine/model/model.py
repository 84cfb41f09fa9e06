"""The one model type: a table of parameters, and the role of each variable."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import comb
from typing import Literal, NamedTuple

from latentry.engine.model.graphs import Pair, blocks_at, extension, neighbours_in

Role = Literal["latent", "item", "cause", "unknown"]
Statement = tuple[str, ...]  # a kind, then variables: ("arrow", a, b), ("latent", a)

EDGES = ("edge", "arrow")
LINKS = (*EDGES, "covariance")
ROLES: dict[str, Role] = {"latent": "latent", "cause": "cause", "free": "unknown"}
STATED = (*ROLES, *LINKS, "collider", "noiseless")  # the kinds of fact that make a model


class Parameter(NamedTuple):
    value: float | None = None
    fixed: bool = False


FREE, ZERO = Parameter(), Parameter(0.0, fixed=True)


@dataclass(frozen=True)
class Model:
    """A linear model.

    Each key of `parameters` is ("arrow", cause, effect), ("edge", a, b), ("covariance", a, b) or
    ("variance", a, a). The last two concern what the parents leave unexplained, and a variance
    that has no row is free. An edge has no known direction: if it has a value, that is the weight
    from its first end to its second. `colliders` holds (middle, a, b) for the edges that meet head
    to head, whether or not that is sure enough to draw.
    """

    roles: Mapping[str, Role] = field(default_factory=dict)
    parameters: Mapping[Statement, Parameter] = field(default_factory=dict)
    colliders: frozenset[Statement] = frozenset()
    non_gaussian: frozenset[str] = frozenset()  # in a simulation, by their own noise

    @classmethod
    def stated(cls, statements: Iterable[Statement]) -> Model:
        """From facts of the STATED kinds. A variable with no link is left out."""
        # A latent that is only proposed sorts last, after those that define it.
        ordered = sorted(statements, key=lambda s: (not s[1].isalnum(), s))
        given = {s[1]: ROLES[s[0]] for s in ordered if s[0] in ROLES}
        parameters = {s: FREE for s in ordered if s[0] in LINKS}
        ends = {end for link in parameters for end in link[1:]}
        roles = {v: role for v, role in given.items() if v in ends}
        roles |= dict.fromkeys(sorted(ends - given.keys()), "item")
        noiseless = (s[1] for s in ordered if s[0] == "noiseless" and s[1] in ends)
        parameters |= {("variance", v, v): ZERO for v in noiseless}
        return cls(roles, parameters, frozenset(s[1:] for s in ordered if s[0] == "collider"))

    @cached_property
    def statements(self) -> frozenset[Statement]:
        """The inverse of `stated`."""
        kinds = {role: kind for kind, role in ROLES.items()}
        return frozenset(
            (
                *((kinds[role], v) for v, role in self.roles.items() if role in kinds),
                *(row for row in self.parameters if row[0] in LINKS),
                *(("collider", *collider) for collider in self.colliders),
                *(
                    ("noiseless", row[1])
                    for row, parameter in self.parameters.items()
                    if row[0] == "variance" and parameter == ZERO
                ),
            )
        )

    def revised(self, add: Iterable[Statement], remove: Iterable[Statement]) -> Model:
        return Model.stated(self.statements.difference(remove).union(add))

    def within(self, nodes: Collection[str]) -> set[Statement]:
        """The statements about these variables alone."""
        about = (s for v in nodes for s in self._about[v])
        return {s for s in about if all(v in nodes for v in s[2:])}

    @cached_property
    def _about(self) -> dict[str, list[Statement]]:
        about = defaultdict(list)
        for statement in self.statements:
            about[statement[1]].append(statement)
        return about

    def _pairs(self, *kinds: str) -> tuple[Pair, ...]:
        return tuple((row[1], row[2]) for row in self.parameters if row[0] in kinds)

    @cached_property
    def latents(self) -> tuple[str, ...]:
        return tuple(v for v, role in self.roles.items() if role == "latent")

    @cached_property
    def measured(self) -> tuple[str, ...]:
        return tuple(v for v, role in self.roles.items() if role != "latent")

    @cached_property
    def edges(self) -> tuple[Pair, ...]:
        """Arrows, as cause and effect, and undirected edges."""
        return self._pairs(*EDGES)

    @cached_property
    def covariances(self) -> tuple[Pair, ...]:
        return self._pairs("covariance")

    @cached_property
    def neighbours(self) -> dict[str, set[str]]:
        return neighbours_in(self.edges)

    @cached_property
    def core(self) -> dict[str, set[str]]:
        """The neighbours among all but the items."""
        inner = {v for v, role in self.roles.items() if role != "item"}
        return {v: self.neighbours[v] & inner for v in self.roles if v in inner}

    @cached_property
    def latent_edges(self) -> int:
        """How many edges join variables that are not items."""
        return sum(map(len, self.core.values())) // 2

    @cached_property
    def triples(self) -> int:
        """How many pairs of those edges meet."""
        return sum(comb(len(near), 2) for near in self.core.values())

    @cached_property
    def blocks(self) -> dict[str, list[frozenset[str]]]:
        return blocks_at(self.core)

    @cached_property
    def parents(self) -> dict[str, set[str]]:
        """Those known by an arrow, or by an unshielded collider, which may have a covariance."""
        near, parents = self.neighbours, defaultdict(set)
        for source, target in self._pairs("arrow"):
            parents[target].add(source)
        covarying = set(map(frozenset, self.covariances))
        for middle, a, b in sorted(self.colliders):
            ends = near[middle] & {a, b}
            tied = all(v in ends or frozenset((v, middle)) in covarying for v in (a, b))
            if tied and a not in near[b]:
                parents[middle] |= {end for end in ends if middle not in parents[end]}
        return parents

    @cached_property
    def dag(self) -> dict[Pair, Parameter]:
        """Each edge in the direction in which it is fitted."""
        rows = {(row[1], row[2]): p for row, p in self.parameters.items() if row[0] in EDGES}
        open_pairs = [pair for pair in self._pairs("edge") if rows[pair].value is None]
        if not open_pairs:
            return rows
        leaves = {v for v, role in self.roles.items() if role == "item"} - {a for a, _ in rows}
        leaves -= {b for _, b in open_pairs}
        inner = {v: self.neighbours[v] - leaves for v in self.roles if v not in leaves}
        forward = extension(inner, self.parents)
        turned = {pair for pair in open_pairs if pair not in forward}
        return {(b, a) if (a, b) in turned else (a, b): p for (a, b), p in rows.items()}
