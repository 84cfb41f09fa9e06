"""The screen of the finished skeleton: what its fit says of each variable's standing."""

from collections.abc import Iterator, Mapping
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from latentry.engine.data.algebra import scaled
from latentry.engine.data.scales import MAX_POINT
from latentry.engine.model.model import Model
from latentry.engine.oracles.evidence import Evidence, rounded
from latentry.engine.oracles.higher_moments import HigherMoments
from latentry.engine.oracles.questions import Finding
from latentry.engine.stats.fitting import Fitted
from latentry.engine.stats.linkage import mergers
from latentry.engine.stats.solution import SMALLEST_VARIANCE

_MANY_VALUES = 8  # from here on, a scale's units say nothing of what a column is


class Scale(NamedTuple):
    values: int  # distinct ones
    low: float
    high: float

    def resembles(self, other: Scale) -> bool:
        fewer, more = sorted((self.values, other.values))
        shared = min(self.high, other.high) - max(self.low, other.low)
        spanned = max(self.high, other.high) - min(self.low, other.low)
        return fewer >= _MANY_VALUES or (more < 2 * fewer and shared > spanned / 2)


def standing(
    evidence: Evidence, fitted: Fitted, scales: Mapping[str, Scale], shapes: HigherMoments
) -> Iterator[Finding]:
    """`scales` is empty for a matrix."""
    solution, model, index = fitted.solution, fitted.model, fitted.index
    variances = np.maximum(solution.covariance.diagonal(), 1e-300)
    explained = np.sqrt(np.clip(1 - solution.variances / variances, 0, 1))
    items = {v for v, role in model.roles.items() if role == "item"}
    for variable in model.roles:
        if solution.variances[index[variable]] <= SMALLEST_VARIANCE:
            yield Finding("bounded", (variable,), 0.0)
    for item in sorted(items):
        if explained[index[item]] < evidence.constants["clear-loading"]:
            yield Finding("weak", (item,), rounded(explained[index[item]]))
        siblings = set().union(*(model.neighbours[p] for p in model.neighbours[item])) & items
        if scales and (others := siblings - {item} or items - {item}):
            share = sum(scales[item].resembles(scales[v]) for v in others) / len(others)
            if share < evidence.constants["share-on-one-scale"]:
                yield Finding("unlike", (item,), rounded(share))
    for latent in model.latents:
        if len(near := model.core[latent]) == 1:
            a, b = index[latent], index[other := min(near)]
            closeness = abs(solution.covariance[a, b]) / np.sqrt(variances[a] * variances[b])
            yield Finding("hangs", (latent, other), rounded(closeness))
    for latent in model.latents:
        # A cause is less Gaussian than the items of its effect, which only inherit its shape.
        own = sorted(model.neighbours[latent] & items)
        shape, item = max(((shapes.non_gaussianity(index[v]), v) for v in own), default=(0, ""))
        constants = evidence.constants
        clear = shape > constants["least-shape-of-a-cause"] and len(own) > 2
        if clear and explained[index[item]] < constants["most-explained-cause"]:
            yield Finding("shapely", (item, latent), rounded(shape))
    yield from _kin(evidence, fitted)
    yield from _opposed(evidence, fitted, scales)


def misread(model: Model) -> Iterator[Finding]:
    """Colliders that the fit was forced to have, and stated ones that it could not have."""
    near, tied = model.neighbours, {*model.covariances, *(p[::-1] for p in model.covariances)}
    for middle, others in model.core.items():
        parents = sorted(v for v in others if (v, middle) in model.dag)
        for a, b in combinations(parents, 2):
            known = model.parents[middle].issuperset((a, b))
            if not (known or b in near[a] or (a, b) in tied):
                yield Finding("misread", (middle, a, b), 0.0)
    for middle, a, b in sorted(model.colliders):
        if (middle, a) in model.dag or (middle, b) in model.dag:
            yield Finding("misread", (middle, a, b), 0.0)


def twins(evidence: Evidence, fitted: Fitted) -> Iterator[Finding]:
    columns, covariance = len(evidence.ids), fitted.solution.covariance
    closeness = np.triu(np.abs(scaled(covariance[columns:, columns:])), 1)
    for a, b in np.argwhere(closeness > evidence.constants["least-alike"]).tolist():
        pair = fitted.nodes[columns + a], fitted.nodes[columns + b]
        yield Finding("twins", pair, rounded(closeness[a, b]))


def _kin(evidence: Evidence, fitted: Fitted) -> Iterator[Finding]:
    """Families of latents with items, by average linkage, if there are two and they stand apart."""
    model, constants = fitted.model, evidence.constants
    scales = [v for v in model.latents if len(model.core[v]) < len(model.neighbours[v])]
    if len(scales) < 4:
        return
    at = [fitted.index[v] for v in scales]
    closeness = np.abs(scaled(fitted.solution.covariance[np.ix_(at, at)]))
    widest, found = constants["gap-between-families"], []
    for last, following in pairwise(mergers(closeness)):
        if last.closeness < constants["closeness-of-facets"]:
            break
        several = [family for family in following.families if len(family) > 1]
        if len(several) > 1 and following.closeness <= widest * last.closeness:
            widest, found = following.closeness / last.closeness, several
    for family in found:
        central = family[closeness[np.ix_(family, family)].sum(axis=0).round(9).argmax()]
        others = (scales[k] for k in family if k != central)
        yield Finding("kin", (scales[central], *others), rounded(widest))


def _opposed(evidence: Evidence, fitted: Fitted, scales: Mapping[str, Scale]) -> Iterator[Finding]:
    """Adjacent latents whose rated items agree within each, and disagree between the two."""
    model, index, covariance = fitted.model, fitted.index, fitted.solution.covariance
    rated = {v for v, scale in scales.items() if scale.values <= MAX_POINT}
    items = {v: [index[x] for x in model.neighbours[v] & rated] for v in model.latents}
    for a, b in model.edges:
        if len(items.get(a, ())) > 1 and len(items.get(b, ())) > 1:
            keys = np.repeat([1, -1], [len(items[a]), len(items[b])])
            both, i, j = items[a] + items[b], index[a], index[b]
            if (evidence.correlation[np.ix_(both, both)] * np.outer(keys, keys) > 0).all():
                closeness = abs(covariance[i, j]) / np.sqrt(covariance[i, i] * covariance[j, j])
                yield Finding("opposed", (a, b), rounded(closeness))
