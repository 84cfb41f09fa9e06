"""Candidates for clusters, and for edges at the top. Their number is linear in the variables."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from scipy.special import chdtrc

from latentry.engine.oracles.active import ActiveSet, leading
from latentry.engine.oracles.evidence import critical, rounded
from latentry.engine.oracles.questions import Finding


def _pairs(active: ActiveSet, *lists: list[list[int]]) -> Iterator[Finding]:
    found = {(min(a, b), max(a, b)) for rows in lists for a, row in enumerate(rows) for b in row}
    for a, b in sorted(found):
        yield Finding("near", (active.ids[a], active.ids[b]), rounded(active.closeness[a, b]))


def cluster_candidates(active: ActiveSet) -> Iterator[Finding]:
    """Each variable's closest partners that pass a joint screen, and its nearest misses."""
    if len(active.ids) < 3:
        return
    related = active.closeness > active.noticeable / 2
    limit = critical(active.level / 2, max(len(active.ids) - 3, 1)) / active.evidence.weight
    passing = active.closeness * (active.pair_discrepancies < limit) * related
    most = int(active.evidence.constants["partners"])
    partners = leading(passing, most - 1)
    yield from _pairs(
        active,
        partners,
        leading(active.partial * (passing > 0), 1),
        leading(active.partial * related, 1),
        leading(active.closeness, 1),
        leading(active.partial * related * active.latent[:, None], most),
    )
    yield from _larger_candidates(active, [k for k, row in enumerate(partners) if not row])


def _larger_candidates(active: ActiveSet, alone: list[int]) -> Iterator[Finding]:
    size, largest = len(active.ids), int(active.evidence.constants["largest-impure-cluster"])
    eligible = [k for k in alone if active.latent[k]]
    sets = set()
    for k in eligible:
        near = [other for other in active.nearest[k] if other in eligible][:largest]
        for count in range(2, min(largest, size - 2)):
            sets |= {tuple(sorted((k, *others))) for others in combinations(near, count)}
    for members in sorted(sets):
        at = np.ix_(members, members)
        odds = np.sort(np.linalg.eigvals(active.correlation[at] @ active.precision[at]).real)
        statistic = active.evidence.weight * np.log(np.maximum(odds[:-1], 1)).sum()
        df = (len(members) - 1) * (size - len(members) - 1)
        if (p_value := chdtrc(df, statistic)) > active.level / 2:
            yield Finding("near", tuple(active.ids[k] for k in members), rounded(p_value))


def top_candidates(active: ActiveSet) -> Iterator[Finding]:
    """Every pair of a small top, and the closest pairs of a large one."""
    size, constants = len(active.ids), active.evidence.constants
    if size <= constants["largest-complete-top"]:
        return _pairs(active, leading(active.closeness + 1 - np.eye(size), size))
    scores = (active.closeness * active.latent, active.partial * active.latent)
    return _pairs(active, *(leading(each, int(constants["partners"])) for each in scores))
