"""The measurement report that journals expect, as tables."""

from latentry.engine.views.effect import Z95
from latentry.engine.views.structure import Structure, Tie, edge_text, mark
from latentry.text import Table, decimal

WEAK = 0.16  # of an item's variance, as under a loading of 0.4
NOTABLE_RESIDUAL = 0.1
FEW_LATENTS = 8
_INTERVAL = ("Estimate", "Std.Err", "95% from", "to")


def _with_interval(value: float | None, error: float | None) -> list[str]:
    if value is None or error is None:
        return [decimal(value), "", "", ""]
    return [*map(decimal, (value, error, value - Z95 * error, value + Z95 * error))]


def _explained(structure: Structure, item: str) -> float | None:
    residual = structure.residual(item)
    return None if residual is None else 1 - residual


def _items(structure: Structure) -> list[str]:
    """Each under the latent that it measures best."""

    def home(item: str) -> int:
        ties = structure.around[item]
        best = max(structure.measures(item), key=lambda latent: abs(ties[latent].estimate or 0))
        return structure.place[best]

    return sorted((name for name in structure.placed if structure.measures(name)), key=home)


def loading_matrix(structure: Structure) -> Table:
    def row(item: str) -> list[str]:
        own = {v: structure.around[item][v].estimate for v in structure.measures(item)}
        cells = (own.get(latent) for latent in structure.latents)
        return [item, *map(decimal, (*cells, _explained(structure, item)))]

    note = "Standardised. A blank is fixed at zero, and R² is the share of variance explained."
    if any(edge.rotates and structure.is_loading(edge) for edge in structure.edges):
        note += " Some loadings are fixed only up to a rotation."
    header, rows = ("Item", *structure.latents, "R²"), [*map(row, _items(structure))]
    return Table("Loading matrix", header, rows, note).without_empty_columns()


def factor_correlations(structure: Structure) -> Table:
    named = {v for c in structure.record.latent_correlations for v in (c.first, c.second)}
    latents = [latent for latent in structure.latents if latent in named or not named]
    rows = [
        [a, *(decimal(structure.correlation(a, b)) if j < k else "" for j, b in enumerate(latents))]
        for k, a in enumerate(latents)
    ]
    return Table("Factor correlations", ("", *latents), rows[1:]).without_empty_columns()


def intervals(structure: Structure) -> Table:
    def row(tie: Tie) -> list[str]:
        value, error, is_correlation = structure.strength(tie)
        kinds = {"→": "loading" if structure.is_loading(tie) else "path"}
        kind = "correlation" if is_correlation else kinds.get(mark(tie), "residual correlation")
        return [edge_text(tie), kind, *_with_interval(value, error)]

    edges = sorted(structure.edges, key=lambda edge: not structure.is_loading(edge))
    roots = {
        latent
        for latent in structure.latents
        if not structure.around[latent].keys() - set(structure.indicators(latent))
    }
    links = [c for c in structure.covariances if not {c.source, c.target} <= roots]
    rows = [*map(row, edges), *map(row, links)]
    rows += (
        [
            f"{c.first} with {c.second}",
            "factor correlation",
            *_with_interval(c.estimate, c.standard_error),
        ]
        for c in structure.record.latent_correlations
        if abs(c.estimate) > 1e-12
    )
    return Table("Standardised estimates, with intervals", ("", "Kind", *_INTERVAL), rows)


def stated_parameters(structure: Structure) -> Table:
    rows = [
        [
            f"{p.left} {p.operator} {p.right}",
            *_with_interval(p.estimate, p.standard_error),
            "fixed" if p.fixed else "",
        ]
        for p in structure.record.parameters
    ]
    title = "Parameters, in the columns' own units"
    return Table(title, ("", *_INTERVAL, ""), rows).without_empty_columns()


def largest_residuals(structure: Structure, least: float = 0.0) -> Table:
    rows = [
        [f"{c.first} with {c.second}", decimal(c.estimate)]
        for c in structure.record.residuals
        if abs(c.estimate) >= least
    ]
    return Table("Largest residual correlations", ("", "Observed less implied"), rows)


def weak_items(structure: Structure) -> Table:
    shares = {item: _explained(structure, item) for item in _items(structure)}
    weak = {item: share for item, share in shares.items() if share is not None and share < WEAK}
    rows = [
        [item, decimal(weak[item]), ", ".join(structure.measures(item))]
        for item in sorted(weak, key=weak.__getitem__)
    ]
    note = f"The model explains under {WEAK:.0%} of their variance, as with a loading under 0.4."
    return Table("Weak items", ("", "R²", "Measures"), rows, note)


def measurement_tables(structure: Structure) -> dict[str, Table]:
    """By the names that `export --table` takes."""
    return {
        "loadings": loading_matrix(structure),
        "correlations": factor_correlations(structure),
        "estimates": intervals(structure),
        "parameters": stated_parameters(structure),
        "residuals": largest_residuals(structure),
        "weak-items": weak_items(structure),
    }


def brief_tables(structure: Structure) -> list[Table]:
    """What a terminal shows of them."""
    few = len(structure.latents) <= FEW_LATENTS
    return [
        *([factor_correlations(structure)] if few else []),
        stated_parameters(structure),
        largest_residuals(structure, NOTABLE_RESIDUAL),
        weak_items(structure),
    ]
