"""Score tests: what freeing one more parameter would gain, given some that are already freed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from latentry.engine.data.dataset import Array
from latentry.engine.model.model import FREE, Model, Statement
from latentry.engine.stats.estimates import Estimates
from latentry.engine.stats.redundancy import inverse_root
from latentry.engine.stats.solution import Layout, Solution

_ABSORBED = 1e-6  # of a candidate's information, left once the others have adjusted to it


def rows_of(layout: Layout) -> list[Statement]:
    """In the order of its values."""
    return [
        *(("arrow", *pair) for pair in layout.model.dag),
        *(("covariance", *pair) for pair in layout.model.covariances),
        *(("variance", node, node) for node in layout.nodes),
    ]


def likeliest_first(found: Estimates, candidates: Sequence[Statement]) -> list[Statement]:
    """By a rough score, which is cheap enough for every pair of variables."""
    layout = found.layout
    solution = Solution(layout, found.sample.estimator.observation, found.solution.values)
    if solution.whitener is None:
        return list(candidates)
    target = found.places([row[2] for row in candidates])
    source = found.places([row[1] for row in candidates])
    source += layout.size * np.array([row[0] == "arrow" for row in candidates], bool)
    overlaps, own = solution.overlaps, solution.overlaps.diagonal()
    slopes = solution.scores()[target, source]
    scores = slopes**2 / (own[target] * own[source] + overlaps[target, source] ** 2 + 1e-300)
    return [candidates[k] for k in np.argsort(-scores, kind="stable")]


@dataclass(frozen=True)
class Freeing:
    """For some candidates, once the model's own parameters have adjusted to each."""

    index: dict[Statement, int]
    slopes: Array
    curvature: Array
    noise: Array  # the covariance of the slopes
    least: Array  # the curvature below which a candidate changes nothing
    scales: Array  # from a candidate's change to a standardised one

    @classmethod
    def of(cls, found: Estimates, candidates: Sequence[Statement]) -> Freeing:
        """A candidate is an absent path or covariance, or a fixed parameter."""
        estimator, own = found.sample.estimator, rows_of(found.layout)
        parameters = dict(zip(own, found.layout.rows, strict=True))
        parameters |= dict.fromkeys(candidates, FREE)
        layout = Layout(Model(found.layout.model.roles, parameters), found.layout.nodes)
        places = {row: k for k, row in enumerate(rows_of(layout))}
        values = np.zeros(len(places))
        values[[places[row] for row in own]] = found.solution.values
        solution = estimator.at(layout, values)
        information = estimator.information(solution)
        curvature, at = information.curvature, [places[row] for row in candidates]
        old = np.delete(np.arange(len(values)), at)
        inverse, rank = inverse_root(curvature[np.ix_(old, old)])
        root = inverse[:, :rank]
        adjusted = np.eye(len(values))[:, at]
        adjusted[old] = -root @ (root.T @ curvature[old][:, at])
        noise = curvature if information.noise is None else information.noise
        return cls(
            {row: k for k, row in enumerate(candidates)},
            estimator.rows * solution.gradient() @ adjusted,
            estimator.rows * adjusted.T @ curvature @ adjusted,
            estimator.rows * adjusted.T @ noise @ adjusted,
            estimator.rows * _ABSORBED * curvature.diagonal()[at],
            _scales(layout, found)[at],
        )

    def given(self, freed: Statement) -> Freeing:
        k = self.index[freed]
        sweep = np.eye(len(self.slopes))
        sweep[k] -= self.curvature[k] / self.curvature[k, k]
        return replace(
            self,
            slopes=self.slopes @ sweep,
            curvature=sweep.T @ self.curvature @ sweep,
            noise=sweep.T @ self.noise @ sweep,
        )

    def statistic(self, row: Statement) -> float:
        """A chi-square on 1 degree of freedom."""
        k = self.index[row]
        if self.curvature[k, k] <= self.least[k] or self.noise[k, k] <= 0:
            return 0.0
        return float(self.slopes[k] ** 2 / self.noise[k, k])

    def gain(self, row: Statement) -> float:
        """The modification index. Only under maximum likelihood is it the statistic."""
        k = self.index[row]
        return float(self.slopes[k] ** 2 / self.curvature[k, k]) if self.statistic(row) else 0.0

    def change(self, row: Statement) -> float:
        k = self.index[row]
        return float(self.slopes[k] / self.curvature[k, k] * self.scales[k])


def _scales(layout: Layout, found: Estimates) -> Array:
    deviations = np.sqrt(found.variances)
    return np.concatenate(
        [
            deviations[layout.parents] / deviations[layout.children],
            1 / (deviations[layout.left] * deviations[layout.right]),
            2 / found.variances,
        ]
    )
