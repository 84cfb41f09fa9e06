"""Correlations that normal-theory tests can take at face value.

Coarse answers and gaps lose information much as independent noise in a column would, and such
noise leaves a factor structure intact. So the underlying correlations are estimated, and then
attenuated by the noise that would lose as much.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from latentry.engine.tables.dataset import Array
from latentry.engine.tables.dependence import is_positive_definite
from latentry.engine.tables.gaps import (
    likelihood_correlation,
    pairwise_correlation,
    suits_likelihood,
)
from latentry.engine.tables.ordinal import normal_scores, polychoric
from latentry.engine.tables.screening import rows_in_common


@dataclass(frozen=True)
class Moments:
    correlation: Array
    attenuation: Array
    effective_rows: float
    notes: tuple[str, ...] = ()


def standardise(values: Array) -> tuple[Array, Array]:
    """Give each column mean 0 and variance 1, in place. Returns the means and deviations."""
    means, deviations = np.empty((2, values.shape[1]))
    for place, column in enumerate(values.T):
        gaps = np.isnan(column)
        seen = ~gaps if gaps.any() else slice(None)
        unit = np.abs(column[seen]).max()  # so that squares neither overflow nor vanish
        column /= unit
        mean = column[seen].mean()
        column -= mean
        deviation = np.sqrt(np.square(column[seen]).mean())
        column /= deviation
        means[place], deviations[place] = mean * unit, deviation * unit
    return means, deviations


def pearson(values: Array) -> Array:
    """Of complete, standardised columns."""
    correlation: Array = values.T @ values / len(values)
    np.fill_diagonal(correlation, 1)
    return correlation


def estimate(values: Array, ordinal: NDArray[np.bool_]) -> Moments:
    """From standardised columns with NaN for gaps, none of them derived from the others."""
    rows, width = values.shape
    seen = ~np.isnan(values)
    scores = values.copy(order="F") if ordinal.any() else values
    series = []
    for place in np.flatnonzero(ordinal):
        scores[:, place], coefficients = normal_scores(values[:, place])
        series.append(coefficients)
    moments = Moments(pearson(scores), np.ones(width), rows) if seen.all() else _gappy(scores, seen)
    correlation, notes = moments.correlation.copy(), moments.notes
    fidelity = np.ones(width)
    if series:
        fidelity[ordinal] = [coefficients[0] for coefficients in series]
        block = np.ix_(ordinal, ordinal)
        underlying = polychoric(correlation[block], np.array(series))
        correlation[block] = underlying * np.outer(fidelity[ordinal], fidelity[ordinal])
        notes += (f"{len(series)} of {width} columns have few values and are treated as ordinal.",)
    correlation *= np.outer(moments.attenuation, moments.attenuation)
    correlation = (correlation + correlation.T) / 2
    np.fill_diagonal(correlation, 1)
    attenuation = moments.attenuation * fidelity
    if not is_positive_definite(correlation, 1e-12):
        shrinkage = 1 / (1 - 2 * np.linalg.eigvalsh(correlation)[0] + 1e-3)
        correlation = shrinkage * correlation + (1 - shrinkage) * np.eye(width)
        attenuation *= np.sqrt(shrinkage)
        notes += ("The correlations of pairs contradict each other, so they were shrunk to agree.",)
    return Moments(correlation, attenuation, moments.effective_rows, notes)


def _gappy(scores: Array, seen: NDArray[np.bool_]) -> Moments:
    """The scores' correlations, and the attenuation that is still to be applied for the gaps."""
    rows, width = scores.shape
    shared = rows_in_common(seen) / rows
    present = np.diag(shared)
    if suits_likelihood(seen):
        method = "maximum likelihood"
        correlation = likelihood_correlation(scores, seen)
        lost = 1 / np.diag(np.linalg.inv(correlation + 1e-11 * np.eye(width)))
    else:
        method = "the rows that each pair shares"
        correlation, lost = pairwise_correlation(scores, seen), np.ones(width)
    attenuation = 1 / np.sqrt(1 + lost * (1 / present - 1))
    # Attenuation allows for gaps that fall independently; a design can make pairs rarer than that.
    rarity = (np.outer(present, present) / shared)[np.triu_indices(width, 1)].mean()
    note = (
        f"{(~seen).sum():,} of {seen.size:,} values are missing; correlations come from {method}."
    )
    return Moments(correlation, attenuation, rows / max(1.0, float(rarity)), (note,))
