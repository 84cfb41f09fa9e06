"""`pair`: which of two columns causes the other."""

from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from latentry.engine.data.loading import load
from latentry.engine.data.options import Reading
from latentry.engine.methods.reasons import OBSTACLES
from latentry.engine.oracles.evidence import ALPHA
from latentry.engine.oracles.higher_moments import coarse_columns
from latentry.engine.oracles.lingam import LingamOracles, complete_columns
from latentry.engine.oracles.rivals import RIVALS, TOO_COARSE
from latentry.engine.runtime.rulebook import load_rulebook
from latentry.engine.runtime.session import checked
from latentry.engine.stats.pairwise import likelihood_ratio
from latentry.errors import InputError


@dataclass(frozen=True, slots=True)
class PairResult:
    direction: tuple[str, str] | None  # cause, effect
    ratio: float  # of the log-likelihoods, for each row; positive favours x as the cause
    standard_error: float
    p_value: float
    correlation: float
    rows: int  # those that have both values
    reason: str | None  # why there is no direction


def pair(
    table: Any,
    x: str,
    y: str,
    *,
    alpha: float | None = None,
    **reading: Unpack[Reading],
) -> PairResult:
    """Direct two columns by pairwise LiNGAM, unless a rival story explains them as well."""
    alpha = checked("alpha", alpha, 1e-12, 0.5) or ALPHA
    x, y = str(x), str(y)
    if x == y:
        raise InputError(f"a pair needs two different columns, not {x!r} twice")
    dataset = load(table, columns=[x, y], minimum_columns=2, **reading)
    if set(dataset.names) != {x, y}:
        raise InputError(f"a pair needs the full names of two columns, not {x!r} and {y!r}")
    columns = complete_columns(dataset)[[dataset.names.index(x), dataset.names.index(y)]]
    book, ratio = load_rulebook(), likelihood_ratio(*columns)
    cause, effect = (x, y) if ratio.value > 0 else (y, x)
    tests = LingamOracles((x, y), columns, set(), alpha, book.constants, book.levels).tests
    reason: str | None
    if coarse_columns(dataset, book.constants).any():
        reason = TOO_COARSE
    elif tests["unrelated"]((x, y)).verdict == "holds":
        reason = "the columns are not significantly correlated"
    elif tests["gaussian"](cause, effect).verdict == "holds":
        reason = OBSTACLES["gaussian"]
    elif ratio.p_value >= alpha:
        reason = OBSTACLES["pairwise"]
    else:
        needed = {**dict.fromkeys(RIVALS, "fails"), "gin": "holds"}
        against = (kind for kind in needed if tests[kind](cause, effect).verdict != needed[kind])
        reason = next(map(OBSTACLES.__getitem__, against), None)
    return PairResult(
        None if reason else (cause, effect),
        ratio.value,
        ratio.standard_error,
        ratio.p_value,
        float(np.mean(columns.prod(axis=0))),
        columns.shape[1],
        reason,
    )
