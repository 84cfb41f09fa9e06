"""How often the clusters, adjacencies and directions of a run recur in other runs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

from latentry.engine.views.matching import match_latents
from latentry.engine.views.structure import Structure, natural
from latentry.store.record import Record
from latentry.text import Table, counted, page, percent

LEAST_SHARE = 0.1  # for reporting what the run lacks


class Sighting(NamedTuple):
    """One graph, in the names of the run."""

    clusters: dict[str, frozenset[str]]  # each latent's members
    pairs: set[frozenset[str]]
    arrows: set[tuple[str, str]]
    covariances: set[frozenset[str]]
    factors: set[frozenset[str]]  # each broad factor's columns


@dataclass(frozen=True)
class ClusterShare:
    latent: str | None  # None if the run has no such cluster
    members: tuple[str, ...]
    share: float


@dataclass(frozen=True)
class EdgeShare:
    source: str
    target: str
    directed: bool  # in the run
    adjacency: float
    forward: float  # the share with an arrow from source to target
    backward: float


@dataclass(frozen=True)
class CovarianceShare:
    source: str
    target: str
    share: float


@dataclass(frozen=True, repr=False)
class Stability:
    """Shares are of all the resamples: in one that failed, nothing recurs."""

    run: str
    resamples: int
    seed: int
    failed: int
    failures: dict[str, int]  # by cause
    same_skeleton: float
    same_graph: float
    clusters: tuple[ClusterShare, ...]
    edges: tuple[EdgeShare, ...]
    other_clusters: tuple[ClusterShare, ...]
    other_edges: tuple[EdgeShare, ...]
    factors: tuple[ClusterShare, ...]
    covariances: tuple[CovarianceShare, ...]
    other_covariances: tuple[CovarianceShare, ...]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def marked(self, record: Record) -> Record:
        """The run's record, with these shares in it."""
        about = {"resamples": self.resamples, "failed": self.failed, "seed": self.seed}
        shares = {cluster.latent: cluster.share for cluster in self.clusters}
        return replace(
            record,
            run=replace(record.run, stability=about),
            variables=tuple(replace(v, stability=shares.get(v.name)) for v in record.variables),
            edges=tuple(
                replace(
                    edge,
                    adjacency_stability=share.adjacency,
                    direction_stability=share.forward if edge.directed else None,
                )
                for edge, share in zip(record.edges, self.edges, strict=True)
            ),
            covariances=tuple(
                replace(link, stability=each.share)
                for link, each in zip(record.covariances, self.covariances, strict=True)
            ),
        )

    def __repr__(self) -> str:
        heading = [
            f"Run {self.run}: {counted(self.resamples, 'resample')} with seed {self.seed},"
            f" of which {self.failed:,} failed.",
            f"The whole skeleton recurs in {percent(self.same_skeleton)},"
            f" and with the same arrows in {percent(self.same_graph)}.",
        ]
        lacking = f"not in the run, but in {percent(LEAST_SHARE)} of resamples or more"
        tables = [
            _cluster_table("Broad factors", self.factors),
            _cluster_table("Clusters", self.clusters),
            _edge_table("Edges", self.edges),
            _covariance_table("Covariances", self.covariances),
            _cluster_table(f"Clusters {lacking}", self.other_clusters),
            _edge_table(f"Edges {lacking}", self.other_edges),
            _covariance_table(f"Covariances {lacking}", self.other_covariances),
            Table("Failures", (), [[f"{n:,}", cause] for cause, n in self.failures.items()]),
        ]
        return page(heading, tables)


def _cluster_table(title: str, clusters: Sequence[ClusterShare]) -> Table:
    rows = [[c.latent or "", percent(c.share), ", ".join(c.members)] for c in clusters]
    return Table(title, ("", "Recurs", "Members"), rows, wraps=True).without_empty_columns()


def _edge_table(title: str, edges: Sequence[EdgeShare]) -> Table:
    rows = []
    for edge in edges:
        names, shares = [edge.source, edge.target], [edge.forward, edge.backward]
        if not edge.directed and names != sorted(names, key=natural):
            names, shares = names[::-1], shares[::-1]
        text = (" → " if edge.directed else " — ").join(names)
        rows.append([text, *map(percent, (edge.adjacency, *shares))])
    rows.sort(key=lambda row: natural(row[0]))
    return Table(title, ("", "Adjacent", "As →", "As ←"), rows)


