"""Full-information maximum likelihood for rows with gaps: EM, and Louis's (1982) information."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from latentry.engine.data.algebra import precision_of
from latentry.engine.data.dataset import Array
from latentry.engine.stats.estimator import Assessment, Estimator, Information, weights_of
from latentry.engine.stats.likelihood import maximise
from latentry.engine.stats.solution import Indices, Layout, Observation, Solution
from latentry.engine.stats.sparse import solution_at

STEPS = 500
_CELLS = 4_000_000


@dataclass(frozen=True)
class _Expected:
    """The moments of the completed rows, and the deviance of the values that completed them."""

    mean: Array
    covariance: Array
    deviance: float


class _Gaps:
    def __init__(self, values: Array) -> None:
        gaps = np.isnan(values)
        counts, width = gaps.sum(axis=1), values.shape[1]
        self.rows, self.seen = len(values), (~gaps).sum(axis=0)
        whole = values[counts == 0]
        self._whole, self._sum, self._products = len(whole), whole.sum(axis=0), whole.T @ whole
        self._batches = []
        for count in np.unique(counts[counts > 0]).tolist():
            alike = np.flatnonzero(counts == count)
            step = max(_CELLS // (count * max(count, 4 * width)), 1)
            for rows in np.split(alike, range(step, len(alike), step)):
                absent = np.nonzero(gaps[rows])[1].reshape(len(rows), count)
                self._batches.append((values[rows], absent))

    def completed(self, mean: Array, precision: Array) -> Iterator[tuple[Array, Indices, Array]]:
        """Centred rows with their gaps predicted, those gaps, and their errors' covariance."""
        for values, absent in self._batches:
            rows, places = values - mean, (np.arange(len(values))[:, None], absent)
            errors = np.asarray(
                np.linalg.inv(precision[absent[:, :, None], absent[:, None, :]]), float
            )
            rows[places] = 0
            rows[places] = -np.einsum("rij,rj->ri", errors, (rows @ precision)[places])
            yield rows, absent, errors

    def expected(self, mean: Array, covariance: Array) -> _Expected:
        precision, width = precision_of(covariance), len(mean)
        total = self._sum - self._whole * mean
        products = self._products - np.outer(self._sum, mean) - np.outer(mean, total)
        unknown, deviance = np.zeros(width**2), self.rows * np.linalg.slogdet(covariance)[1]
        for rows, absent, errors in self.completed(mean, precision):
            total += rows.sum(axis=0)
            products += rows.T @ rows
            cells = absent[:, :, None] * width + absent[:, None, :]
            unknown += np.bincount(cells.ravel(), errors.ravel(), width**2)
            deviance -= np.linalg.slogdet(errors)[1].sum()
        deviance += np.vdot(precision, products) + self.seen.sum() * np.log(2 * np.pi)
        shift = total / self.rows
        moments = (products + unknown.reshape(width, width)) / self.rows - np.outer(shift, shift)
        return _Expected(mean + shift, moments, float(deviance))

    def saturated(self) -> tuple[_Expected, bool]:
        """With few rows the likelihood has no maximum, and the covariance turns singular."""
        found = _Expected(np.zeros(len(self.seen)), np.eye(len(self.seen)), np.inf)
        for _ in range(STEPS):
            before, found = found, self.expected(found.mean, found.covariance)
            if (
                Observation(found.covariance - 1e-8 * np.eye(len(self.seen))).log_determinant
                is None
            ):
                return found, False
            if before.deviance - found.deviance < 1e-7 * len(self.seen):
                return found, True
        return found, before.deviance - found.deviance < 1e-3


