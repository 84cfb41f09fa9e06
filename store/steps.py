"""The statements that bring the working graph, which rules match, up to date with one step."""

from collections.abc import Iterator
from typing import Any

from latentry.store.properties import node_properties, properties
from latentry.store.record import Step
from latentry.store.schema import MARK


def match_one(name: str, label: str, key: str, value: str) -> str:
    # Without the hint, Neo4j scans for each row until it has sampled a young index.
    return (
        f"MATCH ({name}:{label} {{run: $run, {key}: {value}}}) "
        f"USING INDEX {name}:{label}(run, {key}) WHERE {name}.{MARK} IS NOT NULL"
    )


_FACT = match_one("f", "Fact", "key", "row.fact")
_SOURCE = match_one("a", "Variable", "id", "row.source")
_TARGET = match_one("b", "Variable", "id", "row.target")
_MEMBERS = (
    "WITH f, row UNWIND row.members AS member WITH f, member "
    f"{match_one('b', 'Variable', 'id', 'member')} CREATE (f)-[:MEMBER]->(b)"
)

VARIABLE_LABELS = {False: "Variable:Measured", True: "Variable:Latent"}
EDGE_TYPES = {True: "CAUSES", False: "ADJACENT"}
_LINK_TYPES = {"arrow": "CAUSES", "edge": "ADJACENT", "covariance": "COVARIES"}


def changes(run_id: str, step: Step) -> Iterator[tuple[str, list[Any]]]:
    """Cypher for one `row`, with its rows. Removals come first."""
    for kind, name in _LINK_TYPES.items():
        yield (
            f"{_SOURCE} MATCH (a)-[e:{name}]->(b) WHERE b.id = row.target DELETE e",
            [properties(link) for link in step.dropped_links if link.kind == kind],
        )
    # In one statement, ArcadeDB would stop after 200 facts in a row that have no member.
    yield f"{_FACT} SET f.live = false", [{"fact": key} for key in step.retired]
    yield f"{_FACT} MATCH (f)-[e:MEMBER]->() DELETE e", [{"fact": key} for key in step.unlinked]
    yield f"{_SOURCE} DETACH DELETE a", [{"source": each} for each in step.dropped_variables]
    for latent, labels in VARIABLE_LABELS.items():
        yield (
            f"CREATE (n:{labels}) SET n = row",
            [node_properties(run_id, each) for each in step.variables if each.latent == latent],
        )
    yield (
        f"{_SOURCE} SET a.role = row.role",
        [{"source": v.id, "role": v.role} for v in step.recast],
    )
    names = step.names
    yield (
        "CREATE (n:Test) SET n = row",
        [
            node_properties(run_id, test, position=test.id)
            | {"names": [names.get(v, v) for v in test.variables]}
            | {"column_names": [names[v] for v in test.columns]}
            for test in step.tests
        ],
    )
    yield "CREATE (f:Fact) SET f = row", [node_properties(run_id, fact) for fact in step.facts]
    yield (
        f"{_FACT} SET f = row.now",
        [{"fact": fact.key, "now": node_properties(run_id, fact)} for fact in step.revived],
    )
    yield (
        f"{_FACT} {_MEMBERS}",
        [{"fact": fact.key, "members": list(dict.fromkeys(fact.args))} for fact in step.linked],
    )
    for kind, name in _LINK_TYPES.items():
        yield (
            f"{_SOURCE} {_TARGET} CREATE (a)-[:{name} {{rule: row.rule, fact: row.fact}}]->(b)",
            [properties(link) for link in step.links if link.kind == kind],
        )
