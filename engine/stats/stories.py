"""How well each causal story explains the third and fourth cumulants of a few variables.

A story says that the noises of some order are independent and Gaussian, but for its terms. Each
term moves the cumulants along known directions. A story's cost is the chi-square that is left,
plus a price for each term that it uses.
"""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate, combinations_with_replacement, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from latentry.engine.data.dataset import Array
from latentry.engine.stats.cumulants import (
    FACTORIALS,
    Cumulants,
    Entry,
    Order,
    change_of,
    entries,
    orders,
    powers,
)

RIDGE = 1e-12


class Term(NamedTuple):
    directions: Array  # any leading axes for its variants, then directions by cumulants
    price: float


def imprint(loadings: Array) -> Array:
    """For each entry, the product of its variables' loadings."""
    padded = np.concatenate([loadings, np.ones((*loadings.shape[:-1], 1))], axis=-1)
    a, b, c, d = (padded[..., places] for places in _factors(loadings.shape[-1]))
    return np.asarray(a * b * c * d)


@cache
def _factors(count: int) -> NDArray[np.intp]:
    return np.array([[*entry, count, count][:4] for entry in entries(count)]).T


@cache
def _by_degree(count: int) -> Array:
    return np.asarray(powers(count).sum(axis=1) == [[3], [4]], float)


def source(loadings: Array, price: float) -> Term:
    """A non-Gaussian noise that enters the variables with these loadings."""
    return Term(imprint(loadings)[..., None, :] * _by_degree(loadings.shape[-1]), price)


@cache
def own_noises(count: int, price: float) -> tuple[Term, ...]:
    return tuple(source(axis, price) for axis in np.eye(count))


def _moving(count: int, moves: dict[Entry, float], price: float) -> Term:
    return Term(np.array([[moves.get(entry, 0.0) for entry in entries(count)]]), price)


@cache
def bends(count: int, x: int, y: int, price: float) -> list[Term]:
    """A square and a cubic effect of x on y, and noise in y that grows with x or with its size."""
    moved = [(x, x, y), (x, x, x, y), (x, y, y), (x, x, y, y)]
    return [_moving(count, {entry: 1}, price) for entry in moved]


@cache
def any_effect(count: int, x: int, y: int, price: float) -> Term:
    """Whatever y makes of x, by any curve and with any noise. Only x's own shape is not moved."""
    moved = [
        entry for entry in entries(count) if len(entry) > 2 and y in entry and {*entry} <= {x, y}
    ]
    return Term(np.vstack([_moving(count, {entry: 1}, price).directions for entry in moved]), price)


@cache
def shared_scale(count: int, price: float) -> Term:
    """Some rows vary more than others, in all the variables alike."""
    pairs = combinations_with_replacement(range(count), 2)
    return _moving(count, {(a, a, b, b): 3 if a == b else 1 for a, b in pairs}, price)


@cache
def _choices(widths: tuple[int, ...], given: int) -> tuple[Array, Array, Array, Array]:
    """Of terms with so many directions: the terms, directions and pairs of directions in use, and
    what keeps the equations regular."""
    choices = np.array(list(product(*[[1.0]] * given, *[[0.0, 1.0]] * (len(widths) - given))))
    used = np.repeat(choices, widths, axis=1)
    return choices, used, used[:, None] * used[..., None], RIDGE * np.eye(used.shape[1])


def costs(noises: Cumulants, terms: Sequence[Term], given: int = 0) -> Array:
    """The cost of each choice of terms, with an axis for each: 0 without it, and 1 with it.

    The first few are `given`, and have no axis.
    """
    (weights, seen), widths = noises.weighed, tuple(term.directions.shape[-2] for term in terms)
    variants = max((term.directions.shape[:-2] for term in terms), key=len)
    directions = np.empty((*variants, sum(widths), len(weights)))
    for term, end, width in zip(terms, accumulate(widths), widths, strict=True):
        directions[..., end - width : end, :] = term.directions
    design = directions @ weights
    design /= np.sqrt((design * design).sum(axis=-1, keepdims=True))
    choices, used, pairs, ridge = _choices(widths, given)
    gram, pulls = (design @ design.mT)[..., None, :, :], (design @ seen)[..., None, :]
    left = seen - np.linalg.solve(gram * pairs + ridge, (pulls * used)[..., None])[..., 0] @ design
    total: Array = (left * left).sum(axis=-1) + choices @ [term.price for term in terms]
    return total.reshape((*variants, *[2] * (len(terms) - given)))


