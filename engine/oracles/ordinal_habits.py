"""How a table would look if people with some habit of answering had filled it in."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from latentry.engine.data.dataset import Array
from latentry.engine.oracles.levels import Constants
from latentry.engine.stats.ordinal_cumulants import Habit, room_for

IMAGINED_ROWS = 2000
STRAIGHT_ROWS = 30  # they differ only in their gaps
MOST_COLUMNS = 200  # in the index of agreeing
SMALLEST_VARIANCE = 0.05
STRETCHES = (2.0, 0.5)  # of the way from the middle of the scale, by extreme and mild people
AGREEMENT = 1.0  # what an agreeable person adds to each answer, in standard deviations


class Habits:
    """`columns` are a table's ordinal ones, standardised: columns by rows, with NaN for gaps."""

    def __init__(self, columns: Array, constants: Constants) -> None:
        self._columns, self._constants = columns, constants
        self.rows = slice(None, None, -(-columns.shape[1] // IMAGINED_ROWS))
        self._imagined: dict[int, Array] = {}

    def of(self, wanted: NDArray[np.intp]) -> Iterator[Habit]:
        """The answers to these columns, in `rows` or their first, under each possible habit."""
        careless, stretched, agreeable, low, high = self._answers(wanted)
        yield Habit(careless, self._constants["careless-share"], scatters=True)
        yield Habit(stretched, self._constants["extreme-share"], scatters=True)
        tables = agreeable, low[:, :STRAIGHT_ROWS], high[:, :STRAIGHT_ROWS]
        others = zip(tables, (self._agreeable, *self._straight), strict=True)
        yield from (Habit(answers, share) for answers, share in others if share)

    def _answers(self, wanted: NDArray[np.intp]) -> Array:
        for k in set(wanted) - self._imagined.keys():
            self._imagined[k] = _imagined(self._columns[k], self.rows, np.random.default_rng(k))
        return np.stack([self._imagined[k] for k in wanted], axis=1)

    @cached_property
    def _straight(self) -> tuple[float, float]:
        """The shares of rows with the lowest answer throughout, and with the highest."""
        columns = self._columns
        low, high = (
            (np.isnan(columns) | (columns == end(columns, axis=1, keepdims=True))).all(axis=0)
            for end in (np.nanmin, np.nanmax)
        )
        return float((low & ~high).mean()), float((high & ~low).mean())

    @cached_property
    def _agreeable(self) -> float:
        """The share that the skew of agreeing with items that are keyed against each other allows.

        Where all are keyed alike, agreeing is a hidden common cause, which is a rival already.
        """
        used = np.arange(len(self._columns))[:MOST_COLUMNS]
        columns = np.nan_to_num(self._columns[used])
        sizes, axes = np.linalg.eigh(columns @ columns.T / columns.shape[1])
        along = axes.sum(axis=0)
        if (along[sizes < sizes.mean()] ** 2).sum() < 1:  # the part that no factor explains
            return 0.0
        weights = axes @ (along / np.maximum(sizes, SMALLEST_VARIANCE))
        index, agreeable = weights @ columns, weights @ np.nan_to_num(self._answers(used)[2])
        cubes, imagined = (x**3 - 3 * index.var() * x for x in (index, agreeable))
        error = cubes.std() / np.sqrt(len(cubes))
        room = room_for(abs(cubes.mean()) - 2 * error, imagined.mean())
        return min(room, self._constants["agreeable-share"])


def _imagined(column: Array, rows: slice, rng: np.random.Generator) -> Array:
    """Careless answers, extreme or mild ones, agreeable ones, the lowest and the highest."""
    levels, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    usual, above = column[rows], counts.cumsum() / counts.sum()
    place = levels.searchsorted(usual).clip(max=len(levels) - 1)
    behind = ndtri(above[place] - rng.random(len(usual)) * counts[place] / counts.sum())
    thresholds = ndtri(above[:-1])
    middle = np.median(thresholds)
    stretched = middle + (behind - middle) * np.resize(STRETCHES, len(usual))
    places = np.broadcast_arrays(
        rng.integers(len(levels), size=len(usual)),
        *thresholds.searchsorted([stretched, behind + AGREEMENT]),
        0,
        -1,
    )
    return np.where(np.isnan(usual), np.nan, levels[np.array(places)])
