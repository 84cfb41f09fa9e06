"""The one interface over both databases."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from datetime import date, time
from functools import partial
from typing import Any

from latentry.errors import InputError, QueryError
from latentry.store.guard import check_read_only
from latentry.store.worker import Worker

Row = dict[str, Any]
Parameters = Mapping[str, Any]
Statement = tuple[str, Parameters]

DEFAULT_TIMEOUT = 60.0
_LONGEST_TIMEOUT = 1e6
_GRACE = 2.0  # seconds in which a database may enforce a time limit itself


class Store(ABC):
    """An open database. Get one from `connect.open_store`."""

    temporary = False  # whether closing it discards all that it holds

    def __init__(self, name: str) -> None:
        self.name = name  # for messages: it never holds a password
        self.begun: list[str] = []  # the ids of the runs that were added through it
        self._worker = Worker()
        self._closing: Future[None] | None = None

    def query(
        self, cypher: str, parameters: Parameters | None = None, *, timeout: float = DEFAULT_TIMEOUT
    ) -> list[Row]:
        """Runs a user's read-only query. The rows hold only what JSON can."""
        rows = self.match(cypher, parameters, timeout=timeout)
        return self._worker.call(lambda: [self._plain(row) for row in rows])

    def match(
        self, cypher: str, parameters: Parameters | None = None, *, timeout: float = DEFAULT_TIMEOUT
    ) -> list[Row]:
        """Runs a read-only query that returns only plain values, lists and maps."""
        with self.matching([(cypher, parameters or {})], timeout) as (rows,):
            return rows()

    @contextmanager
    def matching(
        self, queries: Sequence[Statement], timeout: float, after: Sequence[Statement] = ()
    ) -> Iterator[list[Callable[[], list[Row]]]]:
        """Writes `after`, and starts the queries. Each function waits for the rows of one, so they
        are to be called in order. The database goes on while the caller reads."""
        if not timeout > 0:
            raise InputError(f"the time limit must be above 0 seconds, not {timeout:g}")
        limit = min(timeout, _LONGEST_TIMEOUT)
        jobs = [partial(self._read, check_read_only(q), bound, limit) for q, bound in queries]
        writing = [self._worker.submit(partial(self._write, after))] if after else []
        futures = [self._worker.submit(job) for job in jobs]

        def rows_of(future: Future[list[Row]]) -> list[Row]:
            for written in writing:
                written.result()
            try:
                return future.result(limit + _GRACE)
            except TimeoutError:
                passed = f"the query passed its time limit of {timeout:g} s"
                raise QueryError(f"{passed}: narrow it, or raise the timeout") from None

        try:
            yield [partial(rows_of, future) for future in futures]
            for future in writing:
                future.result()
        finally:
            for future in futures:
                future.cancel()

    def validate(self, cypher: str) -> None:
        """Raises QueryError if the query is refused or invalid, without running it."""
        checked = check_read_only(cypher)
        self._worker.call(lambda: self._explain(checked))

    def read(self, cypher: str, parameters: Parameters) -> list[Row]:
        """Runs one of this package's own queries, with no guard."""
        return self._worker.call(lambda: self._read(cypher, parameters, None))

    def write(self, *statements: Statement) -> list[Row]:
        """Runs this package's own statements in one transaction, and returns the last's rows."""
        return self._worker.call(lambda: self._write(statements))

    @abstractmethod
    def raise_format(self) -> None:
        """Marks the store with this release's format, in one step, so that older ones refuse it."""

    def start_closing(self) -> None:
        """Once its present queries have ended, while the caller goes on. `close` waits for that."""
        self._closing = self._worker.submit(self._close)

    def close(self) -> None:
        self._worker.stop(self._closing.result if self._closing else self._close)

    def _plain(self, value: Any) -> Any:
        value = self._unwrap(value)
        if isinstance(value, dict):
            return {key: self._plain(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._plain(item) for item in value]
        if isinstance(value, float) and not math.isfinite(value):
            return None
        if value is None or isinstance(value, bool | int | float | str):
            return value
        return value.isoformat() if isinstance(value, date | time) else str(value)

    @abstractmethod
    def _read(self, cypher: str, parameters: Parameters, timeout: float | None) -> list[Row]:
        """Raises TimeoutError when the database stops the query at its time limit."""

    @abstractmethod
    def _explain(self, cypher: str) -> None: ...

    @abstractmethod
    def _write(self, statements: Sequence[Statement]) -> list[Row]: ...

    @abstractmethod
    def _unwrap(self, value: Any) -> Any:
        """A driver's node, relationship or path in the shapes below; anything else as it is."""

    @abstractmethod
    def _close(self) -> None: ...


def node(element_id: str, labels: list[str], properties: Row) -> Row:
    return {"id": element_id, "labels": sorted(labels), "properties": _by_key(properties)}


def relationship(element_id: str, kind: str, start: str, end: str, properties: Row) -> Row:
    return {
        "id": element_id,
        "type": kind,
        "start": start,
        "end": end,
        "properties": _by_key(properties),
    }


def path(nodes: Sequence[Any], relationships: Sequence[Any]) -> Row:
    return {"nodes": list(nodes), "relationships": list(relationships)}


def _by_key(properties: Row) -> Row:
    return dict(sorted(properties.items()))
