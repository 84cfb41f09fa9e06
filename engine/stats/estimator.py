"""What every estimator does, and how maximum likelihood does it on complete rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas

from latentry.engine.data.algebra import precision_of
from latentry.engine.data.dataset import Array
from latentry.engine.stats.likelihood import maximise
from latentry.engine.stats.solution import Indices, Layout, Observation, Solution
from latentry.engine.stats.sparse import solution_at

_ROWS_AT_ONCE = 1000


@dataclass(frozen=True)
class Information:
    """For one row. `noise` is the covariance of the gradient, where that is not the curvature."""

    curvature: Array
    noise: Array | None = None


@dataclass(frozen=True)
class Assessment:
    chi_square: float | None
    baseline: float | None  # the chi-square of unrelated columns
    log_likelihood: float | None = None  # of the standardised columns
    mean_residuals: tuple[float, ...] = ()  # if the means are parameters
    observed: Array | None = None  # the information, where the expected one will not do
    noise: Array | None = None  # as in `Information`


def weights_of(solution: Solution) -> tuple[Array, Array]:
    """For each parameter, the two sums of a row whose product is its gradient."""
    weights, first, second = _distinct_sums(solution)
    return weights[:, first], weights[:, second] * ~solution.layout.is_fixed


def _distinct_sums(solution: Solution) -> tuple[Array, Indices, Indices]:
    layout, width = solution.layout, len(solution.implied)
    imprints = np.hstack([solution.effects[:width], solution.covariance[:width, layout.inner]])
    second = np.append(layout.size + layout.inner_place, layout.second[layout.paths.stop :])
    return precision_of(solution.implied) @ imprints, layout.first, second


class Estimator:
    name = "ML"

    def __init__(self, sample: Array, rows: float, values: Array | None = None) -> None:
        self.observation, self.rows, self._values = Observation(sample), rows, values

    def at(self, layout: Layout, values: Array) -> Solution:
        """A solution whose gradient is this estimator's."""
        return solution_at(layout, self.observation, values)

    def refine(
        self, start: Solution, precision: float, iterations: int, floor: float
    ) -> tuple[Solution, bool]:
        return maximise(self.at(start.layout, start.values), precision, iterations, floor)

    def information(self, solution: Solution) -> Information:
        return Information(solution.own_information())

    def _scores(self, solution: Solution) -> Iterator[NDArray[np.floating]]:
        """Each row's part of the gradient, but for a constant. A matrix has no rows."""
        if self._values is None:
            return
        weights, first, second = _distinct_sums(solution)
        single = weights.T.astype(np.float32)  # ample for a sampling error
        for rows in np.array_split(self._values, len(self._values) // _ROWS_AT_ONCE + 1):
            sums = single @ rows.T.astype(np.float32)
            scores = sums[first]
            scores *= sums[second]
            scores[solution.layout.fixed] = 0
            yield scores.T

    def noise(self, solution: Solution) -> Array | None:
        """The covariance of the rows' gradients, which does not take the data to be normal."""
        total, products = np.zeros(len(solution.values)), np.zeros((len(solution.values),) * 2)
        for scores in self._scores(solution):
            total += np.ones(len(scores), scores.dtype) @ scores
            products += scores.T @ scores
        if not products.any():
            return None
        products /= self.rows
        return np.asarray(
            blas.dger(-(self.rows**-2.0), total, total, a=products.T, overwrite_a=True)
        )

    def assess(self, solution: Solution, df: int, related: Indices) -> Assessment:
        """The baseline leaves the covariances of the `related` columns free."""
        sample, saturated = self.observation.covariance, self.observation.log_determinant
        constant = len(sample) * (1 + np.log(2 * np.pi)) + (saturated or 0)
        log_likelihood = -self.rows * (solution.discrepancy + constant) / 2
        if saturated is None:
            return Assessment(None, None, log_likelihood)
        baseline = np.linalg.slogdet(sample[np.ix_(related, related)])[1] - saturated
        chi_square = self.rows * solution.discrepancy
        return Assessment(chi_square, self.rows * baseline, log_likelihood)
