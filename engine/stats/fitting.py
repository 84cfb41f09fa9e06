"""Fit any model by maximum likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import comb

import numpy as np

from latentry.engine.data.dataset import Array
from latentry.engine.model.model import Model
from latentry.engine.stats.likelihood import ITERATIONS, maximise
from latentry.engine.stats.redundancy import generic_rank
from latentry.engine.stats.solution import SMALLEST_VARIANCE, Layout, Observation, Solution
from latentry.engine.stats.sparse import SparseSolution
from latentry.engine.stats.starts import NodeMoments

_FAR = 0.2  # a discrepancy, within which the likelihood is close to quadratic


@dataclass(frozen=True, eq=False)
class Fitted:
    """Its nodes are the columns, then the latents."""

    solution: Solution
    converged: bool

    @property
    def model(self) -> Model:
        return self.solution.layout.model

    @property
    def nodes(self) -> tuple[str, ...]:
        return self.solution.layout.nodes

    @property
    def index(self) -> dict[str, int]:
        return self.solution.layout.index

    @cached_property
    def rank(self) -> int:
        """How many of its parameters the data can fix."""
        return generic_rank(self.solution.layout)

    @property
    def df(self) -> int:
        return comb(len(self.solution.observation.covariance) + 1, 2) - self.rank

    @cached_property
    def moments(self) -> NodeMoments:
        return NodeMoments(self.nodes, self.solution.covariance + self.solution.surplus)


def fit(
    model: Model,
    columns: Sequence[str],
    covariance: Array,
    precision: float,
    previous: Fitted | NodeMoments | None = None,
    iterations: int = ITERATIONS,
    floor: float = SMALLEST_VARIANCE,
) -> Fitted:
    """It never raises: a model that no values can fit has an infinite discrepancy.

    `precision` is that of the discrepancy. With a `floor` below zero, variances may go negative.
    """
    layout = Layout(model, (*columns, *model.latents))
    moments, observation, known = NodeMoments(columns, covariance), Observation(covariance), -np.inf
    if isinstance(previous, NodeMoments):
        moments = previous
    elif previous:
        if previous.solution.observation.covariance is covariance:
            observation = previous.solution.observation
        if previous.solution.discrepancy < np.inf:
            moments, known = previous.moments, previous.solution.discrepancy
    start = moments.start(layout, observation)
    if isinstance(start, SparseSolution) and start.discrepancy > known + _FAR:
        start = _approached(start)
    solution, converged = maximise(start, precision, iterations)
    if floor < SMALLEST_VARIANCE:
        solution, converged = maximise(solution, precision, iterations, floor)
    return Fitted(solution, converged)


def _approached(start: Solution) -> Solution:
    """EM steps, while they gain much. One bad spot of a large graph would hold up faster ones."""
    while start.discrepancy < np.inf:
        before, start = start, Fitted(start, False).moments.start(start.layout, start.observation)
        if not start.discrepancy < before.discrepancy - _FAR:
            return min(before, start, key=lambda solution: solution.discrepancy)
    return start


def at_own_values(model: Model) -> Solution:
    """A model with a value in each row, as a perfect fit. A variance with no row is 1."""
    layout = Layout(model, (*model.measured, *model.latents))
    values = np.array([1.0 if row.value is None else row.value for row in layout.rows])
    columns = len(model.measured)
    implied = Solution(layout, Observation(np.eye(columns)), values).implied
    return Solution(layout, Observation(implied), values)


def implied_covariance(model: Model) -> Array:
    """Of its measured variables, and then its latents."""
    return at_own_values(model).covariance
