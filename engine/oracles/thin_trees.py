"""A screen for a tree of latents in which several have only three neighbours.

Covariances barely tell such a tree from many other graphs, so a search by them ends in any one.
"""

from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np
lazy import networkx as nx

from latentry.engine.model.graphs import Pair
from latentry.engine.model.model import Model
from latentry.engine.oracles.evidence import Evidence
from latentry.engine.oracles.questions import Finding
from latentry.engine.oracles.surrogates import Composer, Surrogates, correlations


def tree_candidates(evidence: Evidence, present: Surrogates) -> Iterator[Finding]:
    """Each latent with its neighbours, if the graph is no tree and the tree has more latents."""
    graph, composer = present.graph, present.composer
    links = nx.Graph([*graph.edges, *graph.covariances])
    if not 4 < len(graph.measured) <= evidence.constants["most-columns-to-sketch"]:
        return
    if nx.is_tree(links) or not nx.is_connected(links):
        return
    binary = list(_joined(composer, graph.measured, evidence.rows))
    surrogates, tree = Surrogates(composer, _model(binary, composer)), nx.Graph(binary)
    inner = [(a, b) for a, b in binary if b not in composer.columns]
    alike = [edge for edge in inner if _shared(surrogates, *edge) > evidence.constants["one-twig"]]
    for group in nx.connected_components(nx.Graph(alike)):
        tree = nx.relabel_nodes(tree, dict.fromkeys(group, min(group)))
    latents = sorted(tree.nodes - composer.columns.keys())
    for latent in latents if len(latents) > len(graph.latents) else ():
        yield Finding("twig", (latent, *sorted(tree[latent].keys() - {latent})), 0.0)


def _joined(composer: Composer, columns: Sequence[str], rows: float) -> Iterator[Pair]:
    """Neighbour joining (Saitou and Nei, 1987) on the distances -log |r|, with pooled signals."""
    tops = {v: composer.columns[v] for v in columns}
    for latent in (f"?{k}" for k in count(2)):
        names, signals = list(tops), list(tops.values())
        if len(tops) == 3:
            yield from ((latent, v) for v in names)
            return
        distance = -np.log(np.maximum(np.abs(correlations(signals, signals)), rows**-0.5))
        totals = distance.sum(axis=0)
        merit = (len(tops) - 2) * distance - totals - totals[:, None]
        np.fill_diagonal(merit, np.inf)
        pair = [names[k] for k in divmod(int(merit.round(9).argmin()), len(tops))]
        yield from ((latent, v) for v in pair)
        tops[latent] = composer.pooled([tops.pop(v) for v in pair])


def _model(edges: Sequence[Pair], composer: Composer) -> Model:
    links = [("arrow" if b in composer.columns else "edge", a, b) for a, b in edges]
    return Model.stated({*links, *(("latent", a) for a, _ in edges)})


def _shared(surrogates: Surrogates, a: str, b: str) -> float:
    """The squared correlation of two adjacent latents, from the two other branches of each."""
    left, right = surrogates.branches(a, {b}), surrogates.branches(b, {a})
    r = correlations([*left, *right], [*left, *right])
    return float(np.sqrt(abs(r[:2, 2:].prod())) / max(abs(r[0, 1] * r[2, 3]), 1e-12))
