"""Which columns hold measurements, and why the others do not."""

import re

import numpy as np
from numpy.typing import NDArray

from latentry.engine.data.dataset import Array
from latentry.engine.data.names import UNNAMED, listing
from latentry.errors import InputError

MIN_ANSWERS = 10
MIN_EXCEPTIONS = 3
_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?id|id[\W_].*|(case|subj(ect)?|participant|person|respondent|record|row|user)"
    rf"[\W_]?(id|no|nr|num|number|names?)?|index|obs|no\.?|nr\.?|#)|.*[a-z]I[dD]|{UNNAMED}\d+"
)
_SURE_ID = re.compile(
    r"(?i:(.*[\W_])?id|subj(ect)?|participant|respondent)|.*[a-z]I[dD]"
)  # even if repeated
_USUAL_CODES = {sign * (10.0**digits - 1) for sign in (1, -1) for digits in range(1, 7)}


def why_unusable(name: str, column: Array) -> str | None:
    reason = why_uninformative(column)
    if reason is None and _is_identifier(name, column[~np.isnan(column)]):
        return "an id, not a measurement"
    return reason


def why_uninformative(column: Array) -> str | None:
    gaps = np.isnan(column)
    seen = column[~gaps] if gaps.any() else column
    if not len(seen):
        return "empty"
    low, high = seen.min(), seen.max()
    if high / 2 - low / 2 <= 1e-15 * abs(high):
        return "constant"
    if len(seen) < MIN_ANSWERS:
        return f"almost empty: only {len(seen)} values"
    usual = np.sort(seen[: 2 * MIN_EXCEPTIONS - 1])[MIN_EXCEPTIONS - 1]
    if np.count_nonzero(seen != usual) < MIN_EXCEPTIONS:
        return f"almost constant: fewer than {MIN_EXCEPTIONS} values differ from the rest"
    return None


def _is_identifier(name: str, seen: Array) -> bool:
    if _ID_NAME.fullmatch(name) and (seen == np.round(seen)).all():
        distinct = len(np.unique(seen))
        return distinct >= 0.9 * len(seen) or (distinct > 20 and bool(_SURE_ID.fullmatch(name)))
    step = seen[1] / 2 - seen[0] / 2
    if not step or abs(seen[2] / 2 - seen[1] / 2 - step) > 1e-6 * abs(step):
        return False
    return bool(np.allclose(np.diff(seen / 2), step, rtol=1e-6, atol=0))


def code_warnings(names: list[str], values: Array) -> tuple[str, ...]:
    suspects: dict[float, list[str]] = {}
    for name, column in zip(names, values.T, strict=True):
        if (code := _suspected_code(column)) is not None:
            suspects.setdefault(code, []).append(name)
    return tuple(
        f"{code:g} lies far from the other values of {listing(where)}. "
        f"If it stands for no answer, pass --missing={code:g}."
        for code, where in suspects.items()
    )


def outlier_warnings(names: list[str], standardised: Array) -> tuple[str, ...]:
    largest = np.maximum(np.fmax.reduce(standardised), -np.fmin.reduce(standardised))
    ruled = [names[k] for k in np.flatnonzero(largest**2 > 0.75 * len(standardised))]
    warning = f"One value carries most of the variance of {listing(ruled)}. Check that it is right."
    return (warning,) if ruled else ()


def _suspected_code(column: Array) -> float | None:
    """A value such as -99 that lies far from all the others."""
    for extreme in _USUAL_CODES & {np.nanmin(column), np.nanmax(column)}:
        rest = column[(column != extreme) & ~np.isnan(column)]
        if np.abs(rest - extreme).min() >= np.ptp(rest) > 0:
            return float(extreme)
    return None


def never_together(names: list[str], seen: NDArray[np.bool_]) -> dict[str, str]:
    """The sparsest columns to set aside, so that every pair of the rest shares some rows."""
    shared = rows_in_common(seen)
    apart = shared < MIN_ANSWERS
    reasons = {}
    while apart.any():
        badness = apart.sum(axis=1) - np.diag(shared) / (len(seen) + 1)
        worst = int(badness.argmax())
        partners = np.flatnonzero(apart[worst])
        how = f"in fewer than {MIN_ANSWERS} rows" if shared[worst, partners].any() else "in no row"
        reason = f"observed together with {listing([names[k] for k in partners])} {how}"
        if (badness[partners] == badness[worst]).any():
            raise InputError(
                f"Column {names[worst]!r} is {reason}, so their correlation is unknown. "
                "Leave out one side with --exclude."
            )
        reasons[names[worst]] = reason
        apart[worst] = apart[:, worst] = False
    return reasons


def rows_in_common(seen: NDArray[np.bool_]) -> Array:
    counts = np.zeros((seen.shape[1], seen.shape[1]))
    for start in range(0, len(seen), 50_000):
        block = seen[start : start + 50_000].astype(np.float32)
        counts += block.T @ block
    return counts
