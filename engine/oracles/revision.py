"""The maximum-likelihood oracle: where the fitted graph strains, and what a revision would gain."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from math import comb

from latentry.engine.fitting.graph import STRUCTURAL, Graph, Statement
from latentry.engine.fitting.local import Refitter
from latentry.engine.fitting.model import Model, fit
from latentry.engine.fitting.strain import Strain
from latentry.engine.oracles.evidence import Evidence, critical, rounded
from latentry.engine.oracles.questions import Answer, Finding, parts_of, untestable
from latentry.store.record import Verdict

PRECISION = 0.01  # of a chi-square
MARGIN = 1.0  # by which a graph with as many parameters must fit better


def _statement(term: str | Statement) -> Statement:
    """A fact given by its key or its parts, with the arguments that form a set sorted."""
    kind, *args = parts_of(term)
    ordered = {"edge": 0, "collider": 1}.get(kind, len(args))
    return (kind, *args[:ordered], *sorted(args[ordered:]))


class Likelihood:
    def __init__(self, evidence: Evidence, graph: Graph, earlier: Likelihood | None) -> None:
        self._evidence, self.graph = evidence, graph
        self._precision = PRECISION / evidence.weight
        self._previous = earlier.model if earlier else None
        # Revisions that were clearly bad, by the neighbourhood in which they were tried.
        self._hopeless: dict[object, float] = earlier._hopeless if earlier else {}

    @cached_property
    def model(self) -> Model:
        evidence, previous, self._previous = self._evidence, self._previous, None
        return fit(self.graph, evidence.ids, evidence.correlation, self._precision, previous)

    @cached_property
    def _refitter(self) -> Refitter:
        return Refitter(self.model, self._precision)

    @cached_property
    def _levels(self) -> dict[str, float]:
        """A test's level, by what its revision was picked from."""
        evidence, latents, near = self._evidence, set(self.graph.latents), self.graph.neighbours
        triples = sum(comb(len(near[v] & latents), 2) for v in latents)
        return {
            "one": evidence.level,
            "triples": evidence.level_among(2 * triples),
            "latents": evidence.level_among(2 * max(triples, comb(len(latents), 2))),
            "splits": evidence.level_among(2 * len(self.graph.pairs)),
            "pairs": evidence.strict_level / 5,
        }

    def candidates(self) -> Iterator[Finding]:
        if not self.graph.latents:
            return
        strain, weight = Strain(self.model), self._evidence.weight
        strict = critical(self._levels["pairs"])
        for source, target, score in strain.missing_edges(critical(self._levels["one"]) / weight):
            yield Finding("strain", (source, target), rounded(score * weight))
        for latent, members, score in strain.missing_latents(strict / 2 / weight):
            yield Finding("residue", (latent, *members), rounded(score * weight))
        for a, b, absent, perfect in strain.slack_edges():
            if absent * weight < 2 * strict:
                yield Finding("faint", (a, b), rounded(absent * weight))
            if perfect * weight < 2 * strict and {a, b}.isdisjoint(self._evidence.index):
                yield Finding("alike", (a, b), rounded(perfect * weight))

    def _compare(
        self, add: Sequence[str | Statement], remove: Sequence[str | Statement], among: str
    ) -> tuple[Answer, int]:
        """The likelihood ratio of the graph with more parameters, and how many the revision adds."""
        evidence, known = self._evidence, self.graph.statements
        added = frozenset(s for s in map(_statement, add) if s[0] in STRUCTURAL) - known
        removed = frozenset(map(_statement, remove)) & known
        extra = sum(
            (s in added) - (s in removed) for s in added | removed if s[0] in STRUCTURAL[1:3]
        )
        region = self._refitter.region(added | removed)
        level = self._levels[among]
        key = added, removed, self.graph.within(region)
        gain = self._hopeless.get(key)
        if gain is None:
            gain = evidence.weight * self._refitter.gain(region, added, removed)
        if gain != gain or abs(gain) == float("inf"):
            return untestable("the revised graph could not be fitted"), extra
        price = critical(self._levels["pairs"])
        if gain < extra * price - 30 or gain < min(extra, 0) * price - 30:
            self._hopeless[key] = gain
        columns = tuple(sorted(region.intersection(evidence.index)))[:12]
        merit = gain - extra * price
        if extra:
            return evidence.judge(
                gain if extra > 0 else -gain, abs(extra), level, columns, merit
            ), extra
        answer = evidence.judge(gain, 1, level, columns, merit)
        verdict: Verdict = "fails" if gain > MARGIN else "holds"
        return replace(answer, verdict=verdict, df=0, p_value=None, threshold=MARGIN), 0

    def present_fits(
        self,
        add: Sequence[str | Statement] = (),
        remove: Sequence[str | Statement] = (),
        among: str = "pairs",
    ) -> Answer:
        answer, extra = self._compare(add, remove, among)
        return answer if extra >= 0 else untestable("the revised graph is the simpler one")

    def revised_fits(
        self,
        add: Sequence[str | Statement] = (),
        remove: Sequence[str | Statement] = (),
        among: str = "pairs",
    ) -> Answer:
        answer, extra = self._compare(add, remove, among)
        if extra == 0 and answer.statistic is not None:
            loss, limit = max(-answer.strength, 0), critical(self._levels[among])
            verdict: Verdict = "fails" if loss > limit else "holds"
            return replace(answer, verdict=verdict, statistic=loss, threshold=rounded(limit))
        return answer if extra < 0 else untestable("the revised graph is not the simpler one")
