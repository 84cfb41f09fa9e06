"""The admissible ways to direct a graph's undirected edges."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice

from latentry.engine.model.graphs import Pair, neighbours_in, reached


def children_in(pairs: Iterable[Pair]) -> dict[str, set[str]]:
    children = defaultdict(set)
    for a, b in pairs:
        children[a].add(b)
    return children


def orientations(
    arrows: Collection[Pair], undirected: Sequence[Pair], first: Collection[Pair] | None = None
) -> Iterator[frozenset[Pair]]:
    """Those with no cycle, in which undirected edges collide no more than in the order given.

    With `first`, there is only one orientation of the other edges for each of these edges.
    """
    near = neighbours_in([*arrows, *undirected])
    order = sorted(_connected_order(undirected), key=lambda pair: pair not in (first or ()))

    def collisions(a: str, b: str, chosen: Sequence[Pair]) -> int:
        return sum(d == b and c not in near[a] for c, d in chosen)

    def completed(chosen: tuple[Pair, ...], spare: int) -> Iterator[frozenset[Pair]]:
        if len(chosen) == len(order):
            yield frozenset(chosen)
            return
        children = children_in([*arrows, *chosen])
        enough = 1 if first and len(chosen) + 1 == len(first) else None
        for a, b in (pair := order[len(chosen)], pair[::-1]):
            left = spare - collisions(a, b, chosen)
            if left >= 0 and all(v != a for v, _ in reached(children, b)):
                yield from islice(completed((*chosen, (a, b)), left), enough)

    return completed((), sum(collisions(*pair, order[:k]) for k, pair in enumerate(order)))


def _connected_order(pairs: Sequence[Pair]) -> list[Pair]:
    """Each pair touches an earlier one where it can, so that a dead end shows at once."""
    near = neighbours_in(pairs)
    place: dict[str, int] = {}
    for start in sorted(near):
        for node, _ in reached(near, start) if start not in place else ():
            place[node] = len(place)
    return sorted(pairs, key=lambda pair: sorted((place[end] for end in pair), reverse=True))
