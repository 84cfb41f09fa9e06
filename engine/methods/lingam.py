"""`lingam`: from a table to the causal graph among its own columns."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any, Unpack

from latentry.engine.data.loading import load
from latentry.engine.data.names import several
from latentry.engine.data.options import Reading
from latentry.engine.methods.reasons import with_reasons
from latentry.engine.methods.result import Result
from latentry.engine.oracles.evidence import ALPHA
from latentry.engine.oracles.higher_moments import coarse_columns
from latentry.engine.oracles.lingam import LingamOracles, complete_columns
from latentry.engine.runtime.rulebook import load_rulebook
from latentry.engine.runtime.session import Session, canonical_order, checked, column_ids, plain
from latentry.store.record import Edge, Record, Unplaced, Variable


def lingam(
    table: Any,
    *,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    without: Sequence[str] = (),
    alpha: float | None = None,
    rules: str | Path | None = None,
    db: str | Path | None = None,
    timeout: float | None = None,
    progress: Callable[[str], None] | None = None,
    **reading: Unpack[Reading],
) -> Result:
    """Find the linear effects among the columns, assuming that no two have a hidden common cause.

    Without `db`, the run leaves no file behind. docs/lingam.md describes the method.
    """
    level = checked("alpha", alpha, 1e-12, 0.5) or ALPHA
    without = several(without)
    book = load_rulebook(rules).without(without)
    dataset = load(table, columns=columns, exclude=exclude, minimum_columns=2, **reading)
    ids, values = column_ids(dataset), complete_columns(dataset)[canonical_order(dataset)]
    if (rows := values.shape[1]) < dataset.rows:
        note = f"Only the {rows} rows without gaps were used, of {dataset.rows}."
        dataset = replace(dataset, rows=rows, notes=(*dataset.notes, note))
    coarse = {
        ids[name] for name in compress(dataset.names, coarse_columns(dataset, book.constants))
    }
    oracles = LingamOracles(list(ids.values()), values, coarse, level, book.constants, book.levels)
    settings = plain(columns=columns, exclude=exclude, without=without, **reading)
    settings |= {"alpha": alpha, "rules": None if rules is None else str(rules)}
    session = Session("lingam", dataset, book, oracles, settings)
    return Result(session.run(lambda r: _with_findings(r, oracles), db, timeout, progress), db)


def _with_findings(record: Record, oracles: LingamOracles) -> Record:
    """Add the estimates, and say why an edge has no direction or a column no edge."""
    named = {variable.name: variable for variable in record.variables}
    place = {f.args[0]: len(f.args) for f in record.facts if f.live and f.kind == "placed"}
    into: dict[Variable, list[Edge]] = defaultdict(list)
    for edge in with_reasons(record).edges:
        if not edge.directed:
            ends = named[edge.source], named[edge.target]
            source, target = sorted(ends, key=lambda v: place.get(v.id, 0))
            edge = replace(edge, source=source.name, target=target.name)
        into[named[edge.target]].append(edge)
    variables, edges = [], []
    for variable in record.variables:
        causes = [named[edge.source].id for edge in into[variable]]
        estimates, errors, residual = oracles.regression(variable.id, causes)
        variables.append(replace(variable, residual=residual))
        for edge, estimate, error in zip(into[variable], estimates, errors, strict=True):
            edges.append(replace(edge, estimate=float(estimate), standard_error=float(error)))
    joined = {name for edge in edges for name in (edge.source, edge.target)}
    alone = [Unplaced(v, "it has no edge to another column") for v in named if v not in joined]
    if not all(edge.directed for edge in edges):
        record = record.noting(
            "Where edges have no direction the order is a guess, and some may be indirect."
        )
    return replace(
        record,
        variables=tuple(variables),
        edges=tuple(edges),
        unplaced=(*record.unplaced, *alone),
    )
