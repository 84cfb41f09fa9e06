"""The key to a picture."""

from dataclasses import replace

from latentry.engine.views.pictures.routing import HEAD, bent
from latentry.engine.views.pictures.scene import Kind, Line, Node, Point, Scene, Text

_SAMPLE, _ROW = 34, 18


def sample(kind: Kind, start: Point = 0j) -> Line:
    tips = {"undirected": 0, "bundle": 0, "covariance": 2}.get(kind, 1)
    nowhere, end = Node("", "", [""], False, "item"), start + _SAMPLE
    heads = [(end - HEAD, end), (start + HEAD, start)][:tips]
    points = bent(start + HEAD * (tips > 1), end - HEAD * (tips > 0), 0)
    return Line(nowhere, nowhere, kind, points=points, heads=heads)


def remarks(scene: Scene) -> list[str]:
    labels = "".join(words for line in scene.lines for words in line.label)
    return [
        *["Numbers are standardised."] * bool(labels),
        *["† Fixed only up to a rotation."] * ("†" in labels),
        *["Percentages: how often it recurs in resamples."] * ("%" in labels),
    ]


def with_legend(scene: Scene) -> Scene:
    low, high = scene.bounds()
    start = complex(low.real + 8, high.imag + 12)
    lines, texts = [], []
    for kind in scene.kinds():
        lines.append(sample(kind, start))
        texts.append(Text(scene.meaning(kind), start + _SAMPLE + 8, centred=False))
        start += _ROW * 1j
    texts += (Text(s, start + k * _ROW * 1j, centred=False) for k, s in enumerate(remarks(scene)))
    return replace(scene, lines=scene.lines + lines, remarks=texts)