class Story(NamedTuple):
    cost: float
    order: Order
    sources: tuple[int, ...]  # the places in the order whose noise is not Gaussian


def _cheapest(table: Array, order: Order) -> Story:
    """The table's first axes are those of the order's own noises."""
    best = int(table.argmin())
    own = best * 2 ** len(order) // table.size
    sources = tuple(k for k in range(len(order)) if own >> (len(order) - 1 - k) & 1)
    return Story(float(table.flat[best]), order, sources)


@cache
def _contrast(count: int) -> Array:
    """From an axis's imprint times the cumulants, its own third and fourth, in Gaussian errors."""
    exponents = powers(count)
    ways = np.sqrt(FACTORIALS[exponents.sum(axis=1)]) / FACTORIALS[exponents].prod(axis=1)
    return np.asarray(_by_degree(count) * ways).T


class Stories:
    """The causal orders of some variables, where each non-Gaussian noise costs `price`.

    All are weighed by the errors of the order whose noises are least Gaussian, so that equivalent
    orders tie exactly.
    """

    def __init__(self, cumulants: Cumulants, price: float) -> None:
        count, whiteners = cumulants.count, cumulants.whiteners
        self.cumulants, self.own = cumulants, own_noises(count, price)
        shapes = imprint(whiteners) * cumulants.values @ _contrast(count)
        best = int((shapes * shapes).sum(axis=(1, 2)).argmax())
        self._best = orders(count)[best]
        self._noises = {self._best: cumulants.noises(self._best)}
        # A whitener's inverse is the covariance times its transpose.
        self._turns = whiteners @ cumulants.second @ whiteners[best].T
        terms = [Term(each, price) for each in source(self._turns, price).directions.swapaxes(0, 1)]
        tables = zip(costs(self._noises[self._best], terms), orders(count), strict=True)
        self.plain = {order: _cheapest(table, order) for table, order in tables}

    def noises(self, order: Order) -> Cumulants:
        """With the errors that all orders are weighed by."""
        if order not in self._noises:
            turn = self._turns[orders(len(order)).index(order)]
            self._noises[order] = self._noises[self._best].mixed(turn)
        return self._noises[order]

    def told(self, order: Order, further: Sequence[Term] = ()) -> Story:
        """With its cheapest choice of non-Gaussian noises and of the further terms."""
        return _cheapest(costs(self.noises(order), [*self.own, *further]), order)

    def distortions(self, order: Order, variable: int) -> list[Term]:
        """The variable is Gaussian, but for a scale that is stretched at one end, or at both.

        A square or a cube of it is then added to it alone, and to none of those that it is tied to.
        """
        exponents = powers(len(order))
        degree, times = exponents.sum(axis=1), exponents[:, variable]
        tied = imprint(self.cumulants.second[variable])
        moves = np.array([times, times * (times - 1), times]) * (degree == [[3], [4], [4]]) * tied
        moves = moves @ change_of(self.cumulants.whitener(order)).T
        return [Term(moves[:2], self.own[0].price), Term(moves[2:], self.own[0].price)]

    def turned(self, story: Story, first: int, second: int, angles: Array) -> tuple[Array, Array]:
        """The costs of a source at these angles from one place's noise towards another's: with any
        other sources, and with no more in all than the story has."""
        count = len(story.order)
        loadings = np.zeros((len(angles), count))
        loadings[:, first], loadings[:, second] = np.cos(angles), np.sin(angles)
        terms = [source(loadings, self.own[0].price), *self.own]
        table = costs(self.noises(story.order), terms, given=1).reshape(len(angles), -1)
        fewer = np.bitwise_count(np.arange(2**count)) < len(story.sources)
        return table.min(axis=1), table[:, fewer].min(axis=1)


def dependence_of_last(noises: Cumulants) -> tuple[float, int]:
    """The chi-square and its df against the last noise being independent of the others."""
    mixed = _with_last(noises.count)
    values = noises.values[mixed]
    statistic = values @ np.linalg.solve(noises.covariance[mixed[:, None], mixed], values)
    return float(statistic), len(values)


@cache
def _with_last(count: int) -> NDArray[np.intp]:
    """Cumulants of three noises would add many degrees of freedom and little power."""
    listed = enumerate(entries(count))
    return np.array(
        [k for k, e in listed if len(e) > 2 and len(set(e)) == 2 and e[-1] == count - 1]
    )
