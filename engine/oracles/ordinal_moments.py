"""The cumulants of latents that are measured by ordinal columns, alone or among continuous ones."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from latentry.engine.data.dataset import Array
from latentry.engine.oracles.levels import Constants
from latentry.engine.oracles.ordinal_habits import Habits
from latentry.engine.oracles.questions import Unusable
from latentry.engine.oracles.surrogates import by_weight
from latentry.engine.stats.cumulants import Cumulants
from latentry.engine.stats.ordinal_cumulants import Habit, ordinal_cumulants

MOST_ROWS = 20_000
MOST_COLUMNS = 12  # in one branch


class OrdinalMoments:
    """`columns` is columns by rows, standardised, with NaN for gaps."""

    def __init__(self, columns: Array, ordinal: NDArray[np.bool_], constants: Constants) -> None:
        self._columns = columns[:, :: -(-columns.shape[1] // MOST_ROWS)]
        self._ordinal, self._constants = ordinal, constants

    def cumulants(self, latents: Sequence[Array]) -> Cumulants:
        """Each latent comes as the weights of its branches, branches by columns."""
        if min(map(len, latents)) < 2:
            raise Unusable("graded answers show a direction only with two measures of each end")
        graded = [[own for own in branches * ~self._binary if own.any()] for branches in latents]
        sizes = [len(branches) for branches in graded]
        if min(sizes) < 2:
            raise Unusable("yes-or-no answers are too coarse to show a direction")
        weights = np.array([own for branches in graded for own in branches])
        for own in weights:
            own[by_weight(own)[MOST_COLUMNS:]] = 0
        used = np.asarray(weights.any(axis=0))
        weights, columns = weights[:, used], self._columns[used]
        signals = _sums(weights, columns)
        present = ~np.isnan(signals)
        if (present.astype(float) @ present.T).min() < self._constants["fewest-graded-rows"]:
            raise Unusable("too few rows have answers on both ends to show a direction")
        # The simulated information must not depend on which way round a sum was made.
        signs = np.copysign(1, np.nansum(signals**3, axis=1))[:, None]
        rivals = list(self._rivals(weights * signs, used))
        found = ordinal_cumulants((signals * signs)[:, present.any(axis=0)], sizes, rivals)
        if not found:
            raise Unusable("the answers do not tell these latents apart well enough")
        return found

    @cached_property
    def _binary(self) -> NDArray[np.bool_]:
        low, high = (end(self._columns, axis=1, keepdims=True) for end in (np.nanmin, np.nanmax))
        return np.asarray(~((low < self._columns) & (self._columns < high)).any(axis=1))

    @cached_property
    def _habits(self) -> Habits:
        return Habits(self._columns[self._ordinal & ~self._binary], self._constants)

    def _rivals(self, weights: Array, used: NDArray[np.bool_]) -> Iterator[Habit]:
        """The signals that each habit would give. It leaves continuous columns as they are."""
        wanted = np.flatnonzero(used[self._ordinal & ~self._binary])
        for habit in self._habits.of(wanted) if len(wanted) else ():
            table = self._columns[used, self._habits.rows][:, : habit.signals.shape[1]]
            table[self._ordinal[used]] = habit.signals
            yield habit._replace(signals=_sums(weights, table))


def _sums(weights: Array, columns: Array) -> Array:
    """Signals by rows. A sum needs half of its weight, which then stands for the whole."""
    share = weights**2 @ ~np.isnan(columns) / (weights**2).sum(axis=1, keepdims=True)
    sums = weights @ np.nan_to_num(columns) / np.where(share > 0.49, share, np.nan)
    # Rounding keeps equal answers equal, in whatever order they were added.
    rounded: Array = sums.round(9)
    return rounded
