import json
import socket

import pytest
from sample_records import small_record

from latentry.errors import InputError, QueryError
from latentry.store.connect import open_store
from latentry.store.guard import check_read_only
from latentry.store.runs import load_record, save_record

ENDLESS = (
    "UNWIND range(1, 3000) AS a UNWIND range(1, 3000) AS b UNWIND range(1, 3000) AS c "
    "WITH a + b + c AS x WHERE x < 0 RETURN count(*)"
)
WRITES = [
    "CREATE (:Variable)",
    "MATCH (n) DETACH DELETE n",
    "MATCH (n:Variable) set n.name = 'x' RETURN n",
    "MATCH (n:Variable) SET`n`.name = 'x' RETURN n",
    "MATCH (n:Variable) REMOVE n:Variable",
    "MATCH (n) FOREACH (x IN [1] | CREATE (:A))",
    "CALL { MERGE (:A) } RETURN 1",
    "RETURN 1 AS a UNION CREATE (:A) RETURN 1 AS a",
    "RETURN 1; MATCH (n) DETACH DELETE n",
    "DROP INDEX latentry_fact_run_key",
    "PROFILE CREATE (:A)",
    # Only the databases' own read-only mode stops these two.
    "WITH 1 AS a WHERE a = 1CREATE (:A)",
    "MATCH (n:Variable) WHERE 1 = 1SET n.name = 'x'",
]
OUTSIDE = [
    "LOAD CSV FROM '{url}' AS row RETURN row",
    "WITH 1 AS a load/* */csv FROM '{url}' AS row RETURN row",
    "WITH 1 AS a // comment\rLOAD\u00a0CSV FROM '{url}' AS row RETURN row",
    "WITH 1 AS a \\u004cOAD CSV FROM '{url}' AS row RETURN row",
    "WITH '\\u0027 AS a LOAD CSV FROM \"{url}\" AS row RETURN row //'",
    "WITH 1 AS a // \\u000a LOAD CSV FROM '{url}' AS row \n RETURN row",
    "WITH '//' AS a LOAD CSV FROM '{url}' AS row RETURN row",
    "CALL {{ LOAD CSV FROM '{url}' AS row RETURN row }} RETURN row",
    "CALL apoc.load.json('{url}')",
    "CALL`apoc`.load.json('{url}')",
    "CALL db.labels YIELD label RETURN label",
    "RETURN apoc . cypher . runFirstColumn ('RETURN 1', {{}})",
    "RETURN `sql`.`eval`('1')",
    "RETURN eval('1')",
]
CYPHER_25 = [
    "CYPHER 25 RETURN toInteger(round(ln(exp(2)))) AS a",
    "UNWIND [1, 2] AS a FILTER (a > 1) RETURN a",
    "LET a = 2 RETURN a",
    "RETURN coll.sort([3, 2])[0] AS a",
    "RETURN toInteger(ceiling(1.5)) AS a",
    "FOR a IN [2] RETURN a",
]
CYPHER_25_ONLY_ON_NEO4J = [
    "WHEN (1 > 0) THEN RETURN 2 AS a ELSE RETURN 3 AS a",
    "RETURN 1 AS b NEXT RETURN b + 1 AS a",
    "{ RETURN 2 AS a UNION RETURN 2 AS a } UNION ALL { FILTER false RETURN 3 AS a }",
    "OPTIONAL MATCH SHORTEST 1 (:Absent)-->+() RETURN 2 AS a",
    "OPTIONAL MATCH REPEATABLE ELEMENTS (:Absent)-->() RETURN 2 AS a",
]


@pytest.fixture
def record():
    return small_record(("x1", "(#999:0)", "x3"))


@pytest.fixture
def store(db, record):
    with open_store(db, create=True) as opened:
        save_record(opened, record)
        yield opened


def test_queries_cannot_write(store, record):
    count = "MATCH (n) RETURN count(n)"
    before = store.query(count)
    for cypher in WRITES:
        with pytest.raises(QueryError):
            store.query(cypher)
    assert store.query(count) == before
    assert load_record(store, None) == record


def test_queries_reach_no_file_and_no_server(store, tmp_path):
    secret = tmp_path / "secret.csv"
    secret.write_text("classified\n")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        for url in (secret.as_uri(), f"http://127.0.0.1:{listener.getsockname()[1]}/a.csv"):
            for cypher in OUTSIDE:
                with pytest.raises(QueryError) as refusal:
                    store.query(cypher.format(url=url), timeout=2)
                assert "classified" not in str(refusal.value)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_the_guard_lets_ordinary_queries_through(store):
    for cypher, expected in {
        "RETURN 'SET a LOAD CSV; // \\' CALL a.b()' AS a;": "SET a LOAD CSV; // ' CALL a.b()",
        "/* it's a DELETE */ RETURN 1 AS a // SET": 1,
        "WITH {set: 1, delete: 2} AS m RETURN m.set + m.delete AS a": 3,
        "UNWIND [1, 2] AS `a set` RETURN sum(`a set`) AS a": 3,
        "WITH 1 AS x CALL (x) { RETURN x + 1 AS a } RETURN a": 2,
        "RETURN size([x IN range(1, 4) WHERE NOT (x IN ([2]))]) AS a": 3,
        "RETURN toUpper('\\u00e9') AS a": "É",
        "MATCH (n:Latent) RETURN COUNT { (n)--(:Measured) } AS a": 2,
        "UNWIND ['x1'] AS x OPTIONAL MATCH (n:Measured {name: x}) RETURN n.id AS a": "m1",
        "MATCH (n:Latent) WHERE NOT EXISTS { (n)-[:UNUSED]->(:Unused) } RETURN n.id AS a": "h1",
    }.items():  # fmt: skip
        assert store.query(cypher) == [{"a": expected}]


