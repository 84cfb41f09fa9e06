"""The search for latent structure, from validated data to a record."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from latentry.engine.data.dataset import Dataset
from latentry.engine.methods.findings import with_findings
from latentry.engine.methods.knowledge import read_knowledge
from latentry.engine.oracles.discovery import DiscoveryOracles
from latentry.engine.oracles.evidence import ALPHA, Evidence
from latentry.engine.oracles.higher_moments import HigherMoments, SampleHigherMoments
from latentry.engine.oracles.settled import Scale
from latentry.engine.runtime.rulebook import Rulebook, load_rulebook
from latentry.engine.runtime.session import (
    Session,
    canonical_order,
    checked,
    column_ids,
)
from latentry.store.record import Record


def analyse(
    dataset: Dataset,
    settings: dict[str, Any],
    db: str | Path | None = None,
    timeout: float | None = None,
    progress: Callable[[str], None] | None = None,
    shapes: HigherMoments | None = None,
    *,
    held_out: Dataset | None = None,
    inputs: tuple[str, ...] = (),
) -> Record:
    """Run the rules on validated data. `settings` are keywords of `discover`."""
    book = load_rulebook(settings.get("rules")).without(settings.get("without") or ())
    knowledge = read_knowledge(settings.get("knowledge")).expanded(dataset.names)
    ids, order = column_ids(dataset), canonical_order(dataset)
    assumed = knowledge.statements(ids, dataset.causes)
    labels = knowledge.labels
    if count := settings.get("factors"):
        labels[f"{count} broad factor{'s' * (count > 1)}"] = "k001"
        assumed.append(("expected", "k001"))
    alpha = checked("alpha", settings.get("alpha"), 1e-12, 0.5) or ALPHA
    tolerance = checked("tolerance", settings.get("tolerance"), 0, 0.5)
    evidence = evidence_of(dataset, book, alpha, tolerance)
    oracles = DiscoveryOracles(
        evidence,
        shapes or SampleHigherMoments(dataset, order, book.constants),
        _scales(dataset, ids),
        settings.get("factors"),
    )

    def complete(record: Record) -> Record:
        record = replace(record, run=replace(record.run, tolerance=oracles.evidence.tolerance))
        return with_findings(record, dataset, oracles.finish(), held_out, defer=db is None)

    session = Session("discover", dataset, book, oracles, settings, assumed, labels, "item", inputs)
    return session.run(complete, db, timeout, progress)


def evidence_of(
    dataset: Dataset, book: Rulebook, alpha: float = ALPHA, tolerance: float | None = None
) -> Evidence:
    """With the columns in canonical order. Without a tolerance, a screen measures one."""
    ids, order = column_ids(dataset), canonical_order(dataset)
    return Evidence(
        tuple(ids.values()),
        dataset.correlation[np.ix_(order, order)],
        dataset.effective_rows,
        tolerance or 0.0,
        alpha,
        book.constants,
        book.levels,
        stated=tolerance is not None,
        causes=frozenset(ids[name] for name in dataset.causes),
    )


def _scales(dataset: Dataset, ids: dict[str, str]) -> dict[str, Scale]:
    if dataset.values is None or dataset.means is None or dataset.deviations is None:
        return {}
    sample = dataset.values[:: -(-len(dataset.values) // 2000)]
    ordered = np.sort(sample * dataset.deviations + dataset.means, axis=0)
    counts = 1 + (np.diff(ordered, axis=0) > 0).sum(axis=0)
    scales = zip(counts.tolist(), ordered[0], np.fmax.reduce(ordered), strict=True)
    return {ids[name]: Scale(*scale) for name, scale in zip(dataset.names, scales, strict=True)}
