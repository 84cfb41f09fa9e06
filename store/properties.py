"""Turns the parts of a record into the properties of nodes and relationships, and back.

It follows the dataclasses of `record.py`, so a new field needs no code here. A scalar, or a tuple
of scalars, is a property as it is. Anything else is JSON text. A field that a stored run lacks
takes its default.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import MISSING, Field, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from latentry.fit import Fit
from latentry.store.base import Row
from latentry.store.record import Record, Run
from latentry.store.schema import FORMAT, MARK

# The other fields of a record are properties of its Run node.
_OWN_ELEMENTS = frozenset(
    {"run", "fit", "variables", "edges", "covariances", "unplaced"}
    | {"facts", "tests", "firings", "rules"}
)
_SCALARS = (str, int, float, bool)


def _for_each_kind[T](compute: Callable[[Any], T]) -> Callable[[Any], T]:
    return cache(compute)


_hints = _for_each_kind(get_type_hints)


def field_names(kind: Any) -> list[str]:
    return list(kind.__dataclass_fields__)


def properties(item: object, **more: Any) -> Row:
    """Fields that are None are left out, as a graph has no null properties."""
    return _properties(item, field_names(item), more)


def node_properties(run_id: str, item: object, **more: Any) -> Row:
    return properties(item, run=run_id, **{MARK: FORMAT}, **more)


def restore[T](kind: type[T], values: Iterable[Any]) -> T:
    """From the stored values of its fields, in order."""
    return kind(*[read(value) for read, value in zip(_readers(kind), values, strict=True)])


def run_properties(run: Run, *, finished: bool) -> Row:
    return node_properties(run.id, run, finished=finished)


def result_properties(record: Record) -> Row:
    """All that the Run node of a finished run holds."""
    fit = properties(record.fit) if record.fit else {}
    rest = _properties(record, [x for x in field_names(Record) if x not in _OWN_ELEMENTS], {})
    return rest | fit | run_properties(record.run, finished=True)


def restore_run(stored: Row) -> Run:
    return restore(Run, map(stored.get, field_names(Run)))


def restore_record(stored: Row, **elements: Any) -> Record:
    """From the properties of its Run node, and the parts that are nodes and relationships."""
    fit = [stored.get(name) for name in field_names(Fit)]
    parts: Row = {
        name: read(stored.get(name))
        for name, read in zip(field_names(Record), _readers(Record), strict=True)
        if name not in _OWN_ELEMENTS
    }
    parts["fit"] = restore(Fit, fit) if any(value is not None for value in fit) else None
    return Record(run=restore_run(stored), **parts | elements)


def _properties(item: object, names: Iterable[str], more: Row) -> Row:
    values = {name: getattr(item, name) for name in names}
    for name in _json_fields(item.__class__) & values.keys():
        values[name] = json.dumps(values[name], default=_as_json)
    values |= more
    return {name: value for name, value in values.items() if value is not None}


def _as_json(value: Any) -> Any:
    if is_dataclass(value):
        return {name: getattr(value, name) for name in field_names(value)}
    return value.tolist()  # NumPy's numbers and arrays


def _choices(hint: Any) -> list[Any]:
    return list(get_args(hint)) if get_origin(hint) in (Union, UnionType) else [hint]


def _is_scalar(hint: Any) -> bool:
    return hint in _SCALARS or get_origin(hint) is Literal


def _fits_a_property(hint: Any) -> bool:
    if get_origin(hint) is tuple:
        members = set(get_args(hint)) - {...}
        return len(members) == 1 and _is_scalar(members.pop())
    return _is_scalar(hint)


def _default(field: Field[Any]) -> Any:
    if field.default_factory is not MISSING:
        return field.default_factory()
    return None if field.default is MISSING else field.default


@_for_each_kind
def _json_fields(kind: Any) -> frozenset[str]:
    """An absent property reads as the default, so None is JSON too where that is not None."""
    return frozenset(
        field.name
        for field in fields(kind)
        if not all(
            _default(field) is None if hint is NoneType else _fits_a_property(hint)
            for hint in _choices(_hints(kind)[field.name])
        )
    )


@_for_each_kind
def _readers(kind: Any) -> list[Callable[[Any], Any]]:
    def reader(field: Field[Any]) -> Callable[[Any], Any]:
        hint, is_json = _hints(kind)[field.name], field.name in _json_fields(kind)

        def read(value: Any) -> Any:
            if value is None:
                return _default(field)
            if is_json:
                return _from_json(hint, json.loads(value))
            return tuple(value) if type(value) is list else value

        return read

    return [reader(field) for field in fields(kind)]


def _from_json(hint: Any, value: Any) -> Any:
    """Gives back the tuples, dataclasses and numeric keys that JSON does not keep."""
    for choice in _choices(hint):
        origin, members = get_origin(choice), get_args(choice)
        if isinstance(value, dict) and isinstance(choice, type) and is_dataclass(choice):
            hints = _hints(choice)
            return choice(**{k: _from_json(hints[k], v) for k, v in value.items() if k in hints})
        if isinstance(value, dict) and origin in (dict, Mapping):
            key = members[0] if members[0] in (int, float) else str
            return {key(k): _from_json(members[1], v) for k, v in value.items()}
        if isinstance(value, list) and origin is tuple and ... not in members:
            return tuple(map(_from_json, members, value, strict=False))
        if isinstance(value, list) and origin in (tuple, list):
            return origin(_from_json(members[0], each) for each in value)
    return value
