"""Background knowledge: a small TOML file, checked against the table and turned into facts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, product
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from latentry.engine.rulebook import Strict, parse_toml, validated
from latentry.errors import InputError

Group = Annotated[list[str], Field(min_length=2)]


class Knowledge(Strict):
    together: list[Group] = []
    apart: list[Group] = []
    names: dict[str, Annotated[list[str], Field(min_length=1)]] = {}
    required: list[tuple[str, str]] = []
    forbidden: list[tuple[str, str]] = []
    tiers: list[list[str]] = []

    @property
    def labels(self) -> dict[str, str]:
        """The id that stands for each name in facts."""
        return {name: f"n{k:03}" for k, name in enumerate(sorted(self.names), 1)}

    def _clusters(self) -> list[set[str]]:
        clusters: list[set[str]] = []
        for group in map(set, self.together):
            joined = group.union(*(other for other in clusters if other & group))
            clusters = [other for other in clusters if not other & group] + [joined]
        return sorted(clusters, key=sorted)

    def _later_and_earlier(self) -> list[tuple[str, str]]:
        return [
            pair for early, late in combinations(self.tiers, 2) for pair in product(late, early)
        ]

    def _faults(self, columns: Mapping[str, str]) -> Iterator[str]:
        groups, arrows = self.together + self.apart, self.required + self.forbidden
        for item in (item for group in groups + list(self.names.values()) for item in group):
            if item not in columns:
                yield f"{item!r} is not one of the analysed columns"
        for group in groups + list(map(list, arrows)) + [[n for tier in self.tiers for n in tier]]:
            for name in (name for name in group if group.count(name) > 1):
                yield f"{name!r} is listed twice in {group}"
        for name in self.names.keys() & columns.keys():
            yield f"{name!r} is a column, so it cannot name a latent"
        ends = [a for a, _ in arrows] + [b for _, b in arrows if b not in columns]
        for name in ends + [name for tier in self.tiers for name in tier]:
            if name not in self.names:
                yield f"{name!r} is not a latent under [names]"
        for cluster, group in product(self._clusters(), self.apart):
            if len(both := sorted(cluster.intersection(group))) > 1:
                yield f"{both[0]!r} and {both[1]!r} are both together and apart"
        for a, b in set(self.required) & {*self.forbidden, *self._later_and_earlier()}:
            yield f"{a!r} -> {b!r} is required, but forbidden or against the tiers"
        for (a, b), cluster in product(self.forbidden, self._clusters()):
            if cluster.issuperset([*self.names.get(a, [a]), b]):
                yield f"{a!r} -> {b!r} is forbidden, but {b!r} belongs together with its items"
        order: TopologicalSorter[str] = TopologicalSorter()
        for a, b in self.required + [(early, late) for late, early in self._later_and_earlier()]:
            order.add(b, a)
        try:
            order.prepare()
        except CycleError as cycle:
            yield f"the required arrows and tiers form a cycle: {' -> '.join(cycle.args[1])}"

    def statements(self, columns: Mapping[str, str]) -> list[tuple[str, ...]]:
        """Facts, given each column's id."""
        for fault in self._faults(columns):
            raise InputError(f"background knowledge: {fault}")
        stated = [
            *(("together", *cluster) for cluster in self._clusters()),
            *(("apart", *pair) for group in self.apart for pair in combinations(group, 2)),
            *(("anchors", name, *items) for name, items in self.names.items()),
            *(("requires", *pair) for pair in self.required),
            *(("forbids", *pair) for pair in self.forbidden),
            *(("follows", *pair) for pair in self._later_and_earlier()),
        ]
        ids = {**columns, **self.labels}
        return [(kind, *(ids[name] for name in names)) for kind, *names in stated]


def read_knowledge(source: str | Path | Mapping[str, Any] | None) -> Knowledge:
    try:
        if isinstance(source, str | Path):
            return parse_toml(Knowledge, Path(source).read_text(encoding="utf-8-sig"))
        return validated(Knowledge, source or {})
    except (OSError, ValueError) as error:
        raise InputError(f"background knowledge: {error}") from None
