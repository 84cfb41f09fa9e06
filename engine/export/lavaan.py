"""The fitted model in lavaan's syntax."""

from __future__ import annotations

from collections.abc import Iterator

from latentry.engine.explain.structure import Structure
from latentry.engine.explain.text import printable
from latentry.engine.export.identifiers import identifiers
from latentry.errors import InputError
from latentry.store.record import Edge, Record


def to_lavaan(record: Record) -> str:
    if not record.edges:
        raise InputError("this run found no edge, so there is no model to write for lavaan")
    structure = Structure(record)
    safe = identifiers([*structure.variables, *(column.name for column in record.unplaced)])
    sections = [
        _preface(record),
        _renaming(structure, safe),
        _undirected(record, safe),
        _model(structure, safe),
    ]
    blocks = ("\n".join(map(printable, lines)) for lines in sections)
    return "\n\n".join(filter(None, blocks)) + "\n"


def _preface(record: Record) -> Iterator[str]:
    yield f"# latentry run {record.run.id}"
    yield '# In R: lavaan::sem(readLines("THIS FILE"), data)'
    if fit := record.fit:
        yield f"# latentry's chi-square is {fit.chi_square:.3f} on {fit.df} df."
        yield "# lavaan's is the same if the data are continuous and complete."
    if record.unplaced:
        yield "# Unplaced columns are outside the model."


def _renaming(structure: Structure, safe: dict[str, str]) -> Iterator[str]:
    renamed = [name for name in structure.placed if safe[name] != name]
    if renamed:
        yield "# lavaan cannot read some names. Read the data with check.names = FALSE, then run:"
    for name in renamed:
        quoted = '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'
        if structure.variables[name].latent:
            yield f"# (The latent {quoted} is called {safe[name]} here.)"
        else:
            yield f'#   names(data)[names(data) == {quoted}] <- "{safe[name]}"'


def _undirected(record: Record, safe: dict[str, str]) -> Iterator[str]:
    undirected = [edge for edge in record.edges if not edge.directed]
    if undirected:
        yield "# These edges are UNDIRECTED. A fit needs an order, and the one below is arbitrary:"
        yield "# do not read it as cause and effect."
    for edge in undirected:
        yield f"#   {safe[edge.source]} -- {safe[edge.target]}"


def _model(structure: Structure, safe: dict[str, str]) -> Iterator[str]:
    loadings = {latent: _loadings(structure, latent) for latent in structure.latents}
    for latent, edges in loadings.items():
        yield f"{safe[latent]} =~ {' + '.join(safe[edge.target] for edge in edges) or 0}"
        if len(edges) == 1:
            only = safe[edges[0].target]
            yield f"{only} ~~ NA*{only}  # lavaan would fix a lone indicator's residual at zero"
    loaded = {edge for edges in loadings.values() for edge in edges}
    paths = {
        name: [e for e in structure.incoming(name) if e not in loaded] for name in structure.placed
    }
    for name, edges in paths.items():
        if edges:
            remark = (
                "" if all(edge.directed for edge in edges) else "  # arbitrary order: see above"
            )
            yield f"{safe[name]} ~ {' + '.join(safe[edge.source] for edge in edges)}{remark}"
    predictors = {edge.source for edges in paths.values() for edge in edges}
    exogenous = [safe[name] for name in structure.placed if not structure.incoming(name)]
    outcomes = [safe[name] for name, edges in paths.items() if edges and name not in predictors]
    if len(exogenous) > 1 or len(outcomes) > 1:
        yield "# No edge means no covariance, though lavaan would free these by default."
    for group in (exogenous, outcomes):
        for k, name in enumerate(group[:-1], 1):
            yield f"{name} ~~ {' + '.join(f'0*{other}' for other in group[k:])}"


def _loadings(structure: Structure, latent: str) -> list[Edge]:
    """Its columns, or else its latents. The first sets the scale, so it is a strong, pure one."""
    edges = [structure.around[latent][name] for name in structure.indicators(latent)]
    edges = edges or structure.outgoing(latent)
    marker = max(
        edges,
        key=lambda edge: abs(edge.estimate or 0) / len(structure.incoming(edge.target)),
        default=None,
    )
    return sorted(edges, key=lambda edge: edge is not marker)
