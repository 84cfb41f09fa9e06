"""`discover`: from a table to its latent structure."""

from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any, Unpack

from latentry.engine.data.loading import load
from latentry.engine.data.names import several
from latentry.engine.data.options import Reading
from latentry.engine.data.resampling import split
from latentry.engine.methods.knowledge import read_knowledge
from latentry.engine.methods.result import Result
from latentry.engine.methods.search import analyse
from latentry.engine.runtime.session import plain
from latentry.errors import InputError


def discover(
    table: Any = None,
    *,
    covariance: Any = None,
    rows: int | None = None,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    causes: Sequence[str] | None = None,
    factors: int | None = None,
    holdout: float | None = None,
    seed: int = 0,
    without: Sequence[str] = (),
    alpha: float | None = None,
    tolerance: float | None = None,
    knowledge: str | Path | Mapping[str, Any] | None = None,
    rules: str | Path | None = None,
    db: str | Path | None = None,
    timeout: float | None = None,
    progress: Callable[[str], None] | None = None,
    **reading: Unpack[Reading],
) -> Result:
    """Find the latents behind a DataFrame, array or file, or behind a `covariance` of `rows` rows.

    Without `db`, the run leaves no file behind. docs/python.md describes each option.
    """
    known = read_knowledge(knowledge).model_dump(mode="json", exclude_defaults=True)
    causes = list(dict.fromkeys([*several(causes), *known.get("causes", ())])) or None
    if factors is not None and (not isinstance(factors, Integral) or factors < 1):
        raise InputError(f"factors must be a whole number from 1 up, not {factors!r}")
    dataset = load(
        table,
        covariance=covariance,
        rows=rows,
        columns=columns,
        exclude=exclude,
        causes=causes,
        **reading,
    )
    without = several(without)
    settings = plain(rows=rows, columns=columns, exclude=exclude, without=without, **reading)
    settings |= {
        **plain(causes=causes, factors=factors),
        "alpha": alpha,
        "tolerance": tolerance,
        "knowledge": known or None,
        "rules": None if rules is None else str(rules),
    }
    held_out = None
    if holdout is not None:
        dataset, held_out = split(dataset, holdout, seed)
        settings |= plain(holdout=holdout, seed=seed)
    inputs = (str(knowledge),) if isinstance(knowledge, str | Path) else ()
    record = analyse(dataset, settings, db, timeout, progress, held_out=held_out, inputs=inputs)
    return Result(record, db)
