"""Tetrad tests among the active variables (Propositions 1 to 4), and their candidates."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy.special import chdtrc

from latentry.engine.oracles.evidence import Evidence, critical, rounded
from latentry.engine.oracles.questions import Answer, Finding, untestable
from latentry.engine.oracles.ranks import rank_test
from latentry.engine.oracles.surrogates import Signal, Surrogates, correlations
from latentry.engine.tables.dataset import Array
from latentry.store.record import Verdict

WITNESSES = 10
LARGEST_CLUSTER = 5
ALL_PAIRS_UP_TO = 12  # active variables
TOO_LOOSE = untestable("these latents are too weakly correlated to test under the tolerance")


def leading(scores: Array, count: int) -> list[list[int]]:
    """In each row, the places of the highest positive scores."""
    order = np.argsort(-scores.round(9), axis=1, kind="stable")[:, :count]
    return [row[scores[k, row] > 0].tolist() for k, row in enumerate(order)]


def _worst(answers: Sequence[Answer]) -> Answer:
    """The least favourable of several tests, with its p-value adjusted for their number."""
    p_values = {k: a.p_value for k, a in enumerate(answers) if a.p_value is not None}
    if not p_values:
        return answers[0]
    worst = min(p_values, key=p_values.__getitem__)
    p_value = rounded(min(p_values[worst] * len(p_values), 1))
    verdict: Verdict = "holds" if p_value >= (answers[worst].threshold or 0) else "fails"
    return replace(answers[worst], p_value=p_value, verdict=verdict)


class Tetrads:
    def __init__(self, evidence: Evidence, surrogates: Surrogates, active: Sequence[str]) -> None:
        self._evidence, self._composer = evidence, surrogates.composer
        self._branches = {v: surrogates.branches(v) for v in active}
        self._ids = [v for v in active if self._branches[v]]
        self._latent = np.array([v not in self._composer.columns for v in self._ids], dtype=bool)
        self._index = {v: k for k, v in enumerate(self._ids)}
        self._signals = [self._composer.pooled(self._branches[v]) for v in self._ids]
        self._correlation = correlations(self._signals, self._signals)
        self._precision = np.linalg.inv(self._correlation)
        scale = np.sqrt(self._precision.diagonal())
        off = 1 - np.eye(len(scale))
        self._closeness = np.abs(self._correlation) * off
        self._partial = np.abs(self._precision) / np.outer(scale, scale) * off
        # A false rejection costs a whole latent, and a false pass is mended by a revision.
        self._level = min(evidence.level / 5, evidence.level_among(len(self._ids)))
        self._noticeable = np.sqrt(critical(evidence.strict_level) / evidence.weight)

    def _of(self, variables: Collection[str]) -> list[Signal]:
        return [self._signals[self._index[v]] for v in variables]

    @cached_property
    def _nearest(self) -> list[list[int]]:
        """Each variable's likeliest witnesses: by partial and by plain correlation, in turn."""
        direct = leading(np.where(self._partial > self._noticeable, self._partial, 0), WITNESSES)
        close = leading(self._closeness + 1e-6 * (1 - np.eye(len(direct))), 4 * WITNESSES)
        return [
            list(dict.fromkeys(row[k] for k in range(len(b)) for row in (a, b) if k < len(row)))
            for a, b in zip(direct, close, strict=True)
        ]

    def _witnesses(self, members: Collection[str], at_least: int = 2) -> list[Signal]:
        """A few near variables carry a test's power, which a crowd would dilute."""
        inside = [self._index[v] for v in members]
        rows = [[k for k in self._nearest[member] if k not in inside] for member in inside]
        turns = (row[k] for k in range(WITNESSES) for row in rows if k < len(row))
        found = list(dict.fromkeys(turns))[:WITNESSES]
        pull = self._closeness[np.ix_(inside, found)].max(axis=0, initial=0)
        related = [k for k, r in zip(found, pull, strict=True) if r > self._noticeable / 2]
        return [
            self._signals[k] for k in (related if len(related) >= at_least else found[:at_least])
        ]

    def _affinity(self, left: Signal, right: Signal) -> float:
        return abs(float(left.weights @ right.image))

    def _evidence_for(self, members: Collection[str]) -> Evidence:
        latents = self._composer.columns.keys().isdisjoint(members)
        return self._evidence.among_latents if latents else self._evidence

    def _too_loose(self, members: Collection[str], strength: float) -> bool:
        least = self._evidence.least_nesting
        if not least or not self._composer.columns.keys().isdisjoint(members):
            return False
        reliabilities = [self._composer.reliability(self._branches[v]) for v in members]
        return bool(strength / np.mean(reliabilities) < least)

    def uncorrelated(self, pair: Sequence[str]) -> Answer:
        (a, b), evidence = self._of(pair), self._evidence
        return rank_test(evidence, [a], [b], 0, evidence.level_to_belong(evidence.strict_level))

    def tetrad(self, cluster: Sequence[str]) -> Answer:
        places = [self._index[v] for v in cluster]
        strength = self._closeness[np.ix_(places, places)].max()
        if self._too_loose(cluster, strength):
            return TOO_LOOSE
        witnesses = self._witnesses(cluster)
        level = self._level
        return rank_test(
            self._evidence_for(cluster), self._of(cluster), witnesses, 1, level, strength
        )

    def purity(self, pair: Sequence[str]) -> Answer:
        """The first tetrad that vanishes among witnesses with power, or else the nearest miss."""
        a, b = self._of(pair)
        witnesses = self._witnesses(pair, at_least=0)
        pull = [min(self._affinity(a, w), self._affinity(b, w)) for w in witnesses]
        ranked = sorted(zip(pull, witnesses, strict=True), key=lambda entry: -round(entry[0], 9))
        least = np.clip(ranked[0][0] / 2 if ranked else 0, self._noticeable, 4 * self._noticeable)
        strong = [witness for r, witness in ranked[:6] if r > least]
        best = untestable("fewer than two variables outside are correlated with the pair")
        for k, s in combinations(strong, 2):
            sides = ([a, k], [b, s]), ([b, k], [a, s])
            found = _worst(
                [rank_test(self._evidence_for(pair), *two, 1, self._level) for two in sides]
            )
            if best.verdict == "untestable" or found.strength > best.strength:
                best = found
            if best.verdict == "holds":
                break
        return best

    def _straddled(
        self,
        left: list[Signal],
        right: list[Signal],
        members: Collection[str],
        strength: float,
        evidence: Evidence | None = None,
    ) -> Answer:
        """Rank 1 between two sides: on their own, and with the witnesses added to the right."""
        if self._too_loose(members, strength):
            return TOO_LOOSE
        evidence, level = evidence or self._evidence_for(members), self._level
        witnesses = self._witnesses(members, at_least=max(2 - len(right), 0))
        tests = [
            rank_test(evidence, left, side, 1, level, strength)
            for side in (right + witnesses, right)
        ]
        return _worst(tests)

    def _parts(self, family: Sequence[str], impure: Sequence[Sequence[str]]) -> list[Signal]:
        """One signal for each of a family's branches."""
        groups = [{member} for member in family]
        for cluster in impure:
            joined = [group for group in groups if not group.isdisjoint(cluster)]
            groups = [g for g in groups if g not in joined] + [set().union(*joined)]
        return [self._composer.entangled(self._of(sorted(group))) for group in groups if group]

    def one_parent(
        self, one: Sequence[str], other: Sequence[str], impure: Sequence[Sequence[str]] = ()
    ) -> Answer:
        """Half of each family, against the other halves and the witnesses."""
        parts = [self._parts(family, impure) for family in (one, other)]
        halves = [self._composer.split(own) for own in parts]
        strength = self._affinity(*map(self._composer.pooled, parts))
        left = [half[0] for half in halves]
        right = [signal for half in halves for signal in half[1:]]
        return self._straddled(left, right, [*one, *other], strength)

    def parent_of(self, latent: str, members: Sequence[str]) -> Answer:
        halves = self._composer.split(self._branches[latent])
        if len(halves) < 2:
            return untestable("the latent has only one surrogate")
        signals = self._of(members)
        strength = self._affinity(self._of([latent])[0], self._composer.entangled(signals))
        tests = [
            self._straddled([a, *signals], [b], [latent, *members], strength)
            for a, b in (halves, halves[::-1])
        ]
        worst = _worst(tests)
        # Either of two latents may pass as the other's parent: the better fit breaks the tie.
        return replace(worst, strength=rounded(strength + 1e-4 * (worst.p_value or 0)))

    def same_latent(self, pair: Sequence[str]) -> Answer:
        a, b = (self._composer.split(self._branches[v]) for v in pair)
        if min(len(a), len(b)) < 2:
            return untestable("a latent has only one surrogate")
        return self._straddled(
            [a[0], b[0]], [a[1], b[1]], pair, self._affinity(*self._of(pair)), self._evidence
        )

    @cached_property
    def pair_misfit(self) -> Array:
        """For every pair at once, the discrepancy of rank 1 against all the other variables."""
        r, k, own = self._correlation, self._precision, self._precision.diagonal()
        trace = own[:, None] + own + 2 * r * k
        determinant = (1 - r**2) * (np.outer(own, own) - k**2)
        root = np.sqrt(np.maximum(trace**2 - 4 * determinant, 0))
        smaller = 2 * determinant / (trace + root)
        misfit: Array = np.log(np.maximum(smaller, 1))
        return misfit

    @cached_property
    def _passing(self) -> Array:
        df = max(len(self._ids) - 3, 1)
        limit = critical(self._level / 2, df) / self._evidence.weight
        return np.where(self.pair_misfit < limit, 1.0, 0.0)

    def _pairs(self, *lists: list[list[int]]) -> Iterator[Finding]:
        found = {
            (min(a, b), max(a, b)) for rows in lists for a, row in enumerate(rows) for b in row
        }
        for a, b in sorted(found):
            yield Finding("near", (self._ids[a], self._ids[b]), rounded(self._closeness[a, b]))

    def candidates(self) -> Iterator[Finding]:
        """Each variable's closest partners that pass a joint screen, and its nearest misses."""
        if len(self._ids) < 3:
            return
        related = self._closeness > self._noticeable / 2
        passing = self._closeness * self._passing * related
        partners = leading(passing, 3)
        yield from self._pairs(
            partners,
            leading(self._partial * (passing > 0), 2),
            leading(self._partial * related, 1),
            leading(self._closeness, 1),
            leading(self._partial * related * self._latent[:, None], 3),
        )
        yield from self._larger_candidates([k for k, row in enumerate(partners) if not row])

    def _larger_candidates(self, alone: list[int]) -> Iterator[Finding]:
        size = len(self._ids)
        eligible = [k for k in alone if self._latent[k]]
        sets = set()
        for k in eligible:
            near = [other for other in self._nearest[k] if other in eligible][:LARGEST_CLUSTER]
            for count in range(2, min(LARGEST_CLUSTER, size - 2)):
                sets |= {tuple(sorted((k, *others))) for others in combinations(near, count)}
        for members in sorted(sets):
            at = np.ix_(members, members)
            odds = np.sort(np.linalg.eigvals(self._correlation[at] @ self._precision[at]).real)
            statistic = self._evidence.weight * np.log(np.maximum(odds[:-1], 1)).sum()
            df = (len(members) - 1) * (size - len(members) - 1)
            if (p_value := chdtrc(df, statistic)) > self._level / 2:
                yield Finding("near", tuple(self._ids[k] for k in members), rounded(p_value))

    def top_candidates(self) -> Iterator[Finding]:
        """Every pair of a small top, and the closest pairs of a large one."""
        if len(self._ids) <= ALL_PAIRS_UP_TO:
            return self._pairs(
                leading(self._closeness + 1 - np.eye(len(self._ids)), ALL_PAIRS_UP_TO)
            )
        latent = self._latent
        return self._pairs(leading(self._closeness * latent, 3), leading(self._partial * latent, 3))
