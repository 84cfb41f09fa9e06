"""A bootstrap that reruns the rules on resamples of a run's data.

A resample carries the sample's error as well as its own, so a statistic of a true hypothesis is
about twice its usual size. Every test therefore counts a resample as half as many rows.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from latentry.engine.data.dataset import Dataset
from latentry.engine.data.loading import reload
from latentry.engine.data.resampling import resample, split
from latentry.engine.methods.parallel import at_least, spread
from latentry.engine.methods.search import analyse
from latentry.engine.oracles.higher_moments import SampleHigherMoments
from latentry.engine.runtime.rulebook import load_rulebook
from latentry.engine.runtime.session import canonical_order, one_thread
from latentry.engine.views.stability import Sighting, Stability, sight, tally
from latentry.errors import InputError, LatentryError
from latentry.store.record import Record

INFLATION = 2.0


def bootstrap(
    record: Record,
    table: Any,
    resamples: int,
    seed: int,
    workers: int | None,
    scheduler: str | None,
    progress: Callable[[str], None] | None,
) -> Stability:
    if record.run.method != "discover":
        raise InputError(f"stability needs a run of discover, and {record.run.id} is not one")
    resamples, seed = at_least("resamples", resamples, 1), at_least("seed", seed, 0)
    _check_rules(record)
    graph = replace(record, facts=(), tests=(), firings=(), rules=())
    work = partial(_rerun, graph, _same_data(record, table), seed)
    outcomes = spread(work, range(resamples), "resamples", workers, scheduler, progress)
    found = tally(record, outcomes, seed)
    if found.failed == resamples:
        raise InputError(f"every resample failed: {next(iter(found.failures))}")
    return found


def _check_rules(record: Record) -> None:
    settings = record.run.settings
    book = load_rulebook(settings.get("rules")).without(settings.get("without") or ())
    now = {(rule.header.id, rule.description.text) for rule in book.used_by("discover")}
    if changed := now ^ {(rule.id, rule.text) for rule in record.rules}:
        raise InputError(f"the rule {min(changed)[0]} has changed since this run: discover again")


def _same_data(record: Record, table: Any) -> Dataset:
    dataset = reload(table, record.run.settings)
    if share := record.run.settings.get("holdout"):
        dataset = split(dataset, share, record.run.settings["seed"])[0]
    columns = tuple(v.name for v in record.variables if not v.latent)
    if dataset.names != columns:
        raise InputError("this is not the run's data: its columns differ, in name or in order")
    if dataset.fingerprint != record.run.fingerprint:
        raise InputError(
            f"this is not the run's data: its fingerprint is {dataset.fingerprint},"
            f" and the run's is {record.run.fingerprint}"
        )
    return dataset


def _rerun(record: Record, dataset: Dataset, seed: int, number: int) -> Sighting | str:
    """What one resample shows, or the cause of its failure."""
    settings = record.run.settings | {"tolerance": record.run.tolerance}
    try:
        with one_thread():
            drawn = resample(dataset, np.random.default_rng([seed, number]))
        drawn = replace(drawn, effective_rows=drawn.effective_rows / INFLATION)
        constants = load_rulebook(record.run.settings.get("rules")).constants
        shapes = SampleHigherMoments(drawn, canonical_order(drawn), constants, INFLATION)
        return sight(record, analyse(drawn, settings, shapes=shapes))
    except (LatentryError, np.linalg.LinAlgError) as error:
        return str(error)
