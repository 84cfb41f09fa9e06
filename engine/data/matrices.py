"""Covariance and correlation matrices, full or triangular."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from latentry.engine.data.algebra import RIDGE, is_positive_definite, scaled, without_negative_part
from latentry.engine.data.dataset import Array
from latentry.engine.data.names import distinct_names, listing
from latentry.engine.data.printed import Printed, read_printed
from latentry.engine.data.sources import Framed, Grid, Source
from latentry.engine.data.triangles import Placed, not_square, placements
from latentry.errors import InputError

ASYMMETRY = 1.1e-3  # on the scale of correlations: a slip in the third decimal
ROUGHLY_DEFINITE = -0.03  # the least eigenvalue that rounding can explain
SPARE = 12  # rows or columns of titles, labels and means


@dataclass(frozen=True)
class Matrix:
    names: list[str]
    entries: Array
    deviations: Array | None  # in the columns' own units, where those are known
    rows: int | None  # where the file states them
    notes: tuple[str, ...]

    def rounding(self) -> float:
        """The last printed digit, on the scale of correlations."""
        sample = self.entries[:100, :100]
        steps = (10.0**-k for k in range(2, 9) if np.allclose(sample.round(k), sample, 0, 1e-13))
        variances = np.diag(self.entries)[np.diag(self.entries) > 0]
        return next(steps, 0.0) / float(np.median(variances)) if len(variances) else 0.0


def read_matrix(source: Source) -> Matrix:
    """The first valid reading; failing that, the plainest, or what is wrong with it."""
    if isinstance(source, Framed) and (placed := _plain(source.frame)):
        return _completed(placed, Printed(), source.notes)
    outcomes = []
    for grid in source.grids():
        for outcome in _readings(grid):
            if isinstance(outcome, Matrix) and _is_valid(outcome.entries):
                return outcome
            outcomes.append(outcome)
    if isinstance(outcomes[0], InputError):
        raise outcomes[0]
    return outcomes[0]


def matrix_in(source: Source, frame: pd.DataFrame | None) -> Matrix | None:
    """The matrix that a file holds, if it was given as a table and is one."""
    if frame is not None:
        rows, columns = frame.shape
        labels = frame.iloc[:, :3].select_dtypes(exclude="number")
        recurs = rows <= 5 * columns + SPARE and labels.isin(list(frame.columns)).any(axis=None)
        if not (rows < 2 * SPARE or abs(rows - columns) <= SPARE or recurs):
            return None
    try:
        matrix = read_matrix(source)
    except InputError:
        return None
    return matrix if len(matrix.names) > 2 else None


def _plain(frame: pd.DataFrame) -> Placed | None:
    """A square frame of numbers, whose rows may be labelled in another order."""
    if not all(dtype.kind in "iuf" for dtype in frame.dtypes):
        return None
    if len(frame) > 2 * frame.shape[1] + SPARE:
        raise not_square(*frame.shape)
    if len(frame) != frame.shape[1] or frame.empty:
        return None
    names, labels = distinct_names(frame.columns), distinct_names(frame.index)
    entries = frame.to_numpy(float, na_value=np.nan, copy=True)
    if set(labels) == set(names):
        entries = entries[pd.Index(labels).get_indexer(names)]
    return Placed(names, entries)


def _readings(grid: Grid) -> Iterator[Matrix | InputError]:
    printed = read_printed(grid)
    for placed in placements(printed.lines, grid.spaced):
        try:
            if isinstance(placed, InputError):
                raise placed
            matrix = _completed(placed, printed, grid.notes)
            if not placed.guessed or _is_valid(matrix.entries):
                yield matrix
        except InputError as error:
            yield error


def _completed(placed: Placed, printed: Printed, notes: tuple[str, ...]) -> Matrix:
    entries, deviations = placed.entries, placed.deviations
    notes += placed.notes
    diagonal = np.diag(entries).copy()
    given = diagonal[~np.isnan(diagonal)]
    others = np.nan_to_num(entries[~np.eye(len(entries), dtype=bool)])
    small = not (np.abs(others) > 1).any()
    if not (small or len(given) or placed.guessed) and np.isin(others, range(-99, 100)).all():
        entries, small = entries / 100, True
        notes += ("Took the entries for correlations without their decimal points.",)
    variances = deviations is not None and np.allclose(diagonal, deviations**2, 0.02, 0.01)
    reliabilities = (
        any(line.numbered for line in printed.lines) and ((given > 0.4) & (given <= 1)).all()
    )
    marked = (printed.correlations or deviations is not None or reliabilities) and not variances
    if small and (marked or (given == 1).all()):
        np.fill_diagonal(entries, 1)
        if (given != 1).any():
            notes += ("Took the entries for correlations, and left out those on the diagonal.",)
    elif small and ((given > 0.4) & (given < 1)).all() and (given == given.round(2)).all():
        notes += (
            "Took the diagonal for variances. If it holds reliabilities, put them in brackets.",
        )
    entries = _symmetric(placed.names, entries)
    if (np.diag(entries) != 1).any():
        deviations = np.sqrt(np.diag(entries))
    rows = int(min(printed.counts)) if printed.counts else None
    return Matrix(placed.names, entries, deviations, rows, notes)


def _is_valid(covariance: Array) -> bool:
    varying = np.diag(covariance) > 0
    if covariance[~varying].any() or not varying.any():
        return False
    return is_positive_definite(scaled(covariance[np.ix_(varying, varying)]), ROUGHLY_DEFINITE)


def as_correlation(names: Sequence[str], covariance: Array, slack: float = 0.0) -> Array:
    """`slack` is how far below zero the rounding of a singular matrix can put an eigenvalue."""
    correlation = scaled(covariance)
    if is_positive_definite(correlation, -RIDGE / 2):
        return correlation
    if is_positive_definite(correlation, -slack):
        return without_negative_part(correlation)
    eigenvalues, eigenvectors = np.linalg.eigh(correlation)
    weights = np.abs(eigenvectors[:, 0])
    involved = [names[k] for k in np.flatnonzero(weights > weights.max() / 2).tolist()]
    raise InputError(
        f"The matrix is not positive definite (smallest eigenvalue {eigenvalues[0]:.2g}), "
        f"mostly through {listing(involved)}. Check those entries, or --exclude a column."
    )


def _symmetric(names: list[str], matrix: Array) -> Array:
    above = np.triu_indices(len(names), 1)
    for half in (matrix, matrix.T):
        if not np.nan_to_num(half[above]).any():  # a triangle, padded with blanks or zeros
            half[above] = half.T[above]
    matrix = np.where(np.isnan(matrix), matrix.T, matrix)
    for i, j in np.argwhere(~np.isfinite(matrix))[:1]:
        raise InputError(f"The matrix has no entry for {names[i]!r} with {names[j]!r}.")
    for i in np.flatnonzero(np.diag(matrix) < 0)[:1]:
        raise InputError(f"The matrix gives {names[i]!r} a negative variance, {matrix[i, i]:g}.")
    deviations = np.sqrt(np.diag(matrix))
    uneven = np.abs(matrix - matrix.T) > ASYMMETRY * np.outer(deviations, deviations)
    for i, j in np.argwhere(uneven)[:1]:
        raise InputError(
            f"The matrix is not symmetric: {names[i]!r} with {names[j]!r} is {matrix[i, j]:g} "
            f"above the diagonal and {matrix[j, i]:g} below it. If the triangles hold different "
            "things, blank one."
        )
    return matrix
