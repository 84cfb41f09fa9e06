"""The parts of a picture. Units are pixels, and y runs downward."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rich.cells import cell_len

Point = complex
Kind = Literal["loading", "arrow", "assumed", "undirected", "covariance", "bundle"]

INK, QUIET = "#1e293b", "#556274"
NAME_SIZE, SMALL_SIZE, LEADING = 14, 12, 1.2
_NARROW, _WIDE = frozenset(" .,:;'|!iljtfrI()[]-"), frozenset("mwMW%@…—→")


class Stroke(NamedTuple):
    colour: str
    width: float
    dashes: str
    hollow: bool  # its arrowheads
    meaning: str


STROKES: dict[Kind, Stroke] = {
    "arrow": Stroke(INK, 1.7, "", False, "causes, on the basis named"),
    "assumed": Stroke(INK, 1.3, "", True, "direction stated, not tested"),
    "loading": Stroke("#7c8899", 1.0, "", True, "loading: direction assumed"),
    "undirected": Stroke("#b45309", 1.5, "6 4", False, "direction unknown; r is the correlation"),
    "covariance": Stroke("#7e22ce", 1.3, "2 3", False, "covariance, such as correlated errors"),
    "bundle": Stroke("#64748b", 2.2, "1 5", False, "joined through facets or items"),
}
FILLS = {
    "broad": "#bfd7fb",
    "latent": "#e3eefe",
    "across": "#dcf3ea",
    "item": "#f8fafc",
    "cause": "#fdecc8",
    "column": "#ffffff",
    "context": "#ffffff",
}


class Text(NamedTuple):
    words: str
    at: Point  # of its middle, or of its left end if it is not `centred`
    size: int = SMALL_SIZE
    colour: str = QUIET
    bold: bool = False
    centred: bool = True


def text_width(words: str, size: float = SMALL_SIZE) -> float:
    """A little over its width in Helvetica."""

    def width(letter: str) -> float:
        if letter in _NARROW:
            return 0.33
        if letter in _WIDE or cell_len(letter) > 1:
            return 1.0
        return 0.72 if letter.isupper() else 0.58

    return size * sum(map(width, words))


class Box(NamedTuple):
    middle: Point
    width: float
    height: float

    def overlap(self, other: Box) -> float:
        apart = self.middle - other.middle
        across = (self.width + other.width) / 2 - abs(apart.real)
        down = (self.height + other.height) / 2 - abs(apart.imag)
        return max(across, 0) * max(down, 0)


@dataclass(eq=False)
class Node:
    name: str
    topic: str  # what a click on it explains
    title: list[str]  # its name, wrapped
    round: bool
    look: str  # a key of FILLS
    captions: list[str] = field(default_factory=list)
    group: str = ""  # nodes of one group stay together
    opens: str = ""  # the scene that expands it
    at: Point = 0j

    def __post_init__(self) -> None:
        lines = self._lines()
        wide = max(text_width(words, size) for words, size in lines)
        high = sum(size * LEADING for _, size in lines)
        if self.round:
            stretch = 1.12 if len(lines) == 1 else 1.25
            self.width, self.height = max(wide * stretch + 22, 52), high * stretch + 14
        else:
            self.width, self.height = max(wide + 16, 40), high + (7 if self.is_item else 16)

    @property
    def is_item(self) -> bool:
        return self.look in ("item", "context") and not self.round

    def _lines(self) -> list[tuple[str, int]]:
        size = NAME_SIZE - self.is_item
        return [*((line, size) for line in self.title), *((c, SMALL_SIZE) for c in self.captions)]

    @property
    def box(self) -> Box:
        return Box(self.at, self.width, self.height)

    def holds(self, point: Point, margin: float = 0) -> bool:
        x = (point.real - self.at.real) / (self.width / 2 + margin)
        y = (point.imag - self.at.imag) / (self.height / 2 + margin)
        return x * x + y * y < 1 if self.round else max(abs(x), abs(y)) < 1

    def texts(self) -> Iterator[Text]:
        lines = self._lines()
        top = -sum(size * LEADING for _, size in lines) / 2
        for k, (words, size) in enumerate(lines):
            named = k < len(self.title)
            colour = INK if named and self.look != "context" else QUIET
            at = self.at + (top + size * LEADING / 2) * 1j
            yield Text(words, at, size, colour, named and self.round)
            top += size * LEADING


@dataclass(eq=False)
class Line:
    source: Node
    target: Node
    kind: Kind
    topic: str = ""
    label: list[str] = field(default_factory=list)
    tips: int = 0  # arrowheads: none, at its target, or at both ends
    weight: float = 0.0
    share: float | None = None  # of resamples
    passing: bool = False  # not in the final graph, so it has no say in the layout
    spoken: str = ""
    points: list[Point] = field(default_factory=list)  # of a cubic spline
    heads: list[tuple[Point, Point]] = field(default_factory=list)  # each one's base and tip
    label_at: Point | None = None

    def label_box(self, at: Point) -> Box:
        wide = max(map(text_width, self.label))
        return Box(at, wide + 4, SMALL_SIZE * LEADING * len(self.label))

    def texts(self) -> Iterator[Text]:
        colour = QUIET if self.kind in ("loading", "bundle") else STROKES[self.kind].colour
        for k, words in enumerate(self.label if self.label_at is not None else ()):
            down = (k - (len(self.label) - 1) / 2) * SMALL_SIZE * LEADING
            yield Text(words, (self.label_at or 0) + down * 1j, colour=QUIET if k else colour)


@dataclass
class Scene:
    key: str
    title: str
    nodes: list[Node]
    lines: list[Line]
    remarks: list[Text] = field(default_factory=list)
    basis: str = ""  # of all the arrows that were found, if their labels leave it out

    def meaning(self, kind: Kind) -> str:
        if kind == "arrow" and self.basis:
            return f"causes; basis: {self.basis}"
        return STROKES[kind].meaning

    def bounds(self) -> tuple[Point, Point]:
        """Its top left and bottom right corners."""
        boxes = [node.box for node in self.nodes]
        boxes += (e.label_box(e.label_at) for e in self.lines if e.label_at is not None)
        boxes += (Box(t.at + (w := text_width(t.words)) / 2, w, t.size) for t in self.remarks)
        points = [b.middle + s * complex(b.width, b.height) / 2 for b in boxes for s in (-1, 1)]
        points += (along(line.points[:4], k / 8) for line in self.lines for k in range(9))
        xs, ys = [p.real for p in points] or [0], [p.imag for p in points] or [0]
        return complex(min(xs) - 8, min(ys) - 8), complex(max(xs) + 8, max(ys) + 8)

    def kinds(self) -> list[Kind]:
        return [kind for kind in STROKES if any(line.kind == kind for line in self.lines)]


def along(curve: list[Point], t: float) -> Point:
    a, b, c, d = curve
    s = 1 - t
    return s * s * (s * a + 3 * t * b) + t * t * (3 * s * c + t * d)
