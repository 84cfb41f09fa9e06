"""The second to fourth joint cumulants of a few variables, with their sampling error."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import combinations_with_replacement, permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from latentry.engine.data.dataset import Array

Entry = tuple[int, ...]  # the variables of one cumulant, in rising order
Order = tuple[int, ...]  # of the variables, causes first
DEGREES = (2, 3, 4)
FACTORIALS = np.array([1, 1, 2, 6, 24])
RIDGE = 0.02  # the square of a dichotomy adds nothing to it, but its estimate still varies
_HERMITE = np.array([[1, 0, 0, 0], [0, 1, 0, 0], [-1, 0, 1, 0], [0, -3, 0, 1]])  # by powers
_SUMS = np.add.outer(range(4), range(4))


@cache
def entries(count: int) -> tuple[Entry, ...]:
    return tuple(e for m in DEGREES for e in combinations_with_replacement(range(count), m))


@cache
def orders(count: int) -> tuple[Order, ...]:
    return tuple(permutations(range(count)))


class Signals(NamedTuple):
    """Scores by rows, as weighted sums that are worked out only if they are needed."""

    parts: Array
    weights: Array | None = None

    def mixed(self, weights: Array) -> Signals:
        return Signals(self.parts, weights if self.weights is None else weights @ self.weights)

    def scores(self) -> Array:
        return self.parts if self.weights is None else self.weights @ self.parts


@dataclass(frozen=True, eq=False)
class Cumulants:
    """`values` follow `entries(count)`, and `covariance` is that of their estimates."""

    count: int
    values: Array
    covariance: Array
    rows: int
    signals: Signals | None = None  # of the variables, where they are continuous
    inflation: float = 1.0  # of all the errors, as in a resample
    raw: bool = False  # `covariance` leaves out the error of the signals' own sample cumulants

    def shape(self, variable: int) -> tuple[float, float]:
        """Its own third and fourth cumulant."""
        third, fourth = (entries(self.count).index((variable,) * degree) for degree in (3, 4))
        return self.values[third], self.values[fourth]

    @cached_property
    def second(self) -> Array:
        """The covariance of the variables themselves."""
        places = _growth(self.count, 2)[2].argmax(axis=1)
        return np.asarray(self.values[places]).reshape(self.count, -1)

    @cached_property
    def weighed(self) -> tuple[Array, Array]:
        """Weights that whiten the errors of its higher cumulants, and those cumulants whitened."""
        start = self.count * (self.count + 1) // 2
        weights = np.zeros((len(self.values), len(self.values) - start))
        factor = np.linalg.cholesky(self.covariance[start:, start:])
        weights[start:] = lapack.dtrtri(factor.T)[0]
        return weights, self.values @ weights

    def mixed(self, weights: Array) -> Cumulants:
        """Those of some weighted sums of the variables, one for each row of `weights`."""
        change = change_of(weights)
        return replace(
            self,
            count=len(weights),
            values=change @ self.values,
            covariance=change @ self.covariance @ change.T,
            signals=None if self.signals is None else self.signals.mixed(weights),
        )

    @cached_property
    def whiteners(self) -> Array:
        """For each of the `orders`, the weights of each variable's standardised residual, given
        those before it."""
        picks = np.eye(self.count)[np.array(orders(self.count))]
        return np.linalg.solve(np.linalg.cholesky(picks @ self.second @ picks.mT), picks)

    def whitener(self, order: Order) -> Array:
        whole = (*order, *(k for k in range(self.count) if k not in order))
        return np.asarray(self.whiteners[orders(self.count).index(whole), : len(order)])

    @cached_property
    def _noises(self) -> dict[Order, Cumulants]:
        return {}

    def noises(self, order: Order) -> Cumulants:
        """Those of these residuals. The regressions' error is carried along by the delta method."""
        if order in self._noises:
            return self._noises[order]
        white = self.mixed(self.whitener(order))
        slopes = np.eye(len(white.values))
        pulls = _shears(white.count) @ white.values
        slopes[:, : len(pulls)] -= pulls.T
        errors = white.covariance
        if white.raw and white.signals is not None:
            errors = errors + _errors_if_independent(white.signals.scores())
        errors = self.inflation * slopes @ errors @ slopes.T
        return self._noises.setdefault(order, replace(white, covariance=errors, raw=False))


