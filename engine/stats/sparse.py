"""The likelihood of a large graph, from its sparse precision. No step costs the columns' cube.

With A for the identity less the paths, and Psi for the noises' covariance, the nodes have the
precision A' inv(Psi) A. The latents' block of that is all that has to be factored.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack, solve_triangular
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from latentry.engine.data.dataset import Array
from latentry.engine.stats.solution import SMALLEST_VARIANCE, Indices, Layout, Observation, Solution

LARGE = 150  # nodes, from where this is the faster way. It is a little less precise.


def solution_at(layout: Layout, observation: Observation, values: Array) -> Solution:
    """Of the kind that suits the graph."""
    plain = observation.view is None and observation.noise is None and layout.model.latents
    if plain and layout.size > LARGE and (values[layout.own] >= 0).all():
        paths = _sparse(layout, np.ones(len(layout.parents)), layout.children, layout.parents)
        if connected_components(paths, connection="strong")[0] == layout.size:
            return SparseSolution(layout, observation, values)
    return Solution(layout, observation, values)


def _sparse(layout: Layout, values: Array, rows: Indices, columns: Indices) -> csr_array:
    return csr_array((values, (rows, columns)), shape=(layout.size, layout.size))


@dataclass(frozen=True)
class _Posterior:
    """What the columns say of the latents, and of the noises."""

    noise_precision: csr_array
    residuals: csr_array  # A
    of_columns: csr_array  # inv(Psi) A, at the columns
    of_latents: csr_array  # and at the latents
    coupling: csr_array  # the precision between the latents and the columns
    root: Array  # its square, root' root, is the latents' covariance given the columns
    log_determinant: float  # of the columns' covariance

    def latents_from(self, columns: Array) -> Array:
        """The latents' best predictions, for each column of a matrix that has a row a column."""
        return np.asarray(-(self.root.T @ (self.root @ (self.coupling @ columns))))


class SparseSolution(Solution):
    """Of a graph without cycles, whose columns are seen as they are."""

    def _noise_precision(self) -> tuple[csr_array, float] | None:
        layout, variances = self.layout, np.maximum(self.variances, SMALLEST_VARIANCE)
        tied, places = np.unique([layout.left, layout.right], return_inverse=True)
        alone = np.setdiff1d(np.arange(layout.size), tied)
        among = np.diag(variances[tied])
        among[*places] = among[*places[::-1]] = self.values[layout.shared]
        try:
            factor = np.linalg.cholesky(among)
        except np.linalg.LinAlgError:
            return None
        inverse = np.linalg.inv(among)
        a, b = np.nonzero(inverse)
        entries = np.append(1 / variances[alone], inverse[a, b])
        precision = _sparse(layout, entries, np.append(alone, tied[a]), np.append(alone, tied[b]))
        return precision, np.log(variances[alone]).sum() + 2 * np.log(factor.diagonal()).sum()

    @cached_property
    def _posterior(self) -> _Posterior | None:
        layout, columns = self.layout, len(self.observation.covariance)
        if not np.isfinite(self.values).all() or (noise := self._noise_precision()) is None:
            return None
        each = np.arange(layout.size)
        entries = np.append(np.ones(layout.size), -self.coefficients)
        places = np.append(each, layout.children), np.append(each, layout.parents)
        residuals = _sparse(layout, entries, *places)
        weighted = noise[0] @ residuals
        of_columns, of_latents = weighted[:, :columns], weighted[:, columns:]
        across = csr_array(residuals[:, columns:].T)
        factor, failed = lapack.dpotrf((across @ of_latents).toarray(), lower=True)
        if failed:
            return None
        root = solve_triangular(factor, np.eye(len(factor)), lower=True, check_finite=False)
        determinant = noise[1] + 2 * np.log(factor.diagonal()).sum()
        return _Posterior(
            noise[0], residuals, of_columns, of_latents, across @ of_columns, root, determinant
        )

    @property
    def _known(self) -> _Posterior:
        assert self._posterior
        return self._posterior

    @cached_property
    def _weights(self) -> Array:
        """Of the columns, in each latent's best prediction."""
        known = self._known
        return np.asarray(-(known.root.T @ (known.root @ known.coupling)))

    @cached_property
    def _across(self) -> Array:
        """The sample covariance of those predictions with the columns."""
        return self._known.latents_from(self.observation.covariance)

    def _probed(self) -> Array:
        """The same for the predicted noises, each over its variance."""
        known = self._known
        return np.asarray(
            known.of_columns @ self.observation.covariance + known.of_latents @ self._across
        )

    @cached_property
    def discrepancy(self) -> float:
        if (known := self._posterior) is None:
            return np.inf
        sample = self.observation.covariance
        own = (known.residuals[:, : len(sample)].T @ known.of_columns).tocoo()
        coupling = known.coupling.tocoo()
        trace = own.data @ sample[*own.coords] + coupling.data @ self._across[*coupling.coords]
        found = trace - len(sample) + known.log_determinant
        found -= self.observation.log_determinant or 0
        return float(found) if np.isfinite(found) else np.inf

    @cached_property
    def _hidden(self) -> Array:
        """Its square is the information on the noises that is lost by not seeing the latents."""
        return np.asarray(self._known.of_latents @ self._known.root.T)

    def gradient(self) -> Array:
        """By Fisher's identity: that of the complete data, expected given the columns."""
        layout, known, columns = self.layout, self._known, len(self.observation.covariance)
        with_columns, hidden = self._probed(), self._hidden
        seen = known.of_columns @ self._across.T + known.of_latents @ (
            self._across @ self._weights.T
        )
        on_latent = layout.parents >= columns
        paths = np.empty(len(layout.parents))
        at = layout.children[on_latent], layout.parents[on_latent] - columns
        paths[on_latent] = seen[at] + np.einsum("ij,ji->i", hidden[at[0]], known.root[:, at[1]])
        paths[~on_latent] = with_columns[layout.children[~on_latent], layout.parents[~on_latent]]
        one, other = layout.first[layout.paths.stop :], layout.second[layout.paths.stop :]
        noises = np.einsum("ij,ij->i", hidden[one], hidden[other])
        noises -= known.noise_precision[one, other]
        for weights, moments in ((known.of_columns, with_columns), (known.of_latents, seen)):
            used = weights[other].tocoo()
            terms = used.data * moments[one[used.row], used.col]
            noises += np.bincount(used.row, terms, len(noises))
        return np.where(layout.is_fixed, 0, np.append(paths, noises))

    @cached_property
    def overlaps(self) -> Array:
        size, known, hidden = self.layout.size, self._known, self._hidden
        whole, latents = np.empty((2 * size, 2 * size)), slice(-len(known.root), None)
        np.negative(hidden @ hidden.T, out=whole[:size, :size])
        own = known.noise_precision.tocoo()
        whole[*own.coords] += own.data
        whole[size:, :size] = self.effects
        whole[latents, :size] -= known.root.T @ hidden.T
        whole[:size, size:] = whole[size:, :size].T
        whole[size:, size:] = self.covariance
        whole[latents, latents] -= known.root.T @ known.root
        return whole

    @cached_property
    def surplus(self) -> Array:
        across = self._across
        seen = np.block(
            [[self.observation.covariance, across.T], [across, across @ self._weights.T]]
        )
        seen -= self.predictable
        return seen

    def scores(self) -> Array:
        weighted = self._known.noise_precision @ self._known.residuals
        with_nodes = weighted @ self.surplus
        return np.hstack([weighted @ with_nodes.T, with_nodes])
