"""The embedded store: an ArcadeDB database in a folder."""

import atexit
import math
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import arcadedb

from latentry.errors import QueryError, StoreError
from latentry.store.base import (
    DEFAULT_TIMEOUT,
    Parameters,
    Row,
    Statement,
    Store,
    node,
    path,
    relationship,
)
from latentry.store.dialect import for_arcadedb
from latentry.store.folder import claim, raise_format
from latentry.store.guard import VERSION_PREFIX, mask_quoted
from latentry.store.runtime import start_runtime
from latentry.store.schema import INDEXES

_SETTINGS = {
    "opencypher.loadCsv.allowFileUrls": "false",
    "opencypher.loadCsv.allowRemoteUrls": "false",
    "queryLiteralParameterization": "false",  # or each rule is parsed twice
    # A commit copies each page that it touches. A fact's key, of up to all columns, must fit one.
    "indexDefaultPageSize": 1 << 16,
}
_KEY_TYPES = {"live": "BOOLEAN", "position": "LONG"}
_ID = r"#\d{1,9}:\d{1,18}"
_RECORD_ID = re.compile(_ID)
_PATH = re.compile(rf"\({_ID}\)(<?-\[{_ID}\]->?\({_ID}\))*")
_JAVA_NOISE = re.compile(r"^.*?(Exception|Error): | \(caused by .*")
_PARAMETER = re.compile(r"\$(\w+)")

_blank: list[partial[_Throwaway]] = []  # each opens a closed throwaway again


def open_throwaway() -> Store:
    with suppress(IndexError):
        return _blank.pop()()
    with _failing_as("cannot make a temporary store"), ExitStack() as held:
        start_runtime()
        folder = held.enter_context(TemporaryDirectory(prefix="latentry-"))
        database = _create(Path(folder, "graph"))
        held.callback(database.drop)
        atexit.unregister(drop_idle_throwaways)
        atexit.register(drop_idle_throwaways)  # last, so that it runs before the binding's own
        return _Throwaway(folder, database, held.pop_all())


def drop_idle_throwaways() -> None:
    with suppress(IndexError, arcadedb.ArcadeDBError, OSError):
        while True:
            _blank.pop().args[2].close()


if sys.platform != "win32":
    os.register_at_fork(before=drop_idle_throwaways)  # a child would hang on closing them


def open_folder(folder: Path, create: bool) -> Store:
    with _failing_as(f"cannot open the store at {folder}"), ExitStack() as held:
        start_runtime()
        graph = held.enter_context(claim(folder, create, lambda new: _create(new).close()))
        database = arcadedb.open_database(str(graph))
        held.callback(database.close)
        database.set_wal_flush("yes_full")
        return EmbeddedStore(str(folder), database, held.pop_all(), graph.parent)


