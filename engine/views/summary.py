"""The summary of a run, as tables that the terminal and the report both show."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from latentry.engine.views.measurement import brief_tables
from latentry.engine.views.outline import Outline
from latentry.engine.views.structure import Structure, Tie, edge_text, mark
from latentry.fit import Fit
from latentry.store.record import Edge, Record
from latentry.text import Table, counted, decimal, listed, page, percent

_ROTATES = "†"
_TIE_HEADER = (
    *("", "Estimate", "Correlation", "Std.Err", "Residual"),
    *("Basis", "Edge recurs", "Arrow recurs", "Rule"),
)
_LISTED_IN_JSON = (
    "variables",
    "edges",
    "unplaced",
    "covariances",
    "latent_correlations",
    "residuals",
)
_OF_A_STATED_MODEL = ("objections", "parameters")


def is_stated_model(record: Record) -> bool:
    """Whether the model was given, and not found."""
    return record.run.method in ("check", "confirm")


def summary_data(record: Record) -> dict[str, Any]:
    """What `--json` prints."""
    about = asdict(record.run)
    del about["inputs"]
    lists = _LISTED_IN_JSON + _OF_A_STATED_MODEL * is_stated_model(record)
    return {
        "run": about.pop("id"),
        **about,
        **{name: [asdict(item) for item in getattr(record, name)] for name in lists},
        "factors": record.factors,
        "correlations": Structure(record).correlations(),
        "fit": asdict(record.fit) if record.fit else None,
        "other_fits": {label: asdict(fit) for label, fit in record.other_fits.items()},
    }


def summary_text(record: Record) -> str:
    structure = Structure(record)
    ties = [table for table, _ in tie_tables(structure)]
    return page(heading(record), [*findings(structure), *ties, *brief_tables(structure)])


def heading(record: Record) -> list[str]:
    run, structure = record.run, Structure(record)
    columns = len(record.variables) - len(structure.latents)
    size = f"{counted(run.rows, 'row')} and {counted(columns, 'column')}"
    lines = [f"Run {run.id}: {run.method} on {size}" + (f" of {run.source}" if run.source else "")]
    relations = [edge for edge in record.edges if not structure.is_loading(edge)]
    arrows = sum(edge.directed for edge in relations)
    counts = {
        "arrow": arrows,
        "undirected edge": len(relations) - arrows,
        "covariance": len(record.covariances),
    }
    found = listed([counted(count, noun) for noun, count in counts.items() if count])
    if structure.latents:
        items = {edge.target for edge in record.edges if structure.is_loading(edge)}
        latents = counted(len(structure.latents), "latent")
        if 0 < len(record.factors) < len(structure.latents):
            latents = f"{counted(len(record.factors), 'broad factor')} among {latents}"
        found = f"{latents} behind {counted(len(items), 'item')}" + f", with {found}" * bool(found)
    elif run.method == "discover":
        found = f"0 latents{f', and {found}' * bool(found)}"
    found = found or "no edge"
    if is_stated_model(record):
        lines.append(f"The model was given, and has {found}.")
    else:
        lines.append(f"Found {found}; {run.ended}.")
    if run.method == "check":
        lines.append(f"The rules raise {counted(len(record.objections), 'objection')}.")
    if run.method == "discover":
        meaning = "tests allow this much misfit" if run.tolerance else "tests ask for exact fit"
        lines.append(f"Tolerance {run.tolerance:.3g}: {meaning}.")
    if run.stability:
        lines.append(f"Stability: {', '.join(f'{k} {v}' for k, v in run.stability.items())}.")
    return lines


def fit_table(fits: dict[str, Fit | None]) -> Table:
    def interval(fit: Fit) -> str:
        return "" if fit.rmsea_high is None else f"{fit.rmsea_low:.3f} to {fit.rmsea_high:.3f}"

    def p_value(p: float | None) -> str:
        return "<0.001" if p is not None and p < 0.001 else decimal(p)

    rows = [
        [
            *(label, fit.estimator or "", decimal(fit.chi_square), str(fit.df)),
            *(p_value(fit.p_value), *map(decimal, (fit.cfi, fit.tli, fit.rmsea))),
            *(interval(fit), decimal(fit.srmr)),
            *("" if value is None else f"{value:.1f}" for value in (fit.aic, fit.bic)),
        ]
        for label, fit in fits.items()
        if fit
    ]
    header = (
        "",
        "Estimator",
        "Chi-square",
        "df",
        "P-value",
        "CFI",
        "TLI",
        "RMSEA",
        "90% interval",
        "SRMR",
        "AIC",
        "BIC",
    )
    return Table("Fit", header, rows).without_empty_columns()


def findings(structure: Structure) -> list[Table]:
    """All but the estimates of ties."""
    record, undirected, unplaced = structure.record, defaultdict(list), defaultdict(list)
    for edge in structure.edges:
        if not edge.directed:
            undirected[edge.reason or "no rule directed it"].append(edge_text(edge))
    for column in record.unplaced:
        unplaced[column.reason].append(column.name)
    objections = [[f"{k}.", f"{o.text} [{o.rule}]"] for k, o in enumerate(record.objections, 1)]
    label = "this model" if record.other_fits else ""
    return [
        Table("Objections, worst first", (), objections, wraps=True),
        latent_table(structure),
        fit_table({label: record.fit, **record.other_fits}),
        Table("Undirected", (), [[f"{', '.join(e)}: {why}"] for why, e in undirected.items()]),
        Table("Unplaced", (), [[f"{', '.join(names)}: {why}"] for why, names in unplaced.items()]),
        Table("Notes", (), [[note] for note in record.run.notes]),
    ]


def latent_table(structure: Structure) -> Table:
    outline, factors = Outline(structure), structure.record.factors

    def row(name: str, indent: str = "") -> list[str]:
        latent, kind = structure.variables[name], outline.kind(name)
        members = ", ".join(factors.get(name) or outline.items[name])
        if not members:
            members = f"none of its own; it is joined to {', '.join(structure.around[name])}"
        return [
            indent + name,
            *map(decimal, (latent.omega, latent.omega_hierarchical, latent.reliability)),
            percent(latent.stability),
            f"({kind}) {members}" if kind.endswith("factor") and name not in factors else members,
        ]

    rows = []
    for group in outline.groups if factors else ():
        rows.append(row(group.name))
        rows += (row(v, "└ " if v == group.facets[-1] else "├ ") for v in group.facets)
    rows += (row(name) for name in structure.latents if not factors or name not in outline.home)
    nested = factors and any(group.facets for group in outline.groups)
    meanings = {
        "Omega": "Omega is the reliability of the sum of the columns listed.",
        "Omega-h": "Omega-h is the part of that which is due to this latent alone.",
        "Determinacy²": "Determinacy² is the share of the latent's variance that all the columns"
        " together predict: it is not omega.",
    }
    title = "Broad factors, with their facets beneath" if nested else "Latents"
    header = ("", *meanings, "Cluster recurs", "Columns")
    table = Table(title, header, rows).without_empty_columns()
    note = " ".join(meaning for name, meaning in meanings.items() if name in table.header)
    return Table(title, table.header, table.rows, note, wraps=True)


def tie_tables(structure: Structure) -> list[tuple[Table, Sequence[Tie]]]:
    """Each edge and covariance once. A table comes with the tie of each of its rows."""
    loadings = [edge for edge in structure.edges if structure.is_loading(edge)]
    relations = [edge for edge in structure.edges if not structure.is_loading(edge)]
    kinds: dict[str, Sequence[Tie]] = {
        "Structure (standardised; → causes, — direction unknown)": relations,
        "Covariances (correlations of what the graph leaves unexplained)": structure.covariances,
        "Loadings (standardised; an item is assumed to be an effect of its latent)": loadings,
    }
    return [(_tie_table(title, ties, structure), ties) for title, ties in kinds.items()]


def _tie_table(title: str, ties: Sequence[Tie], structure: Structure) -> Table:
    rows, notes = [], {}
    for tie in ties:
        value, error, is_correlation = structure.strength(tie)
        number = decimal(value)
        residual = structure.residual(tie.target) if mark(tie) == "→" else None
        if is_correlation and mark(tie) != "—":
            notes["Where only a correlation shows, the weight depends on directions not known."] = 1
        if isinstance(tie, Edge):
            cells = [
                tie.basis or "",
                *map(percent, (tie.adjacency_stability, tie.direction_stability)),
            ]
            if tie.rotates and not is_correlation:
                number += _ROTATES
                notes[
                    f"{_ROTATES} Fixed only up to a rotation of the latents that share items."
                ] = 1
        else:
            cells = ["", percent(tie.stability), ""]
        numbers = ["", number] if is_correlation else [number, ""]
        rows.append([edge_text(tie), *numbers, decimal(error), decimal(residual), *cells, tie.rule])
    return Table(title, _TIE_HEADER, rows, " ".join(notes)).without_empty_columns()
