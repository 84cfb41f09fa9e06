"""Algorithms on graphs that are given as each node's neighbours."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from math import comb

lazy import networkx as nx

Pair = tuple[str, str]
Neighbours = Mapping[str, Set[str]]


def neighbours_in(pairs: Iterable[Pair]) -> dict[str, set[str]]:
    near = defaultdict(set)
    for a, b in pairs:
        near[a].add(b)
        near[b].add(a)
    return near


def extension(neighbours: Neighbours, parents: Neighbours) -> set[Pair]:
    """Directions that keep the known parents and add no collider, where there are any.

    This is Dor and Tarsi's peeling of sinks. When it is stuck, it peels the least bad one.
    """
    near = {v: set(others) for v, others in neighbours.items() if others}
    arrows = set()

    def unshielded(nodes: Set[str]) -> int:
        return comb(len(nodes), 2) - sum(len(near[u] & nodes) for u in nodes) // 2

    def faults(v: str) -> tuple[int, int]:
        children = sum(v in parents[u] for u in near[v])
        if children or near[v] <= parents[v]:
            return children, 0
        return 0, unshielded(near[v]) - unshielded(near[v] & parents[v])

    # Peeling in layers leaves the most central variable as the root.
    queue = sorted((faults(v), 0, v) for v in near)
    current = {entry[2]: entry for entry in queue}
    while queue:
        entry = heapq.heappop(queue)
        _, layer, sink = entry
        if current.get(sink) != entry:
            continue
        del current[sink]
        for parent in near.pop(sink):
            arrows.add((parent, sink))
            near[parent].remove(sink)
            current[parent] = (faults(parent), layer + 1, parent)
            heapq.heappush(queue, current[parent])
    return arrows


def blocks_at(neighbours: Neighbours) -> dict[str, list[frozenset[str]]]:
    """The biconnected components that each node belongs to."""
    blocks = defaultdict(list)
    graph = nx.Graph()
    edges = {(a, b) for a, others in neighbours.items() for b in others if a < b}
    twigs = {(a, b) for a, b in edges if len(neighbours[a]) == 1 or len(neighbours[b]) == 1}
    graph.add_edges_from(edges - twigs)  # most are twigs, each of which is a block
    for block in sorted(map(frozenset, [*twigs, *nx.biconnected_components(graph)]), key=sorted):
        for node in block:
            blocks[node].append(block)
    return blocks


def reached(neighbours: Neighbours, start: str) -> Iterator[tuple[str, str]]:
    """Each node that a path joins to `start`, nearest first, with the node before it."""
    seen, frontier = {start}, [(start, start)]
    for node, before in frontier:
        yield node, before
        fresh = sorted(neighbours[node] - seen)
        seen.update(fresh)
        frontier += ((other, node) for other in fresh)


def between(neighbours: Neighbours, ends: Collection[str]) -> set[str]:
    """The nodes on shortest paths from one of `ends` to the others."""
    came_from, missing = {}, set(ends)
    for node, before in reached(neighbours, min(ends)) if ends else ():
        came_from[node] = before
        missing.discard(node)
        if not missing:
            break
    passed: set[str] = set()
    for node in set(ends) - missing:
        while node not in passed:
            passed.add(node)
            node = came_from[node]
    return passed
