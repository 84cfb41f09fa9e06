"""A picture as SVG."""

from collections.abc import Iterable
from html import escape

from latentry.engine.views.pictures.scene import (
    FILLS,
    INK,
    STROKES,
    Line,
    Node,
    Point,
    Scene,
    Text,
)
from latentry.text import printable

FONT = "Helvetica, Arial, 'Liberation Sans', sans-serif"


def opacity(line: Line) -> float:
    return 1.0 if line.share is None else 0.3 + 0.7 * line.share


def outline_of(node: Node) -> str:
    return {"context": "#b6c0cd", "item": "#7c8899", "column": INK, "cause": INK}.get(
        node.look, "#31558f"
    )


def _safe(text: str) -> str:
    return escape(printable(text))


def _at(point: Point) -> str:
    return f"{point.real:.1f},{point.imag:.1f}"


def _texts(texts: Iterable[Text]) -> str:
    return "".join(
        f'<text x="{t.at.real:.1f}" y="{t.at.imag + 0.35 * t.size:.1f}" font-size="{t.size}"'
        f' fill="{t.colour}"'
        + ' font-weight="bold"' * t.bold
        + ' text-anchor="start"' * (not t.centred)
        + f">{_safe(t.words)}</text>"
        for t in texts
    )


def _node(node: Node) -> str:
    x, y, width, height = node.at.real, node.at.imag, node.width, node.height
    shape = (
        f'ellipse cx="{x:.1f}" cy="{y:.1f}" rx="{width / 2:.1f}" ry="{height / 2:.1f}"'
        if node.round
        else f'rect x="{x - width / 2:.1f}" y="{y - height / 2:.1f}" width="{width:.1f}"'
        f' height="{height:.1f}" rx="2"'
    )
    paint = f'fill="{FILLS[node.look]}" stroke="{outline_of(node)}"'
    return f'<{shape} {paint} stroke-width="{1.2 if node.round else 1}"/>{_texts(node.texts())}'


def _stroke(line: Line) -> str:
    stroke, (start, *rest) = STROKES[line.kind], map(_at, line.points)
    dashes = f' stroke-dasharray="{stroke.dashes}" stroke-linecap="round"' * bool(stroke.dashes)
    parts = [f'<path d="M{start}C{" ".join(rest)}" fill="none"{dashes}/>']
    for base, tip in line.heads:
        wing = (tip - base) * 0.36j
        corners = " ".join(map(_at, (base + wing, tip, base - wing)))
        fill = "#fff" if stroke.hollow else stroke.colour
        parts.append(f'<polygon points="{corners}" fill="{fill}" stroke-width="1"/>')
    return "".join(parts)


def _label(line: Line) -> str:
    box = line.label_box(line.label_at or 0j)
    corner = box.middle - complex(box.width, box.height) / 2
    return (
        f'<rect x="{corner.real:.1f}" y="{corner.imag + 1:.1f}" width="{box.width:.1f}"'
        f' height="{box.height - 2:.1f}" rx="3" fill="#fff"/>{_texts(line.texts())}'
    )


def svg(scene: Scene, marked_by: str | None = "id", rows: tuple[float, float] | None = None) -> str:
    """Each part has its topic in the attribute `marked_by`. `rows` cuts it at two heights."""
    low, high = scene.bounds()
    top, bottom = rows or (low.imag, high.imag)
    width, height = high.real - low.real, bottom - top

    def shown(*points: Point | None) -> bool:
        heights = [point.imag for point in points if point is not None]
        return bool(heights) and min(heights) <= bottom and max(heights) >= top

    def group(kind: str, topic: str, body: str, **more: str) -> str:
        if marked_by == "id":
            more = {k: v for k, v in more.items() if not k.startswith("data")}
        if marked_by and topic and (marked_by, kind) != ("id", "label"):
            more[marked_by] = topic
        attributes = "".join(f' {k.replace("_", "-")}="{_safe(v)}"' for k, v in more.items() if v)
        return f'<g class="{kind}"{attributes}>{body}</g>'

    edges = [
        group(
            *("edge", line.topic, _stroke(line)),
            stroke=STROKES[line.kind].colour,
            stroke_width=str(STROKES[line.kind].width),
            opacity="" if line.share is None else f"{opacity(line):.2f}",
            data_ends=f"{line.source.topic} {line.target.topic}",
            aria_label=line.spoken,
        )
        for line in scene.lines
        if shown(*line.points)
    ]
    labels = [group("label", e.topic, _label(e)) for e in scene.lines if shown(e.label_at)]
    nodes = [
        group("node", n.topic, _node(n), data_opens=n.opens, data_look=n.look, aria_label=n.name)
        for n in scene.nodes
        if shown(n.at)
    ]
    remarks = _texts(text for text in scene.remarks if shown(text.at))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}"'
        f' viewBox="{low.real:.0f} {top:.0f} {width:.0f} {height:.0f}" font-family="{FONT}"'
        f' text-anchor="middle"><rect class="paper" x="{low.real:.0f}" y="{top:.0f}"'
        f' width="{width:.0f}" height="{height:.0f}" fill="#fff"/>\n'
        + "\n".join([*nodes, *edges, *labels, remarks])
        + "</svg>\n"
    )
