"""The one question about covariances: have those between two sides a rank of at most k?

A side lists variables. A list within it is the one latent behind those variables. A latent that
stands on both sides gives each of them half of its surrogates, and a column gives both itself.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import isnan
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from latentry.engine.oracles.active import ActiveSet
from latentry.engine.oracles.evidence import Evidence, Standard, rounded
from latentry.engine.oracles.questions import OTHERS, SOME_OTHER, Answer, untestable
from latentry.engine.oracles.surrogates import Signal, Surrogates, correlations
from latentry.engine.stats.ranks import rank_discrepancies

Entry = str | tuple[str, ...]

TOO_FEW = "too few variables lie outside, or a latent has too few surrogates"
ADJUSTED = "the p-value is adjusted: {} times that of the worst of as many tests"


class Sides(NamedTuple):
    given: tuple[Signal, ...]
    right: tuple[Signal, ...]
    left: tuple[Signal, ...]
    rank: int

    @property
    def df(self) -> int:
        return max(len(self.left) - self.rank, 0) * max(len(self.right) - self.rank, 0)


@dataclass(frozen=True)
class Plan:
    """The question holds if all the tests of any one choice do."""

    choices: list[list[Sides]]
    standard: Standard
    closeness: float | None  # of the left side, which ranks the proposals for a cluster


class Ranks:
    def __init__(
        self, evidence: Evidence, surrogates: Surrogates, active: Callable[[], ActiveSet]
    ) -> None:
        self._evidence, self._surrogates, self._active = evidence, surrogates, active
        self._composer = surrogates.composer

    def _standard(self, level: str, latents: bool, among_active: bool) -> Standard:
        active = len(self._active().ids) if among_active else 0
        return self._evidence.at(level, self._surrogates.graph, latents=latents, active=active)

    def uncorrelated(self, pair: Sequence[str], level: str = "first-link") -> Plan | Answer:
        return self.rank(pair[:1], pair[1:], 0, level)

    def independent(
        self, pair: Sequence[str], given: Sequence[str] = (), level: str = "separation"
    ) -> Plan | Answer:
        a, b = pair
        return self.rank([a, *given], [b, *given], len(given), level)

    def rank(
        self, left: Sequence[Entry], right: Sequence[Entry], at_most: int, level: str
    ) -> Plan | Answer:
        markers = set(OTHERS)
        entries = [entry for entry in dict.fromkeys((*left, *right)) if entry not in markers]
        named = {v for entry in entries for v in ((entry,) if isinstance(entry, str) else entry)}
        both = [entry for entry in entries if entry in left and entry in right]
        branches = {entry: self._branches(entry, named, both) for entry in entries}
        if not all(branches.values()):
            return untestable(TOO_FEW)
        columns, outside = self._composer.columns, not markers.isdisjoint((*left, *right))
        standard = self._standard(level, columns.keys().isdisjoint(named), outside)
        pooled = {entry: self._composer.pooled(own) for entry, own in branches.items()}
        closeness = _closest([*pooled.values()]) if outside else None
        if closeness is not None and self._too_loose(named, closeness):
            return untestable("these latents are too weakly correlated to test under the tolerance")

        given = tuple(columns[entry] for entry in both if entry in columns)
        shared = [branches[entry] for entry in both if entry not in columns]
        ours, theirs = (
            tuple(pooled[entry] for entry in entries if entry in side and entry not in both)
            for side in (left, right)
        )
        rank = at_most - len(given)
        if SOME_OTHER in (*left, *right):
            choices = [
                [Sides(given, (*theirs, s), (*ours, k), rank) for k, s in (pair, pair[::-1])]
                for pair in combinations(self._active().strong_witnesses(named), 2)
            ]
        else:
            others = named if outside else None
            choices = [list(self._split(Sides(given, theirs, ours, rank), shared, others))]
        if not choices or not all(sides.df for sides in choices[0]):
            return untestable(TOO_FEW)
        return Plan(choices, standard, closeness)

    def _branches(self, entry: Entry, named: set[str], both: list[Entry]) -> list[Signal]:
        if isinstance(entry, str):
            given = [v for v in both if isinstance(v, str) and v != entry]
            return self._surrogates.branches(entry, named - {entry}, given=given)
        members = (self._surrogates.branches(member) for member in entry)
        return [self._composer.pooled(own) for own in members if own]

    def _too_loose(self, named: set[str], closeness: float) -> bool:
        """A tolerance hides any tetrad of weakly correlated latents."""
        least = self._evidence.least_nesting
        if not least or not self._composer.columns.keys().isdisjoint(named):
            return False
        shares = [self._composer.reliability(self._surrogates.branches(v)) for v in named]
        return bool(closeness / np.mean(shares) < least)

    def _split(
        self, sides: Sides, shared: list[list[Signal]], others: set[str] | None
    ) -> Iterator[Sides]:
        """With the halves of what both sides share, and the witnesses for all the `others`."""
        halves = [self._composer.split(own) for own in shared]
        wanted = sides.rank + 1 - len(sides.right) - sum(len(half) > 1 for half in halves)
        witnesses = self._active().witnesses(others, max(wanted, 0)) if others else []
        if others and len(witnesses) < wanted:  # further branches are all that lies outside
            halves = [self._composer.split(own, 2 + wanted) for own in shared]
        turns = [halves, [half[::-1] for half in halves]] if others and sides.left else [halves]
        for parts in turns if shared else turns[:1]:
            left = (*(part[0] for part in parts), *sides.left)
            own = (*sides.right, *(signal for part in parts for signal in part[1:]))
            right = (*own, *witnesses)
            yield Sides(sides.given, right, left, sides.rank)
            if own and witnesses and len(right) > sides.rank + 1:  # a crowd dilutes the likeliest
                yield Sides(sides.given, right[: sides.rank + 1], left, sides.rank)


def _closest(signals: Sequence[Signal]) -> float:
    return max((abs(float(a.weights @ b.image)) for a, b in combinations(signals, 2)), default=0.0)


def answers(plans: Sequence[Plan | Answer]) -> list[Answer]:
    """The first choice of each plan that holds, or else its nearest miss."""
    found = {k: plan for k, plan in enumerate(plans) if isinstance(plan, Answer)}
    waiting = {k: plan for k, plan in enumerate(plans) if isinstance(plan, Plan)}
    for turn in (slice(1), slice(1, None)):  # most plans are settled by their first choice
        tried = {k: plan.choices[turn] for k, plan in waiting.items()}
        each = _discrepancies([s for choices in tried.values() for one in choices for s in one])
        for k, choices in tried.items():
            for choice in choices:
                answer = _judged(waiting[k], choice, each)
                if k not in found or (answer.p_value or 0) > (found[k].p_value or 0):
                    found[k] = answer
                if answer.verdict == "holds":
                    del waiting[k]
                    break
    return [found[k] for k in range(len(plans))]


def _discrepancies(tests: Sequence[Sides]) -> dict[Sides, float]:
    stacks, places = defaultdict(list), dict[Signal, int]()
    for sides in dict.fromkeys(tests):
        signals = (*sides.given, *sides.right, *sides.left)
        row = [places.setdefault(signal, len(places)) for signal in signals]
        stacks[len(sides.given), len(sides.right), sides.rank, len(row)].append((sides, row))
    among, found = correlations(list(places), list(places)), dict[Sides, float]()
    for (given, right, rank, _), stack in stacks.items():
        at = np.array([row for _, row in stack])
        values = rank_discrepancies(among[at[:, :, None], at[:, None, :]], given, right, rank)
        found.update(zip((sides for sides, _ in stack), values.tolist(), strict=True))
    return found


def _judged(plan: Plan, choice: list[Sides], discrepancies: dict[Sides, float]) -> Answer:
    """By the least favourable of the tests, with its p-value adjusted for their number."""
    evidence, level, _ = plan.standard
    outcomes = []
    for sides in choice:
        size = len(sides.given) * 2 + len(sides.left) + len(sides.right)
        weight = evidence.weight * max(1 - (size + 3) / (2 * evidence.rows), 0)  # Bartlett's
        if isnan(statistic := weight * discrepancies[sides]):
            return untestable("its surrogates are linearly dependent")
        outcomes.append((float(chdtrc(sides.df, statistic)), -statistic, sides))
    p_value, statistic, sides = min(outcomes, key=lambda outcome: outcome[:2])
    adjusted, times = rounded(min(p_value * len(choice), 1)), len(choice)
    return Answer(
        "holds" if adjusted >= level else "fails",
        rounded(round(max(-statistic, 0.0), 7)),
        sides.df,
        adjusted,
        level,
        evidence.rows,
        evidence.tolerance,
        evidence.columns_of([s.heaviest for s in (*sides.left, *sides.right, *sides.given)]),
        ADJUSTED.format(times) if times > 1 else "",
        # Either of two latents may pass as the other's parent: the better fit breaks the tie.
        adjusted if plan.closeness is None else rounded(plan.closeness + 1e-4 * adjusted),
    )
