"""Measured stand-ins for latents (Proposition 5), by trek separation.

A branch of a latent is a part of the graph that every trek to the rest must leave through the
latent. Each branch gives one signal, which is a multiple of the latent plus noise of its own.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array

from latentry.engine.data.dataset import Array
from latentry.engine.model.graphs import Neighbours, Pair, blocks_at, neighbours_in, reached
from latentry.engine.model.model import Model
from latentry.engine.oracles.evidence import Evidence
from latentry.engine.stats.one_factor import one_factor
from latentry.engine.stats.solution import Indices

Block = frozenset[str]


def by_weight(weights: Array) -> Indices:
    """The columns that have any weight, the heaviest first."""
    (used,) = weights.nonzero()
    return used if len(used) < 2 else used[(-abs(weights[used])).round(9).argsort(kind="stable")]


@dataclass(frozen=True, eq=False)
class Signal:
    """A weighted sum of columns, with unit variance."""

    weights: Array
    image: Array  # its correlation with every column

    @cached_property
    def heaviest(self) -> list[int]:
        """The first few columns."""
        return list(by_weight(self.weights)[:4].tolist())


def correlations(left: Sequence[Signal], right: Sequence[Signal]) -> Array:
    if not left:
        return np.empty((0, len(right)))
    weights = np.array([s.weights for s in left])
    sparse = csr_array(weights) if weights.size > 100_000 else weights  # most have few columns
    product: Array = sparse @ np.array([s.image for s in right]).T
    return product


class Skeleton:
    """An undirected graph, cut into its biconnected blocks."""

    def __init__(self, near: Neighbours) -> None:
        self.near, self.blocks = dict(near), blocks_at(near)
        self._reach: dict[tuple[str, Block], frozenset[str]] = {}

    def beyond(self, node: str, block: Block) -> frozenset[str]:
        """All that lies in one of a node's blocks, or on its far side."""
        if (node, block) not in self._reach:
            members = block - {node}
            onward = (self.beyond(v, b) for v in members for b in self.blocks[v] if b != block)
            self._reach[node, block] = members.union(*onward)
        return self._reach[node, block]


class Composer:
    """Makes signals, and gives the same object for the same recipe."""

    def __init__(self, evidence: Evidence) -> None:
        unit = np.eye(len(evidence.ids))
        self.columns = {
            v: Signal(unit[k], evidence.correlation[k]) for v, k in evidence.index.items()
        }
        self.skeleton = Skeleton({})  # of the latest graph
        self._listed = list(self.columns.values())
        self._factors: dict[tuple[Signal, ...], tuple[Array, Array]] = {}
        self._made: dict[tuple[object, ...], Signal] = {}
        self._splits: dict[tuple[object, ...], list[Signal]] = {}

    def _anchor(self, parts: Sequence[Signal]) -> list[Signal]:
        """The column outside the parts that they know best, if any is of use."""
        pull = sum(part.image**2 * 1.0 for part in parts) * ~np.any([p.weights for p in parts], 0)
        return [self._listed[int(pull.argmax())]] if pull.max() > 0.04 else []

    def _factor(self, parts: tuple[Signal, ...]) -> tuple[Array, Array]:
        if parts not in self._factors:
            known = [*parts, *(self._anchor(parts) if len(parts) < 3 else [])]
            loadings, unique = one_factor(correlations(known, known))
            self._factors[parts] = loadings[: len(parts)], unique[: len(parts)]
        return self._factors[parts]

    def _sum(self, recipe: tuple[object, ...], parts: Sequence[Signal], shares: Array) -> Signal:
        weights = shares @ np.array([part.weights for part in parts])
        image = shares @ np.array([part.image for part in parts])
        scale = np.sqrt(weights @ image)
        return self._made.setdefault(recipe, Signal(weights / scale, image / scale))

    def pooled(self, parts: Sequence[Signal], among: Sequence[Signal] | None = None) -> Signal:
        """The best measure of what independent signals share, weighted as `among` suggests."""
        if len(parts) == 1:
            return parts[0]
        whole = tuple(among or parts)
        if (recipe := (tuple(parts), whole)) in self._made:
            return self._made[recipe]
        loadings, unique = self._factor(whole)
        return self._sum(recipe, parts, (loadings / unique)[[whole.index(p) for p in parts]])

    def reliability(self, parts: Sequence[Signal]) -> float:
        """The share of their pooled signal's variance that is the latent's."""
        loadings, unique = self._factor(tuple(parts))
        return 1 - 1 / float(1 + (loadings**2 / unique).sum())

    def dependent_sum(self, parts: Sequence[Signal]) -> Signal:
        """The best measure of the one latent through which dependent signals reach the rest."""
        if len(parts) == 1:
            return parts[0]
        if (recipe := (tuple(parts),)) in self._made:
            return self._made[recipe]
        if not (anchor := self._anchor(parts)):
            return self.pooled(parts)
        within = correlations(parts, parts) + 1e-10 * np.eye(len(parts))
        shares = np.linalg.solve(within, correlations(parts, anchor)).astype(float)
        return self._sum(recipe, parts, shares[:, 0])

    def split(self, parts: Sequence[Signal], count: int = 2) -> list[Signal]:
        """At most `count` disjoint composites of about equal worth, the best first."""
        if (key := (count, *parts)) not in self._splits:
            self._splits[key] = self._heaps(parts, count)
        return self._splits[key]

    def _heaps(self, parts: Sequence[Signal], count: int) -> list[Signal]:
        loadings, unique = self._factor(tuple(parts))
        worth = (loadings**2 / unique).tolist()
        heaps: list[list[Signal]] = [[] for _ in parts[:count]]
        totals = [0.0] * len(heaps)
        for k in sorted(range(len(parts)), key=lambda k: -round(worth[k], 7)):
            lightest = totals.index(min(totals))
            heaps[lightest].append(parts[k])
            totals[lightest] += worth[k]
        order = sorted(range(len(heaps)), key=lambda k: -round(totals[k], 7))
        return [self.pooled(heaps[k], parts) for k in order]