def _covariance_table(title: str, shares: Sequence[CovarianceShare]) -> Table:
    rows = [[f"{each.source} ↔ {each.target}", percent(each.share)] for each in shares]
    return Table(title, ("", "Recurs"), rows)


def sight(run: Record, other: Record) -> Sighting:
    """A latent that matches none of the run's is named after its members, in brackets."""
    graph = Structure(other)
    names = {name: name for name, v in graph.variables.items() if not v.latent}
    names |= {theirs: ours for ours, theirs in match_latents(run, other).items()}

    def described(latent: str) -> str:
        members = graph.indicators(latent) or [names.get(v, "?") for v in graph.around[latent]]
        return f"[{', '.join(sorted(members))}]"

    return _sighting(other, {v: names.get(v) or described(v) for v in graph.variables})


def _sighting(record: Record, names: dict[str, str]) -> Sighting:
    graph = Structure(record)
    return Sighting(
        {
            names[latent]: frozenset(
                names[v] for v in graph.indicators(latent) or graph.around[latent]
            )
            for latent in graph.latents
        },
        {frozenset((names[e.source], names[e.target])) for e in record.edges},
        {(names[e.source], names[e.target]) for e in record.edges if e.directed},
        {frozenset((names[c.source], names[c.target])) for c in record.covariances},
        set(map(frozenset, record.factors.values())),
    )


def tally(run: Record, outcomes: Sequence[Sighting | str], seed: int) -> Stability:
    """An outcome that is text is the cause of a failure."""
    total, place = len(outcomes), {v.name: k for k, v in enumerate(run.variables)}
    own = _sighting(run, {name: name for name in place})
    seen = [outcome for outcome in outcomes if not isinstance(outcome, str)]
    failures = Counter(outcome for outcome in outcomes if isinstance(outcome, str))
    clusters = Counter(members for graph in seen for members in set(graph.clusters.values()))
    pairs = Counter(pair for graph in seen for pair in graph.pairs)
    arrows = Counter(arrow for graph in seen for arrow in graph.arrows)
    covariances = Counter(pair for graph in seen for pair in graph.covariances)
    factors = Counter(members for graph in seen for members in graph.factors)
    columns = {v.name for v in run.variables if not v.latent}

    def in_order(names: frozenset[str]) -> list[str]:
        return sorted(names, key=lambda name: (place.get(name, len(place)), name))

    def cluster(latent: str | None, members: frozenset[str]) -> ClusterShare:
        return ClusterShare(latent, tuple(in_order(members)), clusters[members] / total)

    def edge(a: str, b: str, directed: bool = False) -> EdgeShare:
        counts = pairs[frozenset((a, b))], arrows[a, b], arrows[b, a]
        return EdgeShare(a, b, directed, *(count / total for count in counts))

    def covariance(a: str, b: str) -> CovarianceShare:
        return CovarianceShare(a, b, covariances[frozenset((a, b))] / total)

    def others(counts: Counter[frozenset[str]], ours: set[frozenset[str]]) -> list[frozenset[str]]:
        common = (key for key in counts.keys() - ours if counts[key] / total >= LEAST_SHARE)
        return sorted(common, key=lambda key: (-counts[key], in_order(key)))

    def commoner_way(pair: frozenset[str]) -> EdgeShare:
        a, b = in_order(pair)
        return edge(b, a) if arrows[b, a] > arrows[a, b] else edge(a, b)

    return Stability(
        run.run.id,
        total,
        seed,
        failures.total(),
        dict(failures.most_common()),
        sum(graph.pairs == own.pairs for graph in seen) / total,
        sum((graph.pairs, graph.arrows) == (own.pairs, own.arrows) for graph in seen) / total,
        tuple(cluster(*item) for item in own.clusters.items()),
        tuple(edge(e.source, e.target, e.directed) for e in run.edges),
        tuple(cluster(None, members) for members in others(clusters, set(own.clusters.values()))),
        tuple(
            commoner_way(pair)
            for pair in others(pairs, own.pairs)
            # A new latent's edges to its columns would only repeat its cluster.
            if pair <= place.keys() or pair.isdisjoint(columns)
        ),
        tuple(
            ClusterShare(name, tuple(members), factors[frozenset(members)] / total)
            for name, members in run.factors.items()
        ),
        tuple(covariance(link.source, link.target) for link in run.covariances),
        tuple(covariance(*in_order(pair)) for pair in others(covariances, own.covariances)),
    )
