"""An arrow against each simple story in which it is false, for latents and columns alike.

A statistic here is a lead: what the rival costs, less what the arrow does. The test's claim is
that the rival does as well, so the arrow needs the test to fail.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from latentry.engine.data.dataset import Array
from latentry.engine.oracles.evidence import Evidence, critical, rounded
from latentry.engine.oracles.questions import Answer
from latentry.engine.stats.branches import damped_cumulants, measured_cumulants
from latentry.engine.stats.cleaning import bulk_shape, detached_lead, normal_scores
from latentry.engine.stats.cumulants import Cumulants, Order
from latentry.engine.stats.pairwise import standardised
from latentry.engine.stats.stories import (
    Stories,
    Story,
    Term,
    any_effect,
    bends,
    costs,
    dependence_of_last,
    own_noises,
    shared_scale,
)

RIVALS = ("bend", "hidden-cause", "subgroup", "odd-rows", "shared-scale", "distorted-scale")
ANGLES = np.radians(np.arange(-90.0, 90.0, 3.0))
TOO_COARSE = "a count, or a column with few different values, is too coarse to show a direction"
NORMAL = "no noise between them is clearly non-Gaussian"


def noise_price(evidence: Evidence, crowd: float = 1.0) -> float:
    """Of a term. `crowd` divides alpha, where many edges are tested."""
    level = evidence.alpha * evidence.constants["term-level"] / crowd
    return evidence.inflation * critical(level, 2)


def lead(evidence: Evidence, difference: float, threshold: float, rows: int) -> Answer:
    statistic = rounded(round(difference / evidence.inflation, 4))
    return Answer(
        "fails" if statistic > threshold else "holds",
        statistic,
        threshold=rounded(threshold),
        rows=rows,
        tolerance=evidence.tolerance,
        strength=statistic,
    )


def _tails(noises: Cumulants, places: Iterable[int]) -> Iterator[float]:
    """Kurtosis over |skewness|^(4/3), which Gaussian noise on top of a source does not change."""
    for skewness, kurtosis in map(noises.shape, places):
        yield kurtosis / max(abs(skewness), 1e-9) ** (4 / 3)


def wariness(evidence: Evidence, noises: Cumulants, places: Iterable[int]) -> float:
    """The margins to ask of these sources. Few rivals can make a continuous noise light-tailed."""
    light = max(_tails(noises, places), default=0) < evidence.constants["largest-subgroup-tails"]
    return 1 if light and noises.signals is not None else evidence.constants["wary-margins"]


def like_a_subgroup(evidence: Evidence, noises: Cumulants, places: Iterable[int]) -> bool:
    highest = "graded-subgroup-tails" if noises.signals is None else "smallest-subgroup-tails"
    low, high = evidence.constants["largest-subgroup-tails"], evidence.constants[highest]
    return all(low < tails < high for tails in _tails(noises, places))


def _ruled_out(why: str) -> Answer:
    return Answer("fails", note=why)


@dataclass
class Contest:
    """The variables are those of `stories`, by number. `orders` has some on either side.

    `columns` are those that are measured. Where they are residuals, `originals` holds what they
    were made from: the columns given, then the cause and the effect.
    """

    evidence: Evidence
    stories: Stories
    orders: Sequence[Order]
    cause: int
    effect: int
    columns: Collection[int] = ()
    crowd: float = 1.0
    originals: Sequence[Array] = ()
    known_cause: bool = False  # it is known to cause some other neighbour
    lone_cause: bool = False  # it is a latent with no other neighbour to bear it out
    _answers: dict[str, Answer] = field(default_factory=dict)

    def against(self, rival: str) -> Answer:
        if rival not in self._answers:
            test: Callable[[], Answer] = getattr(self, f"_{rival.replace('-', '_')}")
            self._answers[rival] = test() if self._sources else self.reverse()
        return self._answers[rival]

    @property
    def wary(self) -> bool:
        return bool(self._sources) and self._margins > 1

    def reverse(self, margins: float = 1.0) -> Answer:
        """The orders that put the effect first, with nothing but straight effects."""
        if not self._sources:
            return replace(self._lead(0.0, margins), note=NORMAL)
        cost = min(self.stories.plain[order].cost for order in self._backward)
        return self._lead(cost - self._story.cost, margins)

    @cached_property
    def _backward(self) -> list[Order]:
        return [o for o in self.orders if o.index(self.effect) < o.index(self.cause)]

    @cached_property
    def _story(self) -> Story:
        return min(self.stories.plain[o] for o in self.orders if o not in self._backward)

    @cached_property
    def _places(self) -> tuple[int, int]:
        return self._story.order.index(self.cause), self._story.order.index(self.effect)

    @cached_property
    def _sources(self) -> list[int]:
        """The places of the non-Gaussian noises that tell the two ends apart."""
        first, last = self._places
        return [k for k in self._story.sources if first <= k <= last]

    @property
    def _noises(self) -> Cumulants:
        return self.stories.noises(self._story.order)

    @property
    def _heavy(self) -> bool:
        return max(_tails(self._noises, self._sources)) > 0

    @property
    def _inherited(self) -> bool:
        """The arrow rests on nothing but the cause's shape showing in the effect."""
        return self._sources == [self._places[0]]

    @property
    def _margins(self) -> float:
        if self.known_cause or len(self.orders) < len(self.stories.plain):
            return 1
        return wariness(self.evidence, self._noises, self._sources)

    def _lead(self, difference: float, margins: float = 1.0) -> Answer:
        margin = critical(self.evidence.alpha / self.crowd) / 2
        return lead(self.evidence, difference, margins * margin, self.stories.cumulants.rows)

    def _backward_lead(self, further: Callable[[Order], Sequence[Term]]) -> float:
        cost = min(self.stories.told(order, further(order)).cost for order in self._backward)
        return cost - self._story.cost

    def _bend(self) -> Answer:
        def further(order: Order) -> list[Term]:
            return bends(len(order), *self._reversed(order), self.stories.own[0].price)

        difference = self._backward_lead(further)
        if self._inherited and self.lone_cause:
            difference = min(difference, *map(self._lead_over_any_effect, self._backward))
        return self._lead(difference, self._margins)

    def _reversed(self, order: Order) -> tuple[int, int]:
        return order.index(self.effect), order.index(self.cause)

    def _lead_over_any_effect(self, order: Order) -> float:
        """A count, a rank or a ratio bends in several ways at once, so those share one price."""
        graded = self._noises.signals is None
        price = self.evidence.constants["graded-effect-price" if graded else "any-effect-price"]
        price *= self.evidence.inflation
        ends = self._reversed(order)
        others = [term for k, term in enumerate(self.stories.own) if k not in ends]
        terms = [any_effect(len(order), *ends, price), *others]
        return float(costs(self.stories.noises(order), terms, given=1).min() - self._story.cost)

    @cached_property
    def _turned(self) -> tuple[float, Array, Array]:
        """The angle from the cause to the effect, and the leads over a source at each of ANGLES."""
        story, (first, last) = self._story, self._places
        effect = np.linalg.inv(self.stories.cumulants.whitener(story.order))[self.effect]
        angles = ANGLES * np.copysign(1, effect[first])
        free, alone = self.stories.turned(story, first, last, angles)
        arc = np.arccos(abs(effect[first]) / np.linalg.norm(effect[first:]))
        return float(arc), free - story.cost, alone - story.cost

    def _hidden_cause(self) -> Answer:
        constants, (arc, free, alone) = self.evidence.constants, self._turned
        # A tolerance must not hide a hidden cause, so it does not raise this price.
        difference = free.min() + constants["hidden-cause-price"]
        between = constants["hidden-cause-offset"] * arc <= ANGLES
        between &= arc + (ANGLES[1] - ANGLES[0]) >= ANGLES
        if (self._heavy and not self.known_cause) or (self.lone_cause and self._inherited):
            difference = alone[between].min(initial=difference)
        return self._lead(float(difference), margins=0)

    def _subgroup(self) -> Answer:
        if not like_a_subgroup(self.evidence, self._noises, self._sources):
            return _ruled_out("the noise is not shaped like a mixture with a sizeable minority")
        apart = np.degrees(np.minimum(np.abs(ANGLES), np.pi / 2 - np.abs(ANGLES)))
        return self._lead(self._turned[2][apart > self.evidence.constants["subgroup-offset"]].min())

    def _shared_scale(self) -> Answer:
        count, price = len(self._story.order), self.stories.own[0].price
        scale = shared_scale(count, price)
        difference = self._backward_lead(lambda _: [scale])
        if self._heavy and self._noises.signals is not None:
            # Under a shared scale one far row passes for a source, unless it is weighted down.
            damped = damped_cumulants(
                self._noises.signals.scores(), self.evidence.constants["damping"]
            )
            table = costs(damped, [scale, *own_noises(count, price)]).reshape(2, -1)
            in_damped = (table[1, 0] - table[0, 1:].min()) / self.stories.cumulants.inflation
            difference = min(difference, in_damped)
        return self._lead(difference, self._margins)

    def _odd_rows(self) -> Answer:
        if self._noises.signals is None:
            return _ruled_out("odd rows of graded answers are allowed for in every test")
        if not self._heavy:
            return _ruled_out("odd rows cannot make tails lighter than a Gaussian's")
        evidence, cumulants = self.evidence, self.stories.cumulants
        constants, signals = evidence.constants, self._noises.signals.scores()
        detached = min(detached_lead(signals[k]) for k in self._sources) / cumulants.inflation
        if (
            answer := self._lead(-detached, margins=-constants["detached-margins"])
        ).verdict == "holds":
            return answer
        statistic = sum(bulk_shape(signals[k], constants["bulk-reach"]) for k in self._sources)
        statistic /= evidence.inflation * cumulants.inflation
        # The more the whole departs from a Gaussian, the more of that must show in the bulk.
        table = costs(self._noises, own_noises(cumulants.count, 0))
        level = constants["bulk-level"] / max(
            (table.flat[0] - table.min()) / constants["bulk-gain"], 1
        )
        answer = evidence.judge(statistic, 2 * len(self._sources), rounded(level))
        return replace(answer, rows=cumulants.rows)

    def _distorted_scale(self) -> Answer:
        order, (first, last) = self._story.order, self._places
        terms = [term for k, term in enumerate(self.stories.own) if not first <= k <= last]
        for end in (self.effect,) if self.known_cause else (self.cause, self.effect):
            terms += self.stories.distortions(order, end)
        answer = self._lead(costs(self._noises, terms).min() - self._story.cost, self._margins)
        signals = self.stories.cumulants.signals
        measured = self.cause in self.columns or self.effect in self.columns
        if answer.verdict == "holds" or signals is None or not measured:
            return answer
        return self._any_scale(signals.scores())

    def _any_scale(self, signals: Array) -> Answer:
        """A column shows its own scale, so even a strong distortion can be undone."""
        order = self._story.order
        if not self.originals:
            used = [*(v for v in order[: self._places[1]] if v != self.cause), self.cause]
            used.append(self.effect)
            signals, chosen = signals[used], np.isin(used, list(self.columns))
        else:
            signals, chosen = np.array(self.originals), np.ones(len(self.originals), dtype=bool)
        rescaled = last_residuals(normal_scores(signals, chosen))
        noises = measured_cumulants(standardised(rescaled)).noises((0, 1))
        gaussian = costs(noises, own_noises(2, 0)).flat[0] / self.stories.cumulants.inflation
        ends = self.stories.cumulants.noises(order).mixed(np.eye(len(order))[list(self._places)])
        difference = gaussian - dependence_of_last(ends)[0]
        return self._lead(difference, self.evidence.constants["any-scale-margins"])


def last_residuals(signals: Array) -> Array:
    """The last two signals, less their regressions on the others."""
    covariance = np.cov(signals)
    slopes = np.linalg.solve(covariance[:-2, :-2], covariance[:-2, -2:])
    return np.asarray(signals[-2:] - slopes.T @ signals[:-2])
