"""The screen of a fitted graph: signs of what it lacks, and of what it does not need."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import combinations

import numpy as np

from latentry.engine.data.algebra import scaled
from latentry.engine.model.model import Model
from latentry.engine.oracles.evidence import Evidence, critical
from latentry.engine.oracles.questions import Finding
from latentry.engine.stats.fitting import Fitted
from latentry.engine.stats.strain import Strain

_FAR_LESS = 0.5  # of a covariance: a screen need only be generous


def _once(signs: Callable[[Signs], Iterator[Finding]]) -> cached_property[list[Finding]]:
    """Both turns read them."""
    return cached_property(lambda self: list(signs(self)))


class Signs:
    """A sign's value is a rough chi-square, for the rows that the tolerance leaves."""

    def __init__(self, evidence: Evidence, graph: Model, fitted: Fitted, strain: Strain) -> None:
        self._evidence, self._graph, self._fitted, self._strain = evidence, graph, fitted, strain
        self._implied = fitted.solution.covariance + 1e-300
        self._near_miss = evidence.constants["near-miss"]
        self._shortlist = int(evidence.constants["partners"])

    def found(self, wide: bool) -> list[Finding]:
        """Under misfit there is always more to add, so signs come in two turns: first those about
        which latent each item has, and then, if `wide`, those of further links.
        """
        misfit, paths = bool(self._evidence.tolerance), self._paths
        paths = paths if wide or misfit else self._without_echoes(paths)
        further = [sign for sign in paths if self._is_further_parent(sign)]
        signs = [sign for sign in paths if sign not in further] + self._slack
        if wide or not misfit:
            # A factor behind much of a large graph is costly to try, so that waits for the rest.
            small = len(self._fitted.nodes) <= self._evidence.constants["largest-whole-refit"]
            patterns = self._patterns if wide or small else ()
            signs += self._readable([*further, *self._covariances, *patterns])
        if wide and misfit:
            signs = [sign for sign in signs if sign.kind not in ("drift", "alike")]
        else:
            signs += self._latents
        signs += () if misfit else self._mediators
        return signs

    def _without_echoes(self, signs: list[Finding]) -> list[Finding]:
        """One fault in a large graph strains hundreds of pairs, so faint signs wait a turn."""
        constants = self._evidence.constants
        if len(signs) <= constants["most-signs-at-once"]:
            return signs
        least = max(sign.value for sign in signs) * constants["loudest-echo"]
        loud = {sign.args[:2] for sign in signs if sign.value >= least}
        return [sign for sign in signs if sign.args[:2] in loud]

    def _is_further_parent(self, sign: Finding) -> bool:
        source, target = sign.args[:2]
        of_item = sign.kind == "strain" and self._graph.roles.get(target) == "item"
        return of_item and source not in self._evidence.causes

    def _readable(self, signs: list[Finding]) -> list[Finding]:
        """Under misfit, only the worst that the graph still has room for."""
        if not self._evidence.tolerance:
            return signs
        most = self._evidence.constants["most-links-per-column"] * len(self._evidence.ids)
        room = int(most) - len(self._graph.edges) - len(self._graph.covariances)
        fewest = 2 * self._evidence.constants["columns-of-a-factor"]  # as it must span two scales
        single = (sign for sign in signs if sign.kind in ("strain", "leftover"))
        return [
            *sorted(single, key=lambda sign: -sign.value)[: max(room, 0)],
            *(
                sign
                for sign in signs
                if sign.kind == "pattern" and fewest <= len(sign.args) <= room
            ),
        ]

    def _needed(self, level: str, latents: bool = False) -> float:
        """The fall in discrepancy that one parameter must bring."""
        evidence, threshold, _ = self._evidence.at(level, self._graph, latents=latents)
        return critical(threshold) / evidence.weight

    def _sign(self, kind: str, args: tuple[str, ...], gain: float) -> Finding:
        return Finding(kind, args, round(gain * self._evidence.weight, 2))

    def _seen_over_fitted(self, a: str, b: str) -> float:
        at = self._fitted.index[a], self._fitted.index[b]
        return float(self._fitted.moments.moments[at] / self._implied[at])

    @_once
    def _paths(self) -> Iterator[Finding]:
        """One fault strains many pairs, so each source offers only its few worst."""
        graph, near, part = self._graph, self._graph.neighbours, self._fitted.model
        edge, further, first = (
            self._near_miss * self._needed(level, latents=level == "closing-edge")
            for level in ("closing-edge", "further-parent", "first-parent")
        )
        least, signs = min(edge, further, first) / 2, []
        causes = [v for v in self._fitted.nodes if v in self._evidence.causes]
        paths = self._strain.missing_paths({*part.core, *causes}, least, self._shortlist)
        for source, target, gain, instead in paths:
            if target not in self._evidence.causes:
                if gain > (edge if target in graph.core else further if near[target] else first):
                    signs.append(self._sign("strain", (source, target), gain))
                if instead > -least and source not in causes:
                    signs.append(self._sign("drift", (source, target), instead))
        offered = Counter[tuple[str, str]]()
        most = self._evidence.constants["strains-offered"]
        for sign in sorted(signs, key=lambda sign: -sign.value):
            source, target = sign.args
            offered[sign.kind, source] += 1
            closes_triangle = target in graph.core and near[source] & near[target]
            if closes_triangle or offered[sign.kind, source] <= most:
                yield sign
                if sign.kind == "strain" and target in graph.core:
                    apart = (a for a, b in part.dag if b == target and a not in near[source])
                    if other := min(apart, default=None):
                        yield Finding("converge", (target, source, other), sign.value)

    @_once
    def _covariances(self) -> Iterator[Finding]:
        near, least = self._graph.neighbours, self._near_miss * self._needed("further-parent")
        missing = self._strain.missing_covariances(least, self._shortlist)
        found = sorted(missing, key=lambda each: -each[2])
        # Where two items share a cause, others of the same two latents seem to repel each other.
        excess: dict[frozenset[str], float] = {}
        for a, b, gain in found:
            if self._seen_over_fitted(a, b) > 1:
                excess.setdefault(frozenset(near[a] | near[b]), gain)
        offered = Counter[str]()
        for a, b, gain in found:
            if self._evidence.causes.isdisjoint((a, b)):
                ratio = self._seen_over_fitted(a, b)
                rival = excess.get(frozenset(near[a] | near[b]), 0)
                shadow = ratio < 1 and rival > self._near_miss * gain
                offered.update((a, b))
                if max(offered[a], offered[b]) < self._shortlist and not (
                    shadow and self._evidence.tolerance
                ):
                    yield self._sign("leftover", (a, b), gain)
                if near[a] & near[b] and abs(ratio) < _FAR_LESS:
                    yield self._sign("detached", (a, b), gain)
        solution, layout = self._fitted.solution, self._fitted.solution.layout
        totals = self._implied[layout.left, layout.right]
        shares = totals / (totals - solution.values[layout.shared] + 1e-300)
        for (a, b), share in zip(layout.model.covariances, shares.tolist(), strict=True):
            if near[a] & near[b] and abs(share) < _FAR_LESS:
                yield Finding("detached", (a, b), round(share, 2))

    @_once
    def _latents(self) -> Iterator[Finding]:
        least = self._near_miss * min(self._needed("new-latent"), self._needed("new-layer"))
        for latent, members, gain in self._strain.missing_latents(
            least, not self._evidence.tolerance
        ):
            yield self._sign("residue", (latent, *members), gain)

    @_once
    def _patterns(self) -> Iterator[Finding]:
        evidence, exact = self._evidence, not self._evidence.tolerance
        loading = 1e-9 if exact else evidence.constants["least-method-loading"]
        least = self._needed("new-factor") / 4
        for members, gain in self._strain.missing_factors(least, loading, evidence.rows, exact):
            yield self._sign("pattern", tuple(members), gain)

    @_once
    def _slack(self) -> Iterator[Finding]:
        graph, bar = self._graph, self._needed("further-parent") / self._near_miss
        for a, b, absent, perfect, correlation in self._strain.slack:
            if absent < bar or self._may_part(a, b):
                yield self._sign("faint", (a, b), absent)
            if "latent" not in (graph.roles.get(a), graph.roles.get(b)):
                continue
            if perfect < bar and abs(correlation) > self._evidence.constants["least-alike"]:
                yield self._sign("alike", (a, b), perfect)

    def _may_part(self, a: str, b: str) -> bool:
        """Whether a side of a triangle might go, if the other edges were turned to suit."""
        core, index = self._graph.core, self._fitted.index
        if b not in core.get(a, ()) or not (common := core[a] & core[b]):
            return False
        block = next(block for block in self._graph.blocks[a] if b in block)
        if len(block) > 3 or any(v in core for pair in self._graph.covariances for v in pair):
            return True
        at = [index[a], index[b], index[min(common)]]
        r = scaled(self._fitted.moments.moments[np.ix_(at, at)])
        partial = (r[0, 1] - r[0, 2] * r[1, 2]) ** 2 / ((1 - r[:2, 2] ** 2).prod() + 1e-300)
        least = min(r[0, 1] ** 2, partial) * self._evidence.weight
        return not least > self._evidence.constants["firm-side"]

    @_once
    def _mediators(self) -> Iterator[Finding]:
        """Items that all but separate two of their parents."""
        model, index, implied = self._fitted.model, self._fitted.index, self._implied
        for item in (v for v in model.measured if v not in model.core):
            for a, b in combinations(sorted(model.parents[item]), 2):
                i, j, m = index[a], index[b], index[item]
                through = implied[i, m] * implied[m, j] / implied[m, m]
                if b in model.neighbours[a] and abs(through / implied[i, j] - 1) < _FAR_LESS:
                    yield Finding("between", (item, a, b), round(through / implied[i, j], 2))
