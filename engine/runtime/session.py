"""One run, from a validated data set to a stored record. Both methods go through here."""

import gc
import secrets
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

import numpy as np
from threadpoolctl import ThreadpoolController

from latentry.engine.data.dataset import Dataset
from latentry.engine.oracles.questions import Oracles
from latentry.engine.runtime.fixpoint import Engine
from latentry.engine.runtime.ledger import ARROW, COVARIANCE, Ledger
from latentry.engine.runtime.naming import Phrases, name_variables
from latentry.engine.runtime.proposals import term
from latentry.engine.runtime.rulebook import Rulebook, blamed_on
from latentry.errors import InputError, RuleError
from latentry.store.connect import open_store
from latentry.store.record import Covariance, Edge, Fact, Record, Run, Unplaced, Variable
from latentry.store.runs import begin_run, delete_run, finish_run

TIMEOUT = 120.0  # seconds for one rule's query
MANY_COLUMNS = 400  # from here on, the final estimates are worth all the threads


def canonical_order(dataset: Dataset) -> list[int]:
    """The columns, most correlated first. No name, position, scale or sign affects the order."""
    squares = dataset.correlation**2
    total = squares.sum(axis=1)
    return list(map(int, np.lexsort((-(squares @ total).round(8), -total.round(9)))))


def column_ids(dataset: Dataset) -> dict[str, str]:
    """Each column's id, by its name and in canonical order."""
    return {dataset.names[k]: f"m{n:04}" for n, k in enumerate(canonical_order(dataset), 1)}


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    """Most products here are small, and numpy's and scipy's thread pools would fight over them."""
    limits: AbstractContextManager[object] = _thread_pools().limit(limits=1, user_api="blas")
    return limits


def _one_pool() -> AbstractContextManager[object]:
    """Where scipy has a pool of its own, only numpy's, which makes the large products, may work."""
    own = [pool["filepath"] for pool in _thread_pools().info() if "scipy.libs" in pool["filepath"]]
    limits: AbstractContextManager[object] = _thread_pools().select(filepath=own).limit(limits=1)
    return limits


@contextmanager
def _few_collections() -> Iterator[None]:
    """A run makes many small objects and keeps most, so looking for garbage finds little."""
    before = gc.get_threshold()
    gc.set_threshold(*(before[0] and max(before[0], 100_000), *before[1:]))
    try:
        yield
    finally:
        if before[0] < 100_000:  # or else another thread's run has set it, and will put it back
            gc.set_threshold(*before)


def checked(name: str, value: float | None, low: float, high: float) -> float | None:
    if value is not None and not low <= value <= high:
        raise InputError(f"{name} must lie between {low:g} and {high:g}, not {value:g}")
    return value


def plain(**settings: Any) -> dict[str, Any]:
    """Numbers, texts and sequences of any type, as JSON values."""
    return {name: np.asarray(value, dtype=object).tolist() for name, value in settings.items()}


