"""Factor scores: each row's expected value on every latent, under a run's fitted model."""

from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from latentry.engine.data.again import values_like
from latentry.engine.data.codes import looks_like_code
from latentry.engine.data.dataset import Array
from latentry.engine.data.gaps import predict_gaps
from latentry.engine.data.options import Reading, reading_in
from latentry.engine.data.reading import path_of
from latentry.engine.stats.fitting import implied_covariance
from latentry.engine.views.fitted import model_of
from latentry.errors import InputError
from latentry.store.record import Record, Variable

MIN_RESIDUAL = 1e-8
FAR = 4  # standard deviations


def factor_scores(record: Record, table: Any, **reading: Unpack[Reading]) -> pd.DataFrame:
    """Regression scores, one row for each row of `table` and one column for each latent.

    A row is scored from the values that it has, on the scale of the run's own data, so new rows
    can be scored too. A latent is NaN where a row has no value that is connected to it.
    """
    if not any(v.latent for v in record.variables):
        raise InputError("This run found no latents, so there is nothing to score.")
    if any(link.estimate is None for link in record.edges):
        raise InputError("This run's model could not be fitted, so it gives no scores.")
    proper = tuple(
        replace(v, residual=1.0 if v.residual is None else max(v.residual, MIN_RESIDUAL))
        for v in record.variables
    )
    model = model_of(replace(record, variables=proper))
    variables = {v.name: v for v in record.variables}
    columns = [variables[name] for name in model.measured]
    if any(column.mean is None for column in columns):
        raise InputError("Scores need a run on observations, and this run read a matrix.")

    if path_of(table) == record.run.source:  # another file may have other sheets and encoding
        own = reading_in(record.run.settings)
        reading["sheet"] = reading.get("sheet") or own.get("sheet")
        reading["encoding"] = reading.get("encoding") or own.get("encoding")
    values, _ = values_like(table, columns, record.run.settings, **reading)
    values -= [column.mean or 0 for column in columns]
    values /= [column.deviation or 1 for column in columns]
    for column, answers in zip(columns, values.T, strict=True):
        answers[_lone_codes(column, answers)] = np.nan

    covariance, width = implied_covariance(model), len(columns)
    among, across = covariance[:width, :width], covariance[:width, width:]
    informed = (~np.isnan(values)).astype(np.float32) @ (np.abs(across) > 1e-12) > 0
    predict_gaps(values, among)
    scores = np.where(informed, values @ np.linalg.solve(among, across), np.nan)
    index = table.index if isinstance(table, pd.DataFrame) else None
    return pd.DataFrame(scores, index=index, columns=list(model.latents))


def _lone_codes(column: Variable, standardised: Array) -> NDArray[np.bool_]:
    """A few rows show no scale, but the run does: -9 or 99 is no answer to an ordinal item."""
    lone = np.zeros(len(standardised), dtype=bool)
    for value in np.unique(standardised[np.abs(standardised) > FAR]) if column.ordinal else ():
        answer = round(float(value * (column.deviation or 1) + (column.mean or 0)), 6)
        lone |= (standardised == value) & (looks_like_code(answer) and not -7 < answer < 10)
    return lone
