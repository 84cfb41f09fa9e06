"""The joint cumulants of a few latents, from signals of which only the order is trusted.

This is one step of Fisher scoring from the Gaussian probit model. Thresholds, loadings and the
shape of each signal's noise move in the same step, so none of them passes for a latent's shape.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from latentry.engine.data.dataset import Array
from latentry.engine.stats.cumulants import Cumulants, entries
from latentry.engine.stats.factor_model import factor_model
from latentry.engine.stats.ordinal_probit import Grades, Probit, Scores, is_variance

CUTS = ndtr(np.linspace(-2.1, 2.1, 8))  # the shares below the thresholds that are worth having
FEWEST_IN_A_TAIL = 5
SIMULATED_ROWS = 4000
HIGHEST_LOADING = 0.96
FAR_ROWS = 500  # that are imagined
FAR_END = 0.05  # the share of a signal that counts as its end
LEAST_APART = 0.04  # the variance of the latents in their narrowest direction
USUAL_SHAPE = (2.0, 6.0)  # a vague prior on a noise's skewness and kurtosis
# No habit is just as it is imagined: it may be this much stronger, and stray in each direction by
# this share of its squared length.
GENEROSITY, ASKEW = 2.0, 0.005
STEP_ERROR = {2: 0.1, 3: 0.1, 4: 0.22}  # by degree, as measured on exponential and uniform noise


class Habit(NamedTuple):
    """Rows as people with some habit of answering would give them, and the most there may be."""

    signals: Array  # signals by rows
    share: float
    scatters: bool = False  # it moves the noises of a row together, so they bound its share


@dataclass(frozen=True)
class Scale:
    """A signal cut into at most nine grades."""

    tops: Array  # the highest value of each grade but the last
    thresholds: Array

    @classmethod
    def of(cls, signal: Array) -> Scale:
        values, counts = np.unique(signal[~np.isnan(signal)], return_counts=True)
        below, total = counts.cumsum(), counts.sum()
        usable = np.flatnonzero(np.minimum(below, total - below) >= FEWEST_IN_A_TAIL)
        if len(usable) > len(CUTS):
            usable = usable[np.unique(np.abs(below[usable, None] / total - CUTS).argmin(axis=0))]
        return cls(values[usable], ndtri(below[usable] / total))

    def grades(self, signal: Array) -> Grades:
        return np.where(np.isnan(signal), len(self.tops) + 1, self.tops.searchsorted(signal))

    @property
    def scores(self) -> Array:
        """By grade, a value that rises by one, on average, with the normal variable behind it."""
        shares = np.diff(ndtr(self.thresholds), prepend=0, append=1)
        means = -np.diff(np.exp(-(self.thresholds**2) / 2), prepend=0, append=0) / shares
        return np.append(means * np.sqrt(2 * np.pi) / (shares @ means**2), 0)


def ordinal_cumulants(
    signals: Array, sizes: Sequence[int], habits: Sequence[Habit] = ()
) -> Cumulants | None:
    """`signals` is signals by rows, with NaN for gaps. `sizes` says how many each latent owns.

    The latents have unit variance. None means that the signals do not measure that many latents.
    """
    scales = [Scale.of(signal) for signal in signals]
    if not all(len(scale.tops) for scale in scales):
        return None

    def graded(values: Array) -> Grades:
        return np.array([scale.grades(row) for scale, row in zip(scales, values, strict=True)])

    grades, present, rows = graded(signals), ~np.isnan(signals), signals.shape[1]
    if not (model := _gaussian_fit(scales, grades, present, sizes)):
        return None
    scores = Scores(model)
    seen = scores.of(grades)
    information = _information(model, scores, present)

    free = np.array([not is_variance(entry) for entry in entries(len(sizes))])
    degrees, shared = np.array([*map(len, entries(len(sizes)))]), free.sum()
    shapes = slice(shared + 1, shared + 1 + 2 * len(signals))
    prior = np.full(len(information), 1e-7)
    prior[shapes] = 1 / np.tile(USUAL_SHAPE, len(signals)) ** 2 / rows
    inverse = np.linalg.inv(information + np.diag(prior))
    pull, wanted = seen.mean(axis=1), inverse[: shared + 1]
    step = wanted @ pull
    covariance = (np.cov(wanted @ seen) + (wanted * prior) @ wanted.T) / rows

    # A simulated information errs in proportion to the whole step, and one step errs by the square
    # of how far the latents are from Gaussian.
    unit = wanted[:, : shared + 1]
    covariance += unit * (pull @ inverse @ pull) / SIMULATED_ROWS
    higher = np.append(degrees[free] > 2, False)

    def length(change: Array) -> float:
        return float(change[higher] @ np.linalg.solve(unit[np.ix_(higher, higher)], change[higher]))

    error = length(step) * np.append([STEP_ERROR[k] for k in degrees[free].tolist()], 0)
    covariance += unit * np.outer(error, error)

    scatter = step[-1] - np.sqrt(covariance[-1, -1])
    habits = [*habits, *_far_out(signals, grades, model)]
    for habit in (habit for habit in habits if scatter > 0 or not habit.scatters):
        shift = wanted @ (scores.of(graded(habit.signals)).mean(axis=1) - pull)
        shift *= min(habit.share, room_for(scatter, shift[-1]) if habit.scatters else 1)
        covariance += np.outer(shift, shift) + unit * ASKEW * length(shift)

    values, whole = np.zeros(len(free)), np.zeros((len(free), len(free)))
    second = model.correlation[np.triu_indices(len(sizes))]
    values[: len(second)] = second
    values[free] += step[:shared]
    whole[np.ix_(free, free)] = covariance[:shared, :shared]
    found = Cumulants(len(sizes), values, whole, rows)
    return found if np.linalg.eigvalsh(found.second)[0] > LEAST_APART / 2 else None


def _far_out(signals: Array, grades: Grades, model: Probit) -> Iterator[Habit]:
    """Rows in which one latent lies off its scale, whatever the others are.

    They would be as common in either outer third of another signal, which bounds their share.
    Only what Gaussian latents would not put there counts.
    """
    sample = signals[:, :: -(-signals.shape[1] // FAR_ROWS)]
    simulated = model.simulated(SIMULATED_ROWS, np.random.default_rng(0))
    tables = (grades, np.ones(grades.shape[1])), simulated
    for own, end in product(np.unique(model.owners)[:, None] == model.owners, (1, -1)):
        signs, shares = np.copysign(1, model.loadings) * end, []
        for table, weights in tables:
            far = _at_ends(table, model, signs, FAR_END)[own].all(axis=0)
            thirds = np.vstack([_at_ends(table, model, s, 1 / 3)[~own] for s in (signs, -signs)])
            shares.append(((thirds & far) @ weights / (thirds @ weights)).min())
        if (share := shares[0] - shares[1]) > 0:
            rows, turn = sample.copy(), signs[own, None]
            rows[own] = np.nanmax(signals[own] * turn, axis=1, keepdims=True) * turn
            yield Habit(rows, share)


def _at_ends(grades: Grades, model: Probit, signs: Array, share: float) -> NDArray[np.bool_]:
    """Which grades are among the highest that hold this share, or the lowest if the sign is -1."""
    ends = zip(grades, model.thresholds, signs, strict=True)
    return np.array(
        [
            (sign * (row - cuts.searchsorted(-sign * ndtri(share))) >= 0) & (row <= len(cuts))
            for row, cuts, sign in ends
        ]
    )


def room_for(seen: float, effect: float) -> float:
    """The share of rows that a habit may have, if a table full of it would show this effect."""
    return GENEROSITY * max(seen, 0) / max(abs(effect), 1e-9)


def _gaussian_fit(
    scales: Sequence[Scale], grades: Grades, present: NDArray[np.bool_], sizes: Sequence[int]
) -> Probit | None:
    """Near enough to the best fit for one step to do the rest."""
    values = np.array([scale.scores[row] for scale, row in zip(scales, grades, strict=True)])
    pairs = present.astype(float) @ present.T
    correlation = values @ values.T / np.maximum(pairs, 1)
    np.fill_diagonal(correlation, 1)
    sizes_of, axes = np.linalg.eigh(correlation)
    correlation = (axes * np.maximum(sizes_of, 0.02)) @ axes.T
    loadings, among = factor_model(correlation, sizes, grades.shape[1])
    owners = np.repeat(np.arange(len(sizes)), sizes)
    firsts = loadings[np.cumsum(sizes) - sizes].sum(axis=1)
    deviations = np.copysign(np.sqrt(among.diagonal()), firsts)
    among = among / np.outer(deviations, deviations)
    if not np.isfinite(among).all() or np.linalg.eigvalsh(among)[0] < LEAST_APART:
        return None
    loadings = np.clip(loadings @ deviations, -HIGHEST_LOADING, HIGHEST_LOADING)
    return Probit([scale.thresholds for scale in scales], owners, loadings, among)


def _information(model: Probit, scores: Scores, present: NDArray[np.bool_]) -> Array:
    """Of one row under the model, with gaps like those of the data."""
    rng = np.random.default_rng(0)
    grades, weights = model.simulated(SIMULATED_ROWS, rng)
    missing = np.array([[len(cuts) + 1] for cuts in model.thresholds])
    answered = present[:, rng.integers(present.shape[1], size=SIMULATED_ROWS)]
    weighted = scores.of(np.where(answered, grades, missing)) * np.sqrt(weights)
    return np.asarray(weighted @ weighted.T)
