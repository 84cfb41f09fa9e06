"""Background knowledge: a small TOML file, checked against the table and turned into facts."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from fnmatch import fnmatchcase
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, product
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, field_validator

from latentry.engine.runtime.rulebook import Strict, parse_toml, validated
from latentry.errors import InputError
from latentry.store.record import Record
from latentry.text import closest

Group = Annotated[list[str], Field(min_length=2)]


def _unknown(name: str, what: str, known: Collection[str]) -> str:
    close = closest(name, known)
    return f"{name!r} is not {what}" + (f"; did you mean {close[0]!r}?" if close else "")


class Knowledge(Strict):
    together: list[Group] = Field(default_factory=list)
    apart: list[Group] = Field(default_factory=list)
    names: dict[str, Annotated[list[str], Field(min_length=1)]] = Field(default_factory=dict)
    required: list[tuple[str, str]] = Field(default_factory=list)
    forbidden: list[tuple[str, str]] = Field(default_factory=list)
    tiers: list[list[str]] = Field(default_factory=list)
    causes: list[str] = Field(default_factory=list)

    @field_validator("names", mode="before")
    @classmethod
    def _no_stray_keys(cls, names: Any) -> Any:
        for key in cls.model_fields:
            items = names.get(key) if isinstance(names, dict) else None
            if isinstance(items, list) and any(isinstance(item, list) for item in items):
                raise ValueError(f"put `{key}` above [names], which takes in all that follows it")
        return names

    @property
    def labels(self) -> dict[str, str]:
        """The id that stands in facts for each name, and for each tier."""
        return {name: f"n{k:03}" for k, name in enumerate(sorted(self.names), 1)} | {
            f"tier {k}": f"t{k:03}" for k in range(1, len(self.tiers) + 1)
        }

    def expanded(self, columns: Collection[str]) -> Knowledge:
        """With each pattern among the tiers and arrows replaced by the columns that it matches."""

        def matches(entry: str) -> list[str]:
            if entry in columns or entry in self.names:
                return [entry]
            levels = [name for name in columns if name.startswith(f"{entry}=")]
            return levels or [name for name in columns if fnmatchcase(name, entry)] or [entry]

        def arrows(stated: list[tuple[str, str]]) -> list[tuple[str, str]]:
            pairs = ((one, pair) for one in stated for pair in product(*map(matches, one)))
            return [(a, b) for one, (a, b) in pairs if a != b or (a, b) == one]

        tiers = [[name for entry in tier for name in matches(entry)] for tier in self.tiers]
        update = {"required": arrows(self.required), "forbidden": arrows(self.forbidden)}
        return self.model_copy(update={**update, "tiers": tiers})

    def _clusters(self) -> list[set[str]]:
        clusters: list[set[str]] = []
        for group in map(set, self.together):
            joined = group.union(*(other for other in clusters if other & group))
            clusters = [other for other in clusters if not other & group] + [joined]
        return sorted(clusters, key=sorted)

    def _faults(self, columns: Mapping[str, str], causes: Collection[str]) -> Iterator[str]:
        groups, arrows = self.together + self.apart, self.required + self.forbidden
        for item in (item for group in groups + list(self.names.values()) for item in group):
            if item not in columns:
                yield _unknown(item, "one of the analysed columns", columns)
        for group in groups + list(map(list, arrows)) + [[n for tier in self.tiers for n in tier]]:
            for name in (name for name in group if group.count(name) > 1):
                yield f"{name!r} is listed twice in {group}"
        for name in self.names:
            if name in columns or not name.strip() or self.labels[name].startswith("t"):
                yield f"{name!r} cannot name a latent: it is blank, a column, or a tier"
        for name in (name for group in (*arrows, *self.tiers) for name in group):
            if name not in self.names and name not in columns:
                what = "a latent under [names], a column, or a pattern that matches one"
                yield _unknown(name, what, [*self.names, *columns])
        tiers = {name: k for k, tier in enumerate(self.tiers) for name in tier}
        named = [[name, *items] for name, items in self.names.items()]
        for group in (*map(sorted, self._clusters()), *named):
            if len(times := {tiers[v]: v for v in group if v in tiers}) > 1:
                yield "{!r} and {!r} are of one latent, but in two tiers".format(*times.values())
        for a, b in self.required:
            if b in causes:
                yield f"{a!r} -> {b!r} is required, but {b!r} is a declared cause"
        for name in causes:
            if any(name in group for group in (*self.together, *self.names.values())):
                yield f"{name!r} is a declared cause, so it cannot be an item of a latent"
        for (a, own), (b, other) in combinations(self.names.items(), 2):
            if set(own) == set(other) or any(c.issuperset(own + other) for c in self._clusters()):
                yield f"{a!r} and {b!r} would name the same latent"
        for cluster, group in product(self._clusters(), self.apart):
            if len(both := sorted(cluster.intersection(group))) > 1:
                yield f"{both[0]!r} and {both[1]!r} are both together and apart"
        for name, group in product(self.names, self.apart):
            children = {b for a, b in self.required if a == name}
            children.update(*(c for c in self._clusters() if c.issuperset(self.names[name])))
            if len(both := sorted(children.intersection(group))) > 1:
                yield f"{name!r} must cause both {both[0]!r} and {both[1]!r}, which belong apart"
        for a, b in sorted(self.required):
            if (a, b) in self.forbidden or tiers.get(a, -1) > tiers.get(b, len(self.tiers)):
                yield f"{a!r} -> {b!r} is required, but forbidden or against the tiers"
        for (a, b), cluster in product(self.forbidden, self._clusters()):
            if cluster.issuperset([*self.names.get(a, [a]), b]):
                yield f"{a!r} -> {b!r} is forbidden, but {b!r} belongs together with its items"
        order: TopologicalSorter[str] = TopologicalSorter()
        for a, b in self.required:
            order.add(b, a)
        for k, tier in enumerate(self.tiers, 1):
            order.add(f"the end of tier {k}", *tier, f"the end of tier {k - 1}")
            for name in tier:
                order.add(name, f"the end of tier {k - 1}")
        try:
            order.prepare()
        except CycleError as cycle:
            yield f"the required arrows and tiers form a cycle: {' -> '.join(cycle.args[1])}"

    def statements(
        self, columns: Mapping[str, str], causes: Collection[str] = ()
    ) -> list[tuple[str, ...]]:
        """Facts, given each column's id."""
        for fault in self._faults(columns, causes):
            raise InputError(f"background knowledge: {fault}")
        stated = [
            *(("together", *cluster) for cluster in self._clusters()),
            *(("apart", *pair) for group in self.apart for pair in combinations(group, 2)),
            *(("anchors", name, *items) for name, items in self.names.items()),
            *(("requires", *pair) for pair in self.required),
            *(("forbids", *pair) for pair in self.forbidden),
            *(("cause", name) for name in causes),
        ]
        ids = {**self.labels, **columns}
        return [(kind, *(ids[name] for name in names)) for kind, *names in stated] + [
            ("tier", columns.get(name) or ids[name], f"t{k:03}")
            for k, tier in enumerate(self.tiers, 1)
            for name in tier
        ]


