"""Measure how closely a linear model can be expected to fit, from as much structure as is known.

Each measure is a median, so that a few links which the graph lacks are not taken for misfit.
"""

from math import comb

import numpy as np
from scipy.special import chdtrc

from latentry.engine.oracles.active import ActiveSet
from latentry.engine.oracles.candidates import cluster_candidates
from latentry.engine.oracles.evidence import Evidence, critical
from latentry.engine.oracles.questions import ALL_OTHERS
from latentry.engine.oracles.ranks import Ranks, answers
from latentry.engine.oracles.surrogates import Surrogates
from latentry.engine.stats.fitting import Fitted
from latentry.engine.stats.strain import Strain

_MEDIAN_ERROR = 2.33  # of the median of n chi-squares, relative to it, times the root of n


def misfit_of_pairs(surrogates: Surrogates, active: ActiveSet) -> float:
    """Before any structure is known, from each column's best cluster of two.

    Where the model holds, most columns have a sibling whose tetrads vanish, whatever the graph
    above them. If not, this is the RMSEA of the median column's best try.
    """
    evidence = active.evidence
    ranks = Ranks(evidence, surrogates, lambda: active)
    pairs = [near.args for near in cluster_candidates(active) if near.value > active.noticeable]
    tests = answers([ranks.rank(pair, [ALL_OTHERS], 1, "cluster") for pair in pairs])
    tried = [
        (t.statistic / t.df, t.p_value or 0, pair)
        for pair, t in zip(pairs, tests, strict=True)
        if t.df and t.statistic is not None
    ]
    best: dict[str, tuple[float, float]] = {}
    siblings = []
    for ratio, p_value, pair in sorted(tried):
        if best.keys().isdisjoint(pair) and p_value > active.level:
            siblings.append([active.index[v] for v in pair])
        best |= {v: (ratio, p_value) for v in pair if v not in best}
    if not best:
        return 0.0
    ratio, p_value = np.median(list(best.values()), axis=0)
    if p_value > evidence.constants["median-p-of-exact-pairs"]:
        return _misfit_at_large(active, siblings)
    return round(float(np.sqrt((ratio - 1) / evidence.rows)), 3)


def _misfit_at_large(active: ActiveSet, siblings: list[list[int]]) -> float:
    """Slight misfit in a wide table escapes a few witnesses, but not all the columns together."""
    size, evidence = len(active.ids), active.evidence
    if not siblings or size < 4 or size > evidence.rows / 2:
        return 0.0
    typical = np.median(active.pair_discrepancies[*np.transpose(siblings)])
    ratio = (evidence.rows - size / 2) * typical / critical(0.5, size - 3)
    # Chi-squares of many degrees are nearly normal, so their median is about twice as efficient.
    return _beyond_chance(
        evidence, ratio, 2 * len(siblings) * (size - 3), "errors-of-evident-misfit"
    )


def misfit_of_fit(evidence: Evidence, fitted: Fitted, strain: Strain) -> float:
    """What the typical two columns share beyond a fit that the data reject."""
    complete = fitted.solution.observation.log_determinant is not None
    if complete and not _rmsea(evidence, fitted):
        return 0.0
    ratio = evidence.rows * strain.typical_leftover
    errors = "errors-of-lasting-misfit" if evidence.tolerance else "errors-of-evident-misfit"
    tolerance = _beyond_chance(evidence, ratio, comb(len(evidence.ids), 2), errors)
    if tolerance and complete and len(fitted.nodes) <= evidence.constants["largest-whole-refit"]:
        # In a small table a few missing links reach most pairs, and so move the median.
        links = int(len(evidence.ids) * evidence.constants["few-links-per-column"])
        room = comb(len(evidence.ids), 2) // 2 - fitted.solution.layout.own.start
        links = max(min(links, room), 1)
        if not _rmsea(evidence, fitted, strain.best_gains(links), links):
            return 0.0
    return tolerance


def _beyond_chance(evidence: Evidence, ratio: float, pairs: float, errors: str) -> float:
    """The tolerance that a ratio of squares to what chance gives amounts to, if it is evident."""
    constants = evidence.constants
    evident = constants[errors] * _MEDIAN_ERROR / max(pairs, 1) ** 0.5
    if not ratio - 1 > max(evident, constants["least-excess"]):
        return 0.0
    return max(round(float(np.sqrt((ratio - 1) / evidence.rows)), 3), 0.001)


def _rmsea(evidence: Evidence, fitted: Fitted, gain: float = 0.0, links: int = 0) -> float:
    """Zero unless the data reject the fit, after the `gain` of some more links."""
    size, solution = len(evidence.ids), fitted.solution
    df = comb(size, 2) - solution.layout.own.start - links
    chi_square = (evidence.rows - (2 * size + 11) / 6) * (solution.discrepancy - gain)
    if not 0 < df < chi_square or chdtrc(df, chi_square) > evidence.constants["rejection-of-a-fit"]:
        return 0.0
    return round(float(np.sqrt((chi_square / df - 1) / evidence.rows)), 3)


def is_rejected(evidence: Evidence, fitted: Fitted, level: float) -> bool:
    chi_square = evidence.rows * fitted.solution.discrepancy
    return chi_square > critical(level, max(fitted.df, 1))


def model_misfit(evidence: Evidence, fitted: Fitted) -> float:
    """The RMSEA of a fit that the data reject, unless it is negligible. It need not be diffuse."""
    complete = fitted.solution.observation.log_determinant is not None
    rmsea = _rmsea(evidence, fitted) if complete else 0.0
    return rmsea if rmsea > evidence.constants["negligible-rmsea"] else 0.0
