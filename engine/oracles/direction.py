"""Tests of direction between latents: GIN, and the likelihood of each causal order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from latentry.engine.oracles.evidence import Evidence, rounded
from latentry.engine.oracles.ordering import Order, noise_penalty
from latentry.engine.oracles.questions import Answer, untestable
from latentry.engine.oracles.ranks import rank_test
from latentry.engine.oracles.shapes import Shapes, Unusable
from latentry.engine.oracles.surrogates import Signal, Surrogates
from latentry.engine.tables.dataset import Array

MOST_BRANCHES = 4
LARGEST_CLIQUE = 4
DECISIVE = 4.0

Branches = tuple[tuple[Signal, ...], ...]


class Directions:
    def __init__(self, evidence: Evidence, shapes: Shapes) -> None:
        self._evidence, self._shapes = evidence, shapes
        self._gins: dict[tuple[Branches, bool], Answer] = {}
        self._orders: dict[Branches, tuple[dict[Order, float], int | None]] = {}

    def _branches(self, surrogates: Surrogates, latents: Sequence[str]) -> Branches:
        found = []
        for latent in latents:
            own = surrogates.branches(latent, set(latents) - {latent}, downward=True)
            if not own:
                raise Unusable("no usable non-Gaussianity: a latent has no surrogate of its own")
            found.append(tuple(surrogates.composer.split(own, MOST_BRANCHES)))
        return tuple(found)

    def _weights(self, branches: Branches) -> list[Array]:
        """Misfit can pass for non-Gaussianity, so the surrogates must fit with no tolerance."""
        exact = replace(self._evidence, tolerance=0.0)
        for own, other in combinations(branches if self._evidence.tolerance else (), 2):
            if rank_test(exact, own, other, 1, exact.strict_level).verdict == "fails":
                raise Unusable("no usable non-Gaussianity: the surrogates fit only approximately")
        return [np.array([signal.weights for signal in own]) for own in branches]

    def _columns(self, branches: Branches) -> tuple[str, ...]:
        return self._evidence.columns_of(signal.weights for own in branches for signal in own)

    @staticmethod
    def _edges(surrogates: Surrogates) -> int:
        return sum(surrogates.composer.columns.keys().isdisjoint(p) for p in surrogates.graph.pairs)

    def gin(
        self,
        surrogates: Surrogates,
        cause: str,
        effect: str,
        given: Sequence[str] = (),
        strictly: bool = False,
    ) -> Answer:
        try:
            branches = self._branches(surrogates, [cause, effect, *given])
            if (branches, strictly) not in self._gins:
                found, rows = self._shapes.gin(self._weights(branches))
                evidence = self._evidence
                level = (
                    evidence.level_among(5 * self._edges(surrogates))
                    if strictly
                    else evidence.level / 5
                )
                answer = evidence.judge(found.statistic, found.df, level, self._columns(branches))
                self._gins[branches, strictly] = replace(answer, rows=rows, tolerance=0.0)
        except Unusable as why:
            return untestable(str(why))
        return self._gins[branches, strictly]

    def order(
        self,
        surrogates: Surrogates,
        cause: str,
        effect: str,
        among: Sequence[str] = (),
        decisively: bool = True,
    ) -> Answer:
        """The best order with the effect first, against the best with the cause first."""
        clique = sorted([cause, effect, *among[: LARGEST_CLIQUE - 2]])
        try:
            branches = self._branches(surrogates, clique)
            if branches not in self._orders:
                penalty = noise_penalty(self._evidence.alpha, self._edges(surrogates))
                self._orders[branches] = self._shapes.orders(self._weights(branches), penalty)
        except Unusable as why:
            return untestable(str(why))
        (costs, rows), parents = self._orders[branches], surrogates.graph.parents
        best = {True: np.inf, False: np.inf}
        for places, cost in costs.items():
            order = [clique[k] for k in places]
            if not any(later in parents[earlier] for earlier, later in combinations(order, 2)):
                forward = order.index(cause) < order.index(effect)
                best[forward] = min(best[forward], cost)
        if max(best.values()) == np.inf:
            return untestable("conflicting evidence: the arrows around it allow only one order")
        evidence = round(best[False] - best[True], 4)
        threshold = DECISIVE if decisively else 0.0
        return Answer(
            "fails" if evidence > threshold else "holds",
            evidence,
            threshold=threshold,
            rows=rows,
            columns=self._columns(branches),
            strength=rounded(evidence),
        )
