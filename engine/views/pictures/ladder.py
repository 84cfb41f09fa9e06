"""The layout of a picture with items: one to a row, and their latents in a column beside them.

Latents with items share one column, so that none looks senior. To their left go those without
items, and then the measured causes. Latents that cut across the others go to the right.
"""

from collections import defaultdict
from collections.abc import Sequence
from math import copysign

from latentry.engine.views.pictures.routing import HEAD, Curve, Router, bends, walk
from latentry.engine.views.pictures.scene import Line, Node, Point, Scene

_ROW_GAP, _BLOCK_GAP, _GROUP_GAP = 5, 14, 14
_FAN, _LAYER_GAP = 90, 80


def lay_out_ladder(scene: Scene) -> None:
    items = [node for node in scene.nodes if node.is_item]
    loadings = [line for line in scene.lines if line.kind == "loading"]
    shaping = [line for line in scene.lines if not line.passing]
    own = _own_items(items, [line for line in loadings if not line.passing])
    right = list(dict.fromkeys(line.source for line in loadings if line.source not in own))
    placed = {*items, *right}
    inner = [node for node in scene.nodes if node not in placed]
    inner.sort(key=lambda node: items.index(own[node][0]) if node in own else len(items))
    layers = _layers(inner, own, scene.lines)
    _stack(_row_order(inner, shaping, layers[0]), own, items)

    width = max((node.width for node in items), default=0)
    run = HEAD + 18 + max((line.label_box(0).width for line in loadings if line.label), default=0)
    tallest = max((sum(n.height + _ROW_GAP for n in some) for some in own.values()), default=0)
    for node in items:
        node.width, node.at = width, complex(width / 2, node.at.imag)
    edge = -run - _FAN - min(tallest / 12, 60)
    labelled = [line for line in scene.lines if line.label and line.kind != "loading"]
    gap = _LAYER_GAP + max((line.label_box(0).width for line in labelled), default=30)
    for depth, layer in enumerate(layers):
        half = max((node.width for node in layer), default=0) / 2
        if depth:
            _align(layer, [node for lower in layers[:depth] for node in lower] + items, scene.lines)
        for node in layer:
            node.at = complex(edge - half, node.at.imag)
        within = [line for line in scene.lines if line.source in layer and line.target in layer]
        edge -= 2 * half + gap + max(map(_bulge, within), default=0) * 0.6
    _align(right, items, scene.lines)
    for node in right:
        node.at = complex(width + run + 1.6 * _FAN + node.width / 2, node.at.imag)
    _draw_lines(scene, own, set(items), set(right), run)


def _own_items(items: Sequence[Node], loadings: Sequence[Line]) -> dict[Node, list[Node]]:
    """Each item goes with the latent that it loads on most."""
    home: dict[Node, Node] = {}
    for line in sorted(loadings, key=lambda line: abs(line.weight)):
        if line.source.look not in ("across", "context"):
            home[line.target] = line.source
    for line in loadings if not home else ():
        home[line.target] = loadings[0].source
    own = defaultdict(list)
    for item in sorted(items, key=lambda item: item.look == "context"):
        if item in home:
            own[home[item]].append(item)
    return dict(own)


def _layers(
    nodes: Sequence[Node], own: dict[Node, list[Node]], lines: Sequence[Line]
) -> list[list[Node]]:
    """By their distance from the latents with items."""
    near: dict[Node, set[Node]] = defaultdict(set)
    for line in lines:
        near[line.source].add(line.target)
        near[line.target].add(line.source)
    effects = {line.target for line in lines if line.tips == 1}
    roots = {line.source for line in lines if line.tips == 1} - effects
    causes = [n for n in nodes if n.look == "cause" or (n.look == "column" and n in roots)]
    layers = [[n for n in nodes if n in own or (n.look == "column" and n not in causes)]]
    rest = [node for node in nodes if node not in layers[0] and node not in causes]
    while rest:
        reached = [node for node in rest if not near[node].isdisjoint(layers[-1])]
        layers.append(reached or rest)
        rest = [node for node in rest if node not in layers[-1]]
    if len(layers) > 1 and all(near[cause].isdisjoint(layers[-1]) for cause in causes):
        return [*layers[:-1], layers[-1] + causes]
    return layers + [causes] * bool(causes)


def _row_order(nodes: Sequence[Node], lines: Sequence[Line], rows: Sequence[Node]) -> list[Node]:
    """Joined latents near each other, causes above their effects, and each group in one piece."""
    arrows = [line for line in lines if line.tips == 1 and {line.source, line.target} <= {*rows}]
    depth = dict.fromkeys(nodes, 0)
    for _ in range(min(len(arrows), 8)):
        for line in arrows:
            depth[line.target] = max(depth[line.target], depth[line.source] + 1)
    inner = [node for node in nodes if node.look != "cause"]
    order = [node for node in walk(sorted(inner, key=depth.__getitem__), lines) if node in rows]
    first: dict[str, int] = {}
    for k, node in enumerate(order):
        first.setdefault(node.group or node.name, k)
    return sorted(order, key=lambda node: first[node.group or node.name])


