"""The graph for networkx, and as GraphML, Tetrad's text and Cypher.

An undirected edge is fitted as an arrow, one way or the other. Figures that would change with that
choice are left out: the residual of each end, and the estimate of all that leads into it.
"""

import io
import json
import re
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, NamedTuple
from urllib.parse import quote

lazy import networkx as nx

from latentry.store.record import Covariance, Edge, Record, Variable
from latentry.text import printable

_TETRAD_MARKS = {"arrow": "-->", "edge": "---", "covariance": "<->"}
_CYPHER_TYPES = {"arrow": "CAUSES", "edge": "ADJACENT", "covariance": "COVARIES"}


class _Link(NamedTuple):
    source: str
    target: str
    kind: str
    properties: dict[str, Any]


def _properties(item: Variable | Edge | Covariance, *omitted: str) -> dict[str, Any]:
    omitted += ("id", "fact", "source", "target", "directed", "coding")
    return {k: v for k, v in asdict(item).items() if v is not None and k not in omitted}


def _unsettled(record: Record) -> set[str]:
    return {end for e in record.edges if not e.directed for end in (e.source, e.target)}


def _nodes(record: Record) -> dict[str, dict[str, Any]]:
    unsettled = _unsettled(record)
    return {
        v.name: _properties(v, "name", *["residual"] * (v.name in unsettled))
        for v in record.variables
    }


def _links(record: Record) -> list[_Link]:
    """In the order of the variables, as are the ends of those with no direction."""
    place, unsettled = {v.name: k for k, v in enumerate(record.variables)}, _unsettled(record)

    def link(item: Edge | Covariance, kind: str, *omitted: str) -> _Link:
        ends = [item.source, item.target]
        source, target = ends if kind == "arrow" else sorted(ends, key=place.__getitem__)
        return _Link(source, target, kind, _properties(item, *omitted))

    links = [link(each, "covariance") for each in record.covariances]
    for edge in record.edges:
        omitted = ("estimate", "standard_error") if edge.target in unsettled else ()
        links.append(link(edge, "arrow" if edge.directed else "edge", *omitted))
    return sorted(links, key=lambda x: (x.kind == "covariance", place[x.source], place[x.target]))


def _filled(
    graph: nx.DiGraph, record: Record, links: list[_Link], spell: Callable[[str], str]
) -> nx.DiGraph:
    graph.add_nodes_from((spell(name), values) for name, values in _nodes(record).items())
    for source, target, kind, values in links:
        ends, directed = (spell(source), spell(target)), kind == "arrow"
        arcs = [ends] if directed else [ends, ends[::-1]]
        graph.add_edges_from(arcs, kind=kind, directed=directed, **values)
    return graph


def to_networkx(record: Record) -> nx.DiGraph:
    """An undirected edge is an arc each way, both with `directed=False`.

    Covariances are no paths, so they are listed in the graph's attribute `covariances`.
    """
    links = _links(record)
    covariances = [
        {"source": x.source, "target": x.target, **x.properties}
        for x in links
        if x.kind == "covariance"
    ]
    graph = nx.DiGraph(run=record.run.id, covariances=covariances)
    return _filled(graph, record, [x for x in links if x.kind != "covariance"], str)


def to_graphml(record: Record) -> str:
    # A covariance can lie beside an edge. Such a graph numbers its arcs pair by pair.
    graph = _filled(nx.MultiDiGraph(run=record.run.id), record, _links(record), printable)
    for number, (*_, values) in enumerate(graph.edges(data=True)):
        values["id"] = f"e{number}"
    buffer = io.BytesIO()
    nx.write_graphml(graph, buffer, named_key_ids=True, edge_id_from_attribute="id")
    return buffer.getvalue().decode()


def to_tetrad(record: Record) -> str:
    """The format has no quoting, so what it would misread in a name is percent-encoded."""
    safe = {
        v.name: re.sub(r"[^\w.:-]", lambda found: quote(found[0], safe=""), v.name)
        for v in record.variables
    }
    nodes = [f"({safe[v.name]})" if v.latent else safe[v.name] for v in record.variables]
    edges = [
        f"{number}. {safe[x.source]} {_TETRAD_MARKS[x.kind]} {safe[x.target]}"
        for number, x in enumerate(_links(record), 1)
    ]
    return "\n".join(["Graph Nodes:", ";".join(nodes), "", "Graph Edges:", *edges, ""])


def _cypher_map(properties: dict[str, Any]) -> str:
    # JSON's strings, numbers and booleans are also Cypher's, but for the plus in an exponent.
    literals = (
        json.dumps(value) if isinstance(value, str) else json.dumps(value).replace("e+", "e")
        for value in properties.values()
    )
    return "{" + ", ".join(map("{}: {}".format, properties, literals, strict=True)) + "}"


def to_cypher(record: Record) -> str:
    """One statement. Its nodes have `from_run`, so that no query on `run` takes them for ours."""
    ids = {variable.name: f"v{k}" for k, variable in enumerate(record.variables, 1)}
    nodes = [
        f"({ids[name]}:Variable:{'Latent' if values.pop('latent') else 'Measured'}"
        f" {_cypher_map({'name': name, **values, 'from_run': record.run.id})})"
        for name, values in _nodes(record).items()
    ]
    links = [
        f"({ids[source]})-[:{_CYPHER_TYPES[kind]} {_cypher_map(values)}]->({ids[target]})"
        for source, target, kind, values in _links(record)
    ]
    remark = "// ADJACENT and COVARIES have no direction: Cypher needs an arrowhead to create them."
    return f"{remark}\nCREATE\n  " + ",\n  ".join(nodes + links) + ";\n"
