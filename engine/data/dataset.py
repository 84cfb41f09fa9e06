"""Validated data, as the oracles take it."""

import json
from dataclasses import dataclass, field
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from latentry.engine.data.limits import is_wide

Array = NDArray[np.float64]


class Coding(TypedDict, total=False):
    """Plain JSON values. A column of plain numbers has no keys."""

    column: str  # the file's column, where the name differs, as for an indicator
    missing: list[float | str]  # the codes that stand for no answer, as the file spells them
    answers: dict[str, float]  # each label's number, lowest first


@dataclass(frozen=True)
class Dataset:
    """Usable columns in table order.

    `correlation` has a unit diagonal, and is positive definite unless the data is `wide`, when it
    may be singular. It varies like the correlations of
    `effective_rows` complete, continuous rows. Coarse answers and gaps act as extra noise in a
    column, so the estimate of the underlying correlation is
    `correlation[i, j] / (attenuation[i] * attenuation[j])`.
    """

    names: tuple[str, ...]
    correlation: Array
    rows: int
    effective_rows: float
    attenuation: Array
    ordinal: NDArray[np.bool_]
    values: Array | None  # rows by columns, standardised, NaN where missing; None for a matrix
    means: Array | None
    deviations: Array | None  # a matrix has them if it is of covariances, or lists them
    set_aside: dict[str, str] = field(default_factory=dict)  # the reason, by the column's name
    notes: tuple[str, ...] = ()
    source: str = ""
    fingerprint: str = ""
    causes: tuple[str, ...] = ()  # the declared ones among `names`, which are never ordinal
    codings: dict[str, Coding] = field(default_factory=dict)  # by name; none for plain numbers

    @property
    def wide(self) -> bool:
        return is_wide(self.rows, len(self.names))

    def coding_text(self, name: str) -> str | None:
        """A column's coding as JSON, which is how a run keeps it."""
        return json.dumps(self.codings[name], ensure_ascii=False) if name in self.codings else None