@pytest.mark.parametrize("condition", ["true AND # = @", "# = @ AND # < 9", "false OR @ = #"])
@pytest.mark.parametrize("wanted", [0, 2, 3])
def test_a_count_is_compared_rightly_among_other_conditions(store, condition, wanted):
    counted = condition.replace("#", "COUNT { MATCH (n)--(:Measured) }").replace("@", str(wanted))
    assert store.query(f"MATCH (n:Latent) WITH {counted} AS a RETURN a") == [{"a": wanted == 2}]


def test_a_version_prefix_works_on_both_stores(store):
    cypher = "/* any */ CYPHER 5 MATCH (n:Latent) RETURN n.id AS id"
    store.validate(cypher)
    assert store.query(cypher) == [{"id": "h1"}]
    for cypher in WRITES:
        with pytest.raises(QueryError):
            store.query(f"CYPHER 5 {cypher}")


def test_cypher_25_passes_the_guard():
    """Neo4j 5 lacks it, so only the embedded store runs it here."""
    with open_store(None) as store:
        for cypher in CYPHER_25:
            assert store.query(cypher) == [{"a": 2}], cypher
    for cypher in CYPHER_25_ONLY_ON_NEO4J:
        assert check_read_only(cypher) == cypher


def test_nodes_relationships_and_paths_have_one_shape(store):
    [row] = store.query(
        "MATCH p = (b:Measured)<-[e:CAUSES]-(a) RETURN b, e, a, p, [{inside: a}] AS nested"
    )
    a, e, b = row["a"], row["e"], row["b"]
    assert list(row) == ["b", "e", "a", "p", "nested"]
    assert list(a) == ["id", "labels", "properties"]
    assert (a["labels"], a["properties"]["name"]) == (["Latent", "Variable"], "the factor")
    assert (e["type"], e["start"], e["end"]) == ("CAUSES", a["id"], b["id"])
    assert e["properties"]["rule"] == "orient"
    assert row["p"] == {"nodes": [b, a], "relationships": [e]}
    assert row["nested"] == [{"inside": a}]
    [alone] = store.query("MATCH ()-[e:CAUSES]->() RETURN e")
    assert alone == {"e": e}
    assert store.query("MATCH (a:Latent) RETURN a") == [{"a": a}]


def test_every_value_is_json(store):
    rows = store.query(
        "MATCH (n:Measured {id: 'm2'}) RETURN n.name AS name, n.absent AS absent, "
        "date('2020-01-02') AS day, duration('P1D') AS span, sqrt(-1) AS nan, $given AS given",
        {"given": [1, {"a": 0.1}]},
    )
    assert json.loads(json.dumps(rows, allow_nan=False)) == [
        {
            "name": "(#999:0)",
            "absent": None,
            "day": "2020-01-02",
            "span": "P1D",
            "nan": None,
            "given": [1, {"a": 0.1}],
        }
    ]


def test_a_query_stops_at_its_time_limit_and_the_store_goes_on(store, record):
    with pytest.raises(QueryError, match=r"time limit of 0\.2 s"):
        store.query(ENDLESS, timeout=0.2)
    assert load_record(store, None) == record
    assert store.query("RETURN 1 AS a", timeout=float("inf")) == [{"a": 1}]
    with pytest.raises(InputError, match="above 0"):
        store.query("RETURN 1", timeout=0)


def test_a_broken_query_gets_one_line(store):
    for cypher in ["MATCH (n RETURN n", "RETURN nobody", "RETURN $absent", "RETURN 1 / 0", ""]:
        with pytest.raises(QueryError) as error:
            store.query(cypher)
        assert "\n" not in str(error.value)
        assert "Exception" not in str(error.value)


def test_validation_checks_a_query_without_running_it(store):
    store.validate(ENDLESS)
    store.validate("/* header */ MATCH (f:Fact {run: $run}) RETURN f.key AS key LIMIT $most")
    for cypher in ["MATCH (n RETURN n", "MATCH (n) RETURN m", "CREATE (n)"]:
        with pytest.raises(QueryError):
            store.validate(cypher)


@pytest.mark.parametrize(
    ("cypher", "cause"),
    [
        ("MATCH (n) DELETE n", "DELETE is not allowed"),
        ("RETURN 'open", "unclosed"),
        ("RETURN 1 /* open", "unclosed"),
        ("RETURN 1; RETURN 2", "one query at a time"),
        ("RETURN apoc.version()", "apoc.version"),
        ("SELECT FROM Variable", "starts with MATCH"),
    ],
)
def test_a_refusal_names_its_cause(cypher, cause):
    with pytest.raises(QueryError, match=cause):
        check_read_only(cypher)
