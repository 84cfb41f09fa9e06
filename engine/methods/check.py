"""`check`: fit a model in lavaan's syntax, and let the rules object to it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from latentry.engine.data.again import load_like
from latentry.engine.data.dataset import Dataset
from latentry.engine.data.loading import load
from latentry.engine.data.names import several
from latentry.engine.data.options import Reading
from latentry.engine.methods.audit import for_estimator
from latentry.engine.methods.result import Result
from latentry.engine.methods.stated_run import checked_run
from latentry.engine.model.lavaan_defaults import Hypothesis
from latentry.engine.model.lavaan_recipe import Column, Recipe, read_recipe
from latentry.engine.model.lavaan_syntax import REGRESSION, Row, parse, refusal
from latentry.engine.runtime.session import plain
from latentry.errors import InputError


def check(
    model: str | Path,
    table: Any = None,
    *,
    covariance: Any = None,
    rows: int | None = None,
    estimator: str | None = None,
    compare: bool = True,
    without: Sequence[str] = (),
    alpha: float | None = None,
    rules: str | Path | None = None,
    db: str | Path | None = None,
    progress: Callable[[str], None] | None = None,
    **reading: Unpack[Reading],
) -> Result:
    """Fit a model, given in lavaan's syntax or as a file of it, and list what the data contradict.

    Without `db`, the run leaves no file behind. docs/check.md describes each option.
    """
    text, inputs = _text_of(model)
    recipe = read_recipe(text)
    stated, starts = recipe.with_true_names(parse(text)), recipe.with_true_names(recipe.starts)
    dataset = _load(Hypothesis(stated), recipe, table, covariance, rows, reading)
    without = several(without)
    settings = plain(rows=rows, without=without, **reading)
    settings |= {"model": text, "estimator": estimator, "alpha": alpha}
    settings |= {"rules": None if rules is None else str(rules)}
    dataset = for_estimator(dataset, estimator)
    stated = list(_with_indicators(stated, dataset))
    return Result(
        checked_run("check", stated, dataset, settings, db, inputs, progress, compare, starts), db
    )


def _text_of(model: str | Path) -> tuple[str, tuple[str, ...]]:
    if not isinstance(model, str | Path):
        raise InputError("The model must be text in lavaan's syntax, or the path of a file of it.")
    if isinstance(model, str) and re.search(r"\n|=~|~~|\s~|~\s|^[^/\\]+~[^/\\]+$", model):
        return model, ()
    try:
        return Path(model).expanduser().read_text(encoding="utf-8-sig"), (str(model),)
    except (OSError, UnicodeDecodeError) as error:
        reason = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
        raise InputError(f"Cannot read the model {model}: {reason}.") from None


def _load(
    stated: Hypothesis,
    recipe: Recipe,
    table: Any,
    covariance: Any,
    rows: int | None,
    reading: Reading,
) -> Dataset:
    """Columns that an export describes are read as its run read them."""
    if len(stated.columns) < 2:
        raise InputError("The model must name at least two of the table's columns.")
    described = [recipe.columns[v] for v in stated.columns if v in recipe.columns and not rows]
    if others := [v for v in stated.columns if not described or v not in recipe.columns]:
        causes = [v for v in others if stated.model.roles[v] == "cause"] or None
        choice: Any = {"columns": others, "causes": causes, "minimum_columns": 1, **reading}
        dataset = load(table, covariance=covariance, rows=rows, **choice)
        for name in (v for v in others if v in dataset.set_aside):
            raise InputError(f"The model needs {name!r}, which is {dataset.set_aside[name]}.")
        if not described:
            return dataset
        for name, ordinal in zip(dataset.names, dataset.ordinal.tolist(), strict=True):
            described.append(Column(name, ordinal, dataset.coding_text(name)))
    causes = [v for v in stated.columns if stated.model.roles[v] == "cause"]
    described = [replace(c, role="cause") if c.name in causes else c for c in described]
    return load_like(table, described, {}, **reading)


def _with_indicators(stated: list[Row], dataset: Dataset) -> Iterator[Row]:
    """A predictor that names three or more groups stands for all of their indicators."""
    indicators = defaultdict(list)
    for name, coding in dataset.codings.items():
        indicators[coding.get("column")].append(name)
    for row in stated:
        groups = [v for v in (row.left, row.right) if v in indicators and v not in dataset.names]
        if groups and (row.operator != REGRESSION or row.value is not None or row.label):
            raise refusal(
                row.line, f"{groups[0]} has several groups, so it can only be a free predictor"
            )
        yield from (replace(row, right=v) for v in indicators[row.right]) if groups else [row]
