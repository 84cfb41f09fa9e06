"""Turns the parts of a record into the properties of nodes and relationships, and back."""

import json
from collections.abc import Iterable
from typing import Any, TypeVar

from latentry.store.base import Row
from latentry.store.record import Fit, Record, Run
from latentry.store.schema import FORMAT, MARK

T = TypeVar("T")

_JSON_FIELDS = ("settings", "stability")  # a property cannot hold a map


def field_names(kind: Any) -> list[str]:
    return list(kind.__dataclass_fields__)


def properties(item: object, **more: Any) -> Row:
    """Fields that are None are left out, as a graph has no null properties."""
    values = {name: getattr(item, name) for name in field_names(item)} | more
    return {name: value for name, value in values.items() if value is not None}


def node_properties(run_id: str, item: object, **more: Any) -> Row:
    return properties(item, run=run_id, **{MARK: FORMAT}, **more)


def restore(kind: type[T], values: Iterable[Any]) -> T:
    """From the values of its fields, in order."""
    return kind(*[tuple(value) if type(value) is list else value for value in values])


def run_properties(run: Run, *, finished: bool) -> Row:
    encoded = {name: json.dumps(getattr(run, name)) for name in _JSON_FIELDS}
    return node_properties(run.id, run, finished=finished, **encoded)


def result_properties(record: Record) -> Row:
    """All that the Run node of a finished run holds."""
    fit = properties(record.fit) if record.fit else {}
    withdrawn = {"withdrawn": json.dumps(record.withdrawn)}
    return run_properties(record.run, finished=True) | fit | withdrawn


def restore_run(stored: Row) -> Run:
    decoded = stored | {name: json.loads(stored[name]) for name in _JSON_FIELDS}
    return restore(Run, map(decoded.get, field_names(Run)))


def restore_fit(stored: Row) -> Fit | None:
    return restore(Fit, map(stored.get, field_names(Fit))) if "chi_square" in stored else None
