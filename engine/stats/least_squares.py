"""WLSMV: diagonally weighted least squares, with robust errors and a scaled and shifted test.

It follows Muthén, du Toit and Spisic (1997) and Asparouhov and Muthén (2010), as lavaan does. The
covariance of all the correlations is never formed for many columns: rows' influences stand for it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import ceil

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import lapack

from latentry.engine.data.dataset import Array
from latentry.engine.stats.estimator import Assessment, Estimator, Information
from latentry.engine.stats.likelihood import maximise
from latentry.engine.stats.polyserial import mixed_statistics
from latentry.engine.stats.redundancy import inverse_root
from latentry.engine.stats.solution import Indices, Layout, Solution

Singles = NDArray[np.float32]

MOST_WORK = 6e10  # multiplications for the product of all the rows' influences
MOST_CELLS = 40_000_000
FEW_ENTRIES = 1500  # whose covariance is always formed
ANCHORS = (1.0, 1e3, 1e6)  # weights on an ordinal column's unit variance, until it holds


@dataclass(frozen=True)
class _Slopes:
    """The weighted Jacobian. A childless column's parameters move only its own entries."""

    local: sparse.csc_array
    wide: Array
    order: Indices  # from the two parts, side by side, to the layout

    def after(self, matrix: NDArray[np.floating]) -> Array:
        parts = (matrix @ part.astype(matrix.dtype, copy=False) for part in (self.local, self.wide))
        return np.hstack(list(parts), dtype=float)[:, self.order]

    def gram(self) -> Array:
        across = self.local.T @ self.wide
        local = (self.local.T @ self.local).toarray()
        whole = np.block([[local, across], [across.T, self.wide.T @ self.wide]])
        return whole[np.ix_(self.order, self.order)]


@dataclass(frozen=True, eq=False)
class _Weighted(Solution):
    """An ordinal column has no scale, so its covariances are compared as correlations."""

    estimator: LeastSquares
    roots: Array  # of the weights of the estimator's entries

    @cached_property
    def _scale(self) -> Array:
        return np.where(self.estimator.ordinal, self.implied.diagonal(), 1) ** -0.5

    @cached_property
    def _scaled(self) -> Array:
        scaled: Array = self.implied * np.outer(self._scale, self._scale)
        np.fill_diagonal(scaled, self.implied.diagonal())
        return scaled

    @cached_property
    def residuals(self) -> Array:
        entries = self.estimator.first, self.estimator.second
        found: Array = (self.observation.covariance - self._scaled)[entries] * self.roots
        return found

    @cached_property
    def discrepancy(self) -> float:
        found = float(self.residuals @ self.residuals)
        return found if np.isfinite(found) else np.inf

    @cached_property
    def slopes(self) -> _Slopes:
        layout, estimator, size = self.layout, self.estimator, len(self.implied)
        imprints = np.hstack([self.effects, self.covariance])[:size] * self._scale[:, None]
        a, b = imprints[:, layout.first], imprints[:, layout.second]
        b[:, layout.fixed] = 0
        growth = a * b * estimator.ordinal[:, None]
        own = 2 * a * b / self._scale[:, None] ** 2
        is_local = (layout.first < size) & ~np.isin(layout.first, layout.inner)
        local, wide = np.flatnonzero(is_local), np.flatnonzero(~is_local)

        column, each = layout.first[local], np.arange(len(local))
        values = (
            a[column, local] * b[:, local] - growth[column, local] * self._scaled[:, column]
        ).T
        values[each, column] = own[column, local]
        entries = estimator.entry[column]
        starts = np.arange(len(local) + 1) * size
        parts = (values * self.roots[entries]).ravel(), entries.ravel(), starts

        dense = np.empty((len(wide), len(self.roots)))
        flat = estimator.first * size + estimator.second
        for row, k in zip(dense, wide, strict=True):
            half = np.outer(a[:, k], b[:, k]) - growth[:, k, None] * self._scaled
            np.fill_diagonal(half, own[:, k] / 2)
            np.multiply((half + half.T).take(flat), self.roots, out=row)
        shape = len(self.roots), len(local)
        return _Slopes(sparse.csc_array(parts, shape), dense.T, np.argsort([*local, *wide]))

    def gradient(self) -> Array:
        found: Array = self.slopes.after(self.residuals[None])[0]
        return found

    def own_information(self, among: Indices | slice = slice(None)) -> Array:
        return self.slopes.gram()[among][:, among]


