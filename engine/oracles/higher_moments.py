"""What data says beyond its covariances: from the rows of a table, or exactly from a model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas

from latentry.engine.data.dataset import Array, Dataset
from latentry.engine.oracles.levels import Constants
from latentry.engine.oracles.ordinal_moments import OrdinalMoments
from latentry.engine.oracles.questions import Unusable
from latentry.engine.oracles.surrogates import by_weight
from latentry.engine.stats.branches import measured_cumulants
from latentry.engine.stats.cumulants import Cumulants, powers
from latentry.engine.stats.gin import POWERS, ROWS_PER_MOMENT, dependence
from latentry.engine.stats.solution import Indices

MOST_ROWS = 50_000
MOST_COLUMNS = 16  # in one branch
COLUMNS_WITH_GAPS = 4  # in one branch, so that enough rows have them all
LARGEST_COUNT = 1e6
NEGLIGIBLE = 1e-9
EXACT_ROWS = 10**11
NO_ROWS = "a covariance matrix holds no trace of direction: that takes the rows themselves"
FEW_ROWS = "too few rows are complete to show a direction"


def coarse_columns(dataset: Dataset, constants: Constants) -> NDArray[np.bool_]:
    """Those whose shape comes from how they were recorded: graded answers, and skewed counts."""
    coarse = dataset.ordinal.copy()
    if dataset.values is None or dataset.means is None or dataset.deviations is None:
        return coarse
    means = dataset.means
    # A Poisson variable's variance is its mean, and a count varies about as much or more.
    for k in np.flatnonzero((means > 0.1) & (means < LARGEST_COUNT)):
        deviation = dataset.deviations[k]
        if np.sqrt(means[k] / 2) < deviation < np.sqrt(means[k] / constants["counting-share"]):
            centred = dataset.values[:, k][~np.isnan(dataset.values[:, k])] * deviation
            counts, counting_skew = centred + means[k], 3 * deviation**2 - 2 * means[k]
            whole = np.allclose(counts, np.abs(counts).round(), rtol=0, atol=1e-6)
            coarse[k] |= whole and np.mean(centred**3) > counting_skew / 2
    return coarse


def _shape(third: float, fourth: float, rows: float) -> float:
    return float(rows * (third**2 / 6 + fourth**2 / 24))


class HigherMoments(Protocol):
    """Each variable comes as the weights of its branches, branches by columns."""

    ordinal: NDArray[np.bool_]
    coarse: NDArray[np.bool_]

    def cumulants(self, variables: Sequence[Array]) -> Cumulants:
        """A variable with one branch is that signal itself."""

    def non_gaussianity(self, column: int) -> float:
        """A rough chi-square on two degrees, or zero if its shape says nothing of directions."""

    def residuals(self, triples: Sequence[Sequence[Array]]) -> tuple[float, int]:
        """A chi-square and its df, against what the first two signals of each triple do not share
        being independent of the third."""

    def table(self) -> Array | None:
        """The complete rows, if every column's shape is its own."""


