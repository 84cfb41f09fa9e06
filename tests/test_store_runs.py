import math
import random
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from sample_records import new_run, small_record

from latentry.errors import StoreError
from latentry.store import runs
from latentry.store.connect import open_store
from latentry.store.record import Fact, Link, Step, Variable

LINK_TYPES = {"arrow": "CAUSES", "edge": "ADJACENT", "covariance": "COVARIES"}
BENEATH_AN_EDGE = """
MATCH (:Variable {run: $run})-[e:CAUSES]->()
MATCH (:Fact {run: $run, key: e.fact})-[:SUPPORTED_BY*]->(f:Firing)-[:NEEDS]->(t:Test)
RETURN DISTINCT f.rule AS rule, t.names AS names, t.p_value AS p ORDER BY rule
"""


@pytest.fixture
def store(db):
    with open_store(db, create=True) as opened:
        yield opened


def contents(store, run_id):
    """A run's whole graph, without what differs between stores."""
    rows = store.query(
        "MATCH (a {run: $run}) OPTIONAL MATCH (a)-[e]->(b) RETURN a, e, b", {"run": run_id}
    )
    shown = ("labels", "type", "properties")
    return sorted(repr([row[x] and list(map(row[x].get, shown)) for x in "aeb"]) for row in rows)


@settings(
    derandomize=True,
    max_examples=10,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.text(), min_size=3, max_size=3, unique=True), st.floats(allow_nan=False))
@example(["'}) DETACH DELETE n //", "`$run` {a}", '<script>"\\u0027\x1b[2J\x00'], math.inf)
@example(["#1:0", '{"a": 1}', "[1, 2]"], -math.inf)
@example(["2020-01-01T00:00:00", "$rows", "日本語 😀"], 2.0**70)
def test_a_record_comes_back_exactly(store, names, number):
    record = small_record(names, number)
    runs.save_record(store, record)
    assert runs.load_record(store, record.run.id) == record


def test_a_record_loads_without_its_audit(store):
    record = small_record()
    runs.save_record(store, record)
    expected = replace(record, facts=(), tests=(), firings=())
    assert runs.load_record(store, None, audit=False) == expected


def test_cypher_walks_from_an_edge_to_its_p_values(store):
    record = small_record()
    runs.save_record(store, record)
    assert store.query(BENEATH_AN_EDGE, {"run": record.run.id}) == [
        {"rule": "introduce", "names": ["x1", "x2"], "p": 0.4},
        {"rule": "orient", "names": ["the factor", "x1"], "p": 1e-320},
    ]


def test_a_run_written_in_steps_ends_as_the_same_graph_as_its_copy(store):
    record = small_record()
    runs.begin_run(store, record.run)
    working = Step(
        variables=[*record.variables[:3], Variable("h1", "h1", True), Variable("h2", "h2", True)],
        facts=[Fact("edge(h1,m1)", "edge", ("h1", "m1")), Fact("unused()", "unused", ())],
        linked=[Fact("edge(h1,m1)", "edge", ("h1", "m1"))],
        links=[Link("h1", "m1", "edge", "introduce", "edge(h1,m1)")],
    )
    runs.write_step(store, record.run.id, working)
    early = Step(
        links=[Link("m1", "m3", "covariance", "introduce", "near(m1,m2)")],
        tests=[record.tests[1], replace(record.tests[1], id=7)],
    )
    runs.write_step(store, record.run.id, early)
    runs.finish_run(store, record)
    with open_store(None) as other:
        runs.save_record(other, runs.load_record(store, None))
        assert runs.load_record(other, None) == record
        assert contents(other, record.run.id) == contents(store, record.run.id)


def test_rules_see_exactly_what_random_steps_leave(store):
    rng = random.Random(0)
    runs.save_record(store, small_record())
    run = new_run()
    runs.begin_run(store, run)
    ids = ["m1", "m2", "m3", "h1"]
    runs.write_step(store, run.id, Step(variables=[Variable(x, x, x == "h1") for x in ids]))
    pairs = [(a, b) for a in ids for b in ids if a != b]
    facts = {Fact(f"{k}({a},{b})", k, (a, b)) for k in ("near", "edge") for a, b in pairs}
    links = {Link(a, b, kind, "rule", "fact") for a, b in pairs for kind in LINK_TYPES}
    written, live, linked = set(), set(), set()

    def seen(cypher):
        return sorted(tuple(row.values()) for row in store.match(cypher, {"run": run.id}))

    near = "MATCH (f:Fact {run: $run, kind: 'near', live: true})"
    for _ in range(15):
        toggled = set(rng.sample(sorted(facts, key=repr), 8))
        switched = set(rng.sample(sorted(links, key=repr), 6))
        step = Step(
            facts=list(toggled - written),
            revived=list(toggled & written - live),
            retired=[fact.key for fact in toggled & live],
            unlinked=[fact.key for fact in toggled & live],
            linked=list(toggled - live),
            links=list(switched - linked),
            dropped_links=list(switched & linked),
        )
        runs.write_step(store, run.id, step)
        written, live, linked = written | toggled, live ^ toggled, linked ^ switched
        args = sorted(fact.args for fact in live if fact.kind == "near")
        assert seen(
            f"{near} UNWIND f.args AS x MATCH (v:Variable {{run: $run, id: x}}) RETURN v.id"
        ) == sorted((x,) for pair in args for x in pair)
        assert seen(
            f"{near} WHERE NOT EXISTS {{ (:Fact {{run: $run, live: true, "
            "key: 'near(' + f.args[1] + ',' + f.args[0] + ')'}) } RETURN f.args[0], f.args[1]"
        ) == [(a, b) for a, b in args if (b, a) not in args]
        assert seen("MATCH (f:Fact)-[:MEMBER]->(v:Variable {run: $run}) RETURN f.key, v.id") == (
            sorted((fact.key, x) for fact in live for x in fact.args)
        )
        assert seen("MATCH (a:Variable {run: $run})-[e]->(b) RETURN a.id, b.id, type(e)") == sorted(
            (link.source, link.target, LINK_TYPES[link.kind]) for link in linked
        )
    assert seen("MATCH (v:Latent {run: $run}) RETURN v.id") == [("h1",)]
    runs.write_step(store, run.id, Step(dropped_variables=["h1", "m2"]))
    assert seen("MATCH (v:Latent {run: $run}) RETURN v.id") == []
    assert seen("MATCH (v:Measured {run: $run}) RETURN v.id") == [("m1",), ("m3",)]