def _stack(rows: Sequence[Node], own: dict[Node, list[Node]], items: Sequence[Node]) -> None:
    homed = {item for some in own.values() for item in some}
    loose = [item for item in items if item not in homed]
    y = 0.0
    for k, latent in enumerate([*rows, None]):
        block = own.get(latent, []) if latent else loose
        if latent and k and latent.group != rows[k - 1].group:
            y += _GROUP_GAP
        tall = sum(item.height + _ROW_GAP for item in block)
        room = max(tall, latent.height + 34 if latent else 0)
        top = y + (room - tall) / 2
        for item in block:
            item.at = (top + (item.height + _ROW_GAP) / 2) * 1j
            top += item.height + _ROW_GAP
        if latent:
            latent.at = (y + room / 2) * 1j
        y += room + _BLOCK_GAP


def _align(layer: Sequence[Node], placed: Sequence[Node], lines: Sequence[Line]) -> None:
    """Level with the middle of its neighbours, as nearly as it can be without touching another."""
    known, heights = set(placed), defaultdict(list)
    for line in lines:
        for one, other in ((line.source, line.target), (line.target, line.source)):
            if other in known:
                heights[one].append(other.at.imag)
    wanted = {node: sum(heights[node]) / max(len(heights[node]), 1) for node in layer}
    pitch = max((node.height for node in layer), default=0) + 45
    runs: list[list[Node]] = []

    def top(run: list[Node]) -> float:
        return sum(wanted[node] for node in run) / len(run) - pitch * (len(run) - 1) / 2

    for node in sorted(layer, key=wanted.__getitem__):
        runs.append([node])
        while len(runs) > 1 and top(runs[-2]) + pitch * len(runs[-2]) > top(runs[-1]):
            runs[-2:] = [runs[-2] + runs[-1]]
    for run in runs:
        for k, node in enumerate(run):
            node.at = (top(run) + pitch * k) * 1j


def _bulge(line: Line) -> float:
    apart = abs(line.source.at.imag - line.target.at.imag)
    return float(28 + 1.35 * apart**0.75 + 30 * (line.kind == "covariance" and line.source.round))


def _arc(a: Point, b: Point, by: float) -> Curve:
    """A short one leaves its ends more steeply, so that arcs nest."""
    inward = (b - a) * min(0.3, 4000 / abs(b - a) ** 2) * (abs(b - a) > 60)
    return [a, a + by + inward, b + by - inward, b]


def _draw_lines(
    scene: Scene, own: dict[Node, list[Node]], items: set[Node], right: set[Node], run: float
) -> None:
    router = Router(scene.nodes)
    entered: set[tuple[Node, int]] = set()

    def port(item: Node, side: int, other: Node) -> tuple[Point, bool]:
        """Where the next line meets an item, and whether it is the first on that side."""
        first = (item, side) not in entered
        entered.add((item, side))
        down = 0 if first else copysign(item.height / 2 - 2.5, other.at.imag - item.at.imag)
        return item.at + complex(side * (item.width / 2 + 1), down), first

    for line in sorted(scene.lines, key=lambda e: e.target not in own.get(e.source, ())):
        a, b = line.source.at, line.target.at
        if line.kind == "loading":
            side = 1 if line.source in right else -1
            _fan(line, *port(line.target, side, line.source), side, run)
        elif line.source in items and line.target in items:
            out = line.source.width / 2
            router.lead(line, [_arc(a + out - 2, b + out - 2, _bulge(line) * 0.9)])
        elif a.real == b.real or {line.source, line.target} <= right:
            side = 1 if line.source in right else -1
            wide = max(line.source.width, line.target.width) / 2
            arcs = [_arc(a, b, side * (_bulge(line) + wide + more)) for more in (0, 40, 90)]
            has_room = abs(a - b) - (line.source.height + line.target.height) / 2 > 60
            router.lead(line, bends(a, b)[: line.tips == 1 and has_room] + arcs)
        else:
            a, b = (
                port(end, -1, other)[0] + 2 if end in items else end.at
                for end, other in ((line.source, line.target), (line.target, line.source))
            )
            outer, inner = sorted((a, b), key=lambda point: point.real)
            corner = complex(outer.real, inner.imag)
            choices = bends(a, b, straight=line.kind != "covariance")
            choices.insert(
                items.isdisjoint((line.source, line.target)),
                [a, (a + 2 * corner) / 3, (b + 2 * corner) / 3, b],
            )
            router.lead(line, choices)
    router.label(scene.lines)


def _fan(line: Line, tip: Point, first: bool, side: int, run: float) -> None:
    """From a latent's side to an item's. The first to get there has its number beside the item."""
    start = line.source.at - side * line.source.width / 2
    base = tip + side * HEAD
    level = tip + side * run
    middle = (level.real - start.real) / 2
    line.points = [start, start + middle, level - middle, level, level, base, base]
    line.heads = [(base, tip)]
    if first and line.label:
        line.label_at = (level + base) / 2
