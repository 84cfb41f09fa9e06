"""The screen of broad factors: by exploratory factor analysis, or by linkage where that fails."""

from collections.abc import Iterator, Sequence
from statistics import geometric_mean

import numpy as np
lazy from scipy.cluster.hierarchy import linkage

from latentry.engine.data.dataset import Array
from latentry.engine.oracles.active import ActiveSet
from latentry.engine.oracles.evidence import Evidence, rounded
from latentry.engine.oracles.levels import Constants
from latentry.engine.oracles.questions import Finding
from latentry.engine.stats.linkage import Family, mergers
from latentry.engine.stats.one_factor import one_factor
from latentry.engine.stats.rotation import beyond_chance, principal_axes, simple_structure


def grouped(correlation: Array, count: int, least: float) -> tuple[list[list[int]], Array]:
    """Each column goes to its largest loading, if it correlates at `least` with all the factors
    together. Among close factors, no single loading need be that large."""
    loadings = principal_axes(correlation, count)
    pattern = np.abs(simple_structure(loadings))
    owners = np.where(np.linalg.norm(loadings, axis=1) >= least, pattern.argmax(axis=1), -1)
    return [np.flatnonzero(owners == k).tolist() for k in range(count)], pattern.max(axis=1)


def linked(correlation: Array, constants: Constants) -> list[list[int]]:
    """Average linkage, up to where two sets of columns are too far apart to share one latent."""
    sizes, count = np.abs(correlation), len(correlation)
    merges = linkage(1 - sizes[np.triu_indices(count, 1)], "average")
    members = {k: [k] for k in range(count)}
    inner: dict[int, float] = {}  # the mean size of the correlations within a set
    closed: set[int] = set()
    groups: list[list[int]] = []
    for new, (first, second, distance, _) in enumerate(merges.tolist(), count):
        parts = [int(first), int(second)]
        within = [inner[k] for k in parts if k in inner and len(members[k]) > 2]
        least = constants["doublet-correlation"] * geometric_mean(within) if len(within) > 1 else 0
        least = max(
            least, constants["least-facet-correlation"] * geometric_mean(within) if within else 0
        )
        members[new] = members[parts[0]] + members[parts[1]]
        if closed.intersection(parts) or 1 - distance < least:
            groups += [sorted(members[k]) for k in parts if k not in closed]
            closed.add(new)
        else:
            size = len(members[new])
            inner[new] = (sizes[np.ix_(members[new], members[new])].sum() - size) / (size**2 - size)
    groups = groups or [list(range(count))]
    return [group for group in groups if len(group) >= constants["columns-of-a-factor"]]


def _counted(correlation: Array, count: int, least: float) -> list[list[int]]:
    """A rotation may spend factors on single columns. Those join their nearest group, and the
    groups that hold most of a second factor are halved instead."""
    rotated = grouped(correlation, count, least)[0]
    groups = [group for group in rotated if len(group) > 1]
    for column in (group[0] for group in rotated if len(group) == 1 and groups):
        closeness = [np.abs(correlation[column, group]).mean() for group in groups]
        groups[int(np.argmax(closeness))] += [column] * bool(max(closeness) > least)
    while len(groups) < count and (large := [group for group in groups if len(group) > 3]):
        _, halves, whole = max((*_halved(correlation, group, groups), group) for group in large)
        groups = [*(group for group in groups if group is not whole), *halves]
    return [sorted(group) for group in groups]


def _halved(
    correlation: Array, group: list[int], groups: list[list[int]]
) -> tuple[float, list[list[int]]]:
    """Along its second canonical correlation with the other groups, and the size of that."""
    others = np.array([unbiased(correlation, other) for other in groups if other is not group])
    within = np.linalg.cholesky(correlation[np.ix_(group, group)] + 1e-6 * np.eye(len(group)))
    across = within.T
    if len(others) > 1:
        between = np.linalg.cholesky(others @ correlation @ others.T + 1e-6 * np.eye(len(others)))
        across = np.linalg.solve(within, np.linalg.solve(between, others @ correlation[:, group]).T)
    axes, sizes, _ = np.linalg.svd(across)
    first, second = (within @ axes[:, :2]).T
    slants = second * np.copysign(1, first)
    slants -= np.abs(first) * slants.sum() / np.abs(first).sum()
    halves = np.split(np.argsort(slants), [int(np.clip((slants < 0).sum(), 2, len(group) - 2))])
    return rounded(sizes[1]), [[group[k] for k in half] for half in halves]


def unbiased(correlation: Array, group: list[int]) -> Array:
    """Weights of a sum that covaries with the other columns as the group's latent does."""
    loadings, unique = one_factor(correlation[np.ix_(group, group)])
    weights = np.zeros(len(correlation))
    weights[group] = loadings / unique / (loadings**2 / unique).sum()
    return weights


def broad_groups(evidence: Evidence, correlation: Array, count: int | None) -> list[list[int]]:
    """As many as `count`, or else the most for which each has enough salient columns."""
    constants = evidence.constants
    if count:
        return _counted(correlation, min(count, len(correlation) // 2), constants["least-loading"])
    if len(correlation) >= min(evidence.rows, constants["most-columns-to-rotate"]):
        return linked(correlation, constants)
    count = min(beyond_chance(correlation, evidence.rows), len(correlation) // 3)
    while count:
        groups, sizes = grouped(correlation, count, constants["least-loading"])
        salient = [int((sizes[group] >= constants["salient-loading"]).sum()) for group in groups]
        if not (weak := sum(each < constants["columns-of-a-factor"] for each in salient)):
            return groups
        count -= max(weak // 2, 1)
    return []


def domain_candidates(active: ActiveSet) -> Iterator[Finding]:
    """Families of latents that are close to each other, and clearly less so to the rest.

    A rotation often finds the facets, and under a tolerance their tetrads cannot group them.
    """
    at, constants = np.flatnonzero(active.latent), active.evidence.constants
    ids = [active.ids[k] for k in at]
    shares = np.sqrt([active.composer.reliability(active.branches[v]) for v in ids])
    closeness = np.minimum(active.closeness[np.ix_(at, at)] / np.outer(shares, shares), 1)
    within: dict[Family, float] = {}
    gaps = []
    for between, parts, _ in mergers(closeness):
        gaps += [(rounded(between / within[part]), part) for part in parts if part in within]
        if between >= constants["closeness-of-facets"]:
            within[parts[0] + parts[1]] = between
    taken: set[int] = set()
    for gap, family in sorted(gaps):
        if gap <= constants["gap-around-a-domain"] and taken.isdisjoint(family):
            taken.update(family)
            yield Finding("group", tuple(ids[k] for k in family), rounded(within[family]))


def factor_candidates(
    evidence: Evidence, items: Sequence[str], correlation: Array, count: int | None
) -> Iterator[Finding]:
    for group in broad_groups(evidence, correlation, count) if len(items) > 1 else ():
        if len(group) > 1:
            closeness = np.abs(correlation[np.ix_(group, group)])[np.triu_indices(len(group), 1)]
            yield Finding("group", tuple(items[k] for k in group), rounded(closeness.mean()))
