"""A fitted model as a stored run, with the rules' objections: for `check` and `confirm`."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from latentry.engine.data.dataset import Dataset
from latentry.engine.data.resampling import of_values
from latentry.engine.methods.search import evidence_of
from latentry.engine.model.model import LINKS, Model
from latentry.engine.oracles.audit import AuditOracles
from latentry.engine.oracles.evidence import ALPHA
from latentry.engine.runtime.rulebook import load_rulebook
from latentry.engine.runtime.session import Session, checked, column_ids
from latentry.engine.stats.estimates import Estimates
from latentry.engine.stats.sample import Sample
from latentry.errors import InputError
from latentry.store.record import Objection, Record

STATING = ("state-variables", "state-links")


def for_estimator(dataset: Dataset, estimator: str | None) -> Dataset:
    """With ML, ordinal answers are taken for plain numbers."""
    if estimator is not None and estimator.upper() != "ML":
        raise InputError(f"estimator can only be ML, not {estimator!r}; by default the data choose")
    if estimator is None or dataset.values is None or not dataset.ordinal.any():
        return dataset
    plain = of_values(dataset.names, dataset.values, dataset.ordinal & False, "The table")
    notes = tuple(note for note in dataset.notes if "treated as ordinal" not in note)
    return replace(
        dataset,
        ordinal=plain.ordinal,
        correlation=plain.correlation,
        attenuation=plain.attenuation,
        effective_rows=plain.effective_rows,
        notes=notes,
    )


def sample_by_name(model: Model, dataset: Dataset) -> Sample:
    return Sample.of(dataset, {name: k for k, name in enumerate(dataset.names)}, model)


def audit(
    method: str,
    found: Estimates,
    dataset: Dataset,
    settings: dict[str, Any],
    finish: Callable[[Record], Record],
    db: str | Path | None,
    inputs: tuple[str, ...] = (),
    progress: Callable[[str], None] | None = None,
) -> Record:
    """`found` names its variables as the user does. `finish` adds the estimates."""
    model = found.layout.model
    book = load_rulebook(settings.get("rules")).without(settings.get("without") or ())
    if needed := [r for r in settings.get("without") or () if r.startswith("state-")]:
        raise InputError(
            f"{method} cannot run without the rule {needed[0]!r}, which draws the model"
        )
    alpha = checked("alpha", settings.get("alpha"), 1e-12, 0.5) or ALPHA
    labels = {name: f"n{k:04}" for k, name in enumerate(model.latents, 1)}
    ids = column_ids(dataset) | labels
    evidence = replace(evidence_of(dataset, book, alpha), rows=found.sample.rows)
    oracles = AuditOracles(evidence, found, {v: name for name, v in ids.items()})

    def complete(record: Record) -> Record:
        variables = (
            v if v.latent else replace(v, role=model.roles[v.name])  # type: ignore[arg-type]
            for v in record.variables
        )
        objections = tuple(_objections(record))
        record = replace(record, variables=tuple(variables), objections=objections)
        if len(objections) >= book.constants["most-objections"]:
            note = "The rules stopped at their limit of objections: mend these, and check again."
            record = record.noting(note)
        return finish(record)

    stated = list(_stated(model, ids))
    session = Session(method, dataset, book, oracles, settings, stated, labels, "item", inputs)
    return session.run(complete, db, None, progress)


def _stated(model: Model, ids: Mapping[str, str]) -> Iterator[tuple[str, ...]]:
    links = [row for row in model.parameters if row[0] in LINKS]
    causing = {row[1] for row in links if row[0] != "covariance"}
    for name, role in model.roles.items():
        if role in ("latent", "cause"):
            yield f"states-{role}", ids[name]
        elif role == "unknown" or name in causing:
            yield "states-free", ids[name]
    yield from ((f"states-{kind}", ids[a], ids[b]) for kind, a, b in links)


def _objections(record: Record) -> Iterator[Objection]:
    """In the order in which they were raised, which puts the worst of each stage first."""
    facts, tests = {f.key: f for f in record.facts}, {t.id: t for t in record.tests}
    names = {v.id: v.name for v in record.variables}
    for firing in (f for f in record.firings if not f.blocked and f.stage not in STATING):
        asked = firing.fails + firing.holds
        test = tests[asked[0]] if asked else None
        for fact in (facts[key] for key in firing.concludes if facts[key].live):
            sentence = fact.text.replace("the ", "The ", fact.text.startswith("the "))
            yield Objection(
                firing.rule,
                f"{sentence}. {test.note if test else ''}".strip(),
                tuple(names[v] for v in fact.args if v in names),
                fact.key,
                asked,
                test.statistic if test else None,
                test.p_value if test else None,
            )
