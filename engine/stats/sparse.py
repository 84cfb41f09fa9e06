"""The likelihood of a large graph, from its sparse precision. No step costs the columns' cube.

With A for the identity less the paths, and Psi for the noises' covariance, the nodes have the
precision A' inv(Psi) A. The latents' block of that is all that has to be factored.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import blas, lapack
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components

from latentry.engine.data.dataset import Array
from latentry.engine.stats.solution import (
    SMALLEST_VARIANCE,
    Directions,
    Indices,
    Layout,
    Observation,
    Solution,
    in_blocks,
    picked,
)

LARGE = 150  # nodes, from where this is the faster way. It is a little less precise.


def solution_at(layout: Layout, observation: Observation, values: Array) -> Solution:
    """Of the kind that suits the graph."""
    plain = observation.view is None and observation.noise is None and layout.model.latents
    if plain and layout.size > LARGE and (values[layout.own] >= 0).all():
        paths = _sparse(layout, np.ones(len(layout.parents)), layout.children, layout.parents)
        if connected_components(paths, connection="strong")[0] == layout.size:
            return SparseSolution(layout, observation, values)
    return Solution(layout, observation, values)


def times(by_ancestor: Array, dense: Array) -> Array:
    """A node of a large graph has few ancestors, unless the latents are densely joined."""
    few = len(dense) > LARGE and 10 * np.count_nonzero(by_ancestor) < by_ancestor.size
    return np.asarray((csr_array(by_ancestor) if few else by_ancestor) @ dense)


def _sparse(layout: Layout, values: Array, rows: Indices, columns: Indices) -> csr_array:
    return csr_array((values, (rows, columns)), shape=(layout.size, layout.size))


def _products(one: Array, other: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", one, other))


def _row_products(weights: csr_array, matrix: Array, rows: Indices) -> Array:
    """Row k of the weights, times row `rows[k]` of the matrix."""
    used = weights.tocoo()
    return np.asarray(
        np.bincount(used.row, used.data * matrix[rows[used.row], used.col], len(rows)), float
    )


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

    def latents_from(self, pulls: Array) -> Array:
        """The latents' best predictions, from the coupling times some values of the columns."""
        half = blas.dtrmm(-1.0, self.root, pulls.T, side=1, lower=1, trans_a=1, overwrite_b=1)
        return np.asarray(blas.dtrmm(1.0, self.root, half, side=1, lower=1, overwrite_b=1).T)


