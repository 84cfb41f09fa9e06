"""Refit the region around a change, at a cost that the size of the graph does not set.

The parameters outside are held. The data then act only through the best predictions of the
region's border, so those stand in for all the columns.
"""

from collections.abc import Iterable

import numpy as np

from latentry.engine.model.graphs import between
from latentry.engine.model.model import Model
from latentry.engine.stats.fitting import Fitted
from latentry.engine.stats.likelihood import iterations_for, maximise
from latentry.engine.stats.solution import Layout, Observation
from latentry.engine.stats.starts import NodeMoments, slopes_on

ITERATIONS = 25


def region_around(model: Model, changed: Iterable[str], fan: float = np.inf) -> set[str]:
    """Some nodes and their surroundings, with whatever ties these together outside.

    The surroundings leave out the neighbours of a node that has more than `fan` of them.
    """
    core = model.core
    region = set(changed)
    region = region.union(*(model.neighbours[item] for item in region - core.keys()))
    region |= between(core, region & core.keys())
    region = region.union(*(near for v in region if len(near := model.neighbours[v]) <= fan))
    region = region.union(*(model.parents[node] for node in region))
    region |= between(core, region & core.keys())
    for block in {block for node in region for block in model.blocks[node]}:
        if len(block & region) > 1:
            region |= block
    return region


def refit(
    fitted: Fitted, region: set[str], revised: Model, precision: float
) -> tuple[Fitted, float]:
    """Fit `revised` in place of a region, and say by how much the discrepancy falls."""
    model = fitted.model
    columns = sorted(region.difference(model.latents))
    rim = {v for v in region if model.neighbours[v] - region}
    rim |= {v for pair in model.covariances if not region.issuperset(pair) for v in pair} & region
    border = [*columns, *sorted(rim.intersection(model.latents))]
    places = np.array([fitted.index[node] for node in border], np.intp)
    at, directions = np.ix_(places, places), len(fitted.nodes) + places
    predictable = fitted.solution.overlaps_among(directions, directions)
    spread, axes = np.linalg.eigh(predictable)
    informative = spread > 1e-11 * spread[-1]
    whiten = (axes[:, informative] / np.sqrt(spread[informative])).T
    signal = whiten @ predictable
    slopes = slopes_on(fitted.solution.covariance[at], signal.T).T
    identity = np.eye(len(whiten))
    sample = identity + whiten @ fitted.solution.surplus[at] @ whiten.T

    latents = dict.fromkeys([*revised.latents, *border[len(columns) :]])
    layout = Layout(revised, (*columns, *latents))
    view = np.zeros((len(slopes), layout.size))
    view[:, [layout.index[node] for node in border]] = slopes
    observation = Observation(sample, view, identity - slopes @ signal.T)
    known = sorted(region)
    inside = np.ix_(*[[fitted.index[node] for node in known]] * 2)
    start = NodeMoments(known, fitted.moments.moments[inside]).start(layout, observation)
    best, converged = maximise(start, precision, min(ITERATIONS, iterations_for(layout.size)))
    before = sample.trace() - len(sample) - (observation.log_determinant or 0)
    return Fitted(best, converged), float(before - best.discrepancy)