class SampleHigherMoments:
    """`inflation` multiplies every sampling variance."""

    def __init__(
        self, dataset: Dataset, order: Sequence[int], constants: Constants, inflation: float = 1.0
    ) -> None:
        self.ordinal, self.coarse = (
            dataset.ordinal[order],
            coarse_columns(dataset, constants)[order],
        )
        self._values, self._order = dataset.values, order
        self._constants, self._inflation = constants, inflation

    @cached_property
    def _columns(self) -> list[Array]:
        if self._values is None:
            raise Unusable(NO_ROWS)
        stride = -(-len(self._values) // MOST_ROWS)
        return [np.ascontiguousarray(self._values[::stride, k]) for k in self._order]

    @cached_property
    def _gaps(self) -> NDArray[np.bool_]:
        return np.isnan([column.sum() for column in self._columns])

    @cached_property
    def _graded(self) -> OrdinalMoments:
        return OrdinalMoments(np.array(self._columns), self.ordinal, self._constants)

    def _signals(self, weights: Array, fewest_rows: float) -> Array:
        """Centred, and in the rows that have them all."""
        signals = np.empty((len(weights), len(self._columns[0])))
        gaps = self._gaps[weights.any(axis=0)].any()
        for signal, own in zip(signals, weights, strict=True):
            first, *others = self._heaviest(own).tolist()
            np.multiply(self._columns[first], own[first], out=signal)
            for column in others:
                blas.daxpy(self._columns[column], signal, a=own[column])
        if gaps:
            signals = signals[:, ~np.isnan(signals).any(axis=0)]
        if signals.shape[1] < fewest_rows:
            raise Unusable(FEW_ROWS)
        if gaps or self._values is None or signals.shape[1] < len(self._values):
            signals -= signals.mean(axis=1, keepdims=True)  # whole columns are centred already
        return signals

    def _heaviest(self, branch: Array) -> Indices:
        """Any part of a branch is a surrogate, and its heaviest columns do nearly as well."""
        if len(used := branch.nonzero()[0]) <= COLUMNS_WITH_GAPS:
            return used
        used = by_weight(branch)[:MOST_COLUMNS]
        kept: Indices = used[~self._gaps[used] | (self._gaps[used].cumsum() <= COLUMNS_WITH_GAPS)]
        return kept

    def cumulants(self, variables: Sequence[Array]) -> Cumulants:
        if any(branches[:, self.ordinal].any() for branches in variables if len(branches) > 1):
            found = self._graded.cumulants(variables)
        else:
            signals = self._signals(np.vstack(variables), self._constants["fewest-shaped-rows"])
            try:
                found = measured_cumulants(signals, [len(branches) for branches in variables])
            except np.linalg.LinAlgError:
                raise Unusable(FEW_ROWS) from None
        return replace(found, inflation=self._inflation)

    def non_gaussianity(self, column: int) -> float:
        if self._values is None or self.coarse[column]:
            return 0.0
        z = self._columns[column]
        z = z[~np.isnan(z)] if self._gaps[column] else z
        square, rows = z * z, max(len(z), 1)
        third, fourth = float(square @ z) / rows, float(square @ square) / rows - 3
        return _shape(third, fourth, rows / self._inflation)

    def table(self) -> Array | None:
        if self._values is None or self.coarse.any():
            return None
        table = np.column_stack(self._columns)
        complete: Array = table[~np.isnan(table).any(axis=1)]
        return complete

    def residuals(self, triples: Sequence[Sequence[Array]]) -> tuple[float, int]:
        needed = ROWS_PER_MOMENT * len(POWERS) * len(triples)
        signals = self._signals(np.vstack(triples), needed).reshape(len(triples), 3, -1)
        return dependence(signals) / self._inflation, len(POWERS) * len(triples)


class ExactHigherMoments:
    """A population's cumulants, as if each noise that is not Gaussian were exponential."""

    def __init__(self, mixing: Array, non_gaussian: Sequence[bool]) -> None:
        self.ordinal = self.coarse = np.zeros(len(mixing), dtype=bool)
        self._mixing = mixing / np.linalg.norm(mixing, axis=1, keepdims=True)
        self._shapes = np.array([np.ones(len(non_gaussian)), *np.outer([2, 6], non_gaussian)])

    def _shared(self, weights: Array) -> Array:
        """How the noises enter a variable: as they enter any two branches that are its effects."""
        branches = weights @ self._mixing
        reached = np.abs(branches) > NEGLIGIBLE
        pairs = combinations(range(len(branches)), 2)
        a, b = max(pairs, key=lambda pair: reached[[*pair]].all(axis=0).sum(), default=(0, 0))
        shared: Array = branches[a] * reached[b]
        return shared / np.linalg.norm(shared)

    def cumulants(self, variables: Sequence[Array]) -> Cumulants:
        mixing, exponents = np.array([self._shared(v) for v in variables]), powers(len(variables))
        if np.linalg.matrix_rank(mixing) < len(mixing):
            raise Unusable("the ends have no noises of their own to tell them apart")
        imprints = (mixing ** exponents[..., None]).prod(axis=1)
        values = (imprints * self._shapes[exponents.sum(axis=1) - 2]).sum(axis=1)
        return Cumulants(len(mixing), values, np.eye(len(values)) / EXACT_ROWS, EXACT_ROWS)

    def non_gaussianity(self, column: int) -> float:
        third, fourth = (self._mixing[column] ** [[3], [4]] * self._shapes[1:]).sum(axis=1)
        return _shape(third, fourth, EXACT_ROWS)

    def residuals(self, triples: Sequence[Sequence[Array]]) -> tuple[float, int]:
        return 0.0, 1  # a mixing matrix is linear

    def table(self) -> Array | None:
        return None