class LeastSquares(Estimator):
    name = "WLSMV"

    def __init__(self, values: Array, ordinal: NDArray[np.bool_]) -> None:
        self.ordinal, self._count = ordinal, len(values)
        self._blocks = blocks = list(mixed_statistics(values, ordinal))
        anchored = np.flatnonzero(ordinal)
        self.first = np.concatenate([*(block.first for block in blocks), anchored])
        self.second = np.concatenate([*(block.second for block in blocks), anchored])
        self.entry = np.empty((len(ordinal),) * 2, np.intp)
        self.entry[self.first, self.second] = self.entry[self.second, self.first] = np.arange(
            len(self.first)
        )
        found = np.concatenate([*(block.values for block in blocks), np.ones(len(anchored))])
        super().__init__(found[self.entry], len(values) - 1)
        variances = len(values) * np.concatenate([block.variances for block in blocks])
        # A balanced dichotomy's variance has no error, and is then matched all but exactly.
        self._roots = np.maximum(variances, 1e-6) ** -0.5
        self._roots[(variances == 0) & (self.first != self.second)[: len(variances)]] = 0
        self._anchor = ANCHORS[0]

    def at(self, layout: Layout, values: Array) -> _Weighted:
        roots = np.append(self._roots, np.full(self.ordinal.sum(), self._anchor**0.5))
        return _Weighted(layout, self.observation, values, self, roots)

    def refine(
        self, start: Solution, precision: float, iterations: int, floor: float
    ) -> tuple[Solution, bool]:
        for anchor in ANCHORS:
            self._anchor = anchor
            here = self.at(start.layout, start.values)
            start, converged = maximise(here, precision, iterations, floor)
            if np.abs(start.implied.diagonal()[self.ordinal] - 1).max(initial=0) < 1e-3:
                break
        return start, converged

    def _influence(self, rows: Indices) -> Singles:
        """Weighted, so that the sum of the rows' outer products is that of one row."""
        anchors = np.zeros((len(rows), self.ordinal.sum()), np.float32)
        found = np.hstack([*(block.influence(rows) for block in self._blocks), anchors])
        found[:, : len(self._roots)] *= (self._roots * self._count**0.5).astype(np.float32)
        return found

    @cached_property
    def _condensed(self) -> Singles | None:
        """A few rows with the same products as all of them, where that is quick."""
        rows, size = self._count, len(self.first)
        if rows * size * min(rows, size) > MOST_WORK and size > FEW_ENTRIES:
            return None
        if rows <= size:
            return self._influence(np.arange(rows)) if rows * size < MOST_CELLS else None
        products = np.zeros((size, size))
        for some in np.array_split(np.arange(rows), ceil(rows / 2000)):
            influence = self._influence(some)
            products += influence.T @ influence
        factor, pivots, rank, _ = lapack.dpstrf(products)
        condensed: Singles = np.triu(factor)[:rank, np.argsort(pivots)].astype(np.float32)
        return condensed

    def _batches(self) -> Iterator[Singles]:
        if self._condensed is not None:
            yield self._condensed
            return
        rows, size = self._count, len(self.first)
        count = ceil(rows / max(min(MOST_WORK / rows / size / 2, MOST_CELLS / size / 2), 50))
        for start in range(count):  # strided, as a file may be sorted by group
            yield self._influence(np.arange(start, rows, count))

    def information(self, solution: Solution) -> Information:
        slopes = self.at(solution.layout, solution.values).slopes
        noise = sum((scores := slopes.after(batch)).T @ scores for batch in self._batches())
        return Information(slopes.gram(), np.asarray(noise))

    def assess(self, solution: Solution, df: int, related: Indices) -> Assessment:
        here = self.at(solution.layout, solution.values)
        curvature = here.own_information()
        inverse, rank = inverse_root(curvature.copy())
        root, noise = inverse[:, :rank], np.zeros_like(curvature)
        free = self.first == self.second
        free[self.entry[np.ix_(related, related)]] = True
        model, baseline = _Traces(), _Traces()
        for batch in self._batches():
            products, scores = (batch @ batch.T).astype(float), here.slopes.after(batch)
            noise += scores.T @ scores
            for traces, fitted in ((model, scores @ root), (baseline, batch[:, free])):
                traces.add(products - fitted @ fitted.T)
        unrelated = (self.observation.covariance[self.first, self.second] * here.roots)[~free]
        return Assessment(
            model.adjusted(self.rows * here.discrepancy, df),
            baseline.adjusted(self.rows * unrelated @ unrelated, len(unrelated)),
            noise=noise,
        )


class _Traces:
    """Of the rows' products, and of their square. Pairs within batches stand for all pairs."""

    def __init__(self) -> None:
        self._rows = self._pairs = 0
        self._trace = self._own = self._across = 0.0

    def add(self, products: Array) -> None:
        own = products.diagonal()
        self._rows += len(own)
        self._pairs += len(own) * (len(own) - 1)
        self._trace += own.sum()
        self._own += float(own @ own)
        self._across += float(np.vdot(products, products) - own @ own)

    def adjusted(self, statistic: float, df: int) -> float:
        """With the mean and variance of a chi-square."""
        square = self._own + self._across * self._rows * (self._rows - 1) / max(self._pairs, 1)
        return float(df + (statistic - self._trace) * np.sqrt(df / square)) if df > 0 else 0.0