class EmbeddedStore(Store):
    def __init__(
        self,
        name: str,
        database: Any,
        held: ExitStack,
        folder: Path | None = None,
        timeout: float = 0.0,
    ) -> None:
        super().__init__(name)
        self._database = database
        self._held = held
        self._folder = folder
        self._timeout = timeout

    def raise_format(self) -> None:
        if self._folder:
            with _failing_as(f"cannot write to the store at {self.name}"):
                raise_format(self._folder)

    def _read(self, cypher: str, parameters: Parameters, timeout: float | None) -> list[Row]:
        self._limit(timeout)
        cypher, needed = _prepare(cypher)
        if missing := needed - parameters.keys():
            raise QueryError(f"the query needs the parameter ${min(missing)}")
        try:
            return list(self._database.query("opencypher", cypher, dict(parameters)).to_list())
        except (arcadedb.ArcadeDBError, TypeError, UnicodeError) as error:
            if timeout is None:
                raise StoreError(
                    f"cannot read the store at {self.name}: {_cause(error)}"
                ) from error
            if "TimeoutException: " in str(error):
                raise TimeoutError from error
            raise QueryError(f"invalid query: {_cause(error)}") from error

    def _explain(self, cypher: str) -> None:
        cypher = VERSION_PREFIX.sub("", cypher)
        self._read(f"EXPLAIN {cypher}", dict.fromkeys(_prepare(cypher)[1]), DEFAULT_TIMEOUT)

    def _write(self, statements: Sequence[Statement]) -> list[Row]:
        self._limit(None)
        rows: list[Row] = []
        with _failing_as(f"cannot write to the store at {self.name}"), self._transaction():
            for cypher, parameters in statements:
                rows = self._database.command("opencypher", cypher, dict(parameters)).to_list()
        return rows

    def _transaction(self) -> AbstractContextManager[object]:
        transaction: AbstractContextManager[object] = self._database.transaction()
        return transaction

    def _limit(self, timeout: float | None) -> None:
        """Setting it drops the parsed queries, so our statements keep any that is long enough."""
        if timeout is None:
            timeout = max(self._timeout, DEFAULT_TIMEOUT)
        if timeout != self._timeout:
            with _failing_as(f"cannot write to the store at {self.name}"):
                _configure(self._database, "command.timeout", math.ceil(timeout * 1000))
            self._timeout = timeout

    def _unwrap(self, value: Any) -> Any:
        """The binding gives a path only as text, and a relationship without its ends."""
        if isinstance(value, str) and _PATH.fullmatch(value):
            parts = [self._element(each) for each in _RECORD_ID.findall(value)]
            if all(parts):
                return path(parts[::2], parts[1::2])
        if isinstance(value, dict) and _RECORD_ID.fullmatch(str(value.get("@rid"))):
            return self._element(value["@rid"]) or value
        return value

    def _element(self, record_id: str) -> Row | None:
        found = self._database.query("sql", f"SELECT FROM [{record_id}]").first()
        if found is None or found.get_rid() is None:
            return None
        if edge := found.get_edge():
            start, end = str(edge.get_out().get_rid()), str(edge.get_in().get_rid())
            return relationship(record_id, edge.get_type_name(), start, end, found.to_dict())
        return node(record_id, found.get_vertex().get_type_name().split("~"), found.to_dict())

    def _close(self) -> None:
        with _failing_as(f"cannot close the store at {self.name}"):
            self._held.close()


class _Throwaway(EmbeddedStore):
    """All its writes are one transaction, which is rolled back. So none reaches the disk, and the
    next throwaway can have the database, which has parsed the rules by then."""

    temporary = True

    def _transaction(self) -> AbstractContextManager[object]:
        if not self._database.is_transaction_active():
            self._database.begin()
        return nullcontext()

    def _close(self) -> None:
        with _failing_as("cannot close a temporary store"):
            if self._database.is_transaction_active():
                self._database.rollback()
        _blank.append(
            partial(_Throwaway, self.name, self._database, self._held, None, self._timeout)
        )


def _create(folder: Path) -> Any:
    database = arcadedb.create_database(str(folder))
    for setting, value in _SETTINGS.items():
        _configure(database, setting, value)
    script = []
    for label, keys in INDEXES:
        script.append(f"CREATE VERTEX TYPE {label}")
        script += [
            f"CREATE PROPERTY {label}.`{key}` {_KEY_TYPES.get(key, 'STRING')}" for key in keys
        ]
        # An index also serves any prefix of its keys.
        if not any(other == label and more[:-1] == keys for other, more in INDEXES):
            # Of two that start with the run, the planner always takes the same, and scans the run.
            order = (*keys[1:], keys[0]) if "kind" in keys else keys
            script.append(f"CREATE INDEX ON {label} (`{'`, `'.join(order)}`) NOTUNIQUE")
    with database.transaction():
        database.command("sqlscript", ";".join(dict.fromkeys(script)))
    return database


def _configure(database: Any, setting: str, value: object) -> None:
    database.command("sql", f"ALTER DATABASE `arcadedb.{setting}` {value}")


@lru_cache(maxsize=1024)
def _prepare(cypher: str) -> tuple[str, frozenset[str]]:
    """The query to send, and its parameters, as ArcadeDB takes a missing one for null."""
    return for_arcadedb(cypher), frozenset(_PARAMETER.findall(mask_quoted(cypher)))


@contextmanager
def _failing_as(what: str) -> Iterator[None]:
    try:
        yield
    except (arcadedb.ArcadeDBError, OSError) as error:
        raise StoreError(f"{what}: {_cause(error)}") from error


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    chain = getattr(error, "java_chain", ())
    disk = [text for kind, text in chain if kind.startswith(("java.io.", "java.nio."))]
    return " ".join((disk[-1] if disk else _JAVA_NOISE.sub("", str(error))).split())[:300]
