"""The one question about covariances: have those between two sides a rank of at most k?

A side lists variables. A list within it is the one latent behind those variables. A latent that
stands on both sides gives each of them half of its surrogates, and a column gives both itself.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import isnan
from typing import NamedTuple, cast

import numpy as np
from scipy.special.cython_special import chdtrc  # for one number, far faster than the ufunc

from latentry.engine.oracles.active import ActiveSet
from latentry.engine.oracles.evidence import Evidence, Standard, rounded
from latentry.engine.oracles.questions import ALL_OTHERS, OTHERS, SOME_OTHER, Answer, untestable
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


@dataclass(slots=True)
class Plan:
    """The question holds if all the tests of any one choice do."""

    first: list[Sides]
    others: Iterable[list[Sides]]  # made only if the first fails
    standard: Standard
    closeness: float | None  # of the left side, which ranks the proposals for a cluster
    answer: Answer | None = None


class _Outcome(NamedTuple):
    """Of a choice: its least favourable test, with the p-value adjusted for their number."""

    p_value: float
    statistic: float
    sides: Sides
    tests: int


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
        if ALL_OTHERS not in right:
            return self._plan(left, right, at_most, level)
        plans, key = self._active().plans, (tuple(left), tuple(right), at_most, level)
        if key not in plans:  # a screen may have asked the same
            plans[key] = self._plan(left, right, at_most, level)
        return cast(Plan | Answer, plans[key])

    def _plan(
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
            choices: Iterator[list[Sides]] = (
                [Sides(given, (*theirs, s), (*ours, k), rank) for k, s in (pair, pair[::-1])]
                for pair in combinations(self._active().strong_witnesses(named), 2)
            )
        else:
            others = named if outside else None
            choices = iter([list(self._split(Sides(given, theirs, ours, rank), shared, others))])
        if not (first := next(choices, None)) or not all(sides.df for sides in first):
            return untestable(TOO_FEW)
        return Plan(first, choices, standard, closeness)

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
    fresh = {id(plan): plan for plan in plans if isinstance(plan, Plan) and not plan.answer}
    each = _discrepancies([sides for plan in fresh.values() for sides in plan.first])
    tried = [(plan, _outcome(plan, plan.first, each)) for plan in fresh.values()]
    further = [[] if _holds(*pair) else list(pair[0].others) for pair in tried]
    each = _discrepancies([sides for choices in further for one in choices for sides in one])
    for (plan, best), choices in zip(tried, further, strict=True):
        for outcome in (_outcome(plan, choice, each) for choice in choices):
            if outcome and outcome.p_value > (best.p_value if best else 0):
                best = outcome
            if _holds(plan, best):
                break
        plan.answer = _judged(plan, best)
    return [p if isinstance(p, Answer) else cast(Answer, p.answer) for p in plans]


def _discrepancies(tests: Sequence[Sides]) -> dict[Sides, float]:
    if not tests:
        return {}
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


def _outcome(plan: Plan, choice: list[Sides], discrepancies: dict[Sides, float]) -> _Outcome | None:
    evidence, outcomes = plan.standard.evidence, []
    for place, sides in enumerate(choice):
        size = len(sides.given) * 2 + len(sides.left) + len(sides.right)
        weight = evidence.weight * max(1 - (size + 3) / (2 * evidence.rows), 0)  # Bartlett's
        if isnan(statistic := weight * discrepancies[sides]):
            return None
        outcomes.append((chdtrc(float(sides.df), statistic), -statistic, place))
    p_value, statistic, place = min(outcomes)
    return _Outcome(rounded(min(p_value * len(choice), 1)), -statistic, choice[place], len(choice))


def _holds(plan: Plan, outcome: _Outcome | None) -> bool:
    return outcome is not None and outcome.p_value >= plan.standard.level


def _judged(plan: Plan, outcome: _Outcome | None) -> Answer:
    if outcome is None:
        return untestable("its surrogates are linearly dependent")
    (evidence, level, _), (p_value, statistic, sides, tests) = plan.standard, outcome
    return Answer(
        "holds" if _holds(plan, outcome) else "fails",
        rounded(round(max(statistic, 0.0), 7)),
        sides.df,
        p_value,
        level,
        evidence.rows,
        evidence.tolerance,
        evidence.columns_of([s.heaviest for s in (*sides.left, *sides.right, *sides.given)]),
        ADJUSTED.format(tests) if tests > 1 else "",
        # Either of two latents may pass as the other's parent: the better fit breaks the tie.
        p_value if plan.closeness is None else rounded(plan.closeness + 1e-4 * p_value),
    )
