"""`effect`: what a change in one variable does to another, from a stored run alone."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property, partial
from itertools import islice, pairwise
from math import prod

import numpy as np

from latentry.engine.data.dataset import Array
from latentry.engine.model.graphs import Pair, neighbours_in, reached
from latentry.engine.model.orientations import children_in, orientations
from latentry.engine.stats.effects import Paths
from latentry.engine.views.effect import Z95, Effect, InUnits, Route, Size
from latentry.errors import InputError
from latentry.store.record import Record
from latentry.text import closest, listed

MOST_ORIENTATIONS = 3000
MOST_PATHS, PATHS_LISTED = 2000, 12
SAME = 1e-6

Arrows = frozenset[Pair]


def effect(record: Record, cause: str, outcome: str) -> Effect:
    names = [v.name for v in record.variables]
    for name in (cause, outcome):
        if name not in names:
            hint = "".join(f" Did you mean {close!r}?" for close in closest(name, names))
            raise InputError(f"This run has no variable called {name!r}.{hint}")
    if cause == outcome:
        raise InputError("The cause and the outcome must be two different variables.")
    if any(edge.estimate is None for edge in record.edges):
        raise InputError("This run's model could not be fitted, so it gives no effects.")
    return _Question(record, cause, outcome).answer()


def _closure(pairs: list[Pair], start: str) -> set[str]:
    return {node for node, _ in reached(children_in(pairs), start)}


class _Question:
    def __init__(self, record: Record, cause: str, outcome: str) -> None:
        self._record, self._cause, self._outcome = record, cause, outcome
        forward = [(e.source, e.target) for e in record.edges]
        forward += [(e.target, e.source) for e in record.edges if not e.directed]
        back = [(b, a) for a, b in forward]
        above = _closure(back, outcome)
        self._between = above & _closure(forward, cause)
        nodes = above | _closure(back, cause)
        self._edges = {(e.source, e.target): e for e in record.edges if e.target in nodes}
        self._links = [c for c in record.covariances if {c.source, c.target} <= nodes]
        self._paths = Paths(
            {pair: e.estimate or 0 for pair, e in self._edges.items()},
            {(c.source, c.target): c.estimate or 0 for c in self._links},
            sorted(nodes),
        )
        self._open = [p for p, e in self._edges.items() if not e.directed and p[0] in self._between]
        self._notes: list[str] = []
        self._slopes = cache(lambda arrows: self._paths.slopes(partial(self._effects, arrows)))

    def _effects(self, arrows: Arrows, values: Array) -> Array:
        return self._paths.effects(arrows, self._cause, self._outcome, values)

    @cached_property
    def _cases(self) -> dict[Arrows, Array]:
        """The three effects under each admissible orientation."""
        known = frozenset(self._edges).difference(self._open)
        found = list(islice(orientations(known, self._open), MOST_ORIENTATIONS))
        if len(found) == MOST_ORIENTATIONS:
            # Among equivalent graphs, only the edges at the two ends decide the effects.
            ends = [pair for pair in self._open if {self._cause, self._outcome} & set(pair)]
            local = list(islice(orientations(known, self._open, ends), MOST_ORIENTATIONS))
            if len(local) == MOST_ORIENTATIONS and ends:
                self._notes.append(
                    "There are too many orientations to try: the range may be wider."
                )
            found = [*found[:100], *local]
        return {known | a: self._effects(known | a, self._paths.values) for a in found}

    def _unsettled(self) -> list[Pair]:
        """Edges that alone change an effect when turned or, failing that, those at the two ends."""
        if np.ptp(list(self._cases.values()), axis=0).max() < SAME:
            return []

        def decides(pair: Pair) -> bool:
            turned = (
                (own, self._cases.get(a ^ {pair, pair[::-1]})) for a, own in self._cases.items()
            )
            return any(b is not None and np.abs(a - b).max() > SAME for a, b in turned)

        return sorted((min(p), max(p)) for p in list(filter(decides, self._open)) or self._open)

    @cached_property
    def _covariance(self) -> Array:
        """Of the values, and then of the logarithms of the two deviations. NaN where unknown."""
        terms = [("arrow", *pair) for pair in self._edges]
        terms += [("covariance", c.source, c.target) for c in self._links]
        terms += [("scale", v, v) for v in (self._cause, self._outcome)]
        sampling = self._record.sampling
        if sampling is None:
            self._notes.append("The intervals are rough: they take the estimates for independent.")
            errors = [edge.standard_error for edge in self._edges.values()]
            errors += [link.standard_error for link in self._links]
            return np.diag(np.array([*errors, 0, 0], float) ** 2)
        place = {term: k for k, term in enumerate(terms)}
        place |= {(kind, b, a): k for (kind, a, b), k in place.items() if kind == "covariance"}
        at = [place.get(term) for term in sampling.terms]
        found = np.diag([0 if k in at or t[0] == "scale" else np.nan for k, t in enumerate(terms)])
        found = found.astype(float)
        for i, j, value in zip(sampling.first, sampling.second, sampling.covariances, strict=True):
            if (a := at[i]) is not None and (b := at[j]) is not None:
                found[a, b] = found[b, a] = value
        return found

    def _size(self, part: int, factor: float = 1.0, scaled: tuple[int, int] = (0, 0)) -> Size:
        """`scaled` gives the powers of the cause's and the outcome's deviation in `factor`."""
        ranked = sorted(self._cases, key=lambda arrows: self._cases[arrows][part])
        bounds, errors = [], []
        for arrows in (ranked[0], ranked[-1]):
            value = round(float(self._cases[arrows][part]), 12) + 0.0
            slopes = np.append(self._slopes(arrows)[part], np.multiply(scaled, value))
            used = np.flatnonzero(np.abs(slopes) > 1e-7)
            variance = slopes[used] @ self._covariance[np.ix_(used, used)] @ slopes[used]
            bounds.append(value * factor)
            errors.append(float(np.sqrt(np.abs(variance))) * factor)
        settled, known = bounds[1] - bounds[0] < SAME * factor, not np.isnan(errors).any()
        return Size(
            bounds[0] if settled and not self._rotating else None,
            min(b - Z95 * e for b, e in zip(bounds, errors, strict=True)) if known else None,
            max(b + Z95 * e for b, e in zip(bounds, errors, strict=True)) if known else None,
            errors[0] if settled and known else None,
            *bounds,
        )

    def _in_units(self) -> InUnits | None:
        record = self._record
        given = {v.name: v.deviation for v in record.variables if v.deviation and not v.ordinal}
        deviations = record.sampling.deviations if record.sampling else given
        per, of = (deviations.get(v) for v in (self._cause, self._outcome))
        if per is None and of is None:
            return None
        unit = f"{'units' if of else 'standard deviations'} of {self._outcome}"
        unit += f" for one {'unit' if per else 'standard deviation'} of {self._cause}"
        factor, scaled = (of or 1) / (per or 1), (-bool(per), int(bool(of)))
        return InUnits(unit, *(self._size(part, factor, scaled) for part in range(3)))

    def _walks(
        self, children: dict[str, set[str]], walk: tuple[str, ...]
    ) -> Iterator[tuple[str, ...]]:
        if walk[-1] == self._outcome:
            yield walk
        for step in sorted(children[walk[-1]] & self._between) if walk[-1] != self._outcome else ():
            yield from self._walks(children, (*walk, step))

    @cached_property
    def _routes(self) -> list[Route]:
        """Strongest first."""
        products, index = defaultdict(list), self._paths.index
        cases = list(self._cases)[:: len(self._cases) // 100 + 1]
        for arrows in cases:
            weights = self._paths.weights(arrows, self._paths.values)
            for walk in islice(self._walks(children_in(arrows), (self._cause,)), MOST_PATHS):
                products[walk].append(prod(weights[index[b], index[a]] for a, b in pairwise(walk)))
        undirected = neighbours_in(self._open)
        return [
            Route(
                walk,
                walk[0]
                + "".join(f" {'—' if b in undirected[a] else '→'} {b}" for a, b in pairwise(walk)),
                float(values[0]) if len(values) == len(cases) and np.ptp(values) < SAME else None,
            )
            for walk, values in sorted(products.items(), key=lambda item: -max(map(abs, item[1])))
        ]

    @cached_property
    def _rotating(self) -> bool:
        return any(e.rotates for pair, e in self._edges.items() if set(pair) <= self._between)

    def _cautions(self) -> Iterator[str]:
        record, ends = self._record, (self._cause, self._outcome)
        if not self._routes:
            yield (
                f"The model has no path from {ends[0]} to {ends[1]}, so it takes the effect for"
                " zero. A small one may have been missed."
            )
        elif all(len(route.variables) > 2 for route in self._routes):
            yield "The model has no direct path, so that zero is taken for granted, not estimated."
        if len(self._routes) > PATHS_LISTED:
            yield f"Only the {PATHS_LISTED} strongest paths are listed. The effects include all."
        if self._rotating:
            yield "Other estimates along these paths would fit as well, so the size is not known."
        steps = {pair for route in self._routes for pair in pairwise(route.variables)}
        items = {v.name for v in record.variables if v.role == "item"}
        if assumed := [
            f"{a} → {b}"
            for (a, b), edge in self._edges.items()
            if (a, b) in steps and edge.basis == "assumed" and b not in items
        ]:
            yield f"These directions are assumed, not found: {listed(assumed)}."
        if self._routes and record.run.method in ("discover", "lingam") and not record.other_fits:
            yield "The intervals do not allow for the same rows having chosen the graph."

    def answer(self) -> Effect:
        total, direct, indirect = map(self._size, range(3))
        unsettled = self._unsettled()
        return Effect(
            *(self._cause, self._outcome, total, direct, indirect),
            not unsettled and not self._rotating,
            self._in_units(),
            tuple(self._routes[:PATHS_LISTED]),
            tuple(unsettled),
            (*self._cautions(), *self._notes),
        )
