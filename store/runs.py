"""Writes, finds, loads and deletes runs.

A run is marked finished by its last write, and unmarked by the first write of its deletion. So
whatever stops either of them, a finished run is whole.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from latentry.errors import StoreError
from latentry.store.audit import Key, audit_links
from latentry.store.base import Row, Statement, Store
from latentry.store.older import from_format_1
from latentry.store.properties import (
    field_names,
    node_properties,
    properties,
    restore,
    restore_record,
    restore_run,
    result_properties,
    run_properties,
)
from latentry.store.record import (
    Covariance,
    Edge,
    Fact,
    Firing,
    Record,
    RuleText,
    Run,
    Step,
    Test,
    Unplaced,
    Variable,
)
from latentry.store.schema import MARK, RUN_CONTENTS, check_format
from latentry.store.steps import EDGE_TYPES, VARIABLE_LABELS, changes, match_one

_BATCH = 4000  # rows in a transaction, which bounds a server's memory and the wait after Ctrl-C
_SECOND_KEYS = {"Fact": "key", "Firing": "position", "Test": "position"}


def _ours(label: str) -> str:
    # Neo4j uses an index only if the query mentions all of its keys.
    keyed = f" AND n.{_SECOND_KEYS[label]} IS NOT NULL" if label in _SECOND_KEYS else ""
    return f"MATCH (n:{label} {{run: $run}}) WHERE n.{MARK} IS NOT NULL{keyed}"


def _between(types: str) -> str:
    return f"{_ours('Variable')} MATCH (n)-[e:{types}]->(b) WHERE b.{MARK} IS NOT NULL"


_EDGES, _COVARIANCES = (
    f"{_between(types)} AND e.position IS NOT NULL" for types in ("CAUSES|ADJACENT", "COVARIES")
)


def begin_run(store: Store, run: Run) -> None:
    if store.read(f"{_ours('Run')} RETURN n.id", {"run": run.id}):
        raise StoreError(f"the store at {store.name} already has the run {run.id}")
    store.raise_format()
    store.begun.append(run.id)
    store.write(("CREATE (n:Run) SET n = $row", {"row": run_properties(run, finished=False)}))


def statements_of(run_id: str, step: Step) -> list[Statement]:
    return [_each(run_id, cypher, rows) for cypher, rows in changes(run_id, step) if rows]


def write_step(store: Store, run_id: str, step: Step) -> None:
    if statements := statements_of(run_id, step):
        store.write(*statements)


def finish_run(store: Store, record: Record) -> None:
    """Turns the working graph into the record's, adds the audit, and marks the run finished."""
    run_id = record.run.id
    store.write(
        (f"{_between('CAUSES|ADJACENT|COVARIES')} DELETE e", {"run": run_id}),
        (f"{_ours('Variable')} MATCH (n)<-[e:MEMBER]-() DELETE e", {"run": run_id}),
    )
    elements = _write_nodes(store, record)
    _write_relationships(store, record, elements)
    marking = f"{_ours('Run')} SET n = $row RETURN n.id"
    if not store.write((marking, {"run": run_id, "row": result_properties(record)})):
        discard_run(store, run_id)
        raise StoreError(f"the run {run_id} was deleted before it finished")


def save_record(store: Store, record: Record) -> None:
    begin_run(store, record.run)
    finish_run(store, record)


def write_stability(store: Store, record: Record) -> None:
    run_id = find_run(store, record.run.id).id
    variables = [properties(each) for each in record.variables]
    edges = [properties(each) for each in record.edges]
    store.write(
        _each(
            run_id,
            f"{match_one('n', 'Variable', 'id', 'row.id')} SET n.stability = row.stability",
            variables,
        ),
        (
            f"{_EDGES} WITH e, $edges[e.position] AS row "
            "SET e.adjacency_stability = row.adjacency_stability, "
            "e.direction_stability = row.direction_stability",
            {"run": run_id, "edges": edges},
        ),
        (
            f"{_COVARIANCES} WITH e, $rows[e.position] AS row SET e.stability = row.stability",
            {"run": run_id, "rows": [properties(each) for each in record.covariances]},
        ),
        (
            f"{_ours('Run')} SET n.stability = $stability",
            {"run": run_id, "stability": properties(record.run)["stability"]},
        ),
    )


