"""What Graphviz does for us: places for nodes, and PNG and PDF files."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Lock

lazy import pygraphviz

from latentry.engine.views.pictures.scene import FILLS, STROKES, Point, Scene, Text, text_width
from latentry.engine.views.pictures.svg import opacity, outline_of
from latentry.text import printable

_ONE_AT_A_TIME = Lock()  # Graphviz has global state
_MOST_PIXELS = 16_000  # on a side
_MOST_POINTS = 14_000  # that a page of PDF may measure


def quoted(text: str) -> str:
    """Graphviz expands both backslashes and HTML entities in a label."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return f'"{printable(text).translate(escapes)}"'


@contextmanager
def _hushed() -> Iterator[None]:
    """Graphviz's bundled font library prints complaints about newer systems' font settings."""
    standard_error, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(nowhere, 2)
        yield
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)
        os.close(nowhere)


def _run(statements: Sequence[str], program: str, format: str) -> bytes:
    with _ONE_AT_A_TIME, _hushed():
        graph = pygraphviz.AGraph(string="digraph {" + ";\n".join(statements) + "}")
        graph.layout(program)
        output: bytes = graph.draw(format=format)
    return output


def positions(
    count: int, pairs: Sequence[tuple[int, int]], program: str, seed: int = 1
) -> list[Point]:
    statements = [f"graph [splines=none, pack=true, start={seed}]", 'node [label="", shape=circle]']
    statements += [*map(str, range(count)), *(f"{a} -> {b}" for a, b in pairs)]
    rows = map(str.split, _run(statements, program, "plain").decode().splitlines())
    return [complex(float(row[2]), -float(row[3])) for row in rows if row[0] == "node"]


def render(scene: Scene, format: str) -> bytes:
    """Every part has its place already, so Graphviz only paints."""
    low, high = scene.bounds()

    def at(point: Point) -> str:
        return f"{point.real - low.real:.1f},{high.imag - point.imag:.1f}"

    def shape(middle: Point, width: float, height: float, look: str) -> None:
        size = f"width={width / 72:.3f}, height={height / 72:.3f}"
        statements.append(f'n{len(statements)} [pos="{at(middle)}", {size}, {look}]')

    def write(text: Text) -> None:
        wide = text_width(text.words, text.size)
        font = (
            f'fontname="Arial,Liberation Sans,Helvetica{" Bold" * text.bold}", fontsize={text.size}'
        )
        label = quoted(text.words) if text.centred else quoted(text.words)[:-1] + '\\l"'
        look = "shape=plaintext"
        middle = text.at if text.centred else text.at + wide / 2
        shape(
            middle, wide, text.size + 1, f'{look}, {font}, fontcolor="{text.colour}", label={label}'
        )

    longest = max((high - low).real, (high - low).imag)
    dpi = min(144, 72 * _MOST_PIXELS / longest) if format == "png" else 72
    statements = [
        f"graph [outputorder=edgesfirst, pad=0, dpi={dpi:.1f}, notranslate=true, overlap=true]",
        f'graph [size="{_MOST_POINTS / 72:.0f}"]',
        'node [fixedsize=true, label="", margin=0]',
        *(
            f'{name} [pos="{at(p)}", shape=point, style=invis]'
            for name, p in (("a", low), ("b", high))
        ),
    ]
    for line in scene.lines:
        stroke = STROKES[line.kind]
        heads = [f"{end},{at(tip)} " for end, (_, tip) in zip("es", line.heads, strict=False)]
        head = "empty" if stroke.hollow else "normal"
        style = (
            "solid" if not stroke.dashes else "dashed" if line.kind == "undirected" else "dotted"
        )
        statements.append(
            f'a -> b [pos="{"".join(reversed(heads))}{" ".join(map(at, line.points))}",'
            f" dir={('none', 'forward', 'both')[len(heads)]}, arrowhead={head}, arrowsize=0.8,"
            f' color="{stroke.colour}{round(255 * opacity(line)):02x}",'
            f" penwidth={stroke.width}, style={style}]"
        )
    for node in scene.nodes:
        look = f'style=filled, fillcolor="{FILLS[node.look]}", color="{outline_of(node)}"'
        shape(
            node.at, node.width, node.height, f"shape={'ellipse' if node.round else 'box'}, {look}"
        )
        for text in node.texts():
            write(text)
    for box in (e.label_box(e.label_at) for e in scene.lines if e.label_at is not None):
        shape(box.middle, box.width, box.height - 2, "shape=box, style=filled, color=white")
    for text in [text for line in scene.lines for text in line.texts()] + scene.remarks:
        write(text)
    return _run(statements, "nop2", format)
