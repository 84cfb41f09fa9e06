"""What differs between two runs."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from latentry.engine.views.matching import match_latents
from latentry.engine.views.structure import edge_text, natural
from latentry.engine.views.summary import fit_table
from latentry.fit import Fit
from latentry.store.record import Covariance, Edge, Record
from latentry.text import Table, page


@dataclass(frozen=True, repr=False)
class Difference:
    """Each pair holds the first run's item, then the second's. Each run keeps its own names."""

    runs: tuple[str, str]
    same_data: bool
    settings: dict[str, tuple[Any, Any]]  # those that differ
    fits: tuple[Fit | None, Fit | None]
    matched: dict[str, str]  # the second run's latents, by the first's
    removed_variables: tuple[str, ...]
    added_variables: tuple[str, ...]
    removed_edges: tuple[Edge, ...]
    added_edges: tuple[Edge, ...]
    redirected_edges: tuple[tuple[Edge, Edge], ...]
    rebased_edges: tuple[tuple[Edge, Edge], ...]  # the same arrow, on another basis
    removed_covariances: tuple[Covariance, ...]
    added_covariances: tuple[Covariance, ...]
    removed_factors: dict[str, list[str]]  # broad factors whose columns make none in the other run
    added_factors: dict[str, list[str]]

    @property
    def same_structure(self) -> bool:
        variables = self.removed_variables + self.added_variables
        edges = self.removed_edges + self.added_edges
        covariances = self.removed_covariances + self.added_covariances
        return not (variables or edges or covariances or self.redirected_edges)

    def to_dict(self) -> dict[str, Any]:
        return {"same_structure": self.same_structure, **asdict(self)}

    def __repr__(self) -> str:
        heading = [
            f"First {self.runs[0]}, second {self.runs[1]}",
            f"The data {'are the same' if self.same_data else 'differ'}, and the structure"
            f" {'is the same' if self.same_structure else 'differs'}.",
        ]
        both = ("First", "Second")
        settings = [[name, *map(json.dumps, values)] for name, values in self.settings.items()]
        removed = _only(
            self.removed_variables,
            self.removed_edges,
            self.removed_covariances,
            self.removed_factors,
        )
        added = _only(
            self.added_variables, self.added_edges, self.added_covariances, self.added_factors
        )
        changed = self.redirected_edges + self.rebased_edges
        tables = [
            Table("Settings", ("", *both), settings),
            fit_table(dict(zip(both, self.fits, strict=True))),
            Table("Latents that measure the same", both, list(self.matched.items())),
            Table("Only in the first", (), removed),
            Table("Only in the second", (), added),
            Table("Direction", both, [[*map(_with_basis, pair)] for pair in changed]),
        ]
        return page(heading, tables)


def _with_basis(edge: Edge) -> str:
    return edge_text(edge) + (f" ({edge.basis})" if edge.basis else "")


def _only(
    variables: Sequence[str],
    edges: Sequence[Edge],
    covariances: Sequence[Covariance],
    factors: dict[str, list[str]],
) -> list[list[str]]:
    ties = sorted([*map(_with_basis, edges), *map(edge_text, covariances)], key=natural)
    broad = (f"{name} as a broad factor of {', '.join(own)}" for name, own in factors.items())
    return [[line] for line in (*variables, *ties, *broad)]


def _paired[T: (Edge, Covariance)](
    ours: Sequence[T], theirs: Sequence[T], twin: dict[str, str]
) -> tuple[list[tuple[T, T]], tuple[T, ...], tuple[T, ...]]:
    """Those with the same ends, and those that only the first or only the second has."""
    left = {frozenset((tie.source, tie.target)): tie for tie in theirs}
    pairs, lost = [], []
    for tie in ours:
        there = frozenset(twin[end] for end in (tie.source, tie.target) if end in twin)
        if there in left:
            pairs.append((tie, left.pop(there)))
        else:
            lost.append(tie)
    return pairs, tuple(lost), tuple(left.values())


def _factors_beyond(record: Record, other: Record) -> dict[str, list[str]]:
    """A run with none, as from an older release, is not compared."""
    theirs = [set(columns) for columns in other.factors.values()]
    return {name: own for name, own in record.factors.items() if theirs and set(own) not in theirs}


def diff(first: Record, second: Record) -> Difference:
    matched = match_latents(first, second)
    columns = [{v.name for v in record.variables if not v.latent} for record in (first, second)]
    twin = {name: name for name in columns[0] & columns[1]} | matched
    twinned = set(twin.values())
    edges, removed, added = _paired(first.edges, second.edges, twin)
    redirected, rebased = [], []
    for edge, other in edges:
        if edge.directed != other.directed or (edge.directed and twin[edge.source] != other.source):
            redirected.append((edge, other))
        elif edge.basis != other.basis:
            rebased.append((edge, other))
    one, two = ({"method": r.run.method, **r.run.settings} for r in (first, second))
    return Difference(
        (first.run.id, second.run.id),
        first.run.fingerprint == second.run.fingerprint,
        {key: (one.get(key), two.get(key)) for key in one | two if one.get(key) != two.get(key)},
        (first.fit, second.fit),
        matched,
        tuple(v.name for v in first.variables if v.name not in twin),
        tuple(v.name for v in second.variables if v.name not in twinned),
        removed,
        added,
        tuple(redirected),
        tuple(rebased),
        *_paired(first.covariances, second.covariances, twin)[1:],
        _factors_beyond(first, second),
        _factors_beyond(second, first),
    )
