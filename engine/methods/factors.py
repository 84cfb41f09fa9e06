"""The columns under each latent that the rules marked as a broad factor."""

from __future__ import annotations

import numpy as np

from latentry.engine.stats.fitting import Fitted
from latentry.store.record import Record


def broad_factors(record: Record, fitted: Fitted) -> dict[str, list[str]]:
    """A column counts where its loadings weigh most. A facet counts with its factor, and any other
    latent with the factor that it is closest to."""
    live = [fact for fact in record.facts if fact.live and fitted.index.keys() >= set(fact.args)]
    marked = {kind: {f.args[0] for f in live if f.kind == kind} for kind in ("broad", "method")}
    above = {fact.args[0]: fact.args[1] for fact in live if fact.kind == "facet"}
    if not (broad := [v for v in record.variables if v.id in marked["broad"]]):
        return {}
    model, index, covariance = fitted.model, fitted.index, fitted.solution.covariance
    scale = np.sqrt(np.abs(covariance.diagonal())) + 1e-300
    at = [index[v.id] for v in broad]
    closeness = np.abs(covariance[:, at]) / np.outer(scale, scale[at])

    def factor_of(latent: str) -> int:
        while latent in above and latent not in marked["broad"]:
            latent = above[latent]
        return int(closeness[index[latent]].argmax())

    weights = np.zeros((len(index), len(broad)))
    for pair, value in zip(model.dag, fitted.solution.coefficients, strict=True):
        for latent, column in (pair, pair[::-1]):
            kinds = model.roles[latent] == "latent", model.roles[column] == "latent"
            if kinds == (True, False) and latent not in marked["method"]:
                size = abs(value) * scale[index[pair[0]]] / scale[index[pair[1]]]
                weights[index[column], factor_of(latent)] += size**2
    # One column is no scale: it counts with its next factor, if it has one.
    lone = np.bincount(weights[weights.any(axis=1)].argmax(axis=1), minlength=len(broad)) < 2
    weights[np.ix_(weights[:, ~lone].any(axis=1), lone)] = 0
    found: dict[str, list[str]] = {v.name: [] for v in broad}
    for v in record.variables:
        if not v.latent and v.role != "cause" and v.id in index and weights[index[v.id]].any():
            found[broad[weights[index[v.id]].argmax()].name].append(v.name)
    return {name: columns for name, columns in found.items() if columns}