def test_a_failed_transaction_changes_nothing(store):
    with pytest.raises(StoreError, match="cannot write"):
        store.write(("CREATE (:Fact {run: 'r', key: 'k'})", {}), ("CREATE (:Fact {a: 1 / 0})", {}))
    assert store.query("MATCH (f:Fact) RETURN f") == []


def test_runs_are_found_by_prefix_and_never_when_unfinished(store):
    with pytest.raises(StoreError, match="no finished run"):
        runs.find_run(store, None)
    first, second = (replace(small_record(), run=new_run(id=x)) for x in ("ab1", "ab2"))
    runs.save_record(store, second)
    runs.save_record(store, first)
    runs.begin_run(store, new_run(id="c"))
    listed = [(run.id, run.finished) for run in runs.list_runs(store)]
    assert listed == [("ab1", True), ("ab2", True), ("c", False)]
    assert runs.find_run(store, None) == second.run
    assert runs.find_run(store, "ab1") == first.run
    for prefix, cause in [("ab", "2 runs"), ("c", "unfinished"), ("d", "no run"), ("", "no run")]:
        with pytest.raises(StoreError, match=cause):
            runs.load_record(store, prefix)
    with pytest.raises(StoreError, match="already has"):
        runs.save_record(store, first)


def test_deleting_a_run_leaves_the_others(store):
    kept, doomed, unfinished = small_record(), small_record(), new_run()
    runs.save_record(store, kept)
    runs.save_record(store, doomed)
    runs.begin_run(store, unfinished)
    many = [Fact(f"near({i})", "near", ()) for i in range(4001)]
    runs.write_step(store, unfinished.id, Step(facts=many))
    for run in (doomed.run, unfinished):
        runs.delete_run(store, run.id[:8])
        assert contents(store, run.id) == []
    assert runs.list_runs(store) == [kept.run]
    assert runs.load_record(store, None) == kept


def test_a_run_deleted_in_progress_does_not_finish(store):
    record = small_record()
    runs.begin_run(store, record.run)
    runs.delete_run(store, record.run.id)
    with pytest.raises(StoreError, match="deleted"):
        runs.finish_run(store, record)
    assert contents(store, record.run.id) == []


def test_stability_is_added_to_a_finished_run(store):
    record = small_record()
    runs.save_record(store, record)
    stable = replace(
        record,
        run=replace(record.run, stability={"resamples": 50, "failed": 0, "seed": 1}),
        variables=(*record.variables[:3], replace(record.variables[3], stability=0.9)),
        edges=(
            replace(record.edges[0], adjacency_stability=0.7),
            replace(record.edges[1], adjacency_stability=1.0, direction_stability=0.0),
        ),
        covariances=(replace(record.covariances[0], stability=0.4),),
    )
    runs.write_stability(store, stable)
    assert runs.load_record(store, None) == stable


def test_other_peoples_nodes_survive_under_our_labels_and_keys(empty_neo4j):
    record = small_record()
    theirs = {"theirs": True, "run": record.run.id, "id": "h1", "key": "edge(h1,m1)", "live": True}
    create = """
        CREATE (a:Variable:Latent)-[:CAUSES]->(b:Variable:Measured), (c:Fact)-[:MEMBER]->(a),
            (d:Run:Test:Firing:Rule:Unplaced {finished: true, position: 0})
        SET a += $theirs, b += $theirs, c += $theirs, d += $theirs"""
    look = "MATCH (a {theirs: true}) OPTIONAL MATCH (a)-[e]-() RETURN a, e ORDER BY id(a), id(e)"
    link = Link("h1", "h1", "arrow", "rule", "fact")
    with open_store(empty_neo4j, create=True) as store:
        store.write((create, {"theirs": theirs}))
        before = store.query(look)
        runs.begin_run(store, record.run)
        step = Step(retired=["edge(h1,m1)"], dropped_variables=["h1"], dropped_links=[link])
        runs.write_step(store, record.run.id, step)
        runs.finish_run(store, record)
        runs.write_stability(store, record)
        assert runs.load_record(store, None) == record
        runs.delete_run(store, record.run.id)
        assert runs.list_runs(store) == []
        assert store.query(look) == before
        assert store.read("SHOW CONSTRAINTS", {}) == []


def test_any_number_of_facts_is_retired_in_one_step(db):
    facts = [Fact(f"active(m{k})", "active", (f"m{k}",)) for k in range(700)]
    with open_store(db, create=True) as store:
        runs.write_step(store, "r", Step(facts=facts))
        runs.write_step(store, "r", Step(retired=[fact.key for fact in facts]))
        assert store.query("MATCH (f:Fact {run: 'r'}) WHERE f.live RETURN f.key") == []
