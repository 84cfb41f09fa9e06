"""Estimates, their standard errors and the fit, for a finished model."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import comb

import numpy as np

from latentry.engine.data.algebra import is_positive_definite, precision_of
from latentry.engine.data.dataset import Array
from latentry.engine.model.graphs import Pair
from latentry.engine.stats.estimator import Assessment
from latentry.engine.stats.indices import fit_indices
from latentry.engine.stats.redundancy import (
    Redundancy,
    Spread,
    inverse_root,
    redundancy,
    redundancy_at,
    sandwich,
)
from latentry.engine.stats.sample import Sample
from latentry.engine.stats.sensitivity import spread_of
from latentry.engine.stats.solution import Indices, Layout, Solution
from latentry.engine.stats.sparse import LARGE
from latentry.fit import Fit

ROWS_A_PARAMETER = 3
UNIDENTIFIED = 5.0  # a standard error above this says that the data cannot fix the estimate

Estimated = tuple[float, float | None]  # with its standard error


def _with_errors(values: Array, gradients: Array) -> list[Estimated]:
    errors = np.sqrt(spread_of(gradients)).tolist()
    return [
        (value, error if error < UNIDENTIFIED else None)
        for value, error in zip(values.tolist(), errors, strict=True)
    ]


@dataclass(frozen=True)
class Estimates:
    """All are standardised but `raw`. The nodes are the columns, and then the latents."""

    sample: Sample
    solution: Solution
    converged: bool
    units: Array  # of each node, for `raw`
    bounded: tuple[str, ...] = ()  # those whose variance would be negative, and is held at zero
    held: tuple[Pair, ...] = ()  # covariances that would be impossible, and are held where they are
    related: Collection[str] = ()  # the columns that covary in the baseline

    @property
    def layout(self) -> Layout:
        return self.solution.layout

    def afresh(self) -> Estimates:
        """The same, without the large matrices that were worked out so far."""
        return replace(self, solution=replace(self.solution))

    @cached_property
    def redundancy(self) -> Redundancy:
        if self.layout.size > LARGE:  # a second look, at generic values, would cost too much
            return redundancy_at(self.solution, self._expected[1])
        return redundancy(self.layout)

    @property
    def df(self) -> int:
        return comb(len(self.sample.columns) + 1, 2) - self.redundancy.rank

    @cached_property
    def _assessment(self) -> Assessment:
        return self.sample.estimator.assess(self.solution, self.df, self.places(self.related))

    def places(self, nodes: Collection[str]) -> Indices:
        return np.array([self.layout.index[node] for node in nodes], np.intp)

    @cached_property
    def fit(self) -> Fit:
        sample, implied = self.sample, self.solution.implied
        return fit_indices(
            sample.estimator,
            self._assessment,
            implied,
            self.df,
            len(self.related),
            sample.log_units,
        )

    @cached_property
    def _expected(self) -> tuple[Array, Array]:
        """A root of the inverse information, and the directions in which there is none."""
        inverse, rank = inverse_root(self.solution.own_information())
        return inverse[:, :rank], inverse[:, rank:]

    @cached_property
    def _root(self) -> Array:
        root, observed = self._expected[0], self._assessment.observed
        if observed is None or not is_positive_definite(among := root.T @ observed @ root):
            return root
        return np.asarray(np.linalg.solve(np.linalg.cholesky(among), root.T).T, float)

    def _spread(self, noise: Array | None) -> Spread:
        root = self._root if noise is None else sandwich(self._root, noise)
        return Spread(self.solution, root, self._expected[1], self.sample.estimator.rows)

    @cached_property
    def spread(self) -> Spread:
        return self._spread(self._assessment.noise)

    @cached_property
    def robust_spread(self) -> Spread:
        """One that holds for data of any shape, where there are rows enough to tell."""
        enough = self.sample.rows > ROWS_A_PARAMETER * self.redundancy.rank
        noise = self.sample.estimator.noise(self.solution) if enough else None
        return self.spread if noise is None else self._spread(noise)

    @cached_property
    def variances(self) -> Array:
        return np.abs(self.solution.covariance.diagonal())

    @cached_property
    def correlations(self) -> Array:
        return self.solution.covariance / np.sqrt(np.outer(self.variances, self.variances))

    @cached_property
    def paths(self) -> dict[Pair, Estimated]:
        return dict(zip(self.layout.model.dag, _with_errors(*self.spread.of_paths), strict=True))

    @cached_property
    def covariances(self) -> dict[Pair, Estimated]:
        """As correlations of what the parents leave, which do not exist without a residual."""
        found = _with_errors(*self.spread.of_covariances)
        return {
            pair: (value, None if pair in self.held else error)
            for pair, (value, error) in zip(self.layout.model.covariances, found, strict=True)
            if value == 0 or min(self.residuals[end] for end in pair) > 0
        }

    @cached_property
    def residuals(self) -> dict[str, float]:
        shares = (self.solution.variances / self.variances).tolist()
        return dict(zip(self.layout.nodes, shares, strict=True))

    @cached_property
    def reliabilities(self) -> dict[str, float]:
        """The share of each latent's variance that the columns, as coarse as they are, predict."""
        size, attenuation = len(self.sample.columns), self.sample.attenuation
        among = self.correlations[:size, :size] * np.outer(attenuation, attenuation)
        np.fill_diagonal(among, 1)
        across = self.correlations[size:, :size] * attenuation
        predicted = np.einsum("ij,ij->i", across @ precision_of(among), across)
        return dict(zip(self.layout.model.latents, predicted.tolist(), strict=True))

    @cached_property
    def edge_correlations(self) -> dict[Pair, Estimated]:
        """Of each path's ends. For an only parent it is the path itself."""
        index, r = self.layout.index, self.correlations
        other = [
            (a, b)
            for (a, b), (value, _) in self.paths.items()
            if abs(value - r[index[a], index[b]]) > 1e-12
        ]
        return self.paths | dict(zip(other, self.correlations_of(other), strict=True))

    def correlations_of(self, pairs: Sequence[Pair]) -> list[Estimated]:
        one, other = (self.places([pair[end] for pair in pairs]) for end in (0, 1))
        return _with_errors(*self.spread.correlations(one, other))

    @cached_property
    def residual_correlations(self) -> Array:
        """The columns' observed correlations, less the implied ones."""
        observed = self.sample.estimator.observation.covariance
        scale, size = np.sqrt(observed.diagonal()), len(observed)
        found: Array = observed / np.outer(scale, scale) - self.correlations[:size, :size]
        return found

    @cached_property
    def raw(self) -> list[tuple[float, float]]:
        """Each parameter of the layout and its standard error, in the columns' own units."""
        units = parameter_units(self.layout, self.units)
        errors = np.sqrt(spread_of(self.spread.whitened(np.diag(units))))
        errors[self.layout.own] *= 2  # the information counts a variance in halves
        return list(zip((self.solution.values * units).tolist(), errors.tolist(), strict=True))


def parameter_units(layout: Layout, units: Array) -> Array:
    paths = units[layout.children] / units[layout.parents]
    return np.concatenate([paths, units[layout.left] * units[layout.right], units**2])
