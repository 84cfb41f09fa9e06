"""Tests of direction in `discover`: GIN, the cost of each causal order, and an arrow's rivals."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, wraps
from itertools import combinations
from math import log2

import numpy as np

from latentry.engine.oracles.evidence import Evidence, critical
from latentry.engine.oracles.higher_moments import HigherMoments
from latentry.engine.oracles.linearity import Linearity
from latentry.engine.oracles.questions import Answer, Unusable, untestable
from latentry.engine.oracles.rivals import (
    TOO_COARSE,
    Contest,
    lead,
    like_a_subgroup,
    noise_price,
    wariness,
)
from latentry.engine.oracles.surrogates import Signal, Surrogates
from latentry.engine.stats.cumulants import Cumulants
from latentry.engine.stats.stories import Stories, Story, dependence_of_last

MOST_BRANCHES, BRANCHES_POOLED = 4, 32
LARGEST_CLIQUE = 4
FEW_MEASURES = "a latent needs two measures of its own to show a direction"
SAME_MEASURES = "the measures do not tell the ends apart well enough to show a direction"
ONE_ORDER = "the variables around it hint at a direction, but not beyond doubt"

Branches = tuple[tuple[Signal, ...], ...]
Known = dict[Branches, Cumulants | str]


def or_untestable[**P](test: Callable[P, Answer]) -> Callable[P, Answer]:
    @wraps(test)
    def answer(*args: P.args, **kwargs: P.kwargs) -> Answer:
        try:
            return test(*args, **kwargs)
        except Unusable as why:
            return untestable(str(why))

    return answer


class Directions:
    """`known` holds the cumulants that were measured so far, or why they cannot be."""

    def __init__(
        self, evidence: Evidence, shapes: HigherMoments, surrogates: Surrogates, known: Known
    ) -> None:
        self.evidence, self._shapes, self._first = evidence, shapes, surrogates
        self.roles = surrogates.graph.roles
        # Meek's rules carry one wrong arrow through a whole graph, so a large one asks for more.
        self._crowd = max(surrogates.graph.latent_edges / evidence.constants["few-edges"], 1)
        self._cumulants = known
        self._stories: dict[Branches, Stories] = {}
        self._contests: dict[object, Contest] = {}
        self._leads: dict[object, float] = {}
        self._asked: dict[object, tuple[Contest, tuple[str, ...]]] = {}  # of the latest graph
        self._latest = surrogates

    @cached_property
    def _linearity(self) -> Linearity:
        return Linearity(self.evidence, self._first, self._shapes)

    def branches(
        self,
        surrogates: Surrogates,
        variables: Sequence[str],
        ends: Sequence[str],
        shunned: Sequence[str] = (),
    ) -> Branches:
        index = self.evidence.index
        found: list[tuple[Signal, ...]] = []
        # Coarse answers look non-Gaussian by themselves, and would point arrows at random.
        if any(self._shapes.coarse[index[v]] for v in ends if v in index):
            raise Unusable(TOO_COARSE)
        for v in variables:
            if v in index:
                found.append((surrogates.composer.columns[v],))
                continue
            own = surrogates.branches(v, {*variables, *shunned} - {v}, downward=True)
            if len(own) < 2:
                raise Unusable(FEW_MEASURES)
            found.append(tuple(surrogates.composer.split(own[:BRANCHES_POOLED], MOST_BRANCHES)))
        return tuple(found)

    def _estimated(self, branches: Branches) -> Cumulants:
        found = self._shapes.cumulants([np.array([s.weights for s in own]) for own in branches])
        if not np.isfinite(found.values).all() or np.linalg.eigvalsh(found.second)[0] <= 0:
            raise Unusable(SAME_MEASURES)
        return found

    def measured(self, branches: Branches) -> Cumulants:
        if branches not in self._cumulants:
            try:
                self._cumulants[branches] = self._estimated(branches)
            except Unusable as why:
                self._cumulants[branches] = str(why)
        if isinstance(known := self._cumulants[branches], str):
            raise Unusable(known)
        return known

    def _told(self, branches: Branches) -> Stories:
        if branches not in self._stories:
            price = noise_price(self.evidence, self._crowd)
            self._stories[branches] = Stories(self.measured(branches), price)
        return self._stories[branches]

    def columns(self, branches: Branches) -> tuple[str, ...]:
        return self.evidence.columns_of([signal.heaviest for own in branches for signal in own])

    @or_untestable
    def gin(
        self,
        surrogates: Surrogates,
        cause: str,
        effect: str,
        given: Sequence[str] = (),
        level: str = "gin-holds",
    ) -> Answer:
        variables = sorted([*given, cause, effect])
        branches = self.branches(surrogates, variables, (cause, effect))
        cumulants = self.measured(branches)
        order = tuple(map(variables.index, (*given, cause, effect)))
        statistic, df = dependence_of_last(cumulants.noises(order))
        evidence, threshold, _ = self.evidence.at(level, surrogates.graph, latents=False)
        answer = evidence.judge(statistic / evidence.inflation, df, threshold)
        return replace(answer, rows=cumulants.rows, columns=self.columns(branches))

    def _contest(
        self, surrogates: Surrogates, cause: str, effect: str, among: Sequence[str]
    ) -> tuple[Contest, tuple[str, ...]]:
        if surrogates is not self._latest:
            self._latest, self._asked = surrogates, {}
        if (key := (cause, effect, *among)) not in self._asked:
            self._asked[key] = self._new_contest(cause, effect, among)
        return self._asked[key]

    def _new_contest(
        self, cause: str, effect: str, among: Sequence[str]
    ) -> tuple[Contest, tuple[str, ...]]:
        surrogates = self._latest
        clique = sorted([cause, effect, *among[: LARGEST_CLIQUE - 2]])
        branches = self.branches(surrogates, clique, (cause, effect))
        stories, parents, core = (
            self._told(branches),
            surrogates.graph.parents,
            surrogates.graph.core,
        )
        ends = clique.index(cause), clique.index(effect)
        orders = tuple(
            order
            for order in stories.plain
            if not any(
                clique[b] in parents[clique[a]] and (b, a) != ends and clique[a] in core
                for a, b in combinations(order, 2)
            )
        )
        if len({order.index(ends[0]) < order.index(ends[1]) for order in orders}) < 2:
            raise Unusable(ONE_ORDER)
        columns = [k for k, v in enumerate(clique) if v in self.evidence.index]
        # A collider says nothing of the shape of a noise.
        met = {middle for middle, *pair in surrogates.graph.colliders if cause in pair}
        known = any(cause in parents[v] for v in core.get(cause, set()) - met - {effect})
        lone = cause not in self.evidence.index and len(core[cause]) == 1
        contest = self._contests.setdefault(
            (branches, orders, ends, known),
            Contest(self.evidence, stories, orders, *ends, columns, self._crowd, (), known, lone),
        )
        return contest, self.columns(branches)

    @or_untestable
    def order(
        self,
        surrogates: Surrogates,
        cause: str,
        effect: str,
        among: Sequence[str] = (),
        margins: float = 1,
    ) -> Answer:
        contest, columns = self._contest(surrogates, cause, effect, among)
        margins += self.evidence.constants["misfit-margins"] if self.evidence.tolerance else 0
        graph = surrogates.graph
        if contest.wary and not any(graph.parents[v] for v in graph.core):
            margins += self.evidence.constants["first-arrow-margins"] * log2(
                graph.latent_edges or 1
            )
        return replace(contest.reverse(margins), columns=columns)

    @or_untestable
    def rival(
        self, rival: str, surrogates: Surrogates, cause: str, effect: str, among: Sequence[str] = ()
    ) -> Answer:
        contest, columns = self._contest(surrogates, cause, effect, among)
        return replace(contest.against(rival), columns=columns)

    def straight(self, surrogates: Surrogates, pair: Sequence[str]) -> Answer:
        return self._linearity.of(pair)

    def _is_suspect(self, surrogates: Surrogates, pair: Sequence[str], middle: str) -> bool:
        """Triples grow as the square of a hub's edges, so a large graph cannot try them all."""
        graph, constants = surrogates.graph, self.evidence.constants
        near = graph.core[middle]
        if graph.triples <= constants["few-triples"] or len(near) <= constants["few-neighbours"]:
            return True
        alone = all(near.isdisjoint(graph.core[end]) for end in pair)
        return alone and all(self._lead_of(surrogates, end, middle) > 0 for end in pair)

    def _lead_of(self, surrogates: Surrogates, cause: str, effect: str) -> float:
        """By how much the shapes of one edge, taken alone, point that way."""
        if (key := (surrogates, cause, effect)) not in self._leads:
            ends = sorted([cause, effect])
            plain = self._told(self.branches(surrogates, ends, ends)).plain
            forward = (0, 1) if cause < effect else (1, 0)
            self._leads[key] = round(plain[forward[::-1]].cost - plain[forward].cost, 4)
        return self._leads[key]

    @or_untestable
    def unshielded(self, surrogates: Surrogates, pair: Sequence[str], middle: str) -> Answer:
        """With no edge between the pair, the middle comes last if and only if it is a collider."""
        evidence, graph = self.evidence, surrogates.graph
        if evidence.tolerance:
            return untestable("misfit could be taken for a hidden edge")
        if evidence.wide:
            return untestable("with so few rows, chance could be taken for a hidden edge")
        if any(block.issuperset(pair) for block in graph.blocks[middle]):
            return untestable("another path joins the pair")
        collider = graph.parents[middle].issuperset(pair)
        if not collider and not self._is_suspect(surrogates, pair, middle):
            return untestable(
                "at a hub of a large graph, that is tried only if both edges point in"
            )
        trio = sorted([*pair, middle])

        def compared(*shunned: str) -> tuple[float, Story, Stories]:
            """These are not kept, or the rows of all the triples would pile up."""
            branches = self.branches(surrogates, trio, trio, shunned)
            stories = Stories(self._estimated(branches), noise_price(evidence, self._crowd))
            plain = stories.plain.values()
            bare = min(s for s in plain if (trio[s.order[-1]] == middle) == collider)
            shielded = min(s for s in plain if (trio[s.order[-1]] == middle) != collider)
            return bare.cost - shielded.cost, shielded, stories

        difference, shielded, stories = compared()
        threshold = critical(evidence.at("cancelled-edge", graph, latents=True).level / self._crowd)
        if difference > threshold:
            noises = stories.noises(shielded.order)
            level = evidence.at("gin-holds", graph, latents=False).level
            unexplained = evidence.judge(*dependence_of_last(noises), level).verdict == "fails"
            if unexplained or (
                shielded.sources and like_a_subgroup(evidence, noises, shielded.sources)
            ):
                return untestable(
                    "the shapes of the three may come from a subgroup or a hidden cause"
                )
            threshold *= wariness(evidence, noises, shielded.sources)
        if difference > threshold:
            # A neighbour that helps to measure one of them may be its cause, and lend it a shape.
            least = evidence.constants["lasting-lead"] * difference
            for near, v in sorted((n, end) for end in trio for n in graph.core[end] - {*trio}):
                try:
                    lasts = compared(near)[0] >= least
                except Unusable:  # it cannot be spared, so it must clearly be an effect
                    lasts = self._lead_of(surrogates, v, near) > threshold
                if not lasts:
                    return untestable("the evidence rests on a neighbour that may be a cause")
        answer = lead(evidence, difference, threshold, stories.cumulants.rows)
        return replace(answer, columns=self.columns(self.branches(surrogates, trio, trio)))
