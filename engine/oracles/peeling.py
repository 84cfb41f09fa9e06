"""Sketches that peel off groups of low rank, one after another (Huang et al., 2022).

What is left may covary in any way, so each step is judged without the graph above it.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import combinations, permutations
from math import comb
from typing import NamedTuple

import numpy as np

from latentry.engine.data.algebra import scaled
from latentry.engine.model.graphs import Pair
from latentry.engine.model.model import Model
from latentry.engine.oracles.evidence import Evidence
from latentry.engine.oracles.length import choices, length_with, price_of_a_choice
from latentry.engine.oracles.tolerance import is_rejected
from latentry.engine.stats.fitting import fit
from latentry.engine.stats.groups import Group, groups, with_latents
from latentry.engine.stats.redundancy import generic_rank
from latentry.engine.stats.solution import Layout
from latentry.engine.stats.starts import NodeMoments

PARENTS = [(0, 0), (1, 0), (2, 0), (3, 0), (0, 1), (1, 1), (0, 2)]  # known ones, and new latents
FITS, KEPT = 6, 3  # for each number of variables that are left
LAST = 4  # with so few left, a collider pays only a step later, so three times as many are tried
ITERATIONS, PRECISION = 20, 0.3
WORTH_OF_LATENTS = 1 / 3  # of a row, to a test among latents that takes them for measured


class Peeled(NamedTuple):
    length: float
    arrows: tuple[Pair, ...]
    left: tuple[str, ...]
    mixed: frozenset[Pair]  # a new latent is fixed only up to adding its fellow parents
    moments: NodeMoments


class Step(NamedTuple):
    """What peeling a group would give, with a guess at its length and the moments from before."""

    after: Peeled
    group: Group
    among: tuple[str, ...]


def peeled(evidence: Evidence) -> list[Peeled]:
    """The shortest that were found, if the data do not reject them. Latents start with `?`."""
    ids = evidence.ids
    whole = comb(len(ids) + 1, 2) * evidence.constants["price-of-a-parameter"]
    best = [Peeled(whole, (), ids, frozenset(), NodeMoments(ids, evidence.correlation))]
    steps: dict[int, list[Step]] = defaultdict(list)
    for size in range(len(ids) - 1, 0, -1):
        for state in best:
            for step in map(partial(_step, evidence, state), _groups(evidence, state)):
                steps[len(step.after.left)].append(step)
        wider = 3 if size <= LAST else 1
        tried: dict[frozenset[Pair], Peeled] = {}
        for step in sorted(steps.pop(size, ()), key=lambda step: step.after.length):
            if len(tried) < FITS * wider and frozenset(step.after.arrows) not in tried:
                tried[frozenset(step.after.arrows)] = _taken(evidence, step)
        fitting = [state for state in tried.values() if state.length < np.inf]
        if not (best or fitting):
            return []
        best = sorted(fitting, key=lambda state: state.length)[: KEPT * wider]
    return [_identified(evidence, state) for state in best[:KEPT]]


def _groups(evidence: Evidence, state: Peeled) -> Iterator[Group]:
    at = [state.moments.nodes.index(v) for v in state.left]
    among = scaled(state.moments.moments[np.ix_(at, at)])
    mixed = np.array([[(a, b) in state.mixed for b in state.left] for a in state.left])
    worth = np.mean([1 if v in evidence.index else 1 / WORTH_OF_LATENTS for v in state.left])
    for parents, latents in PARENTS:
        yield from groups(among, evidence.rows / float(worth), parents, latents, mixed)


def _step(evidence: Evidence, state: Peeled, group: Group) -> Step:
    members = [state.left[k] for k in group.members]
    fresh = [f"?{k}({','.join(members)})" for k in range(group.latents)]
    parents = [*fresh, *(state.left[k] for k in group.parents)]
    arrows = (*state.arrows, *((a, b) for a in parents for b in members))
    left = (*(v for v in state.left if v not in members), *fresh)
    saved = comb(len(state.left), 2) - comb(len(left), 2)
    saved -= len(members) * len(parents) - len(fresh) * (len(parents) - 1)
    chosen = choices(arrows) - choices(state.arrows)
    change = saved * (group.misfit - evidence.constants["price-of-a-parameter"])
    guess = round(state.length + change + chosen * price_of_a_choice(evidence), 4)
    mixed = state.mixed.union(permutations(parents, 2)) if fresh else state.mixed
    return Step(Peeled(guess, arrows, left, mixed, state.moments), group, state.left)


def _taken(evidence: Evidence, step: Step) -> Peeled:
    state, nodes = step.after, step.after.moments.nodes
    if count := step.group.latents:
        places = [nodes.index(v) for v in step.among]
        moments = with_latents(state.moments.moments, places, step.group)
        state = state._replace(moments=NodeMoments((*nodes, *state.left[-count:]), moments))
    return _fitted(evidence, state)


def _model(evidence: Evidence, state: Peeled) -> Model:
    arrows = (*state.arrows, *combinations(state.left, 2))
    latents = (("latent", v) for v in state.moments.nodes if v not in evidence.index)
    return Model.stated([*latents, *(("arrow", *pair) for pair in arrows)])


def _fitted(evidence: Evidence, state: Peeled) -> Peeled:
    model, precision = _model(evidence, state), PRECISION / evidence.rows
    fitted = fit(model, evidence.ids, evidence.correlation, precision, state.moments, ITERATIONS)
    if is_rejected(evidence, fitted, evidence.constants["rejection-of-a-fit"]):
        return state._replace(length=np.inf)
    found = round(length_with(evidence, fitted, choices(state.arrows)), 1)
    return state._replace(length=found, moments=fitted.moments)


def _identified(evidence: Evidence, state: Peeled) -> Peeled:
    """Without the arrows that a rotation can remove. Those that break up a block go last."""

    def spare(state: Peeled) -> int:
        model = _model(evidence, state)
        layout = Layout(model, (*evidence.ids, *model.latents))
        return len(layout.rows) - len(model.latents) - generic_rank(layout)

    def without(arrow: Pair) -> Peeled:
        return state._replace(arrows=tuple(other for other in state.arrows if other != arrow))

    left = spare(state)
    for _, _, arrow in sorted(
        (choices(without(a).arrows), -k, a) for k, a in enumerate(state.arrows)
    ):
        if left and spare(without(arrow)) < left:
            simpler = _fitted(evidence, without(arrow))
            if simpler.length < state.length + 2 * price_of_a_choice(evidence) + 1:
                state, left = simpler, left - 1
    return state
