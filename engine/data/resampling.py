"""Other samples with the columns and types of the one in hand."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from latentry.engine.data.algebra import (
    RIDGE,
    is_positive_definite,
    pearson,
    scaled,
    square_root,
    standardise,
)
from latentry.engine.data.dataset import Array, Dataset
from latentry.engine.data.limits import MIN_ROWS, is_wide
from latentry.engine.data.moments import dataset_of
from latentry.engine.data.names import listing
from latentry.engine.data.screening import rows_in_common
from latentry.errors import InputError


def resample(dataset: Dataset, rng: np.random.Generator) -> Dataset:
    """A bootstrap of the rows, with the same columns and types; for a matrix, a Wishart draw."""
    if dataset.values is None:
        return _wishart_draw(dataset, rng)
    return _of_rows(dataset, rng.integers(dataset.rows, size=dataset.rows), "A resample")


def split(dataset: Dataset, share: float, seed: int) -> tuple[Dataset, Dataset]:
    """The rows to search on, and a random `share` held out, with the same columns and types."""
    if dataset.values is None:
        raise InputError("A matrix has no rows to hold out: --holdout needs the observations.")
    if not isinstance(share, Real) or not 0 < share < 1:
        raise InputError(f"holdout must be a share between 0 and 1, not {share!r}.")
    held = np.random.default_rng(seed).permutation(dataset.rows) < round(share * dataset.rows)
    if min(held.sum(), (~held).sum()) < MIN_ROWS:
        raise InputError(
            f"Holding out {held.sum():,} of {dataset.rows:,} rows leaves a part under {MIN_ROWS}."
        )
    return (
        _of_rows(dataset, np.flatnonzero(~held), "The part to search on"),
        _of_rows(dataset, np.flatnonzero(held), "The part held out"),
    )


def _of_rows(dataset: Dataset, rows: NDArray[np.intp], what: str) -> Dataset:
    assert dataset.values is not None and dataset.means is not None
    assert dataset.deviations is not None
    values = dataset.values.T[:, rows].T.copy(order="F")
    drawn = of_values(dataset.names, values, dataset.ordinal, what)
    assert drawn.means is not None and drawn.deviations is not None
    return replace(
        dataset,
        correlation=drawn.correlation,
        rows=drawn.rows,
        effective_rows=drawn.effective_rows,
        attenuation=drawn.attenuation,
        values=values,
        means=dataset.means + drawn.means * dataset.deviations,
        deviations=drawn.deviations * dataset.deviations,
        fingerprint=drawn.fingerprint,
    )


def of_values(
    names: Sequence[str], values: Array, ordinal: NDArray[np.bool_], what: str
) -> Dataset:
    """Rows whose columns and types are settled, so none is set aside. Standardises in place."""
    varies = np.fmax.reduce(values) > np.fmin.reduce(values)
    if not varies.all():
        constant = [names[place] for place in np.flatnonzero(~varies).tolist()]
        raise InputError(f"{what} has no variation in {listing(constant)}.")
    seen = ~np.isnan(values)
    if not seen.all() and rows_in_common(seen).min() < 3:
        raise InputError(f"{what} has columns that are hardly ever observed together.")
    means, deviations = standardise(values)
    plain = pearson(values) if seen.all() and not is_wide(*values.shape) else None
    if plain is not None and not is_positive_definite(plain, RIDGE):
        raise InputError(f"{what} has too few distinct rows for its columns.")
    return dataset_of(names, values, ordinal, means, deviations, plain)


def _wishart_draw(dataset: Dataset, rng: np.random.Generator) -> Dataset:
    """By Bartlett's decomposition, whose cost does not grow with the rows."""
    width = len(dataset.names)
    if dataset.wide:
        root = square_root(dataset.correlation)
        root = root @ rng.standard_normal((root.shape[1], dataset.rows - 1))
        return replace(dataset, correlation=scaled(root @ root.T), fingerprint="")
    factor = np.tril(rng.standard_normal((width, width)), -1)
    np.fill_diagonal(factor, np.sqrt(rng.chisquare(dataset.rows - 1 - np.arange(width))))
    root = np.linalg.cholesky(dataset.correlation) @ factor
    return replace(dataset, correlation=scaled(root @ root.T), fingerprint="")
