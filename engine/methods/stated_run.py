"""Fit a stated model and audit it, as a run of `check` or `confirm`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from latentry.engine.data.dataset import Dataset
from latentry.engine.methods.audit import audit, sample_by_name
from latentry.engine.methods.estimates import reported
from latentry.engine.methods.search import analyse
from latentry.engine.model.lavaan_defaults import Hypothesis, statement_of
from latentry.engine.model.lavaan_syntax import Row
from latentry.engine.model.model import Model, Parameter
from latentry.engine.model.scales import items_below
from latentry.engine.runtime.session import one_thread
from latentry.engine.stats.estimates import Estimates, parameter_units
from latentry.engine.stats.fitting import Fitted, at_own_values, fit
from latentry.engine.stats.freeing import rows_of
from latentry.engine.stats.redundancy import generic_solution, redundancy
from latentry.engine.stats.sample import Sample
from latentry.engine.stats.solution import Layout
from latentry.engine.stats.solving import estimate
from latentry.engine.views.fitted import model_of
from latentry.errors import InputError, StoreError
from latentry.fit import Fit
from latentry.store.record import Estimate, Record
from latentry.text import listed

FEWEST_TO_DISCOVER = 4  # columns


def checked_run(
    method: str,
    stated: list[Row],
    dataset: Dataset,
    settings: dict[str, Any],
    db: str | Path | None,
    inputs: tuple[str, ...] = (),
    progress: Callable[[str], None] | None = None,
    compare: bool = False,
    starts: Sequence[Row] = (),
) -> Record:
    sample = sample_by_name(Hypothesis(stated).model, dataset)
    ordinal = [name for name, cut in zip(sample.columns, sample.ordinal, strict=True) if cut]
    hypothesis = Hypothesis(stated, ordinal)
    model = hypothesis.model
    with one_thread():
        _require_identified(hypothesis, Layout(model, (*sample.columns, *model.latents)))
        start = _given_start(model, starts) or _unscaled_fit(model, sample)
        found = estimate(model, sample, start, proper=False, related=hypothesis.covariates)
        if not found.solution.discrepancy < float("inf"):
            raise InputError("The model cannot be fitted: its fixed values allow no covariances.")
        compare = compare and len(sample.columns) >= FEWEST_TO_DISCOVER
        try:
            others = {"discovered model": _discovered(dataset, found, progress)} if compare else {}
        except StoreError as error:  # the search needs the embedded store, whatever `db` is
            note = f"No model was discovered to compare with: {error}"
            others, dataset = {}, replace(dataset, notes=(*dataset.notes, note))

    def finish(record: Record) -> Record:
        edges = (
            replace(e, basis="assumed") if e.directed else replace(e, reason="the model gives none")
            for e in record.edges
        )
        record = reported(replace(record, edges=tuple(edges)), found, by_name=True)
        parameters = tuple(_parameters(hypothesis, found))
        factors = _factors(hypothesis, found)
        return replace(record, parameters=parameters, factors=factors, other_fits=others)

    return audit(method, found, dataset, settings, finish, db, inputs, progress)


def _require_identified(hypothesis: Hypothesis, layout: Layout) -> None:
    for k in (generic_solution(layout).covariance.diagonal() == 0).nonzero()[0]:
        raise InputError(f"The model leaves {layout.nodes[k]} no variance at all.")
    own, found = rows_of(layout), redundancy(layout)
    if loose := {own[k] for k in found.parameters}:
        rows = [str(r) for r in hypothesis.rows if {r.key, statement_of(r)} & loose]
        spare = len(own) - len(layout.fixed) - found.rank
        raise InputError(
            f"The model is not identified: no data could fix {listed(rows, 6)}."
            f" Fix or remove at least {spare} of them, or add indicators."
        )


def _given_start(model: Model, starts: Sequence[Row]) -> Fitted | None:
    """An export's own estimates, standardised, unless its variables have been edited."""
    if {end for row in starts for end in (row.left, row.right)} != model.roles.keys():
        return None
    values = {statement_of(row): Parameter(row.value) for row in starts}
    raw = at_own_values(Model(model.roles, values))
    if not (variances := raw.covariance.diagonal()).min() > 0:
        return None
    standardised = raw.values / parameter_units(raw.layout, variances**0.5)
    rows = dict(zip(rows_of(raw.layout), map(Parameter, standardised.tolist()), strict=True))
    return Fitted(at_own_values(Model(model.roles, rows)), True)


def _unscaled_fit(model: Model, sample: Sample) -> Fitted:
    """Fixed values can trap a fit, so it starts from one without them."""
    rows = {row: Parameter(p.value, p.fixed and not p.value) for row, p in model.parameters.items()}
    return fit(
        replace(model, parameters=rows), sample.columns, sample.correlation, 0.01 / sample.rows
    )


def _discovered(dataset: Dataset, found: Estimates, progress: Callable[[str], None] | None) -> Fit:
    """On the same columns and by the same estimator. Those that it leaves out stand alone."""
    settings = {"causes": list(dataset.causes) or None}
    model = model_of(analyse(dataset, settings, progress=progress))
    start = Fitted(at_own_values(model), True) if model.roles else None
    whole = replace(model, roles={**dict.fromkeys(dataset.names, "unknown"), **model.roles})
    return estimate(
        whole, found.sample, None if whole.roles != model.roles else start, related=found.related
    ).fit


def _parameters(hypothesis: Hypothesis, found: Estimates) -> Iterator[Estimate]:
    raw = dict(zip(rows_of(found.layout), found.raw, strict=True))
    for row in hypothesis.rows:
        value, error = raw.get(row.key) or raw.get(statement_of(row)) or (0.0, 0.0)
        fixed = row.value is not None
        yield Estimate(
            *(row.left, row.operator, row.right),
            value if row.value is None else row.value,
            None if fixed else error,
            fixed,
            bool(row.line),
            row.label,
        )


def _factors(hypothesis: Hypothesis, found: Estimates) -> dict[str, list[str]]:
    """The latents that measure no other. A column goes to the one that it is closest to."""
    model, index = hypothesis.model, found.layout.index
    lower = {row.right for row in hypothesis.stated if row.operator == "=~"}
    below = {v: set(items_below(model, v)) for v in model.latents if v not in lower}
    broad = [v for v, own in below.items() if not any(own < other for other in below.values())]
    factors: dict[str, list[str]] = {v: [] for v in broad}
    for column in found.sample.columns:
        if rivals := [v for v in broad if column in below[v]]:
            closeness = abs(found.correlations[index[column]])
            factors[max(rivals, key=lambda v: closeness[index[v]])].append(column)
    return {name: columns for name, columns in factors.items() if columns}
