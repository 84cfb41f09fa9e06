"""The path diagram as a file."""

from latentry.engine.views.exports.identifiers import identifiers
from latentry.engine.views.pictures.graphviz import quoted, render
from latentry.engine.views.pictures.legend import with_legend
from latentry.engine.views.pictures.levels import Pictures
from latentry.engine.views.pictures.scene import FILLS, STROKES, Scene
from latentry.engine.views.pictures.svg import svg
from latentry.engine.views.structure import Structure
from latentry.store.record import Record

_FONT = "Helvetica,Arial,sans-serif"
_WITHOUT_ORDER = {0: "dir=none, style=dashed", 2: "dir=both, style=dotted"}


def _figure(record: Record) -> Scene:
    return with_legend(Pictures(Structure(record)).whole)


def to_svg(record: Record) -> str:
    return svg(_figure(record))


def to_png(record: Record) -> bytes:
    return render(_figure(record), "png")


def to_pdf(record: Record) -> bytes:
    return render(_figure(record), "pdf")


def to_dot(record: Record) -> str:
    """Nodes have the ids of their variables. Edges are e0, e1, ... and covariances c0, c1, ..."""
    pictures = Pictures(Structure(record))
    scene, safe = pictures.whole, identifiers(pictures.structure.placed)
    ties = {topic: tie for tie, topic in pictures.topics.items()}
    lines = [
        "graph [rankdir=LR, nodesep=0.1, ranksep=0.6]",
        f'node [style=filled, fontname="{_FONT}", fontsize=12, height=0.3]',
        f'edge [fontname="{_FONT}", fontsize=10, arrowsize=0.7]',
    ]
    for node in scene.nodes:
        look = f'shape={"ellipse" if node.round else "box"}, fillcolor="{FILLS[node.look]}"'
        lines.append(f'"{safe[node.name]}" [id="{node.topic}", label={quoted(node.name)}, {look}]')
    for line in scene.lines:
        stroke, tie = STROKES[line.kind], ties[line.topic]
        look = f"arrowhead={'empty' if stroke.hollow else 'normal'}"
        if line.tips != 1:
            look = f"{_WITHOUT_ORDER[line.tips]}, constraint=false"
        lines.append(
            f'"{safe[tie.source]}" -> "{safe[tie.target]}" [id="{line.topic}",'
            f' label={quoted(", ".join(line.label))}, color="{stroke.colour}", {look}]'
        )
    return "digraph latentry {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"
