"""Correlations that normal-theory tests can take at face value.

Coarse answers and gaps lose information much as independent noise in a column would, and such
noise leaves a factor structure intact. So the underlying correlations are estimated, and then
attenuated by the noise that would lose as much.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from latentry.engine.data.algebra import (
    fingerprint,
    is_positive_definite,
    pearson,
    precision_of,
    without_negative_part,
)
from latentry.engine.data.dataset import Array, Dataset
from latentry.engine.data.gaps import (
    likelihood_correlation,
    pairwise_correlation,
    rows_overfitted,
    suits_likelihood,
)
from latentry.engine.data.limits import is_wide
from latentry.engine.data.ordinal import attenuated_polychoric, normal_scores
from latentry.engine.data.screening import rows_in_common


@dataclass(frozen=True)
class Moments:
    correlation: Array
    attenuation: Array
    effective_rows: float
    notes: tuple[str, ...] = ()


def dataset_of(
    names: Sequence[str],
    values: Array,
    ordinal: NDArray[np.bool_],
    means: Array,
    deviations: Array,
    plain: Array | None,
) -> Dataset:
    moments = estimate(values, ordinal, plain)
    return Dataset(
        names=tuple(names),
        correlation=moments.correlation,
        rows=len(values),
        effective_rows=moments.effective_rows,
        attenuation=moments.attenuation,
        ordinal=ordinal,
        values=values,
        means=means,
        deviations=deviations,
        notes=moments.notes,
        fingerprint=fingerprint(values),
    )


def estimate(values: Array, ordinal: NDArray[np.bool_], plain: Array | None = None) -> Moments:
    """From standardised columns with NaN for gaps, none of them derived from the others.

    `plain` saves work where their Pearson correlations are in hand.
    """
    rows, width = values.shape
    seen = ~np.isnan(values)
    wide = is_wide(rows, width)
    if seen.all() and not ordinal.any():
        return Moments(pearson(values) if plain is None else plain, np.ones(width), rows)
    scores = values.copy(order="F") if ordinal.any() else values
    margins = []
    for place in np.flatnonzero(ordinal):
        scores[:, place], margin = normal_scores(values[:, place])
        margins.append(margin)
    moments = Moments(pearson(scores), np.ones(width), rows) if seen.all() else _gappy(scores, seen)
    correlation, worth, notes = moments.correlation, moments.effective_rows, moments.notes
    fidelity, excess = np.ones(width), np.zeros((width, width))
    if margins:
        fidelity[ordinal] = [margin.fidelity for margin in margins]
        block = np.ix_(ordinal, ordinal)
        correlation[block], excess[block] = attenuated_polychoric(correlation[block], margins, rows)
        notes += (f"{len(margins)} of {width} columns have few values and are treated as ordinal.",)
    correlation *= np.outer(moments.attenuation, moments.attenuation)
    correlation = (correlation + correlation.T) / 2
    np.fill_diagonal(correlation, 1)
    attenuation = moments.attenuation * fidelity
    if wide:
        correlation = without_negative_part(correlation)
    elif not is_positive_definite(correlation, 1e-12):
        shrinkage = 1 / (1 - 2 * np.linalg.eigvalsh(correlation)[0] + 1e-3)
        correlation = shrinkage * correlation + (1 - shrinkage) * np.eye(width)
        attenuation *= np.sqrt(shrinkage)
        notes += ("The correlations of pairs contradict each other, so they were shrunk to agree.",)
    if excess.any():
        # Tests weigh an error in a correlation by how well the rest predict its two columns.
        weights = np.ones(width) if wide else np.diag(precision_of(correlation))
        worth /= 1 + max(0.0, float(weights @ excess @ weights)) / (width * (width - 1))
    return Moments(correlation, attenuation, worth, notes)


def _gappy(scores: Array, seen: NDArray[np.bool_]) -> Moments:
    """The scores' correlations, and the attenuation that is still to be applied for the gaps."""
    rows, width = scores.shape
    shared = rows_in_common(seen) / rows
    present = np.diag(shared)
    if suits_likelihood(seen):
        method, worth = "maximum likelihood", rows - rows_overfitted(seen)
        correlation = likelihood_correlation(scores, seen)
        lost = 1 / np.diag(precision_of(correlation))
    else:
        method, worth = "the rows that each pair shares", rows
        correlation, lost = pairwise_correlation(scores, seen), np.ones(width)
    attenuation = 1 / np.sqrt(1 + lost * (1 / present - 1))
    # Attenuation allows for gaps that fall independently; a design can make pairs rarer than that.
    rarity = (np.outer(present, present) / shared)[np.triu_indices(width, 1)].mean()
    note = (
        f"{(~seen).sum():,} of {seen.size:,} values are missing; the search's correlations "
        f"come from {method}."
    )
    return Moments(correlation, attenuation, worth / max(1.0, float(rarity)), (note,))