class Surrogates:
    """The branches of one graph. `ties` are pairs that may be dependent without an edge."""

    def __init__(self, composer: Composer, graph: Model, ties: Iterable[Pair] = ()) -> None:
        self.composer, self.graph = composer, graph
        near = neighbours_in((*graph.edges, *graph.covariances, *ties))
        # No trek passes through an item, so one with several ties joins nothing to anything.
        self._shared = {v: near.pop(v) for v in list(near) if self._is_item(v) and len(near[v]) > 1}
        self._children = {v: sorted(own & self._shared.keys()) for v, own in near.items()}
        for a, b in (pair for v in graph.core for pair in combinations(graph.parents[v], 2)):
            near[a].add(b)
            near[b].add(a)
        self._near = defaultdict(set, {v: own.difference(self._shared) for v, own in near.items()})
        if self._near != composer.skeleton.near:  # directing an edge seldom changes it
            composer.skeleton = Skeleton(self._near)
        self._blocks, self._beyond = composer.skeleton.blocks, composer.skeleton.beyond
        self._territories: dict[str, list[tuple[Block, frozenset[str]]]] = {}
        self._islands: dict[str, tuple[set[str], set[str]]] = {}
        self._signals: dict[tuple[str, Block, bool], Signal | None] = {}

    def _is_item(self, variable: str) -> bool:
        return variable in self.composer.columns and variable not in self.graph.core

    def _branch(self, latent: str, block: Block, downward: bool) -> Signal | None:
        key = latent, block, downward
        if key not in self._signals:
            parts = []
            if not (downward and self.graph.parents[latent] & block):
                for member in sorted(block - {latent}):
                    blocks = [other for other in self._blocks[member] if other != block]
                    if own := self._through(member, blocks, downward):
                        parts.append(self.composer.pooled(own))
            self._signals[key] = self.composer.dependent_sum(parts) if parts else None
        return self._signals[key]

    def _through(self, variable: str, blocks: list[Block], downward: bool) -> list[Signal]:
        if variable in self.composer.columns:
            return [self.composer.columns[variable]]
        return [own for block in blocks if (own := self._branch(variable, block, downward))]

    def branches(
        self,
        variable: str,
        apart: Collection[str] = (),
        downward: bool = False,
        given: Collection[str] = (),
    ) -> list[Signal]:
        """Its branches that hold none of `apart`, and if `downward` no known parent either.

        A column is its own one branch. An item may also depend on the variables that are `given`.
        """
        if variable in self.composer.columns:
            return [self.composer.columns[variable]]
        others = set(apart).union(*[self._shared[v] for v in apart if v in self._shared])
        if variable not in self._territories:
            blocks = self._blocks[variable]
            self._territories[variable] = [(b, self._beyond(variable, b)) for b in blocks]
        free = [b for b, beyond in self._territories[variable] if others.isdisjoint(beyond)]
        own = self._through(variable, free, downward)
        if not self._children.get(variable):
            return own
        return own + self._shared_branches(variable, set(apart), set(given))

    def _shared_branches(self, latent: str, apart: set[str], given: set[str]) -> list[Signal]:
        """Its items with further ties, where those start no trek to the other surrogates."""
        groups: list[tuple[set[str], list[str]]] = []  # what some items share, and those items
        for item in (v for v in self._children.get(latent, ()) if v not in apart):
            sources = self._sources(item, latent, apart, given)
            if sources is not None:
                joined = [group for group in groups if group[0] & sources]
                groups = [group for group in groups if group not in joined]
                sources = sources.union(*(shared for shared, _ in joined))
                groups.append((sources, sorted([item, *(v for _, own in joined for v in own)])))
        columns = self.composer.columns
        return [self.composer.dependent_sum([columns[v] for v in items]) for _, items in groups]

    def _sources(self, item: str, latent: str, apart: set[str], given: set[str]) -> set[str] | None:
        """All else that the item's treks reach. None if one reaches another surrogate."""
        sources = {item}
        for tie in self._shared[item] - {latent} - given:
            if self._is_item(tie):  # correlated errors: of two rival surrogates, one may serve
                rival = tie in apart or not apart.isdisjoint(self.graph.parents[tie])
                first = crc32("".join(sorted((item, tie))).encode()) % 2 == (item < tie)
                if rival and (tie in apart or not first):
                    return None
                sources.add(tie)
                continue
            island, touched = self._island(tie)
            if latent in island or not apart.isdisjoint(touched):
                return None
            sources |= island
        return sources

    def _island(self, variable: str) -> tuple[set[str], set[str]]:
        """All that paths join to it, and that with whatever shares an item with any of them."""
        if variable not in self._islands:
            island = {node for node, _ in reached(self._near, variable)}
            fed = (self._shared[v] for node in island for v in self._children.get(node, ()))
            self._islands |= dict.fromkeys(island, (island, island.union(*fed)))
        return self._islands[variable]
