"""Fit a record's model, and give it every number that a finished run reports."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations

import numpy as np

from latentry.engine.data.dataset import Dataset
from latentry.engine.methods.sampling import sampling_of
from latentry.engine.model.model import Model
from latentry.engine.model.scales import scale_of
from latentry.engine.stats.estimates import Estimates
from latentry.engine.stats.fitting import Fitted
from latentry.engine.stats.omega import Sums
from latentry.engine.stats.sample import Sample
from latentry.engine.stats.solving import estimate
from latentry.store.record import Correlation, Covariance, Edge, Record, Variable
from latentry.text import listed

BAD_RMSEA, BAD_CFI = 0.08, 0.90
MOST_RESIDUALS = 10
MOST_CORRELATED = 40  # latents; beyond that, only the broad factors' correlations are kept


def sample_for(model: Model, ids: list[str], dataset: Dataset) -> Sample:
    """`ids` are those of the data's columns, in order."""
    places = dict(sorted((v, k) for k, v in enumerate(ids) if v in model.roles))
    return Sample.of(dataset, places, model)


def with_estimates(
    record: Record,
    graph: Model,
    dataset: Dataset,
    previous: Fitted | None = None,
    held_out: Dataset | None = None,
    *,
    defer: bool = False,
) -> Record:
    """The model names variables by their ids. `previous` is a fit to start from."""
    ids = [v.id for v in record.variables if not v.latent]
    found = estimate(graph, sample_for(graph, ids, dataset), previous)
    if held_out is None:
        return reported(record, found, defer=defer)
    note = (
        f"The graph was found on {dataset.rows:,} rows. Its estimates and fit are those of the"
        f" other {held_out.rows:,}, which were held out."
    )
    record = replace(record.noting(note), other_fits={"rows searched": found.fit})
    found = estimate(graph, sample_for(graph, ids, held_out), previous)
    return reported(record, found, defer=defer)


def reported(
    record: Record, found: Estimates, *, by_name: bool = False, defer: bool = False
) -> Record:
    """The estimates concern the variables by their ids, or `by_name`."""
    ids = {v.name: v.name if by_name else v.id for v in record.variables}
    names = {node: name for name, node in ids.items()}
    model = found.layout.model
    along = found.edge_correlations

    def edge_of(edge: Edge) -> Edge:
        pair = ids[edge.source], ids[edge.target]
        if pair not in found.paths:
            edge, pair = replace(edge, source=edge.target, target=edge.source), pair[::-1]
        return replace(
            edge,
            estimate=found.paths[pair][0],
            standard_error=found.paths[pair][1],
            correlation=along[pair][0],
            correlation_error=along[pair][1],
            rotates=pair in found.redundancy.links,
        )

    def covariance_of(link: Covariance) -> Covariance:
        a, b = ids[link.source], ids[link.target]
        known = found.covariances.get((a, b)) or found.covariances.get((b, a))
        return replace(link, estimate=known[0], standard_error=known[1]) if known else link

    factors = {ids[name]: [ids[v] for v in own] for name, own in record.factors.items()}
    few = model.latents if len(model.latents) <= MOST_CORRELATED else [*factors][:MOST_CORRELATED]
    pairs = list(combinations([v for v in names if v in few], 2))
    record = replace(
        record,
        edges=tuple(map(edge_of, record.edges)),
        covariances=tuple(map(covariance_of, record.covariances)),
        variables=tuple(_variables(record, found, ids, factors)),
        fit=found.fit,
        latent_correlations=tuple(
            Correlation(names[a], names[b], *estimated)
            for (a, b), estimated in zip(pairs, found.correlations_of(pairs), strict=True)
        ),
        residuals=tuple(_largest_residuals(found, names)),
        sampling=sampling_of(found, names, defer=defer),
        spare=tuple((names[a], names[b]) for a, b in (*found.redundancy.spare, *found.held)),
    )
    return record.noting(*_cautions(record, found, names))


def _variables(
    record: Record, found: Estimates, ids: Mapping[str, str], factors: Mapping[str, list[str]]
) -> Iterator[Variable]:
    sample, model, index = found.sample, found.layout.model, found.layout.index
    units = np.ones(len(sample.columns)) if sample.deviations is None else sample.deviations
    sums = Sums(found.correlations, units, sample.values, sample.ordinal)
    for v in record.variables:
        node = ids[v.name]
        shares: list[float] = []
        if v.latent and (scale := scale_of(model, node, factors.get(node))):
            sets = [[index[each] for each in scale.latents], [index[node]]]
            shares = sums.shares(
                found.places(scale.columns), index[node], *sets[: 1 + scale.shared]
            )
        omega, hierarchical, *_ = *shares, None, None
        yield replace(
            v,
            residual=found.residuals.get(node),
            reliability=found.reliabilities.get(node),
            omega=omega,
            omega_hierarchical=hierarchical,
        )


def _largest_residuals(found: Estimates, names: Mapping[str, str]) -> Iterator[Correlation]:
    columns, place = found.sample.columns, {v: k for k, v in enumerate(names)}
    first, second = np.triu_indices(len(columns), 1)
    residuals = found.residual_correlations[first, second]
    for k in np.argsort(-np.abs(residuals), kind="stable")[:MOST_RESIDUALS]:
        a, b = sorted((columns[first[k]], columns[second[k]]), key=place.__getitem__)
        yield Correlation(names[a], names[b], float(residuals[k]))


def _cautions(record: Record, found: Estimates, names: Mapping[str, str]) -> Iterator[str]:
    fit, variables = found.fit, record.variables
    if not found.converged:
        yield "The estimates did not converge: do not rely on them."
    if bounded := [name for node, name in names.items() if node in found.bounded]:
        yield f"The residual variance of {listed(bounded)} would be negative, and is fixed at 0."
    if held := [f"{names[a]} with {names[b]}" for a, b in found.held]:
        yield f"The covariance of {listed(held)} would be impossibly large, so it is held fixed."
    if improper := [v.name for v in variables if v.residual is not None and v.residual < 0]:
        yield f"An improper solution: the residual variance is negative for {listed(improper)}."
    beyond = [c for c in record.covariances if c.estimate is None or abs(c.estimate) > 1]
    if ends := [f"{c.source} with {c.target}" for c in beyond]:
        yield f"An improper solution: no correlation gives the covariance of {listed(ends)}."
    if rotating := sorted({e.source for e in record.edges if e.rotates}):
        yield f"Other estimates for some edges of {listed(rotating)} would fit exactly as well."
    vague = [e for e in record.edges if e.standard_error is None and not e.rotates]
    if ends := [f"{e.source} to {e.target}" for e in vague]:
        yield f"The data cannot fix these estimates: {listed(ends)}."
    if fit.estimator != "WLSMV" and any(
        v.ordinal and v.residual not in (None, 1) for v in variables
    ):
        yield "The estimates and fit take the ordinal columns for plain numbers."
    if fit.cfi is None:
        yield (
            "With so few rows for the columns, there is no chi-square, p-value, CFI, TLI or RMSEA,"
            " and chance inflates the SRMR."
        )
    elif fit.rmsea is not None and (fit.rmsea > BAD_RMSEA or fit.cfi < BAD_CFI):
        yield (
            f"The model fits badly (RMSEA {fit.rmsea:.3f}, CFI {fit.cfi:.3f}):"
            " read the structure as an approximation."
        )