def _errors_if_independent(signals: Array) -> Array:
    """How the sample cumulants would vary if the signals' shapes had no bearing on each other.

    The rows' own spread would not do: a heavy-tailed variable would hide behind the variance that
    it causes. So each signal's own third and fourth cumulant vary as if it were Gaussian.
    """
    count, rows = signals.shape
    second, exponents = signals @ signals.T / rows, powers(count)
    scales = np.sqrt(second.diagonal())
    z = signals.astype(np.float32) / scales[:, None].astype(np.float32)
    square = z * z
    cube = square * z
    pairs = (square, z), (square, square), (cube, square), (cube, cube)
    higher = (np.vecdot(a, b) / rows for a, b in pairs)
    moments = np.array([np.ones(count), np.zeros(count), np.ones(count), *higher]).T
    products = _HERMITE @ moments[:, _SUMS] @ _HERMITE.T
    products = products[:, 1:, 1:] - products[:, 1:, :1] * products[:, :1, 1:]
    # Each signal's Hermite polynomials, in terms of polynomials that are orthogonal for it.
    shapes = np.tile(np.eye(5), (count, 1, 1))
    shapes[:, 1:4, 1:4] = np.linalg.cholesky(products + RIDGE * np.eye(3))
    shapes[:, 1:4, 1:4] /= np.sqrt(FACTORIALS[1:4])
    spread = shapes[np.arange(count), exponents[:, None], exponents].prod(axis=-1)
    own = exponents.max(axis=1) == np.maximum(exponents.sum(axis=1), 3)
    spread[own] = np.eye(len(exponents))[own]
    gaussian = change_of(np.linalg.cholesky(second) / scales[:, None])
    gaussian *= np.sqrt(FACTORIALS[exponents].prod(axis=1) / rows)
    root: Array = (scales**exponents).prod(axis=1)[:, None] * spread @ gaussian
    return np.asarray(root @ root.T)


@cache
def powers(count: int) -> NDArray[np.intp]:
    """How often each variable occurs in each entry."""
    return np.array([np.bincount(entry, minlength=count) for entry in entries(count)])


@cache
def _growth(count: int, degree: int) -> tuple[NDArray[np.intp], NDArray[np.intp], Array]:
    """Each entry of one degree as a shorter entry and its last variable, and which entry each
    pair of a shorter entry and any variable is."""
    shorter, own = ([*combinations_with_replacement(range(count), m)] for m in (degree - 1, degree))
    grown = [own.index(tuple(sorted((*entry, k)))) for entry in shorter for k in range(count)]
    stems = np.array([shorter.index(entry[:-1]) for entry in own])
    return stems, np.array(own)[:, -1], np.eye(len(own))[grown]


def change_of(weights: Array) -> Array:
    """The matrix that turns the cumulants of some variables into those of their weighted sums."""
    new, old = weights.shape
    change, row, column = np.zeros((len(entries(new)), len(entries(old)))), 0, 0
    block = weights
    for degree in DEGREES:
        stems, lasts, _ = _growth(new, degree)
        products = block.take(stems, 0)[:, :, None] * weights.take(lasts, 0)[:, None]
        block = products.reshape(len(stems), -1) @ _growth(old, degree)[2]
        change[row : row + len(block), column : column + block.shape[1]] = block
        row, column = row + len(block), column + block.shape[1]
    return change


@cache
def _shears(count: int) -> Array:
    """For each covariance, how the cumulants move when whitening takes one unit of it away.

    Variances are left out. Their error would hide a strong noise, and never moves its direction.
    """
    listed = entries(count)
    pairs = [entry for entry in listed if len(entry) == 2]
    shears = np.zeros((len(pairs), len(listed), len(listed)))
    for shear, (earlier, later) in zip(shears, pairs, strict=True):
        for row, entry in zip(shear, listed, strict=True):
            if earlier != later and later in entry:
                at = entry.index(later)
                moved = tuple(sorted((*entry[:at], earlier, *entry[at + 1 :])))
                row[listed.index(moved)] = entry.count(later)
    return shears
