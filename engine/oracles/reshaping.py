"""The skew oracle: third moments tell apart small graphs whose covariances are all but alike."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import combinations

import numpy as np

from latentry.engine.data.dataset import Array
from latentry.engine.model.model import Model
from latentry.engine.oracles.amendments import amendments, bypassing, pivots, turns
from latentry.engine.oracles.evidence import Evidence, critical
from latentry.engine.oracles.length import price_of_links
from latentry.engine.oracles.questions import Answer, Finding, Verdict, untestable
from latentry.engine.oracles.revision import PRECISION, Terms, difference
from latentry.engine.oracles.sketches import TIE, Shape, fans, shape_of
from latentry.engine.stats.fitting import fit
from latentry.engine.stats.mixture import Links, Mixture, ties

OFFERED = 6


def _kind(links: Links) -> object:
    """The edges and the colliders, which all orders of one graph share."""
    cells = np.argwhere(links).tolist()
    edges = frozenset(map(frozenset, cells))
    meeting = ((c, a, b) for (c, a), (d, b) in combinations(cells, 2) if c == d)
    return edges, frozenset(trio for trio in meeting if frozenset(trio[1:]) not in edges)


def _thin(mixture: Mixture) -> int:
    """How many sources a curve could mimic. The rules for thin latents have tests against that."""
    links, columns = mixture.links, mixture.data.columns
    degrees, items = (links | links.T).sum(axis=0), links[:columns].sum(axis=0)
    thin = (degrees < 3) | ((degrees < 4) & (items < 2))
    of_items = sum(not links[:, ends].any() for ends in ties(links, columns).values())
    return int(thin[columns:].sum()) - of_items


def _named(mixture: Mixture, prefix: str) -> Mixture:
    """With its latents in the order that a model has them in: known ones, new ones, and ties."""
    names = [v if v.isalnum() else f"{prefix}{k:02}" for k, v in enumerate(mixture.names)]
    for k, ends in ties(mixture.links, mixture.data.columns).items():
        names[k] = TIE + "".join(sorted(names[end] for end in ends))
    columns = mixture.data.columns
    order = sorted(range(columns, len(names)), key=lambda k: (not names[k].isalnum(), names[k]))
    return replace(mixture, names=tuple(names)).ordered([*range(columns), *order])


def is_plain_tree(graph: Model) -> bool:
    """Whether it has no ring, no column among its causes, and no thin latent."""
    rings = (block for blocks in graph.blocks.values() for block in blocks if len(block) > 2)
    thin = (v for v, near in graph.core.items() if len(near) > 1 and len(graph.neighbours[v]) < 4)
    return len(graph.core) == len(graph.latents) and not any(rings) and not any(thin)


class Reshaping:
    """A graph is judged in the order of its edges that suits the moments best.

    `starts` gains the second moments of each candidate, from which its covariances are fitted.
    """

    def __init__(self, evidence: Evidence, sources: Mixture, starts: dict[Shape, Array]) -> None:
        self._evidence, self._sources, self._starts = evidence, sources, starts
        self._known: dict[object, Mixture] = {}

    def _price(self, links: Links) -> float:
        return price_of_links(self._evidence, links)

    def _length(self, mixture: Mixture) -> float:
        return round(mixture.surprise + self._price(mixture.links), 1)

    def _lead(self, revised: Mixture, present: Mixture) -> float:
        saved = self._price(present.links) - self._price(revised.links)
        saved = min(saved, self._evidence.constants["most-saving-of-an-amendment"])
        return round(present.surprise - revised.surprise + saved, 1)

    def _best(self, starts: Iterable[Mixture]) -> list[Mixture]:
        """The few that promise most once they are pruned, fitted and from the shortest."""
        pruned = sorted(
            (each.fitted(2, 3).pruned(self._price) for each in starts), key=lambda e: e[0]
        )
        found: dict[bytes, Mixture] = {}
        for _, each in pruned:
            while len(idle := np.flatnonzero(each.links.sum(axis=0)[each.data.columns :] < 2)):
                latent = each.data.columns + int(idle[0])
                each = each.without(latent, bypassing(each.links, latent))
            if (key := each.links.tobytes()) not in found:
                found[key] = each.fitted()
            if len(found) == OFFERED:
                break
        return sorted(found.values(), key=self._length)

    def _descended(self, start: Mixture, near: Callable[[Mixture], list[Mixture]]) -> Mixture:
        while (best := min([start, *near(start)], key=self._length)) is not start:
            start = best
        return start

    def _amended(self, mixture: Mixture) -> list[Mixture]:
        return self._best(amendments(mixture, self._price))

    @cached_property
    def _decomposed(self) -> Mixture:
        """All the sources, each as a sparse sum of those beneath it."""
        nested = self._descended(self._sources, lambda each: self._best([each, *pivots(each)]))
        return self._descended(nested, self._amended)

    def _of(self, graph: Model) -> Mixture:
        ids, tied = self._evidence.ids, {TIE + a + b: (a, b) for a, b in graph.covariances}
        names = (*ids, *graph.latents, *sorted(tied))
        links = np.zeros((len(names),) * 2, bool)
        for a, b in (*graph.dag, *((tie, v) for tie, ends in tied.items() for v in ends)):
            links[names.index(b), names.index(a)] = True
        if (kind := _kind(links)) not in self._known:

            def orders(mixture: Mixture) -> list[Mixture]:
                return [t.fitted() for t in turns(mixture) if _kind(t.links) == kind]

            self._known[kind] = self._descended(self._started(graph, names, links), orders)
        return replace(self._known[kind], names=names)

    def _started(self, graph: Model, names: tuple[str, ...], links: Links) -> Mixture:
        """From the fit of the covariances, with a faint source for each tie."""
        evidence = self._evidence
        fitted = fit(graph, evidence.ids, evidence.correlation, PRECISION / evidence.rows)
        moments = fitted.moments.moments
        spread, count = np.sqrt(moments.diagonal()), len(moments)
        ends = links[:count, count:] * spread[:, None] / 10
        covariance = np.block([[moments + ends @ ends.T, ends], [ends.T, np.eye(len(ends.T))]])
        none = np.zeros(links.shape)
        bare = Mixture(self._sources.data, names, links, none, none[0], none[0])
        return bare.regressed(links, covariance).fitted()

    def candidates(self, graph: Model, excused: float) -> Iterator[Finding]:
        """Graphs one change away. Where none is shorter, a fresh one too."""
        present = self._of(graph)
        thin, present_kind = _thin(present), _kind(present.links)
        found = [each for each in self._amended(present) if _thin(each) <= thin]
        bar = self._evidence.constants["lead-of-an-amendment"] + excused
        stuck = not any(self._lead(each, present) > bar and self._fits(each) for each in found)
        if stuck and _thin(self._decomposed) <= thin:
            found.append(self._decomposed)
        for number, each in enumerate(found):
            named = _named(each, prefix := f"?{number:02}")
            known = self._known.setdefault(kind := _kind(named.links), named)
            self._known[kind] = min(known, named, key=self._length)
            if kind != present_kind:
                cells = np.argwhere(named.links.T).tolist()
                arrows = [(named.names[a], named.names[b]) for a, b in cells]
                nodes = [v for v in named.names if not v.startswith(TIE)]
                shape = shape_of((arrow for arrow in arrows if arrow[0] in nodes), nodes)
                self._starts[shape] = named.covariance[: len(nodes), : len(nodes)]
                yield from fans(prefix, arrows)

    def _fits(self, mixture: Mixture) -> bool:
        level = self._evidence.at("skew-fits", Model(), latents=False).level
        return mixture.chi_square < critical(level, max(mixture.df, 1))

    def present_suits_skew(
        self, graph: Model, excused: float, add: Terms = (), remove: Terms = (), lead: float = 0
    ) -> Answer:
        revised = self._of(graph.revised(*difference(graph, add, remove)))
        if not self._fits(revised):
            return untestable("the revised graph does not explain the third moments")
        found = round(self._lead(revised, self._of(graph)) - excused, 1)
        verdict: Verdict = "fails" if found > lead else "holds"
        return Answer(verdict, found, threshold=lead, rows=self._evidence.rows, strength=found)
