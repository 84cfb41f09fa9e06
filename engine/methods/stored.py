"""The runs in a store: list, open, query and delete them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from latentry.engine.methods.result import Result
from latentry.store import runs as stored
from latentry.store.base import DEFAULT_TIMEOUT, Row
from latentry.store.connect import open_store
from latentry.store.record import Run


def runs(db: str | Path) -> list[Run]:
    """Finished and unfinished runs, oldest first."""
    with open_store(db) as store:
        return stored.list_runs(store)


def open_run(db: str | Path, run: str | None = None, *, audit: bool = True) -> Result:
    """A finished run, by its id or the start of it; by default the latest.

    Without its `audit` it loads faster, but cannot be explained, reported or copied.
    """
    with open_store(db) as store:
        return Result(stored.load_record(store, run, audit=audit), db)


def query(
    db: str | Path,
    cypher: str,
    parameters: Mapping[str, Any] | None = None,
    *,
    run: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> list[Row]:
    """Run read-only Cypher, with `$run` bound as `open_run` would choose it."""
    with open_store(db) as store:
        bound = {"run": stored.find_run(store, run).id} if run or "$run" in cypher else {}
        return store.query(cypher, bound | dict(parameters or {}), timeout=timeout)


def delete_run(db: str | Path, run: str) -> Run:
    """Delete a run, finished or not, and return what it was."""
    with open_store(db) as store:
        return stored.delete_run(store, run)
