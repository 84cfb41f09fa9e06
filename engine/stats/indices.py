"""Indices of fit, as lavaan defines them."""

from dataclasses import replace
from math import comb, log, sqrt

import numpy as np
from scipy.special import chdtrc, chndtr, chndtrinc, ndtri

from latentry.engine.data.dataset import Array
from latentry.engine.stats.estimator import Assessment, Estimator
from latentry.fit import Fit

_NORMAL_BEYOND = 1e6  # a chi-square so large is normal, and its series would be slow


def _noncentrality(chi_square: float, df: int, share_below: float) -> float:
    if chi_square > _NORMAL_BEYOND:
        deviation = sqrt(2 * max(2 * chi_square - df, df))
        return max(chi_square - df - float(ndtri(share_below)) * deviation, 0.0)
    if chndtr(chi_square, df, 0) <= share_below:
        return 0.0
    return float(chndtrinc(chi_square, df, share_below))


def fit_indices(
    estimator: Estimator,
    found: Assessment,
    implied: Array,
    df: int,
    related: int,
    log_units: float,
) -> Fit:
    """`log_units` is the sum, over all the values, of the logarithm of their column's unit."""
    sample, rows = estimator.observation.covariance, estimator.rows
    size, scale = len(sample), np.sqrt(sample.diagonal())
    residuals = ((sample - implied) / np.outer(scale, scale))[np.tril_indices(size)]
    srmr = float(np.sqrt(np.mean(np.append(residuals, found.mean_residuals) ** 2)))
    fit = Fit(None, df, None, None, None, None, srmr, estimator.name)
    if found.log_likelihood is not None:
        deviance = float(2 * (log_units - found.log_likelihood))
        parameters = comb(size + 1, 2) - df + len(found.mean_residuals)
        fit = replace(fit, aic=deviance + 2 * parameters, bic=deviance + log(rows) * parameters)
    if found.chi_square is None or found.baseline is None:
        return fit
    chi_square, baseline = max(float(found.chi_square), 0.0), float(found.baseline)
    excess, pairs = max(chi_square - df, 0.0), comb(size, 2) - comb(related, 2)
    cfi = 1 - excess / max(baseline - pairs, excess, 1e-12) if excess > 1e-5 else 1.0
    fit = replace(fit, chi_square=chi_square, cfi=cfi)
    if df <= 0:
        return fit
    low, high = (sqrt(_noncentrality(chi_square, df, p) / (df * rows)) for p in (0.95, 0.05))
    return replace(
        fit,
        p_value=float(chdtrc(df, chi_square)),
        tli=(baseline - pairs * chi_square / df) / (baseline - pairs)
        if baseline != pairs
        else None,
        rmsea=sqrt(excess / (df * rows)),
        rmsea_low=low,
        rmsea_high=high,
    )
