"""`confirm`: fit a finished run's model to other rows."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from latentry.engine.data.again import load_like
from latentry.engine.data.options import Reading
from latentry.engine.methods.audit import audit, for_estimator, sample_by_name
from latentry.engine.methods.estimates import reported
from latentry.engine.methods.stated_run import checked_run
from latentry.engine.runtime.session import one_thread, plain
from latentry.engine.stats.fitting import Fitted, at_own_values
from latentry.engine.stats.solving import estimate
from latentry.engine.views.exports.lavaan import stated_rows
from latentry.engine.views.fitted import model_of
from latentry.errors import InputError
from latentry.store.record import Record

SAME_ROWS = 1e-6  # of a deviation, between two tables' means


def confirm(
    first: Record,
    table: Any,
    rows: int | None,
    estimator: str | None,
    db: str | Path | None,
    progress: Callable[[str], None] | None,
    **reading: Unpack[Reading],
) -> Record:
    model = model_of(first)
    if not model.roles:
        raise InputError("This run found no edge, so it has no model to confirm.")
    columns = [
        v for v in first.variables if not v.latent and (first.parameters or v.name in model.roles)
    ]
    dataset = for_estimator(
        load_like(table, columns, first.run.settings, rows, **reading), estimator
    )
    notes = [f"The model is that of run {first.run.id}, with its estimates made afresh."]
    if dataset.means is not None and all(
        v.mean is not None and abs(mean - v.mean) <= SAME_ROWS * (v.deviation or 0)
        for v, mean in zip(columns, dataset.means, strict=True)
    ):
        notes.append("These seem to be that run's own rows, so they confirm nothing.")
    dataset = replace(dataset, notes=(*notes, *dataset.notes))
    settings = plain(rows=rows, **reading) | {"confirms": first.run.id, "estimator": estimator}
    codes = [*(first.run.settings.get("missing") or ()), *(settings.get("missing") or ())]
    settings["missing"] = codes or None
    if first.parameters:
        return checked_run("confirm", stated_rows(first), dataset, settings, db, (), progress)
    with one_thread():
        found = estimate(model, sample_by_name(model, dataset), Fitted(at_own_values(model), True))

    def finish(record: Record) -> Record:
        earlier = {frozenset((e.source, e.target)): e for e in first.edges}
        pairs = ((e, earlier[frozenset((e.source, e.target))]) for e in record.edges)
        edges = tuple(replace(e, basis=old.basis, reason=old.reason) for e, old in pairs)
        fits = {"original rows": first.fit} if first.fit else {}
        record = replace(record, edges=edges, factors=first.factors, other_fits=fits)
        return reported(record, found, by_name=True)

    return audit("confirm", found, dataset, settings, finish, db, (), progress)
