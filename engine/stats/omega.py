"""McDonald's omega: the share of a sum's variance that some latents explain.

With ordinal columns it concerns the sum of the answers as given (Green and Yang, 2009).
"""

import numpy as np
from numpy.typing import NDArray

from latentry.engine.data.dataset import Array
from latentry.engine.stats.polychoric import Answers, joint_excess
from latentry.engine.stats.solution import Indices


class Sums:
    """`correlations` are of the columns and then the latents. `values` are standardised."""

    def __init__(
        self, correlations: Array, units: Array, values: Array | None, ordinal: NDArray[np.bool_]
    ) -> None:
        self._correlations, self._ordinal = correlations, ordinal
        self._units = units / units.max()
        answers = Answers(np.empty((1, 0)) if values is None else values[:, ordinal])
        self._thresholds, self._steps = np.zeros((2, len(ordinal), answers.levels - 1))
        self._thresholds[ordinal] = answers.thresholds
        for column, points in zip(np.flatnonzero(ordinal), answers.points, strict=True):
            self._steps[column, : len(points) - 1] = np.diff(points)
        density = np.exp(-(self._thresholds**2) / 2) / np.sqrt(2 * np.pi)
        self._slopes = np.where(ordinal, (self._steps * density).sum(axis=1), 1)

    def _variance(self, columns: Indices, weights: Array, underlying: Array) -> float:
        slopes = self._slopes[columns]
        covariance = underlying * np.outer(slopes, slopes)
        cut = np.flatnonzero(self._ordinal[columns])
        if not len(cut):
            return float(weights @ covariance @ weights)
        a, b = (cut[end] for end in np.triu_indices(len(cut)))
        one, other = columns[a], columns[b]
        excess = joint_excess(self._thresholds[one], self._thresholds[other], underlying[a, b])
        covariance[a, b] = covariance[b, a] = np.einsum(
            "pt,ptu,pu->p", self._steps[one], excess, self._steps[other]
        )
        return float(weights @ covariance @ weights)

    def shares(self, columns: Indices, key: int, *sets: list[int]) -> list[float]:
        """What each set of latents explains. Columns that fall with `key` are reversed."""
        r = self._correlations
        weights = self._units[columns] * np.where(r[columns, key] < 0, -1, 1)
        total = self._variance(columns, weights, r[columns[:, None], columns])

        def explained(latents: list[int]) -> float:
            across = r[columns[:, None], latents]
            common = across @ np.linalg.lstsq(r[latents][:, latents], across.T, 1e-10)[0]
            return self._variance(columns, weights, common)

        return [explained(latents) / total for latents in sets]
