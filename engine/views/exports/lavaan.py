"""The fitted model in lavaan's syntax, under comments that fit it as the run did."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from latentry.engine.model import lavaan_recipe as recipe
from latentry.engine.model.lavaan_syntax import (
    COVARIES,
    MEASURES,
    NOTHING,
    Row,
    written,
)
from latentry.engine.model.scales import predictors
from latentry.engine.views.exports.identifiers import identifiers
from latentry.engine.views.exports.lavaan_rows import FoundRows
from latentry.engine.views.fitted import model_of
from latentry.errors import InputError
from latentry.store.record import Record
from latentry.text import printable


def stated_rows(record: Record) -> list[Row]:
    """A user's model, as it was written."""
    rows = [
        Row(p.left, p.operator, p.right, p.estimate if p.fixed else None, False, p.label, line)
        for line, p in enumerate(record.parameters, 1)
        if p.stated
    ]
    firsts = {row.left: row for row in reversed(rows) if row.operator == MEASURES}
    return [
        *(
            Row(v.name, MEASURES, NOTHING, 0.0)
            for v in record.variables
            if v.latent and v.name not in firsts
        ),
        *(replace(r, freed=r.value is None and r == firsts.get(r.left)) for r in rows),
    ]


def ordinal_names(record: Record) -> set[str]:
    """The columns that the estimator took for cut normal variables."""
    if not record.fit or record.fit.estimator in ("ML", "FIML"):
        return set()
    return {v.name for v in record.variables if v.ordinal} - predictors(model_of(record))


def to_lavaan(record: Record) -> str:
    if not (record.edges or record.covariances or record.parameters):
        raise InputError("this run found no edge, so there is no model to write for lavaan")
    ordinal = ordinal_names(record)
    if record.parameters:
        rows = stated_rows(record)
        starts = [Row(p.left, p.operator, p.right, p.estimate) for p in record.parameters]
    else:
        found = FoundRows(record, ordinal)
        rows, starts = found.rows(), list(found.starts())
    safe = identifiers([*(v.name for v in record.variables), *(c.name for c in record.unplaced)])

    def renamed(some: list[Row]) -> list[Row]:
        return [replace(r, left=safe[r.left], right=safe.get(r.right, NOTHING)) for r in some]

    lines = [
        *(f"# {printable(line)}" for line in _remarks(record)),
        *(recipe.INDENT + line for line in recipe.starting(renamed(starts))),
        *(recipe.INDENT + line for line in _recipe(record, rows, safe, ordinal)),
        "",
        *written(renamed(rows)),
    ]
    return "\n".join(lines) + "\n"


def _remarks(record: Record) -> Iterator[str]:
    yield f'The model of latentry run "{record.run.id}", for sem() or cfa().'
    if (fit := record.fit) and fit.estimator and fit.chi_square is not None:
        rows = " on the rows held out" if record.run.settings.get("holdout") else ""
        yield f"By {fit.estimator}{rows}, its chi-square is {fit.chi_square:.3f} on {fit.df} df."
    if not record.parameters:
        yield "Covariances that lavaan would free, but that the run did not find, are fixed at 0."
    if record.unplaced:
        yield "Unplaced columns are outside the model."
    if record.spare:
        yield "The data cannot fix every estimate, so some are held at the run's values."
    if not all(edge.directed for edge in record.edges):
        yield "Paths labelled undirected1, undirected2 and so on have NO KNOWN DIRECTION."
        yield "A fit needs an order, and theirs is arbitrary. Do not read it as cause and effect."
    yield "In R, read the table as `data` (check.names = FALSE) and this file as `model`. Then run"


def _recipe(
    record: Record, rows: list[Row], safe: dict[str, str], ordinal: set[str]
) -> Iterator[str]:
    used = {end for row in rows for end in (row.left, row.right)}
    variables = [v for v in record.variables if v.name in used]
    columns = [
        recipe.Column(v.name, v.name in ordinal, v.coding) for v in variables if not v.latent
    ]
    observed = any(v.mean is not None for v in variables)
    if observed:
        yield from recipe.preparation(columns, record.run.settings.get("missing") or ())
        if taken := [safe[v.name] for v in variables if v.latent or safe[v.name] != v.name]:
            yield f"data = data[!is.element(names(data), {recipe.r_value(taken)})]"
    for v in variables:
        if safe[v.name] != v.name:
            yield recipe.renaming(v.name, safe[v.name], v.latent)
    options = recipe.r_arguments(_options(record, rows, ordinal)) + ", start = start"
    if observed:
        yield f'fit = sem(paste(model, collapse = "\\n"), data{options})'
        return
    yield "data = as.matrix(data)"
    yield "rownames(data) = colnames(data)"
    yield "data[is.na(data)] = t(data)[is.na(data)]"
    options += f", sample.nobs = {record.run.rows}"
    yield f'fit = sem(paste(model, collapse = "\\n"), sample.cov = data{options})'


def _options(record: Record, rows: list[Row], ordinal: set[str]) -> dict[str, Any]:
    estimator = record.fit.estimator if record.fit else None
    options: dict[str, Any] = {"fixed.x": False}
    if estimator == "FIML":
        options["missing"] = "ml"
    elif ordinal or estimator == "WLSMV":
        options |= {"estimator": "WLSMV", "missing": "pairwise", "conditional.x": False}
    # lavaan's default parameterisation suits only ordinal columns that are noisy and cause nothing.
    causing = {row.key[1] for row in rows if row.operator != COVARIES}
    if ordinal & (causing | {row.left for row in rows if row.left == row.right and row.value == 0}):
        options["parameterization"] = "theta"
    return options
