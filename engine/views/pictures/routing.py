"""Lead lines around the nodes, and put each label where it covers least."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, product

from latentry.engine.views.pictures.scene import Box, Line, Node, Point, along

HEAD = 9.0  # an arrowhead's length
_CELL, _FINE_CELL = 80, 10
_BENDS = [side * size for size in (22, 42, 66, 95, 130, 180) for side in (1, -1)]
_LABEL_PLACES = (0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74, 0.18, 0.82, 0.12, 0.88)

Curve = list[Point]


def _cells(box: Box, size: int) -> Iterator[tuple[int, int]]:
    x, y = box.middle.real, box.middle.imag
    across = range(int((x - box.width / 2) // size), int((x + box.width / 2) // size) + 1)
    down = range(int((y - box.height / 2) // size), int((y + box.height / 2) // size) + 1)
    return product(across, down)


def _samples(curve: Curve, spacing: float) -> list[Point]:
    count = min(int(abs(curve[3] - curve[0]) / spacing) + 6, 120)
    return [along(curve, k / count) for k in range(count + 1)]


def bent(a: Point, b: Point, by: float) -> Curve:
    step = (b - a) / 3
    aside = by * 1j * step / (abs(step) or 1)
    return [a, a + step + aside, b - step + aside, b]


def bends(a: Point, b: Point, straight: bool = True) -> list[Curve]:
    return [bent(a, b, by) for by in [0] * straight + _BENDS]


class Router:
    def __init__(self, nodes: Iterable[Node]) -> None:
        self._nodes: dict[tuple[int, int], list[Node]] = defaultdict(list)
        self._taken: dict[tuple[int, int], list[Box]] = defaultdict(list)
        for node in nodes:
            for cell in _cells(Box(node.at, node.width + 16, node.height + 16), _CELL):
                self._nodes[cell].append(node)
                self._taken[cell].append(node.box)

    def obstacles(self, line: Line, curve: Curve) -> int:
        met = {
            node
            for point in _samples(curve, 14)
            for node in self._nodes.get((int(point.real // _CELL), int(point.imag // _CELL)), ())
            if node.holds(point, 6)
        }
        return len(met - {line.source, line.target})

    def lead(self, line: Line, choices: Sequence[Curve]) -> None:
        """By the first of these curves that meets no node, or else the one that meets fewest."""
        clear = next((curve for curve in choices if not self.obstacles(line, curve)), None)
        curve = clear or min(choices, key=lambda curve: self.obstacles(line, curve))
        start, end = (_rim(c, n, 1) for c, n in ((curve, line.source), (curve[::-1], line.target)))
        end = 1 - end
        if line.tips:
            tip, end = along(curve, end), 1 - _rim(curve[::-1], line.target, 1, HEAD)
            line.heads.append((along(curve, end), tip))
        if line.tips == 2:
            tip, start = along(curve, start), _rim(curve, line.source, 1, HEAD)
            line.heads.append((along(curve, start), tip))
        line.points = _part(curve, start, max(end, start))

    def label(self, lines: Sequence[Line], keep_crowded: bool = True) -> None:
        """Labels that already have a place keep it."""
        crossed = {line: self._crossed(line) for line in lines}
        ink = Counter(cell for cells in crossed.values() for cell in cells)
        for line in sorted(lines, key=lambda line: (line.label_at is None, -abs(line.weight))):
            if not line.label:
                continue
            if line.label_at is None:
                costs = [
                    (
                        5 * self._covered(box)
                        + 12 * sum(ink[c] - (c in crossed[line]) for c in _cells(box, _FINE_CELL))
                        + cost,
                        box,
                    )
                    for cost, box in _label_boxes(line)
                ]
                box = min(costs, key=lambda choice: choice[0])[1]
                if self._covered(box) > 10 and not keep_crowded:
                    continue
                line.label_at = box.middle
            box = line.label_box(line.label_at)
            for cell in _cells(box, _CELL):
                self._taken[cell].append(box)

    def _covered(self, box: Box) -> float:
        near = {other for cell in _cells(box, _CELL) for other in self._taken.get(cell, ())}
        return sum(sorted(box.overlap(other) for other in near))

    def _crossed(self, line: Line) -> set[tuple[int, int]]:
        points = _samples(line.points[:4], _FINE_CELL * 0.7)
        return {(int(p.real // _FINE_CELL), int(p.imag // _FINE_CELL)) for p in points}


def _label_boxes(line: Line) -> Iterator[tuple[float, Box]]:
    """On the line or beside it, each with a cost. A short line would vanish under its label."""
    curve = line.points[:4]
    for rank, t in enumerate(_LABEL_PLACES):
        at = along(curve, t)
        box = line.label_box(at)
        way = along(curve, t + 0.01) - along(curve, t - 0.01)
        way /= abs(way) or 1
        hidden = min(box.width / (abs(way.real) or 1e-9), box.height / (abs(way.imag) or 1e-9))
        room = min(abs(at - curve[0]), abs(at - curve[3])) - hidden / 2
        yield 3 * rank + 25 * max(14 - room, 0), box
        aside = (abs(way.imag) * box.width + abs(way.real) * box.height) / 2 + 2
        for side in (-1j, 1j):
            yield 3 * rank + 45, box._replace(middle=at + side * way * aside)


def _rim(curve: Curve, node: Node, margin: float, beyond: float = 0) -> float:
    """Where a curve that starts in a node has left it, and gone `beyond` so far."""

    def inside(t: float) -> bool:
        point = along(curve, t)
        return abs(point - rim) < beyond if beyond else node.holds(point, margin)

    least = _rim(curve, node, margin) if beyond else 0.0
    rim, low, high = along(curve, least), least, 0.9
    for _ in range(16):
        middle = (low + high) / 2
        low, high = (middle, high) if inside(middle) else (low, middle)
    return high


def _part(curve: Curve, start: float, end: float) -> Curve:
    def blossom(*times: float) -> Point:
        points = curve
        for t in times:
            points = [a + (b - a) * t for a, b in pairwise(points)]
        return points[0]

    return [blossom(*[start] * (3 - k), *[end] * k) for k in range(4)]


def walk(nodes: Sequence[Node], lines: Iterable[Line]) -> list[Node]:
    """Depth first, so that joined nodes lie near each other. Earlier nodes are preferred."""
    near: dict[Node, set[Node]] = {node: set() for node in nodes}
    for line in lines:
        if line.source in near and line.target in near:
            near[line.source].add(line.target)
            near[line.target].add(line.source)
    place = {node: k for k, node in enumerate(nodes)}
    order: dict[Node, None] = {}
    stack = list(reversed(nodes))
    while stack:
        if (node := stack.pop()) not in order:
            order[node] = None
            onward = sorted(near[node] - order.keys(), key=lambda n: (len(near[n]) > 1, place[n]))
            stack += reversed(onward)
    return list(order)
