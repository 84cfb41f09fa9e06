"""The layout of a picture without items. It has layers only if every edge is an arrow."""

from cmath import phase, rect
from collections.abc import Iterator, Sequence
from itertools import combinations
from math import inf, pi, sqrt

from latentry.engine.views.pictures.graphviz import positions
from latentry.engine.views.pictures.routing import Router, bends, bent, walk
from latentry.engine.views.pictures.scene import Line, Node, Point, Scene

SCREEN = 590 + 385j  # what a small window shows at full size
_CLEARANCE, _SHORTEST, _STEP = 12, 75, 120
_TRIES = 80  # shared among the nodes, so that a small graph is laid out many times


def lay_out_network(scene: Scene, on_one_screen: bool = False) -> None:
    nodes, lines = scene.nodes, [line for line in scene.lines if not line.passing]
    if len(nodes) > 1:
        padding, slack = (_CLEARANCE, 1.7) if on_one_screen else (95, 1.6)
        area = slack * sum((node.width + padding) * (node.height + padding) for node in nodes)
        few = min(sqrt(len(nodes) / (4 if on_one_screen else 10)), 1)
        size = SCREEN * max(sqrt(area / (SCREEN.real * SCREEN.imag)), few)
        step = inf if on_one_screen else _STEP + max(node.width for node in nodes)
        layouts = [_fitted(nodes, places, size, step) for places in _candidates(nodes, lines)]
        _move(nodes, min(layouts, key=lambda places: _clutter(nodes, lines, places)))
    router = Router(nodes)
    for line in scene.lines:
        choices = bends(line.source.at, line.target.at, line.kind != "covariance")
        router.lead(line, choices[:7] if on_one_screen else choices)
    router.label(scene.lines, keep_crowded=not on_one_screen)


def _move(nodes: Sequence[Node], places: Sequence[Point]) -> None:
    for node, place in zip(nodes, places, strict=True):
        node.at = place


def _candidates(nodes: Sequence[Node], lines: Sequence[Line]) -> Iterator[list[Point]]:
    index = {node: k for k, node in enumerate(nodes)}
    pairs = [(index[line.source], index[line.target]) for line in lines]
    arrows = [pair for pair, line in zip(pairs, lines, strict=True) if line.tips == 1]
    if arrows and all(line.tips for line in lines):
        layered = positions(len(nodes), arrows, "dot")
        yield [complex(place.imag, place.real) for place in layered]
        yield layered
    order = walk(nodes, lines)
    turn = 2 * pi / len(nodes)
    ring = [
        rect(len(nodes), pi + turn * (order.index(node) + 0.5 * (len(nodes) > 2))) for node in nodes
    ]
    yield _turned(ring, arrows) if arrows else ring
    for seed in range(1, 1 + min(len(pairs), max(_TRIES // len(nodes), 1), 8)):
        yield _turned(positions(len(nodes), pairs, "neato", seed), arrows)


def _turned(places: list[Point], arrows: Sequence[tuple[int, int]]) -> list[Point]:
    """So that the arrows run to the right or, with none, so that it is wider than tall."""
    middle = sum(places) / len(places)
    flow = sum(places[b] - places[a] for a, b in arrows)
    spread = sum((place - middle) ** 2 for place in places)
    decided = abs(flow) > 0.5 * sum(abs(places[b] - places[a]) for a, b in arrows)
    return [place * rect(1, -phase(flow) if decided else -phase(spread) / 2) for place in places]


def _fitted(nodes: Sequence[Node], places: list[Point], size: Point, step: float) -> list[Point]:
    """Stretched to the size, by at most `step`, with nodes that touch pushed apart."""
    axes = [[p.real for p in places], [p.imag for p in places]]
    halves = [[node.width / 2 for node in nodes], [node.height / 2 for node in nodes]]
    longest, limits = max(max(axis) - min(axis) for axis in axes) or 1, (size.real, size.imag)
    for axis, half, limit in zip(axes, halves, limits, strict=True):
        low, extent = min(axis), max(axis) - min(axis)
        stretch = min((limit - 2 * max(half)) / max(extent, longest / 6), step)
        axis[:] = [limit / 2 + (value - low - extent / 2) * stretch for value in axis]
    for _ in range(200):
        touched = False
        for i, j in combinations(range(len(nodes)), 2):
            if (
                wide := halves[0][i] + halves[0][j] + _CLEARANCE - abs(axes[0][i] - axes[0][j])
            ) < 1:
                continue
            if (
                tall := halves[1][i] + halves[1][j] + _CLEARANCE - abs(axes[1][i] - axes[1][j])
            ) < 1:
                continue
            touched, k = True, int(tall < 1.5 * wide)
            axis, half = axes[k], halves[k]
            push = (tall if k else wide) * (0.6 if axis[i] < axis[j] else -0.6)
            for n, by in ((i, -push), (j, push)):
                axis[n] = min(max(axis[n] + by, half[n]), limits[k] - half[n])
        if not touched:
            break
    return list(map(complex, *axes, strict=True))


def _clutter(nodes: Sequence[Node], lines: Sequence[Line], places: list[Point]) -> float:
    _move(nodes, places)
    router = Router(nodes)
    overlaps = sum(a.box.overlap(b.box) > 0 for a, b in combinations(nodes, 2))
    hits = sum(router.obstacles(e, bent(e.source.at, e.target.at, 0)) for e in lines)
    crossings = sum(_cross(*pair) for pair in combinations(lines, 2))
    short = sum(max(1 - _length(line) / _SHORTEST, 0) for line in lines)
    return 50 * overlaps + 2 * hits + crossings + 5 * short


def _length(line: Line) -> float:
    way = line.target.at - line.source.at
    across, down = abs(way.real) / (abs(way) or 1), abs(way.imag) / (abs(way) or 1)
    return (
        abs(way)
        - sum(n.width * across**2 + n.height * down**2 for n in (line.source, line.target)) / 2
    )


def _cross(one: Line, other: Line) -> bool:
    def parts(line: Line, ends: Line) -> bool:
        way = (line.target.at - line.source.at).conjugate()
        sides = [((node.at - line.source.at) * way).imag for node in (ends.source, ends.target)]
        return sides[0] * sides[1] < -1e-6

    return parts(one, other) and parts(other, one)
