"""Complete the record of `discover`: estimates, reasons for what is missing, and cautions."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, permutations

import numpy as np

from latentry.engine.data.dataset import Dataset
from latentry.engine.methods.estimates import with_estimates
from latentry.engine.methods.factors import broad_factors
from latentry.engine.methods.fragility import fragility
from latentry.engine.methods.knowledge import check_honoured
from latentry.engine.methods.reasons import with_reasons
from latentry.engine.model.model import STATED, Model
from latentry.engine.stats.fitting import Fitted, implied_covariance
from latentry.engine.views.fitted import model_of
from latentry.store.record import Record, Unplaced
from latentry.text import listed

FEW_ROWS, FEW_ROWS_A_COLUMN = 100, 5
NEAR_COPY = 0.999


def with_findings(
    record: Record, dataset: Dataset, fitted: Fitted, held_out: Dataset | None, *, defer: bool
) -> Record:
    """With `defer`, what few users need is left until they ask for it."""
    graph = Model.stated((f.kind, *f.args) for f in record.facts if f.live and f.kind in STATED)
    check_honoured(record)
    record = replace(
        record,
        variables=tuple(
            replace(v, role="unknown") if v.role == "item" and v.id not in graph.roles else v
            for v in record.variables
        ),
    )
    record = replace(record, unplaced=(*record.unplaced, *_unplaced(record, graph, dataset)))
    record = record.noting(*_data_cautions(dataset))
    if not graph.edges and not graph.covariances:
        return record.noting("No latent was found: the tests bore out no cluster of columns.")
    record = replace(record, factors=broad_factors(record, fitted))
    record = with_estimates(with_reasons(record), graph, dataset, fitted, held_out, defer=defer)
    return record.noting(*_equivalents(record, graph), *_assumed(record, graph), *fragility(record))


def _data_cautions(dataset: Dataset) -> Iterator[str]:
    names = dataset.names
    if dataset.rows < max(FEW_ROWS, FEW_ROWS_A_COLUMN * len(names)):
        yield (
            f"{dataset.rows:,} rows are few for {len(names):,} columns: the tests can miss"
            " latents and edges, and the fit indices are rough."
        )
    alike = np.triu(np.abs(dataset.correlation) > NEAR_COPY, 1)
    if copies := [f"{names[a]} with {names[b]}" for a, b in np.argwhere(alike).tolist()]:
        yield (
            f"Some columns correlate above {NEAR_COPY} ({listed(copies, 4)}). Near copies get a"
            " latent of their own: if they are one measurement, exclude all but one."
        )


def _unplaced(record: Record, graph: Model, dataset: Dataset) -> Iterator[Unplaced]:
    for k, column in enumerate(v for v in record.variables if not v.latent):
        if column.id not in graph.roles:
            closeness = np.abs(dataset.correlation[k])
            closeness[k] = -1
            nearest = int(closeness.argmax())
            yield Unplaced(
                column.name,
                "in no cluster, and too little explained by any latent (highest correlation"
                f" {dataset.correlation[k, nearest]:z.2f}, with {dataset.names[nearest]})",
            )


def _assumed(record: Record, graph: Model) -> Iterator[str]:
    """Domains that no test chose over the triangle among their neighbours."""
    domains = {fact.args[0] for fact in record.facts if fact.live and fact.kind == "domain"}
    thin = [v.name for v in record.variables if v.id in domains and len(graph.neighbours[v.id]) < 4]
    if thin:
        yield (
            f"A latent was assumed above each pair of close facets ({listed(thin)}): edges among"
            " its three neighbours would explain their correlations as well."
        )


def _equivalents(record: Record, graph: Model) -> Iterator[str]:
    """Undirected triangles that a further latent would explain equally well."""
    names = {v.id: v.name for v in record.variables}
    open_pairs = {statement[1:] for statement in graph.statements if statement[0] == "edge"}
    blocks = {tuple(sorted(block)) for own in graph.blocks.values() for block in own}
    triangles = sorted(
        block
        for block in blocks
        if len(block) == 3 and open_pairs.issuperset(combinations(block, 2))
    )
    if not triangles:
        return
    estimated = model_of(record)
    order = {name: k for k, name in enumerate((*estimated.measured, *estimated.latents))}
    place, r = {v: order[names[v]] for v in graph.roles}, implied_covariance(estimated)
    for triangle in triangles:
        corners = permutations(place[v] for v in triangle)
        if all(0 < r[a, b] * r[a, c] / r[b, c] <= 1 for a, b, c in corners):
            below = listed([name for v, name in names.items() if v in triangle])
            yield (
                f"One more latent above {below} would explain"
                " their correlations as well as the edges among them do."
            )
