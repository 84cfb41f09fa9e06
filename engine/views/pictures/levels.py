"""What each picture of a run shows: the overview, the latents, one factor, or everything."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from latentry.engine.views.outline import Group, Outline
from latentry.engine.views.pictures.ladder import lay_out_ladder
from latentry.engine.views.pictures.network import lay_out_network
from latentry.engine.views.pictures.scene import Kind, Line, Node, Scene
from latentry.engine.views.replay import Statement
from latentry.engine.views.structure import Structure, Tie, edge_text, ends, is_arrow, mark, natural
from latentry.store.record import Covariance, Edge
from latentry.text import counted, percent, printable, wrapped

_LONGEST_LINE = {True: 16, False: 38}  # of a name, in an ellipse and in a box
_MOST_WITH_SAMPLES, _MOST_WITH_COUNTS = 7, 12
_MOST_REPEATS = 3  # of one basis on all the arrows, before the key takes it over
_TIPS: dict[Kind, int] = {"undirected": 0, "covariance": 2}


class Pictures:
    def __init__(self, structure: Structure) -> None:
        self.structure, self.outline, record = structure, Outline(structure), structure.record
        if len(self.outline.groups) == 1:  # one factor alone would make an empty overview
            self.outline = Outline(structure, flat=True)
        self.ties = structure.all_ties
        self.topics: dict[Tie, str] = {edge: f"e{k}" for k, edge in enumerate(record.edges)}
        self.topics |= {link: f"c{k}" for k, link in enumerate(record.covariances)}
        self._bases = {self.topics[edge]: edge.basis or "" for edge in record.edges}
        self.bundles: dict[str, tuple[str, str, list[Tie]]] = {}  # by topic, in the overview
        self._groups = {g.name: g for g in self.outline.groups}
        self._items = {item for own in self.outline.items.values() for item in own}

    def _node(self, name: str, captions: Sequence[str] = (), look: str = "") -> Node:
        variable, outline = self.structure.variables[name], self.outline
        if not look and variable.latent:
            is_broad = name in self.structure.record.factors or not outline.items[name]
            look = "across" if name in outline.across else "broad" if is_broad else "latent"
        look = look or ("item" if name in self._items else "column")
        look = "cause" if variable.role == "cause" else look
        room = _LONGEST_LINE[variable.latent or look in ("cause", "column")]
        title = wrapped(name, room if len(name) > 1.4 * room else 2 * room)  # no stub of a line
        group = outline.home.get(name, "")
        return Node(name, variable.id, title, variable.latent, look, list(captions), group)

    def _number(self, tie: Tie) -> str:
        value, _, is_correlation = self.structure.strength(tie)
        text = "" if value is None else f"{'r = ' * is_correlation}{value:z.2f}".replace("-", "−")
        return text + "†" * (isinstance(tie, Edge) and tie.rotates and not is_correlation)

    def _line(self, tie: Tie, nodes: dict[str, Node]) -> Line:
        value, number = self.structure.strength(tie).value, self._number(tie)
        kind: Kind
        if isinstance(tie, Covariance):
            kind, share, label = "covariance", tie.stability, [number, percent(tie.stability)]
        else:
            kind, share = self._kind(tie), tie.adjacency_stability
            recurs = percent(share)
            if tie.directed and tie.direction_stability not in (None, share):
                recurs += f", arrow {percent(tie.direction_stability)}"
            label = [number, tie.basis or "", recurs]
            if kind == "loading":
                label = [" · ".join(filter(None, [number, percent(share)]))]
        label = list(filter(None, label))
        source, target = (nodes[name] for name in ends(tie))
        spoken = ", ".join([edge_text(tie), *label])
        tips = _TIPS.get(kind, 1)
        return Line(
            source, target, kind, self.topics[tie], label, tips, value or 0, share, spoken=spoken
        )

    def _kind(self, edge: Edge) -> Kind:
        if not edge.directed:
            return "undirected"
        if self.structure.is_loading(edge):
            return "loading"
        return "assumed" if edge.basis in ("assumed", "knowledge") else "arrow"

    def _scene(self, key: str, title: str, nodes: Iterable[Node], ties: Iterable[Tie]) -> Scene:
        named = {node.name: node for node in nodes}
        lines = [self._line(t, named) for t in ties if t.source in named and t.target in named]
        scene = Scene(key, title, list(named.values()), lines)
        bases = [self._bases[line.topic] for line in lines if line.kind == "arrow"]
        if len(bases) > _MOST_REPEATS and len(set(bases)) == 1:
            scene.basis = bases[0]
            for line in lines:
                line.label = [words for words in line.label if words != scene.basis]
        return scene

    def _laid_out(self, scene: Scene) -> Scene:
        has_items = any(line.kind == "loading" for line in scene.lines)
        (lay_out_ladder if has_items else lay_out_network)(scene)
        return scene

    @cached_property
    def whole(self) -> Scene:
        nodes = map(self._node, self.structure.placed)
        return self._laid_out(self._scene("whole", "Everything", nodes, self.ties))

    def latents(self) -> Scene:
        nodes = [self._node(name) for name in self.structure.placed if name not in self._items]
        return self._laid_out(self._scene("latents", "All the latents", nodes, self.ties))

    def factor(self, group: Group) -> Scene:
        """With whatever else touches it, in pale. An item only names its ties to other factors."""
        structure, inside = self.structure, {group.name, *group.facets, *group.columns}
        ties, asides = [], defaultdict(list)
        for tie in (t for t in self.ties if t.source in inside or t.target in inside):
            own, other = ends(tie) if ends(tie)[0] in inside else ends(tie)[::-1]
            if own in self._items and self.outline.home.get(other, group.name) != group.name:
                sign = "←" if is_arrow(tie) and own == tie.target else mark(tie)
                name = other if len(other) < _LONGEST_LINE[True] else f"{other[:14]}…"
                asides[own].append(f"{sign} {name}: {self._number(tie)}")
            else:
                ties.append(tie)
        near = {end for tie in ties for end in ends(tie)}
        nodes = []
        for name in (name for name in structure.placed if name in inside or name in near):
            if name in inside or not (structure.variables[name].latent or name in self._items):
                nodes.append(self._node(name, asides[name]))
            else:
                nodes.append(self._node(name, look="context"))
                if nodes[-1].round:
                    nodes[-1].opens = self._opens(self.outline.home.get(name, ""))
        return self._laid_out(self._scene(self._opens(group.name), group.name, nodes, ties))

    def _opens(self, name: str) -> str:
        return f"in-{self.structure.variables[name].id}" if name in self._groups else ""

    def overview(self) -> Scene:
        """Each group is one node. Ties between the parts of two groups make one line."""
        home = self.outline.home
        tops = [v for v in self.structure.placed if home.get(v, v) == v]
        tops = [v for v in tops if v not in self._items]
        nodes = {name: self._node(name, self._captions(name, len(tops))) for name in tops}
        between: dict[tuple[str, str], list[Tie]] = defaultdict(list)
        direct = []
        for tie in self.ties:
            a, b = (home.get(end, end) for end in ends(tie))
            if a == b or a not in nodes or b not in nodes:
                continue
            if (a, b) == ends(tie):
                direct.append(tie)
            elif self._items.isdisjoint(ends(tie)) or not {a, b} <= self._groups.keys():
                between[min(a, b, key=natural), max(a, b, key=natural)].append(tie)
        for name, node in nodes.items():
            node.opens = self._opens(name)
        scene = self._scene("overview", "Overview", nodes.values(), direct)
        for a, b in {(min(ends(t), key=natural), max(ends(t), key=natural)) for t in direct}:
            between.pop((a, b), None)
        scene.lines += (self._bundle(nodes[a], nodes[b], ties) for (a, b), ties in between.items())
        lay_out_network(scene, on_one_screen=True)
        return scene

    def _captions(self, name: str, nodes: int) -> list[str]:
        group, kind = self._groups.get(name), self.outline.kind(name)
        if nodes > _MOST_WITH_COUNTS or not self.structure.variables[name].latent:
            return []
        if not group:
            return [kind.removesuffix(" latent")]
        sample = printable(", ".join(group.columns))
        if len(sample) > 17:
            cut = sample.rfind(", ", 0, 17)
            sample = f"{sample[:cut]}, …" if cut > 0 else f"{sample[:15]}…"
        return [counted(len(group.columns), "item"), *[sample] * (nodes <= _MOST_WITH_SAMPLES)]

    def _bundle(self, a: Node, b: Node, ties: list[Tie]) -> Line:
        topic, home = f"b{len(self.bundles)}", self.outline.home
        sources = {home.get(tie.source, tie.source) if is_arrow(tie) else None for tie in ties}
        a, b = (b, a) if sources == {b.name} else (a, b)
        self.bundles[topic] = a.name, b.name, ties
        line = Line(a, b, "bundle", topic, spoken=f"{a.name} and {b.name}, through their parts")
        if sources == {a.name} and all(map(self.structure.is_loading, ties)):
            return replace(line, kind="loading", tips=1, label=[counted(len(ties), "item")])
        if sources == {a.name} and all(tie.source == a.name for tie in ties):
            noun = "item" if self._items.issuperset(tie.target for tie in ties) else "part"
            return replace(line, tips=1, label=[f"to {counted(len(ties), noun)}"])
        if not (a.round and b.round):
            return line
        if (value := self.structure.correlation(a.name, b.name)) is not None:
            line.label, line.weight = [f"r = {value:z.2f}".replace("-", "−")], value
        return line

    def history(self, statements: Collection[Statement]) -> tuple[Scene, dict[Statement, str]]:
        """All that was ever in the graph, and the topic of each statement."""
        structure = self.structure
        gone = {name: key for key, name in structure.record.withdrawn.items()}
        named = {name for statement in statements for name in statement[1:]}
        nodes = {name: self._node(name) for name in structure.variables if name in named}
        nodes |= {v: Node(v, key, [v], True, "context") for v, key in gone.items() if v in named}
        final: dict[Statement, Tie] = {(_statement_kind(tie), *ends(tie)): tie for tie in self.ties}
        topics: dict[Statement, str] = {("latent", v): n.topic for v, n in nodes.items() if n.round}
        lines: list[Line] = []
        for statement in sorted(s for s in statements if s[0] != "latent"):
            kind, *names = statement
            names = names if kind == "arrow" else sorted(names, key=natural)
            a, b = (nodes[name] for name in names)
            if tie := final.get((kind, *names)):
                line = replace(self._line(tie, nodes), label=[], share=None)
            else:
                look: Kind = "covariance" if kind == "covariance" else "undirected"
                if kind == "arrow":
                    is_item = b.look == "item" or b.name not in structure.placed
                    look = "loading" if a.round and not b.round and is_item else "arrow"
                    b.look = "item" if look == "loading" else b.look
                line = Line(a, b, look, f"p{len(lines)}", tips=_TIPS.get(look, 1), passing=True)
            topics[statement] = line.topic
            lines.append(line)
        return self._laid_out(Scene("replay", "Replay", list(nodes.values()), lines)), topics


def _statement_kind(tie: Tie) -> str:
    return "covariance" if isinstance(tie, Covariance) else "arrow" if tie.directed else "edge"
