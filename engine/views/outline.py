"""A run's variables by level: broad factors, their facets, and what lies across or outside them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from latentry.engine.views.structure import Structure

MOSTLY = 0.75
_COMPARABLE = 0.7  # of one loading to another, so that it is no mere cross-loading
FEW_LATENTS = 12  # so many need no level above them


@dataclass(frozen=True)
class Group:
    """A latent, with the latents and the columns that an overview folds into it."""

    name: str
    facets: list[str]
    columns: list[str]


class Outline:
    """In a run without broad factors, groups only keep an overview small. `flat` folds none."""

    def __init__(self, structure: Structure, flat: bool = False) -> None:
        self._structure = structure
        self.items = {latent: structure.indicators(latent) for latent in structure.latents}
        self.across = self._across()
        if flat or not structure.record.factors:
            self.groups = list(self._folded(not flat and len(self.items) > FEW_LATENTS))
        else:
            self.groups = list(self._broad())
        self.home = {v: g.name for g in self.groups for v in (g.name, *g.facets, *g.columns)}

    def _across(self) -> list[str]:
        """Latents whose items mostly have another too, as with general and method factors."""
        structure, found = self._structure, []
        owners = {
            item: set(structure.measures(item)) for own in self.items.values() for item in own
        }

        def reach(latent: str) -> tuple[int, bool, int]:
            met = {other for item in self.items[latent] for other in owners[item]}
            return len(met), latent not in structure.record.factors, len(self.items[latent])

        def is_shared(item: str, latent: str) -> bool:
            rivals = (weight(structure, other, item) for other in owners[item] - {latent})
            return max(rivals, default=0) > _COMPARABLE * weight(structure, latent, item)

        for latent in sorted(self.items, key=reach, reverse=True):
            own = self.items[latent]
            if len(own) >= MOSTLY * len(owners):
                shared = sum(len(owners[item]) > 1 for item in own)
            else:
                is_broad = latent in structure.record.factors
                shared = 0 if is_broad else sum(is_shared(item, latent) for item in own)
            if len(own) > 2 and shared >= MOSTLY * len(own):
                found.append(latent)
                for item in own:
                    owners[item].remove(latent)
        return found

    def _broad(self) -> Iterator[Group]:
        structure, factors = self._structure, self._structure.record.factors
        home = {name: factor for factor, columns in factors.items() for name in (factor, *columns)}
        for latent, own in self.items.items():
            if own and latent not in home:
                factor, count = Counter(map(home.get, own)).most_common(1)[0]
                if factor and count >= (MOSTLY if latent in self.across else 0.5) * len(own):
                    home[latent] = factor
        higher = [latent for latent, own in self.items.items() if not own and latent not in home]
        for latent in higher * 2:  # one may rest on another
            beside = (v for v in structure.around[latent] if structure.variables[v].latent)
            near = [home[v] for v in beside if v in home]
            if len(near) > 1 and len(set(near)) == 1:
                home[latent] = near[0]
        for factor, columns in factors.items():
            facets = [v for v in structure.latents if v != factor and home.get(v) == factor]
            yield Group(factor, facets, list(columns))

    def _folded(self, folding: bool) -> Iterator[Group]:
        """A latent whose one latent neighbour has no items is folded into that neighbour."""
        structure, head = self._structure, {latent: latent for latent in self.items}
        for latent, own in self.items.items() if folding else ():
            near = [v for v in structure.around[latent] if v in self.items]
            if own and len(near) == 1 and not self.items[near[0]]:
                head[latent] = near[0]
        columns: dict[str, list[str]] = {name: [] for name in structure.latents}
        for name in structure.placed:
            if owners := [v for v in structure.measures(name) if v not in self.across]:
                strongest = max(owners, key=lambda latent: weight(structure, latent, name))
                columns[head[strongest]].append(name)
        for name, own in columns.items():
            if own:
                yield Group(name, [v for v in head if head[v] == name != v], own)

    def kind(self, name: str) -> str:
        """What a variable is, in a word or two."""
        variable, record = self._structure.variables[name], self._structure.record
        if not variable.latent:
            if variable.role == "cause":
                return "measured cause"
            return "item" if self._structure.measures(name) else "column"
        if name in record.factors:
            return "broad factor"
        if name in self.across:
            every = {item for own in self.items.values() for item in own}
            return "general factor" if len(self.items[name]) > 0.9 * len(every) else "shared factor"
        if record.factors and name in self.home:
            return "facet"
        return "latent" if self.items[name] else "higher-order latent"


def weight(structure: Structure, latent: str, item: str) -> float:
    return abs(structure.strength(structure.around[item][latent]).value or 0)