class FullInformation(Estimator):
    name = "FIML"

    def __init__(self, values: Array) -> None:
        self._rows, self._gaps = values, _Gaps(values)
        self._saturated, self._testable = self._gaps.saturated()
        self._mean = self._saturated.mean  # that of the latest fit
        super().__init__(self._saturated.covariance, len(values))

    def _expected(self, layout: Layout, values: Array) -> _Expected:
        return self._gaps.expected(self._mean, super().at(layout, values).implied)

    def at(self, layout: Layout, values: Array) -> Solution:
        return Solution(layout, Observation(self._expected(layout, values).covariance), values)

    def refine(
        self, start: Solution, precision: float, iterations: int, floor: float
    ) -> tuple[Solution, bool]:
        layout, deviance = start.layout, np.inf
        for _ in range(STEPS):
            expected = self._expected(layout, start.values)
            start = solution_at(layout, Observation(expected.covariance), start.values)
            start, converged = maximise(start, precision / 10, iterations, floor)
            gain, deviance, self._mean = (
                deviance - expected.deviance,
                expected.deviance,
                expected.mean,
            )
            if gain < precision * self.rows:
                return start, converged
            iterations = min(iterations, 5)
        return start, False

    def _scores(self, solution: Solution) -> Iterator[Array]:
        a, b = weights_of(solution)
        whole = self._rows[~np.isnan(self._rows).any(axis=1)] - self._mean
        yield (whole @ a) * (whole @ b)
        for rows, absent, errors in self._gaps.completed(
            self._mean, precision_of(solution.implied)
        ):
            yield (rows @ a) * (rows @ b) + (a[absent] * (errors @ b[absent])).sum(axis=1)

    def information(self, solution: Solution) -> Information:
        """That of complete rows, less the variance of their scores given what was seen."""
        layout, width = solution.layout, len(self._mean)
        precision = precision_of(solution.implied)
        a, b = weights_of(solution)
        count = len(layout.first)
        lost = np.zeros((count + width,) * 2)
        for rows, absent, errors in self._gaps.completed(self._mean, precision):
            root = np.linalg.cholesky(errors).swapaxes(1, 2)
            by_a, by_b = root @ a[absent], root @ b[absent]
            linear = by_a * (rows @ b)[:, None] + by_b * (rows @ a)[:, None]
            scores = np.dstack([linear, root @ precision[absent]]).reshape(-1, count + width)
            lost += scores.T @ scores
            for gap in range(absent.shape[1]):
                square = by_a[:, gap, None] * by_b[:, gap:] + by_b[:, gap, None] * by_a[:, gap:]
                square[:, 0] /= np.sqrt(2)
                lost[:count, :count] += (flat := square.reshape(-1, count)).T @ flat
        lost /= self.rows
        across = lost[count:, :count]
        through_means = across.T @ np.linalg.solve(precision - lost[count:, count:], across)
        return Information(solution.own_information() - lost[:count, :count] - through_means)

    def assess(self, solution: Solution, df: int, related: Indices) -> Assessment:
        here = self.at(solution.layout, solution.values)
        observed = self.information(here).curvature + _curvature_of_misfit(here)
        deviance = self._expected(solution.layout, solution.values).deviance
        deviations = np.sqrt(self.observation.covariance.diagonal())
        means = tuple((self._saturated.mean - self._mean) / deviations)
        if not self._testable:
            return Assessment(None, None, -deviance / 2, means, observed)
        unrelated = np.delete(self._gaps.seen, related).sum() * (1 + np.log(2 * np.pi))
        if len(related):
            unrelated += _Gaps(self._rows[:, related]).saturated()[0].deviance
        best = self._saturated.deviance
        return Assessment(deviance - best, unrelated - best, -deviance / 2, means, observed)


def _curvature_of_misfit(solution: Solution) -> Array:
    """What the Hessian of complete rows has beyond their expected information."""
    layout, paths = solution.layout, solution.layout.paths
    first, second = layout.first, layout.second
    pulls = solution.directions.T @ solution.misfit @ solution.directions
    found = np.zeros((len(first),) * 2)
    for one, other in ((first, second), (second, first)):
        for third, fourth in ((first, second), (second, first)):
            found += solution.overlaps[np.ix_(one, third)] * pulls[np.ix_(other, fourth)]
    at_parents = np.hstack([solution.effects, solution.covariance])[layout.parents]
    bend = pulls[np.ix_(first[paths], first)] * at_parents[:, second]
    bend += pulls[np.ix_(first[paths], second)] * at_parents[:, first]
    bend[:, paths] += (pulls[np.ix_(first[paths], second[paths])] * at_parents[:, first[paths]]).T
    found[paths] -= bend
    found[paths.stop :, paths] -= bend[:, paths.stop :].T
    found[layout.fixed] = found[:, layout.fixed] = 0
    return found
