"""What the rest of a row suggests about one of its answers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from latentry.engine.data.dataset import Array

PARTNERS = 4
MAX_ROWS = 20_000
MAX_WORK = 2e9
UNRELATED_SPREAD = 2.5
_PRIOR_WEIGHT = 3.0


class Hint(NamedTuple):
    """Where the givers of an answer stand, in standard deviations of the column."""

    mean: float
    error: float
    spread: float  # of their hints, which is widest for an answer that says nothing
    cells: int

    def exceeds(self, other: Hint) -> float:
        """In standard errors."""
        return (self.mean - other.mean) / float(np.hypot(self.error, other.error))

    def toward(self, side: int) -> Hint:
        return self._replace(mean=side * self.mean)


@dataclass(frozen=True)
class Hints:
    """Each cell as its column's closest partners predict it."""

    answers: Array
    totals: NDArray[np.float32]
    weights: NDArray[np.float32]
    correlation: NDArray[np.float32]  # zero where it is weak

    @classmethod
    def of(cls, answers: Array, hidden: NDArray[np.bool_] | None = None) -> Hints:
        """Hidden answers get hints, and give none."""
        seen = ~np.isnan(answers) if hidden is None else ~(np.isnan(answers) | hidden)
        present = seen.astype(np.float32)
        scores = np.where(seen, answers, 0)
        scores = (scores / np.maximum(np.abs(scores).max(axis=0), 1e-300)).astype(np.float32)
        counts = np.maximum(present.sum(axis=0), 1)
        scores = (scores - scores.sum(axis=0) / counts) * present
        scores /= np.sqrt(np.maximum(np.square(scores).sum(axis=0) / counts, 1e-20))
        shared = np.maximum(present.T @ present, 1)
        correlation = np.clip(scores.T @ scores / shared, -1, 1)
        chance = max(3.5, 0.5 + 2 * np.log(len(correlation)) ** 0.5)  # the largest among all pairs
        correlation[np.abs(correlation) < np.maximum(0.15, chance / np.sqrt(shared))] = 0
        np.fill_diagonal(correlation, 0)
        totals, weights = np.zeros_like(scores), np.zeros_like(scores)
        for partners in np.argsort(-np.abs(correlation), axis=1)[:, :PARTNERS].T:
            strength = correlation[np.arange(len(partners)), partners]
            totals += scores[:, partners] * strength
            weights += present[:, partners] * strength**2
        return cls(answers, totals, weights, correlation)

    def inform(self, places: Iterable[int]) -> bool:
        """Whether so many of these columns have partners that chance did not supply them."""
        return bool(self.correlation[[*places]].any(axis=1).mean() > 0.3)

    def about(self, cells: Iterable[tuple[int, Sequence[float]]]) -> Hint:
        """Pooled over columns, each with the answers that count."""
        found = [(k, np.isin(self.answers[:, k], values)) for k, values in cells]
        totals = np.concatenate([[], *(self.totals[rows, k] for k, rows in found)])
        weights = np.concatenate([[], *(self.weights[rows, k] for k, rows in found)])
        weight = max(float(weights.sum()), 1e-9)
        mean = float(totals.sum()) / weight
        squares = float(np.square(totals - weights * mean).sum())
        spread = (squares + UNRELATED_SPREAD * _PRIOR_WEIGHT) / (weight + _PRIOR_WEIGHT)
        return Hint(mean, (spread / weight) ** 0.5, spread, int(np.count_nonzero(weights)))


def sampled(columns: Sequence[Array]) -> Array:
    """Rows enough for hints, evenly spread."""
    rows = int(min(MAX_ROWS, max(500, MAX_WORK / len(columns) ** 2)))
    picks = np.linspace(0, len(columns[0]) - 1, min(rows, len(columns[0]))).astype(int)
    return np.array([column[picks] for column in columns]).T