def read_knowledge(source: str | Path | Mapping[str, Any] | None) -> Knowledge:
    try:
        if isinstance(source, str | Path):
            return parse_toml(Knowledge, Path(source).read_text(encoding="utf-8-sig"))
        return validated(Knowledge, {} if source is None else source)
    except (OSError, ValueError) as error:
        where = f" in {source}" if isinstance(source, str | Path) else ""
        cause = error.strerror if isinstance(error, OSError) else " ".join(str(error).split())
        raise InputError(f"background knowledge{where}: {cause}") from None


def check_honoured(record: Record) -> None:
    """Stated knowledge that the graph does not honour is an error, never a silent omission."""
    live = [fact for fact in record.facts if fact.live]
    latents = {fact.args[0]: fact.args[1] for fact in live if fact.kind == "named"}
    parents: dict[str, set[str]] = defaultdict(set)
    for source, target in (fact.args for fact in live if fact.kind == "arrow"):
        parents[target].add(source)
    undirected = {frozenset(fact.args) for fact in live if fact.kind == "edge"}
    tiers = {fact.args[0]: fact.args[1] for fact in live if fact.kind == "tier"}
    joined = {end for fact in live if fact.kind in ("edge", "arrow") for end in fact.args}
    for fact in (fact for fact in live if fact.origin == "assumed"):
        ends = [latents.get(arg, arg) for arg in fact.args]
        first, last = ends[0], ends[-1]
        drawn, shared = first in parents[last], set.intersection(*(parents[v] for v in ends))
        backwards = any(tiers.get(cause, "") > last for cause in parents[first])
        if fact.kind == "anchors" and fact.args[0] not in latents:
            raise InputError(
                f"background knowledge: {fact.text}, but no latent that is free to take the name"
                " lies nearest to them; list them under `together` to make one"
            )
        if (
            (fact.kind == "anchors" and first not in joined)
            or (fact.kind == "together" and not shared)
            or (fact.kind == "apart" and shared)
            or (fact.kind == "requires" and not drawn)
            or (fact.kind == "forbids" and (drawn or frozenset(ends) in undirected))
            or (fact.kind == "tier" and backwards)
        ):
            raise InputError(
                f"background knowledge: {fact.text}, but the rules in use cannot honour that"
                " along with the rest of what is stated"
            )
