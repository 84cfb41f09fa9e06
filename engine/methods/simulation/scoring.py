"""How well a result matches the true model, whatever it calls its latents."""

from collections.abc import Iterable, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass
from itertools import combinations
from typing import Protocol

import networkx as nx
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from latentry.engine.data.dataset import Array
from latentry.engine.model.model import Model

Arrow = tuple[str, str]


class FoundEdge(Protocol):
    @property
    def source(self) -> str: ...
    @property
    def target(self) -> str: ...
    @property
    def directed(self) -> bool: ...


@dataclass(frozen=True)
class Score:
    exact: bool  # the skeleton, with the arrows that data can reveal and no others
    skeleton: bool  # the true latents and adjacencies, and no others
    rcc: float  # the share of true clusters of measured variables that were found exactly
    adjacency_f1: float  # of all edges, without their directions
    latent_f1: float  # of the edges between latents, each with its identifiable direction or none
    arrows: int  # drawn on true edges between latents
    reversed: int  # those among them that point the wrong way


def identifiable_arrows(model: Model) -> set[Arrow]:
    """The arrows between latents that data can reveal (Hoyer et al., UAI 2008).

    They are those of colliders, those that touch a non-Gaussian latent, and what Meek's rules add.
    """
    dag = nx.DiGraph([edge for edge in model.edges if edge[1] in model.latents])
    skeleton = dag.to_undirected()
    known = {edge for edge in dag.edges if model.non_gaussian.intersection(edge)}
    for effect in dag:
        for one, other in combinations(dag.pred[effect], 2):
            if not skeleton.has_edge(one, other):
                known |= {(one, effect), (other, effect)}

    def follows(cause: str, effect: str) -> bool:
        """Whether the opposite arrow would lead to a cycle or a new collider."""
        beside = set(skeleton[cause]) - {effect}
        unlinked = beside - set(skeleton[effect])
        shared = [node for node in beside if (node, effect) in known]
        return (
            any((node, cause) in known for node in unlinked)
            or any((cause, node) in known for node in shared)
            or any(
                not skeleton.has_edge(*pair) and not all((n, cause) in known for n in pair)
                for pair in combinations(shared, 2)
            )
            or any((far, node) in known for far in unlinked for node in shared)
        )

    while added := [edge for edge in set(dag.edges) - known if follows(*edge)]:
        known.update(added)
    return known


def score(edges: Iterable[FoundEdge], model: Model) -> Score:
    edges = list(edges)
    name = _true_names([(edge.source, edge.target) for edge in edges], model)
    found = {(name[edge.source], name[edge.target]): edge.directed for edge in edges}
    measured, knowable = set(model.measured), identifiable_arrows(model)
    truth = {edge: edge in knowable or edge[1] in measured for edge in model.edges}

    def marks(graph: dict[Arrow, bool], without: AbstractSet[str]) -> set[object]:
        return {
            edge if directed else frozenset(edge)
            for edge, directed in graph.items()
            if without.isdisjoint(edge)
        }

    def clusters(graph: dict[Arrow, bool]) -> set[frozenset[str]]:
        near = nx.Graph(list(graph))
        groups = {frozenset(measured.intersection(near[node])) for node in set(near) - measured}
        return groups - {frozenset()}

    adjacency_f1 = f1({frozenset(edge) for edge in found}, {frozenset(edge) for edge in truth})
    drawn = [edge for edge, directed in found.items() if directed and measured.isdisjoint(edge)]
    backwards = sum(edge[::-1] in truth for edge in drawn)
    wanted = clusters(truth)
    return Score(
        exact=marks(found, set()) == marks(truth, set()),
        skeleton=adjacency_f1 == 1,
        rcc=len(clusters(found) & wanted) / len(wanted) if wanted else float(not clusters(found)),
        adjacency_f1=adjacency_f1,
        latent_f1=f1(marks(found, measured), marks(truth, measured)),
        arrows=sum(edge in truth for edge in drawn) + backwards,
        reversed=backwards,
    )


def f1(found: AbstractSet[object], true: AbstractSet[object]) -> float:
    return 1 - len(found ^ true) / max(len(found) + len(true), 1)


def _true_names(found: list[Arrow], model: Model) -> dict[str, str]:
    """Pair each found latent with the true one that lies as near to the same measured variables."""
    latents = sorted({name for edge in found for name in edge} - set(model.measured))
    costs = cdist(
        _profiles(found, latents, model.measured),
        _profiles(model.edges, model.latents, model.measured),
        "sqeuclidean",
    )
    names = {name: name for name in model.measured} | {name: f"extra {name}" for name in latents}
    for ours, theirs in zip(*linear_sum_assignment(costs), strict=True):
        names[latents[ours]] = model.latents[theirs]
    return names


def _profiles(edges: Sequence[Arrow], latents: Sequence[str], measured: Sequence[str]) -> Array:
    graph = nx.Graph(list(edges))
    profiles = np.zeros((len(latents), len(measured)))
    for row, latent in zip(profiles, latents, strict=True):
        steps = nx.shortest_path_length(graph, latent)
        row[:] = [0.25 ** steps.get(name, np.inf) for name in measured]
    return profiles