class SparseSolution(Solution):
    """Of a graph without cycles, whose columns are seen as they are."""

    def _spread_by(self, effects: Array, variances: Array) -> Array:
        return times(effects, np.multiply(effects.T, variances[:, None], order="C"))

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
        root = lapack.dtrtri(factor, lower=True)[0]
        determinant = noise[1] + 2 * np.log(factor.diagonal()).sum()
        return _Posterior(
            noise[0], residuals, of_columns, of_latents, across @ of_columns, root, determinant
        )

    @property
    def _known(self) -> _Posterior:
        assert self._posterior
        return self._posterior

    @cached_property
    def _across(self) -> Array:
        """The sample covariance of the latents' best predictions with the columns."""
        return self._known.latents_from(self._known.coupling @ self.observation.covariance)

    @cached_property
    def _predicted(self) -> Array:
        """That of the predictions with each other."""
        return self._known.latents_from(self._known.coupling @ self._across.T)

    def _probed(self, noises: Indices, columns: Indices) -> Array:
        """That of the prediction of `noises[k]`, over its variance, and `columns[k]`."""
        known, sample = self._known, self.observation.covariance
        own = _row_products(known.of_columns[noises], sample.T, columns)
        return own + _row_products(known.of_latents[noises], self._across.T, columns)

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
        """A row for each direction. Its square is the overlap that is lost with the latents."""
        known = self._known
        columns = np.zeros((len(self.observation.covariance), len(known.root)))
        return np.vstack([known.of_latents @ known.root.T, columns, known.root.T])

    def gradient(self) -> Array:
        """By Fisher's identity: that of the complete data, expected given the columns."""
        layout, known, columns = self.layout, self._known, len(self.observation.covariance)
        hidden = self._hidden
        seen = known.of_columns @ self._across.T + known.of_latents @ self._predicted
        paths, on_latent = np.empty(len(layout.parents)), layout.parents >= columns
        children, parents = layout.children[on_latent], layout.parents[on_latent]
        paths[on_latent] = seen[children, parents - columns]
        paths[on_latent] += _products(hidden[children], hidden[layout.size + parents])
        paths[~on_latent] = self._probed(layout.children[~on_latent], layout.parents[~on_latent])
        one, other = layout.first[layout.paths.stop :], layout.second[layout.paths.stop :]
        used = known.of_columns[other].tocoo()
        noises = _row_products(known.of_latents[other], seen, one) - self.overlap(one, other)
        np.add.at(noises, used.row, used.data * self._probed(one[used.row], used.col))
        return np.where(layout.is_fixed, 0, np.append(paths, noises))

    @cached_property
    def _noise_entries(self) -> coo_array:
        return self._known.noise_precision.tocoo()

    def _complete(self, one: Indices, other: Indices) -> Array:
        """The overlaps that there would be if the latents were seen."""
        size = self.layout.size
        low, high = np.minimum(one, other), np.maximum(one, other)
        found = np.zeros(low.shape)
        if (nodes := low >= size).any():
            found[nodes] = self.covariance[low[nodes] - size, high[nodes] - size]
        if (mixed := ~nodes & (high >= size)).any():
            found[mixed] = self.effects[high[mixed] - size, low[mixed]]
        if (noises := high < size).any():
            found[noises] = self._known.noise_precision[low[noises], high[noises]]
        return found

    def overlap(self, one: Indices, other: Indices) -> Array:
        return self._complete(one, other) - _products(self._hidden[one], self._hidden[other])

    def overlaps_among(self, rows: Indices, columns: Indices) -> Array:
        size, ours = self.layout.size, self._hidden.take(rows, 0)
        found = ours @ (ours if columns is rows else self._hidden.take(columns, 0)).T
        np.negative(found, out=found)
        a, b = np.flatnonzero(rows < size), np.flatnonzero(columns < size)
        c, d = np.flatnonzero(rows >= size), np.flatnonzero(columns >= size)
        noises, places = self._noise_entries, np.full((2, size), -1)
        places[0, rows[a]], places[1, columns[b]] = a, b
        at = places[0, noises.row], places[1, noises.col]
        wanted = (at[0] >= 0) & (at[1] >= 0)
        found[at[0][wanted], at[1][wanted]] += noises.data[wanted]
        if len(c) + len(d):
            found[np.ix_(a, d)] += picked(self.effects, columns[d] - size, rows[a])[0].T
            found[np.ix_(c, b)] += picked(self.effects, rows[c] - size, columns[b])[0]
            found[np.ix_(c, d)] += picked(self.covariance, rows[c] - size, columns[d] - size)[0]
        return np.asarray(found)

    def _overlaps_for(
        self, one: Directions, other: Directions
    ) -> tuple[Array, Directions, Directions]:
        rows, ours = np.unique(one, return_inverse=True)
        columns, theirs = (rows, ours) if other is one else np.unique(other, return_inverse=True)
        return self.overlaps_among(rows, columns), (ours[0], ours[1]), (theirs[0], theirs[1])

    @cached_property
    def surplus(self) -> Array:
        across, root, columns = self._across, self._known.root, len(self.observation.covariance)
        surplus = -self.covariance
        surplus[:columns, :columns] += self.observation.covariance
        surplus[columns:, :columns] += across
        surplus[:columns, columns:] += across.T
        surplus[columns:, columns:] += self._predicted + root.T @ root
        return surplus

    def scores(self) -> Array:
        weighted = self._known.noise_precision @ self._known.residuals
        size, surplus = self.layout.size, self.surplus
        scores = np.empty((size, 2 * size))
        for part in in_blocks(size):  # turning the whole matrix at once would thrash the cache
            scores[part, size:] = with_nodes = weighted[part] @ surplus
            scores[:, :size][:, part] = weighted @ with_nodes.T
        return scores