@dataclass
class Session:
    method: str  # also the name of its schedule
    dataset: Dataset
    book: Rulebook
    oracles: Oracles
    settings: dict[str, Any]
    assumed: Iterable[tuple[str, ...]] = ()
    labels: Mapping[str, str] = field(default_factory=dict)  # the ids of the user's names
    role: Literal["item"] | None = None  # of a column, until a fact says otherwise
    inputs: tuple[str, ...] = ()  # the files that it reads, besides the table and the rules

    @_few_collections()
    def run(
        self,
        complete: Callable[[Record], Record],
        db: str | Path | None,
        timeout: float | None = None,
        progress: Callable[[str], None] | None = None,
    ) -> Record:
        """`complete` adds estimates and reasons to the record before it is stored."""
        dataset, clock, now = self.dataset, time.perf_counter(), datetime.now(UTC)
        run = Run(
            f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}",
            self.method,
            now.isoformat(timespec="microseconds"),
            version("latentry"),
            dataset.source,
            dataset.fingerprint,
            dataset.rows,
            self.settings,
            inputs=tuple(
                str(Path(path).expanduser().resolve())
                for path in (dataset.source, self.settings.get("rules"), *self.inputs)
                if path
            ),
        )
        tell = progress or (lambda _: None)
        timeout = checked("timeout", timeout, 0.001, 1e6) or TIMEOUT
        with open_store(db, create=True) as store:
            for path, query in self.book.own_queries():
                with blamed_on(path):
                    store.validate(query)
            begin_run(store, run)
            engine = Engine(
                self.book, self._ledger(), self.oracles, store, run.id, timeout, progress
            )
            try:
                with one_thread():
                    engine.run(self.method)
                tell("estimating the final model, and its standard errors")
                small = len(dataset.names) < MANY_COLUMNS
                with engine.checking():
                    if store.temporary:
                        store.start_closing()
                    with engine.suspecting_own_rules(), one_thread() if small else _one_pool():
                        record = complete(self._record(run, engine))
            except InputError, RuleError:
                if not store.temporary:
                    delete_run(store, run.id)
                raise
            seconds = time.perf_counter() - clock
            record = replace(record, run=replace(record.run, finished=True, seconds=seconds))
            if db is not None:
                tell("storing the run and its proofs")
                finish_run(store, record)
        return record

    @cached_property
    def _ids(self) -> dict[str, str]:
        return column_ids(self.dataset)

    def _ledger(self) -> Ledger:
        measured = (Variable(v, name, False, role=self.role) for name, v in self._ids.items())
        ledger = Ledger(self.book.kinds, measured)
        ledger.labels = {label: name for name, label in self.labels.items()}
        for statement in self.assumed:
            stated = term(self.book.kinds, *statement)
            ledger.add(Fact(stated.key, *stated, origin="assumed"))
        return ledger

    def _record(self, run: Run, engine: Engine) -> Record:
        dataset, ledger, ids = self.dataset, engine.ledger, self._ids
        position = {ids[name]: k for k, name in enumerate(dataset.names)}
        names = name_variables(ledger, position, set(dataset.set_aside))
        latents = [v for v in names if v in ledger.variables and ledger.variables[v].latent]
        order = {v: k for k, v in enumerate([*position, *latents])}
        phrases = Phrases(self.book, names, order)
        variables = [
            Variable(
                column,
                names[column],
                False,
                mean=None if dataset.means is None else float(dataset.means[k]),
                deviation=None if dataset.deviations is None else float(dataset.deviations[k]),
                ordinal=bool(dataset.ordinal[k]),
                role=ledger.variables[column].role,
                coding=dataset.coding_text(names[column]),
            )
            for column, k in position.items()
        ]
        for fact in ledger.facts.values():
            fact.text = phrases.fact(fact.kind, fact.args)
        links = sorted(ledger.links.values(), key=lambda e: (order[e.source], order[e.target]))
        cited = {test for firing in engine.firings.values() for test in firing.holds + firing.fails}
        tests = [phrases.described(number, *engine.tests[number]) for number in sorted(cited)]
        ended = (
            "; ".join(engine.capped) or f"no rule had more to conclude after {engine.steps} steps"
        )
        return Record(
            replace(run, ended=ended, notes=(*dataset.notes, *engine.capped)),
            (*variables, *(Variable(v, names[v], True) for v in latents)),
            tuple(
                Edge(names[e.source], names[e.target], e.kind == ARROW, e.rule, e.fact)
                for e in links
                if e.kind != COVARIANCE
            ),
            tuple(Unplaced(*column) for column in dataset.set_aside.items()),
            None,
            tuple(ledger.facts.values()),
            tuple(tests),
            tuple(engine.firings.values()),
            tuple(rule.description for rule in self.book.used_by(self.method)),
            {v: names[v] for v in ledger.latents if v not in ledger.variables},
            covariances=tuple(
                Covariance(names[a], names[b], e.rule, e.fact)
                for e in links
                if e.kind == COVARIANCE
                for a, b in [sorted((e.source, e.target), key=order.__getitem__)]
            ),
        )
