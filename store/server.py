"""The store on a Neo4j server, which other people's data may share."""

import logging
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import neo4j
from neo4j.exceptions import AuthError, DriverError, Neo4jError
from neo4j.graph import Node, Path, Relationship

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
from latentry.store.schema import FORMAT, INDEXES, check_format

_ADDRESS = re.compile(
    r"(bolt|neo4j)(\+ssc|\+s)?://([\w.-]+|\[[\da-fA-F:]+\])(:(?P<port>\d{1,5}))?/?"
)
_CONNECT_SECONDS = 5
_NO_DATABASE = "Neo.ClientError.Database.DatabaseNotFound"
_ADVICE = {
    _NO_DATABASE: "has no such database: check NEO4J_DATABASE",
    "Neo.ClientError.Security.CredentialsExpired": (
        "says that the password has expired: change it in Neo4j's browser or cypher-shell, and set "
        "NEO4J_PASSWORD to the new one"
    ),
}

# With no handler at all, Python would print the driver's log of an error that we also raise.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Neo4jStore(Store):
    """Transactions are explicit, so the driver never retries one: none can be applied twice."""

    def __init__(self, address: str, create: bool) -> None:
        self._driver = _driver(address)
        self._database = os.environ.get("NEO4J_DATABASE") or None
        super().__init__(f"{address} (database {self._database})" if self._database else address)
        try:
            self._worker.call(self._greet, _CONNECT_SECONDS + 1)
            self._prepare(create)
        except BaseException as error:
            self.close()
            if isinstance(error, TimeoutError):
                raise StoreError(f"cannot reach Neo4j at {address}: it does not answer") from None
            raise

    def _greet(self) -> None:
        with self._failing_as("cannot reach"):
            try:
                self._driver.verify_connectivity()
            except Neo4jError as error:
                if error.code != _NO_DATABASE:  # it looks for the home database, not for ours
                    raise

    def _prepare(self, create: bool) -> None:
        found = self.read("MATCH (n:LatentryStore) RETURN n.format AS format", {})
        self._format = min((check_format(x["format"], self.name) for x in found), default=FORMAT)
        if found:
            return
        if not create:
            raise StoreError(f"Neo4j at {self.name} has no runs yet: `latentry discover` adds one")
        self._worker.call(self._create_indexes)
        self.write(("MERGE (:LatentryStore {format: $format})", {"format": FORMAT}))

    def raise_format(self) -> None:
        if self._format < FORMAT:
            raising = "MATCH (n:LatentryStore) WHERE n.format < $format SET n.format = $format"
            self.write((raising, {"format": FORMAT}))

    def _create_indexes(self) -> None:
        def create(transaction: neo4j.ManagedTransaction) -> None:
            for label, keys in INDEXES:
                transaction.run(
                    f"CREATE INDEX latentry_{label.lower()}_{'_'.join(keys)} IF NOT EXISTS "
                    f"FOR (n:{label}) ON ({', '.join(f'n.{key}' for key in keys)})"
                ).consume()

        # Two first runs can deadlock here. This much is idempotent, so the driver may retry it.
        with self._failing_as("cannot create indexes in"), self._session() as session:
            session.execute_write(create)
            session.run("CALL db.awaitIndexes()").consume()

    def _session(self, mode: str = neo4j.WRITE_ACCESS) -> neo4j.Session:
        # The bookmarks let a cluster's reader see what we have just written.
        return self._driver.session(
            database=self._database,
            default_access_mode=mode,
            bookmark_manager=self._driver.execute_query_bookmark_manager,
        )

    def _read(self, cypher: str, parameters: Parameters, timeout: float | None) -> list[Row]:
        with self._failing_as("cannot read from"), self._session(neo4j.READ_ACCESS) as session:
            try:
                result = session.run(neo4j.Query(cypher, timeout=timeout), dict(parameters))
                return [dict(record) for record in result]
            except Neo4jError as error:
                if timeout is None or error.is_retryable():
                    raise
                if "TransactionTimedOut" in (error.code or ""):
                    raise TimeoutError from error
                raise QueryError(f"invalid query: {_cause(error)}") from error
            except (TypeError, ValueError, OverflowError) as error:
                raise QueryError(f"invalid query: {_cause(error)}") from error

    def _explain(self, cypher: str) -> None:
        self._read(f"EXPLAIN {cypher}", {}, DEFAULT_TIMEOUT)

    def _write(self, statements: Sequence[Statement]) -> list[Row]:
        rows: list[Row] = []
        with (
            self._failing_as("cannot write to"),
            self._session() as session,
            session.begin_transaction() as transaction,
        ):
            for cypher, parameters in statements:
                rows = transaction.run(cypher, dict(parameters)).data()
        return rows

    def _unwrap(self, value: Any) -> Any:
        if isinstance(value, Node):
            return node(value.element_id, list(value.labels), dict(value))
        if isinstance(value, Relationship):
            start, end = (each.element_id for each in value.nodes if each is not None)
            return relationship(value.element_id, value.type, start, end, dict(value))
        if isinstance(value, Path):
            return path(value.nodes, value.relationships)
        return value

    def _close(self) -> None:
        self._driver.close()

    @contextmanager
    def _failing_as(self, what: str) -> Iterator[None]:
        try:
            yield
        except (Neo4jError, DriverError, ValueError) as error:
            advice = _ADVICE.get(error.code or "") if isinstance(error, Neo4jError) else None
            if isinstance(error, AuthError):
                advice = advice or "refused the login: check NEO4J_USERNAME and NEO4J_PASSWORD"
            if advice:
                raise StoreError(f"Neo4j at {self.name} {advice}") from None
            raise StoreError(f"{what} Neo4j at {self.name}: {_cause(error)}") from error


def _driver(address: str) -> neo4j.Driver:
    # These messages leave the address out, because it may hold a password.
    if "@" in address:
        raise StoreError(
            "a Neo4j address may not hold a login: set NEO4J_USERNAME and NEO4J_PASSWORD"
        )
    parts = _ADDRESS.fullmatch(address)
    if not parts or int(parts["port"] or 0) > 65535:
        raise StoreError("a Neo4j address is bolt://HOST:PORT or neo4j://HOST:PORT")
    password = os.environ.get("NEO4J_PASSWORD")
    return neo4j.GraphDatabase.driver(
        address,
        auth=(os.environ.get("NEO4J_USERNAME", "neo4j"), password) if password else None,
        connection_timeout=_CONNECT_SECONDS,
        notifications_min_severity="OFF",
        telemetry_disabled=True,
    )


def _cause(error: Exception) -> str:
    message = error.message if isinstance(error, Neo4jError) else str(error)
    return (message or type(error).__name__).splitlines()[0].rstrip(":")[:300]
