"""The columns that a model is fitted to, and the estimator that suits them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from latentry.engine.data.algebra import pearson
from latentry.engine.data.dataset import Array, Dataset
from latentry.engine.model.model import Model
from latentry.engine.model.scales import predictors
from latentry.engine.stats.estimator import Estimator
from latentry.engine.stats.incomplete import FullInformation
from latentry.engine.stats.least_squares import LeastSquares

MOST_ORDINAL = 500  # beyond so many columns, least squares would take minutes and gigabytes
MOST_GAP_WORK = 1e12  # multiplications for the information that gaps take away
COARSE = 5  # with more answers a column may pass for continuous (Rhemtulla et al., 2012)


def _any_coarse(values: Array | None, among: NDArray[np.bool_]) -> bool:
    columns = () if values is None else values.T[among]
    return any(len(np.unique(column[~np.isnan(column)])) <= COARSE for column in columns)


@dataclass(frozen=True)
class Sample:
    columns: tuple[str, ...]
    values: Array | None  # standardised, without the rows that have none of the columns
    rows: int
    correlation: Array  # as the search sees it, to start from
    attenuation: Array
    ordinal: NDArray[np.bool_]
    deviations: Array | None
    plain: bool = False  # `correlation` is Pearson's

    @classmethod
    def of(cls, dataset: Dataset, places: Mapping[str, int], model: Model) -> Sample:
        """`places` finds each column in the data."""
        at, values, rows = list(places.values()), dataset.values, dataset.rows
        deviations = None if dataset.deviations is None else dataset.deviations[at]
        gaps = values is not None and bool(np.isnan(values.sum()))
        if values is not None:
            values = values[:, at]
            if gaps and (empty := np.isnan(values).all(axis=1)).any():
                values = values[~empty]
            rows = len(values)
        numeric = predictors(model)
        ordinal = dataset.ordinal[at] & np.array([column not in numeric for column in places])
        affected = np.array([bool(model.parents[column]) for column in places])
        if len(at) > MOST_ORDINAL or not (
            2 * ordinal.sum() >= len(at) - len(numeric) or _any_coarse(values, ordinal & affected)
        ):
            ordinal[:] = False
        return cls(
            tuple(places),
            values,
            rows,
            dataset.correlation[np.ix_(at, at)],
            dataset.attenuation[at],
            ordinal,
            deviations,
            plain=not dataset.ordinal.any() and not gaps,
        )

    @property
    def units(self) -> Array:
        """The deviations, but 1 for the variable behind an ordinal column."""
        units = np.where(self.ordinal, 1.0, 1.0 if self.deviations is None else self.deviations)
        # A published covariance is divided by one row fewer than the likelihood's.
        return units * (1 - 1 / self.rows) ** 0.5 if self.values is None else units

    @property
    def log_units(self) -> float:
        seen = self.rows if self.values is None else (~np.isnan(self.values)).sum(axis=0)
        return float((seen * np.log(self.units)).sum())

    @cached_property
    def estimator(self) -> Estimator:
        if self.values is None:
            return Estimator(self.correlation, self.rows)
        gaps = np.isnan(self.values).sum(axis=1, dtype=float)
        if self.ordinal.any() or 2 * (gaps @ gaps) * len(self.columns) ** 2 > MOST_GAP_WORK:
            return LeastSquares(self.values, self.ordinal)
        if gaps.any():
            return FullInformation(self.values)
        correlation = self.correlation if self.plain else pearson(self.values)
        return Estimator(correlation, self.rows, self.values)