def list_runs(store: Store) -> list[Run]:
    """Finished and unfinished runs, oldest first."""
    return [restore_run(each) for each in _stored_runs(store)]


def find_run(store: Store, run: str | None) -> Run:
    """A finished run by its id or a unique prefix of it; by default the latest."""
    return restore_run(_find_finished(store, run))


def load_record(store: Store, run: str | None, *, audit: bool = True) -> Record:
    run_id = _find_finished(store, run)["id"]
    found = store.read(f"{_ours('Run')} RETURN properties(n) AS run", {"run": run_id})
    if not found:
        raise StoreError(f"the run {run_id} was deleted while it was read")
    stored = found[0]["run"]

    def load[T](kind: type[T], label: str) -> tuple[T, ...]:
        columns = [f"n.{name}" for name in field_names(kind)]
        return _load(store, run_id, kind, _ours(label), ["n.position", *columns])

    def load_between[T](kind: type[T], match: str) -> tuple[T, ...]:
        ends = {"source": "n.name", "target": "b.name", "directed": "type(e) = 'CAUSES'"}
        columns = [ends.get(name, f"e.{name}") for name in field_names(kind)]
        return _load(store, run_id, kind, match, ["e.position", *columns])

    record = restore_record(
        stored,
        variables=load(Variable, "Variable"),
        edges=load_between(Edge, _EDGES),
        covariances=load_between(Covariance, _COVARIANCES),
        unplaced=load(Unplaced, "Unplaced"),
        facts=load(Fact, "Fact") if audit else (),
        tests=load(Test, "Test") if audit else (),
        firings=load(Firing, "Firing") if audit else (),
        rules=load(RuleText, "Rule"),
    )
    return from_format_1(record) if stored[MARK] == 1 else record


def delete_run(store: Store, run: str) -> Run:
    """Deletes a run, finished or not, and returns what it was."""
    found = restore_run(_find(store, run))
    discard_run(store, found.id)
    return found


def discard_run(store: Store, run_id: str) -> None:
    """Deletes whatever there is of a run."""
    store.write((f"{_ours('Run')} SET n.finished = false", {"run": run_id}))
    for label in (*RUN_CONTENTS, "Run"):
        deletion = f"{_ours(label)} WITH n LIMIT {_BATCH} DETACH DELETE n RETURN count(*) AS count"
        while store.write((deletion, {"run": run_id}))[0]["count"] == _BATCH:
            pass


class _Rows(list[Any]):
    """ArcadeDB's binding would copy a plain list, value by value, in search of odd keys."""


def _each(run_id: str, cypher: str, rows: Sequence[Any]) -> Statement:
    # Neo4j would plan a statement again for each size of a list that is a parameter itself.
    return f"UNWIND $batch.rows AS row {cypher}", {"run": run_id, "batch": {"rows": _Rows(rows)}}


def _write_batches(store: Store, run_id: str, cypher: str, rows: Sequence[Any]) -> list[Row]:
    batches = (rows[start : start + _BATCH] for start in range(0, len(rows), _BATCH))
    return [row for batch in batches for row in store.write(_each(run_id, cypher, batch))]


def _element(name: str, element_id: str) -> str:
    # Neo4j reuses the ids of deleted nodes, hence the check of the run.
    return f"MATCH ({name}) WHERE elementId({name}) = {element_id} AND {name}.run = $run"


def _final_nodes(record: Record) -> Iterator[tuple[str, str, list[Row]]]:
    """Labels, the property that identifies such a node, and the nodes' properties."""
    names = record.withdrawn | {each.id: each.name for each in record.variables}

    def rows(items: Sequence[object], **named: str) -> list[Row]:
        return [
            node_properties(record.run.id, item, position=position)
            | {new: [names.get(x, x) for x in getattr(item, ids)] for new, ids in named.items()}
            for position, item in enumerate(items)
        ]

    variables = rows(record.variables)
    for latent, labels in VARIABLE_LABELS.items():
        yield labels, "id", [row for row in variables if row["latent"] == latent]
    yield "Unplaced", "position", rows(record.unplaced)
    yield "Rule", "id", rows(record.rules)
    yield "Fact", "key", rows(record.facts, names="args")
    yield "Test", "id", rows(record.tests, names="variables", column_names="columns")
    yield "Firing", "id", rows(record.firings)


