"""Three variables that share one more latent, against three with edges among them.

Both stories give any such covariances. They differ in how their noises enter the variables, which
the third and fourth cumulants show. Costs are those of `stories`.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import partial
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from latentry.engine.data.dataset import Array
from latentry.engine.stats.branches import row_terms
from latentry.engine.stats.cumulants import Cumulants, Order, entries, powers
from latentry.engine.stats.stories import bends, costs, own_noises, shared_scale, source

Sources = Callable[[Cumulants], Array]  # how each noise of a story enters each variable
STEP = 1e-6
HIGHER = powers(3).sum(axis=1) > 2


class Star(NamedTuple):
    cost: float
    misfit: float  # the chi-square that is left
    df: int


def explained_shares(covariance: Array) -> Array:
    """Of each variable's variance, by one latent behind all three. It needs each within (0, 1)."""
    opposite = covariance[[1, 0, 0], [2, 2, 1]]
    shares: Array = opposite.prod() / np.maximum(opposite**2, 1e-24) / covariance.diagonal()
    return shares


def with_all_errors(cumulants: Cumulants, latents: Collection[int], blur: float) -> Cumulants:
    """With errors that hold whether or not any order's noises are independent.

    A latent's own cumulants may also be off by the share `blur`, as one of the branches that
    measure it may be its cause.
    """
    errors = cumulants.covariance
    if cumulants.raw and cumulants.signals is not None:
        errors = errors + np.cov(row_terms(cumulants.signals.scores(), entries(3))) / cumulants.rows
    own = np.array([len(set(entry)) == 1 and entry[0] in latents for entry in entries(3)])
    slack = own * blur * np.where(HIGHER, 2, 1) * cumulants.values
    return replace(cumulants, covariance=cumulants.inflation * errors + np.diag(slack**2))


def best_star(cumulants: Cumulants, price: float, causes: Iterable[int]) -> Star:
    """The latent causes all three, or one of `causes` causes the latent and it the other two."""
    stars = []
    for cause in (None, *causes):
        sources = partial(_star_sources, cause)
        table = costs(_carried(cumulants, sources), [source(u, price) for u in sources(cumulants)])
        used = int(np.bitwise_count(table.argmin()))
        cost = float(table.min())
        stars.append(Star(cost, cost - used * price, int(HIGHER.sum()) - 2 * used))
    return min(stars)


def triangle_cost(cumulants: Cumulants, price: float, *, bent: bool) -> float:
    """Of the best causal order. If `bent`, one edge may bend, and the rows may share a scale."""
    scale, own = shared_scale(3, price), own_noises(3, price)
    choices = [[*own, scale, *bends(3, *edge, price)] for edge in combinations(range(3), 2)]
    best = np.inf
    for order in permutations(range(3)):
        sources = partial(_triangle_sources, order)
        noises = _carried(cumulants, sources).mixed(cumulants.whitener(order))
        best = min(best, *(costs(noises, terms).min() for terms in (choices if bent else [own])))
    return float(best)


def _star_sources(cause: int | None, cumulants: Cumulants) -> Array:
    covariance = cumulants.second
    loadings = 1 / covariance[[1, 0, 0], [2, 2, 1]]
    sources = np.vstack([np.eye(3), loadings / np.linalg.norm(loadings)])
    if cause is not None:
        sources[cause], sources[-1, cause] = covariance[cause] / covariance[cause, cause], 0
    return sources


def _triangle_sources(order: Order, cumulants: Cumulants) -> Array:
    return np.asarray(np.linalg.inv(cumulants.whitener(order)).T, dtype=float)


def _carried(cumulants: Cumulants, sources: Sources) -> Cumulants:
    """The sources follow from the covariances, whose error is carried along by the delta method."""

    def imprints(values: Array) -> Array:
        loadings = sources(replace(cumulants, values=values))
        return source(loadings, 0).directions.reshape(-1, len(values))

    values, slopes = cumulants.values, np.eye(len(HIGHER))
    design = imprints(values)
    whitener = np.linalg.inv(np.linalg.cholesky(cumulants.covariance[np.ix_(HIGHER, HIGHER)]))
    shapes = np.linalg.lstsq(whitener @ design[:, HIGHER].T, whitener @ values[HIGHER])[0]
    for k in np.flatnonzero(~HIGHER):
        slopes[:, k] -= shapes @ (imprints(values + STEP * slopes[:, k]) - design) / STEP
    return replace(cumulants, covariance=slopes @ cumulants.covariance @ slopes.T, signals=None)
