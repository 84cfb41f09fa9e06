import subprocess
from dataclasses import replace
from urllib.parse import unquote

import maven
import networkx as nx
import pytest
from conftest import require
from sample_records import small_record

from latentry.engine.views.exports import graphs
from latentry.store.connect import open_store
from latentry.store.record import Covariance, Edge, Variable

LOAD_IN_TETRAD = """
import edu.cmu.tetrad.graph.*;
class Load {
    public static void main(String[] arguments) {
        Graph graph = GraphSaveLoadUtils.loadGraphTxt(new java.io.File(arguments[0]));
        for (Node node : graph.getNodes()) System.out.println(node + " " + node.getNodeType());
        for (Edge e : graph.getEdges()) {
            System.out.println(e.getNode1() + " " + e.getEndpoint1());
            System.out.println(e.getNode2() + " " + e.getEndpoint2());
        }
    }
}
"""
A, B, AGE, X, Y = "(A)", "1. b;c", "[age], 年", "x --> y", "Graph Edges:"


def fitted(first, second, weight):
    """The same model, with its undirected edge fitted from `first` to `second`."""
    residuals = {first: 0.9, second: weight}
    return replace(
        small_record(),
        run=RUN,
        variables=(
            Variable("m1", AGE, False, residual=1.0, role="cause"),
            Variable("m2", X, False, residual=0.5, role="item"),
            Variable("m3", Y, False, residual=0.4, role="item"),
            Variable("h1", A, True, residual=residuals[A]),
            Variable("h2", B, True, residual=residuals[B]),
        ),
        edges=(
            Edge(first, second, False, "r", "f", weight, weight / 9, correlation=-0.3),
            Edge(AGE, first, True, "r", "f", 0.3, 0.1, basis="knowledge", correlation=0.3),
            Edge(AGE, second, True, "r", "f", -weight, 0.1, basis="knowledge", correlation=0.3),
            Edge(A, X, True, "r", "f", 0.7, 0.1, basis="assumed", correlation=0.7),
            Edge(X, Y, True, "r", "f", 0.2, 0.1, basis="collider", correlation=0.4),
        ),
        covariances=(Covariance(Y, X, "r", "f", 0.25, 0.05),),
    )


RUN = small_record().run
RECORD = fitted(B, A, 1.17)
ARROWS = {(e.source, e.target) for e in RECORD.edges if e.directed}


@pytest.mark.parametrize("export", [graphs.to_graphml, graphs.to_tetrad, graphs.to_cypher])
def test_nothing_depends_on_the_order_of_fitting(export):
    assert export(RECORD) == export(fitted(A, B, 0.6))


def test_tetrad_loads_the_latents_and_every_kind_of_edge(tmp_path):
    require(maven.missing_tools(maven.TETRAD, "java", "javac"), "Tetrad needs a JDK and Maven")
    (tmp_path / "Load.java").write_text(LOAD_IN_TETRAD)
    (tmp_path / "graph.txt").write_text(graphs.to_tetrad(RECORD), encoding="utf-8")
    java = ["java", "-Dstdout.encoding=UTF-8", "-XX:TieredStopAtLevel=1"]
    output = subprocess.check_output(
        [*java, "-cp", maven.class_path(maven.TETRAD), "Load.java", "graph.txt"],
        cwd=tmp_path,
        encoding="utf-8",
    )
    lines = [tuple(map(unquote, line.split())) for line in output.splitlines()]
    assert lines[:5] == [(v.name, "LATENT" if v.latent else "MEASURED") for v in RECORD.variables]
    assert set(map(frozenset, zip(lines[5::2], lines[6::2], strict=True))) == {
        *(frozenset({(a, "TAIL"), (b, "ARROW")}) for a, b in ARROWS),
        frozenset({(A, "TAIL"), (B, "TAIL")}),
        frozenset({(X, "ARROW"), (Y, "ARROW")}),
    }


def test_networkx_keeps_covariances_off_its_paths():
    graph = graphs.to_networkx(RECORD)
    assert set(graph.edges) == ARROWS | {(A, B), (B, A)}
    assert graph.graph["covariances"] == [
        {"source": X, "target": Y, "rule": "r", "estimate": 0.25, "standard_error": 0.05}
    ]
    assert graph.edges[A, B] == graph.edges[B, A]
    assert graph.edges[A, B]["correlation"] == -0.3
    assert "estimate" not in graph.edges[A, B]
    assert (graph.edges[A, X]["estimate"], graph.edges[A, X]["basis"]) == (0.7, "assumed")
    assert (graph.nodes[AGE]["role"], graph.nodes[X]["residual"]) == ("cause", 0.5)


def test_graphml_has_a_covariance_beside_an_arrow():
    graph = nx.parse_graphml(graphs.to_graphml(RECORD))
    assert set(graph.edges(data="kind")) == {
        *((a, b, "arrow") for a, b in ARROWS),
        *[(A, B, "edge"), (B, A, "edge"), (X, Y, "covariance"), (Y, X, "covariance")],
    }
    assert len({key for *_, key in graph.edges(keys=True)}) == graph.number_of_edges()


def test_cypher_rebuilds_covariances_bases_and_roles(db):
    with open_store(db, create=True) as store:
        store.write((graphs.to_cypher(RECORD), {}))
        rows = store.query(
            "MATCH (a:Variable)-[e]->(b) WHERE a.name IN $names "
            "RETURN a.role, type(e), e.basis, e.estimate, e.correlation",
            {"names": [A, X]},
        )
    assert {tuple(row.values()) for row in rows} == {
        (None, "ADJACENT", None, None, -0.3),
        (None, "CAUSES", "assumed", 0.7, 0.7),
        ("item", "CAUSES", "collider", 0.2, 0.4),
        ("item", "COVARIES", None, 0.25, None),
    }