def _write_nodes(store: Store, record: Record) -> dict[Key, str]:
    """Updates, creates and deletes nodes to match the record. Returns their element ids."""
    run_id = record.run.id
    elements: dict[Key, str] = {}
    for labels, key, rows in _final_nodes(record):
        returning = f"RETURN n.{key} AS key, elementId(n) AS element"
        found = store.read(f"{_ours(labels)} {returning}", {"run": run_id})
        present = {each["key"]: each["element"] for each in found}
        updates = [{"element": present[r[key]], "now": r} for r in rows if r[key] in present]
        surplus = [present[each] for each in present.keys() - {row[key] for row in rows}]
        new = [row for row in rows if row[key] not in present]
        _write_batches(store, run_id, f"{_element('n', 'row.element')} SET n = row.now", updates)
        _write_batches(store, run_id, f"{_element('n', 'row')} DETACH DELETE n", surplus)
        found += _write_batches(store, run_id, f"CREATE (n:{labels}) SET n = row {returning}", new)
        label = labels.partition(":")[0]
        elements.update({(label, each["key"]): each["element"] for each in found})
    return elements


def _write_relationships(store: Store, record: Record, elements: dict[Key, str]) -> None:
    run_id = record.run.id
    ends = f"{_element('a', 'row[0]')} {_element('b', 'row[1]')}"
    by_name = {each.name: elements["Variable", each.id] for each in record.variables}
    between = defaultdict(list)
    placed: list[tuple[int, Edge | Covariance]]
    placed = [*enumerate(record.edges), *enumerate(record.covariances)]
    for position, each in placed:
        row = properties(each, position=position, source=None, target=None, directed=None)
        kind = EDGE_TYPES[each.directed] if isinstance(each, Edge) else "COVARIES"
        between[kind].append([by_name[each.source], by_name[each.target], row])
    for kind, edges in between.items():
        _write_batches(store, run_id, f"{ends} CREATE (a)-[e:{kind}]->(b) SET e = row[2]", edges)
    links = defaultdict(list)
    for start, kind, end in audit_links(record):
        if start in elements and end in elements:
            links[kind].append((elements[start], elements[end]))
    for kind, pairs in links.items():
        _write_batches(store, run_id, f"{ends} CREATE (a)-[:{kind}]->(b)", pairs)


def _stored_runs(store: Store) -> list[Row]:
    """Without their results, which can be large."""
    columns = ", ".join(f"n.{name} AS `{name}`" for name in (MARK, *field_names(Run)))
    runs = store.read(f"MATCH (n:Run) WHERE n.{MARK} IS NOT NULL RETURN {columns}", {})
    for run in runs:
        check_format(run[MARK], store.name)
    return sorted(runs, key=lambda run: (run["started"], run["id"]))


def _find(store: Store, run: str) -> Row:
    runs = [each for each in _stored_runs(store) if run and each["id"].startswith(run)]
    runs = [each for each in runs if each["id"] == run] or runs
    if not runs:
        raise StoreError(f"the store at {store.name} has no run {run!r}: see `latentry runs`")
    if len(runs) > 1:
        raise StoreError(f"{len(runs)} runs start with {run!r}: give more of the id")
    return runs[0]


def _find_finished(store: Store, run: str | None) -> Row:
    if run is None:
        finished = [each for each in _stored_runs(store) if each["finished"]]
        if not finished:
            raise StoreError(f"the store at {store.name} has no finished run")
        return finished[-1]
    found = _find(store, run)
    if not found["finished"]:
        raise StoreError(f"the run {found['id']} is unfinished, so it has no result")
    return found


def _load[T](
    store: Store, run_id: str, kind: type[T], match: str, columns: list[str]
) -> tuple[T, ...]:
    """The columns are a position, then the fields of `kind`."""
    found = store.read(f"{match} RETURN [{', '.join(columns)}] AS row", {"run": run_id})
    rows = sorted((each["row"] for each in found), key=lambda row: row[0])
    return tuple(restore(kind, row[1:]) for row in rows)
