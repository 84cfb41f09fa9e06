"""Tests of a triangle against one more latent in place of its three edges."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from latentry.engine.oracles.direction import Directions, Known, or_untestable
from latentry.engine.oracles.evidence import Evidence, critical
from latentry.engine.oracles.higher_moments import HigherMoments
from latentry.engine.oracles.questions import Answer, Unusable, parts_of
from latentry.engine.oracles.revision import Terms
from latentry.engine.oracles.rivals import lead, noise_price
from latentry.engine.oracles.surrogates import Surrogates
from latentry.engine.stats.cleaning import bulk_shape
from latentry.engine.stats.pairwise import standardised
from latentry.engine.stats.star import (
    Star,
    best_star,
    explained_shares,
    triangle_cost,
    with_all_errors,
)


class Corners:
    """Three variables, each measured by its branches that lead to neither of the others."""

    def __init__(self, directions: Directions, surrogates: Surrogates, ids: Sequence[str]) -> None:
        self._directions, self._surrogates, self._ids = directions, surrogates, ids
        self._evidence, graph = directions.evidence, surrogates.graph
        blocks = (block for v in ids for block in graph.blocks.get(v, ()))
        if any(len(block) > 3 and len(block.intersection(ids)) > 1 for block in blocks):
            raise Unusable("another path joins two of them")
        branches = directions.branches(surrogates, ids, ids)
        measured, constants = directions.measured(branches), self._evidence.constants
        shares = explained_shares(measured.second)
        if not 0 < shares.min() <= shares.max() < constants["most-explained-corner"]:
            raise Unusable("no further latent could give their correlations")
        latents = [k for k, v in enumerate(ids) if v in graph.latents]
        self._cumulants = with_all_errors(measured, latents, constants["corner-blur"])
        self._columns, self._price = directions.columns(branches), noise_price(self._evidence)

    @cached_property
    def _star(self) -> Star:
        roles = self._surrogates.graph.roles
        causes = [k for k, v in enumerate(self._ids) if roles[v] != "item"]
        return best_star(self._cumulants, self._price, causes)

    def _lead(self, threshold: float, *, bent: bool) -> Answer:
        difference = triangle_cost(self._cumulants, self._price, bent=bent) - self._star.cost
        answer = lead(self._evidence, difference, threshold, self._cumulants.rows)
        return replace(answer, columns=self._columns)

    def triangle(self) -> Answer:
        level = self._evidence.at("thin-latent", self._surrogates.graph, latents=True).level
        return self._lead(critical(level), bent=False)

    def bent_triangle(self) -> Answer:
        return self._lead(self._evidence.constants["lead-over-a-bent-triangle"], bent=True)

    def odd_corners(self) -> Answer:
        if self._cumulants.signals is None:
            return Answer("fails", note="graded answers are bounded, so no row is extreme")
        # Rows that would pass for a common latent stand out most on the first principal axis.
        scores = self._cumulants.signals.scores()
        signals = np.linalg.eigh(np.corrcoef(scores))[1].T @ standardised(scores)
        reach = self._evidence.constants["bulk-reach"]
        statistic = sum(bulk_shape(signal, reach) for signal in signals) / self._cumulants.inflation
        evidence, level, _ = self._evidence.at("thin-latent", self._surrogates.graph, latents=True)
        answer = evidence.judge(statistic / evidence.inflation, 6, level, self._columns)
        return replace(answer, rows=self._cumulants.rows)

    def star(self) -> Answer:
        items = self._directions.straight(self._surrogates, self._ids)
        if items.verdict == "fails":
            return replace(items, note="the items are not linear in their latents")
        standard = self._evidence.at("thin-latent-fits", self._surrogates.graph, latents=True)
        misfit, df = self._star.misfit, self._star.df
        answer = standard.evidence.judge(misfit, df, standard.level, self._columns)
        return replace(answer, rows=self._cumulants.rows)


class Triangles:
    """The tests of one graph, and of any revision of it."""

    def __init__(
        self, evidence: Evidence, shapes: HigherMoments, surrogates: Surrogates, known: Known
    ) -> None:
        self.surrogates = surrogates
        self._evidence, self._shapes, self._known = evidence, shapes, known
        self._graphs: dict[object, tuple[Directions, Surrogates]] = {}
        self._corners: dict[object, Corners] = {}

    def _revised(self, add: Terms, remove: Terms) -> tuple[Directions, Surrogates]:
        if (add, remove) not in self._graphs:
            graph = self.surrogates.graph.revised(map(parts_of, add), map(parts_of, remove))
            revised, evidence = Surrogates(self.surrogates.composer, graph), self._evidence
            # A tolerance that was measured belongs to the present graph.
            evidence = evidence.exact if add and not evidence.stated else evidence
            self._graphs[add, remove] = (
                Directions(evidence, self._shapes, revised, self._known),
                revised,
            )
        return self._graphs[add, remove]

    @or_untestable
    def test(
        self, name: str, corners: Sequence[str], add: Terms = (), remove: Terms = ()
    ) -> Answer:
        if (key := (corners, add, remove)) not in self._corners:
            self._corners[key] = Corners(*self._revised(add, remove), corners)
        answer: Answer = getattr(self._corners[key], name)()
        return answer
