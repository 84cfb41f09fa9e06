"""`discover`: from a table to its latent structure."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from latentry.engine.findings import with_findings
from latentry.engine.knowledge import read_knowledge
from latentry.engine.oracles.evidence import ALPHA, Evidence
from latentry.engine.oracles.panel import Panel
from latentry.engine.oracles.shapes import SampleShapes, Shapes
from latentry.engine.oracles.tolerance import choose_tolerance
from latentry.engine.result import Result
from latentry.engine.rulebook import load_rulebook
from latentry.engine.session import Session, canonical_order, checked, column_ids, one_thread, plain
from latentry.engine.tables.dataset import Dataset
from latentry.engine.tables.loading import load
from latentry.store.record import Record


def discover(
    table: Any = None,
    *,
    covariance: Any = None,
    rows: int | None = None,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    missing: Sequence[str | float] | None = None,
    without: Sequence[str] = (),
    alpha: float | None = None,
    tolerance: float | None = None,
    knowledge: str | Path | Mapping[str, Any] | None = None,
    rules: str | Path | None = None,
    db: str | Path | None = None,
    timeout: float | None = None,
    progress: Callable[[str], None] | None = None,
) -> Result:
    """Find the latents behind a DataFrame, array or file, or behind a `covariance` of `rows` rows.

    Without `db`, the run leaves no file behind. docs/python.md describes each option.
    """
    dataset = load(
        table, covariance=covariance, rows=rows, columns=columns, exclude=exclude, missing=missing
    )
    without = [without] if isinstance(without, str) else without
    settings = plain(rows=rows, columns=columns, exclude=exclude, missing=missing, without=without)
    settings |= {
        "alpha": alpha,
        "tolerance": tolerance,
        "knowledge": read_knowledge(knowledge).model_dump(mode="json", exclude_defaults=True)
        or None,
        "rules": None if rules is None else str(rules),
    }
    return Result(analyse(dataset, settings, db, timeout, progress), db)


def analyse(
    dataset: Dataset,
    settings: dict[str, Any],
    db: str | Path | None = None,
    timeout: float | None = None,
    progress: Callable[[str], None] | None = None,
    shapes: Shapes | None = None,
) -> Record:
    """Run the rules on validated data. `settings` are keywords of `discover`."""
    book = load_rulebook(settings.get("rules")).without(settings.get("without") or ())
    knowledge = read_knowledge(settings.get("knowledge"))
    ids, order = column_ids(dataset), canonical_order(dataset)
    assumed = knowledge.statements(ids)
    alpha = checked("alpha", settings.get("alpha"), 1e-12, 0.5) or ALPHA
    tolerance = checked("tolerance", settings.get("tolerance"), 0, 0.5)
    correlation = dataset.correlation[np.ix_(order, order)]
    evidence = Evidence(tuple(ids.values()), correlation, dataset.effective_rows, alpha=alpha)
    if tolerance is None:
        with one_thread():
            tolerance = choose_tolerance(evidence)
    panel = Panel(replace(evidence, tolerance=tolerance), shapes or SampleShapes(dataset, order))

    def complete(record: Record) -> Record:
        record = replace(record, run=replace(record.run, tolerance=tolerance))
        return with_findings(record, dataset, panel.latest_model)

    session = Session("discover", dataset, book, panel, settings, assumed, knowledge.labels)
    return session.run(complete, db, timeout, progress)
