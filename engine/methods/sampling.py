"""How a model's estimates vary together from sample to sample, for the intervals of effects."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from latentry.engine.data.dataset import Array
from latentry.engine.stats.estimates import UNIDENTIFIED, Estimates
from latentry.engine.stats.solution import Indices, in_blocks
from latentry.store.record import Sampling

NEGLIGIBLE = 2e-5  # times the estimates: a correlation of two that is not worth storing


def sampling_of(found: Estimates, names: Mapping[str, str], *, defer: bool) -> Sampling:
    """Only `effect` needs the covariances. While they are deferred, the rows stay in memory."""
    sample, own = found.sample, (found.units * np.sqrt(found.variances)).tolist()
    scaled = [] if sample.deviations is None else np.flatnonzero(~sample.ordinal).tolist()
    columns = [sample.columns[k] for k in scaled]
    deviations = {names[sample.columns[k]]: own[k] for k in scaled}
    if defer:
        rest = partial(_covariances, found.afresh(), names, columns)
        empty = Sampling((), (), (), (), deviations)
        return empty.deferring(rest, "terms", "first", "second", "covariances")
    return Sampling(**_covariances(found, names, columns), deviations=deviations)


def _covariances(found: Estimates, names: Mapping[str, str], columns: list[str]) -> dict[str, Any]:
    """An effect involves one item at most, so estimates that concern two are not paired."""
    model, spread = found.layout.model, found.robust_spread
    terms = [
        *(("arrow", a, b) for a, b in model.dag),
        *(("covariance", a, b) for a, b in model.covariances),
        *(("scale", column, column) for column in columns),
    ]
    gradients = [spread.of_paths[1], spread.of_covariances[1], spread.scales(found.places(columns))]
    leaves = {v for v, role in model.roles.items() if role == "item"} - {a for a, _ in model.dag}
    rows = [row for part in gradients for row in part]
    kept = [
        k
        for k, (kind, a, b) in enumerate(terms)
        if rows[k] @ rows[k] < UNIDENTIFIED**2 and (kind != "covariance" or not {a, b} & leaves)
    ]
    terms = [terms[k] for k in kept]
    leaf = [b if b in leaves else "" for _, _, b in terms]
    first, second, covariances = _related([rows[k] for k in kept], leaf)
    digits = 10 ** (4 - np.floor(np.log10(np.abs(covariances))))  # five keep the store small
    return {
        "terms": tuple((kind, names[a], names[b]) for kind, a, b in terms),
        "first": tuple(first.tolist()),
        "second": tuple(second.tolist()),
        "covariances": tuple((np.round(covariances * digits) / digits).tolist()),
    }


def _related(gradients: list[Array], leaf: list[str]) -> tuple[Indices, Indices, Array]:
    """The pairs of estimates that are correlated enough to store, and their covariances."""
    groups: dict[str, list[int]] = {"": []}
    for place, item in enumerate(leaf):
        groups.setdefault(item, []).append(place)
    shared = np.array(groups.pop(""), np.intp)
    errors, least = np.sqrt([row @ row for row in gradients]), min(NEGLIGIBLE * len(leaf), 0.02)

    def stacked(places: Indices) -> Array:
        return np.array([gradients[k] for k in places]).reshape(len(places), len(gradients[0]))

    def blocks() -> Iterator[tuple[Indices, Indices, Array]]:
        inner, each = stacked(shared), np.arange(len(leaf))
        yield from (
            (shared, each[part], inner @ stacked(each[part]).T) for part in in_blocks(len(leaf))
        )
        for own in map(np.array, groups.values()):
            yield own, own, stacked(own) @ stacked(own).T

    found = [np.empty((3, 0))]
    for one, other, covariance in blocks() if leaf else ():
        a, b = np.nonzero(np.abs(covariance) > least * np.outer(errors[one], errors[other]))
        found.append(np.array([*np.sort([one[a], other[b]], axis=0), covariance[a, b]]))
    first, second, covariances = np.hstack(found)
    once = np.unique(first * len(leaf) + second, return_index=True)[1]
    return first[once].astype(np.intp), second[once].astype(np.intp), covariances[once]
