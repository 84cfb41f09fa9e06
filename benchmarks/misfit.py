"""Survey-like tables whose factors are known, but which no simple factor model fits exactly.

python benchmarks/misfit.py [--draws 3] [--first-seed 0] [DESIGN ...]
"""

import argparse
import time
from collections.abc import Iterable
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd

import latentry
from latentry.engine.data.dataset import Array
from latentry.engine.methods.simulation.scoring import f1
from latentry.store.record import Edge


@dataclass(frozen=True)
class Design:
    sizes: tuple[int, ...]  # items of each factor
    rows: int
    loadings: tuple[float, float] = (0.5, 0.8)
    correlations: tuple[float, float] = (0.1, 0.5)  # between factors
    facets: int = 0  # in each factor
    facet_loading: float = 0.4
    cross_loading: float = 0.05  # the deviation of every item's loadings on the other factors
    complex_share: float = 0.0  # of items with a second loading of 0.25 to 0.4
    correlated_share: float = 0.0  # of items whose error correlates with another's
    minor_variance: float = 0.03  # from many small factors (Tucker, Koopman and Linn, 1969)
    acquiescence: float = 0.0  # every item's loading on a tendency to agree
    reversed_share: float = 0.0
    points: int = 0  # of the answer scale; 0 for continuous scores
    missing: float = 0.0


DESIGNS = {
    "tests-9": Design((3, 3, 3), 300, (0.55, 0.85), (0.3, 0.6), complex_share=0.12),
    "tests-14": Design((4, 4, 3, 3), 350, (0.55, 0.85), (0.3, 0.55), complex_share=0.15),
    "tests-24": Design((4, 5, 4, 6, 5), 200, (0.5, 0.85), (0.35, 0.6), complex_share=0.2),
    "ability-16": Design((4,) * 4, 1500, (0.55, 0.85), (0.45, 0.7), points=2, missing=0.05),
    "parcels-30": Design((2, 2, 2, 4, 3, 5, 3, 3, 3, 3), 600, (0.7, 0.9), correlated_share=0.15),
    "symptoms-21": Design(
        (7, 7, 7), 3000, (0.6, 0.85), (0.55, 0.75), correlated_share=0.3, points=4
    ),
    "traits-25": Design(
        (5,) * 5, 2800, (0.45, 0.75), (0.0, 0.35), cross_loading=0.09, complex_share=0.15,
        correlated_share=0.15, acquiescence=0.15, reversed_share=0.35, points=6, missing=0.01,
    ),
    "traits-50": Design(
        (10,) * 5, 20000, (0.4, 0.75), (0.0, 0.3), cross_loading=0.08, complex_share=0.12,
        correlated_share=0.3, acquiescence=0.15, reversed_share=0.4, points=5,
    ),
    "aspects-30": Design(
        (6,) * 5, 1000, (0.45, 0.75), (0.0, 0.55), facets=2, cross_loading=0.1, complex_share=0.25,
    ),
    "close-aspects-28": Design(
        (7,) * 4, 2000, (0.55, 0.8), (0.4, 0.75), facets=2, facet_loading=0.35,
        correlated_share=0.15,
    ),
    "moods-20": Design(
        (10, 10), 3000, (0.5, 0.85), (0.0, 0.5), facets=3, facet_loading=0.45, cross_loading=0.15,
        correlated_share=0.3, acquiescence=0.2, reversed_share=0.4, points=4,
    ),
    "scales-25": Design(
        (6, 3, 6, 6, 4), 1400, (0.45, 0.88), (0.3, 0.8), facets=2, facet_loading=0.25,
        complex_share=0.1, correlated_share=0.3, points=7,
    ),
    "uneven-40": Design(
        (8,) * 5, 1200, (0.3, 0.8), (0.45, 0.75), facets=3, facet_loading=0.35,
        correlated_share=0.3,
    ),
    "yes-no-48": Design(
        (24, 24), 3500, (0.3, 0.7), (0.0, 0.25), facets=3, facet_loading=0.3, cross_loading=0.1,
        correlated_share=0.15, reversed_share=0.2, points=2, missing=0.02,
    ),
    "facets-60": Design(
        (12,) * 5, 1000, (0.45, 0.7), (0.05, 0.35), facets=3, cross_loading=0.07,
        acquiescence=0.12, reversed_share=0.5, points=5,
    ),
    "facets-135": Design(
        (30, 30, 25, 25, 25), 4000, (0.3, 0.65), (0.0, 0.3), facets=5, facet_loading=0.5,
        cross_loading=0.08, complex_share=0.1, acquiescence=0.12, reversed_share=0.4, points=6,
    ),
}  # fmt: skip


def draw(design: Design, rng: np.random.Generator) -> tuple[pd.DataFrame, list[set[str]]]:
    """A table with its columns shuffled, and the items of each factor."""
    factor_of = np.repeat(np.arange(len(design.sizes)), design.sizes)
    items = len(factor_of)
    common = _common_loadings(design, factor_of, rng)
    common *= np.where(rng.random(items) < design.reversed_share, -1, 1)[:, None]
    common = np.column_stack([common, np.full(items, design.acquiescence)])
    common /= np.maximum(1, np.linalg.norm(common, axis=1, keepdims=True) / 0.95)
    unique = np.sqrt(1 - (common**2).sum(axis=1))
    values = rng.standard_normal((design.rows, common.shape[1])) @ common.T
    values += unique * rng.standard_normal(values.shape)
    if design.points:
        cuts = np.linspace(-1.8, 1.8, design.points + 1)[1:-1]
        for column in values.T:
            column[:] = 1 + np.searchsorted(cuts + rng.normal(scale=0.45), column)
    values[rng.random(values.shape) < design.missing] = np.nan
    names = np.array([f"q{k + 1}" for k in range(items)])
    order = rng.permutation(items)
    factors = [set(names[factor_of[order] == k].tolist()) for k in range(len(design.sizes))]
    return pd.DataFrame(values[:, order], columns=names), factors


def _common_loadings(design: Design, factor_of: np.ndarray, rng: np.random.Generator) -> Array:
    """Items by independent sources: factors, facets, shared errors and minor factors."""
    items, factors = len(factor_of), len(design.sizes)
    every = np.arange(items)
    pattern = rng.normal(scale=design.cross_loading, size=(items, factors))
    pattern[every, factor_of] = rng.uniform(*design.loadings, items)
    for item in np.flatnonzero(rng.random(items) < design.complex_share):
        other = (factor_of[item] + rng.integers(1, factors)) % factors
        pattern[item, factor_of[item]] *= 0.85
        pattern[item, other] = min(rng.uniform(0.25, 0.4), 0.7 * pattern[item, factor_of[item]])
    upper = np.triu(rng.uniform(*design.correlations, (factors, factors)), 1)
    eigenvalues, eigenvectors = np.linalg.eigh(upper + upper.T + np.eye(factors))
    parts = [pattern @ (eigenvectors * np.sqrt(eigenvalues.clip(0.1)))]
    if design.facets:
        facet_of = factor_of * design.facets + every % design.facets
        strength = design.facet_loading * rng.uniform(0.7, 1.3, (items, 1))
        parts.append(strength * np.eye(factors * design.facets)[facet_of])
    for _ in range(round(design.correlated_share * items / 2)):
        alike = factor_of == rng.integers(factors) if rng.random() < 0.75 else every >= 0
        pair = rng.choice(every[alike], 2, replace=False)
        parts.append(rng.uniform(0.25, 0.45) * np.isin(every, pair)[:, None])
    minor = rng.standard_normal((items, 30)) * 0.9 ** np.arange(30)
    parts.append(minor / np.linalg.norm(minor, axis=1, keepdims=True) * design.minor_variance**0.5)
    return np.hstack(parts)


def recovery(edges: Iterable[Edge], factors: list[set[str]]) -> float:
    """The mean, over the true factors, of the F1 of the group of items that matches it best.

    An item counts under its strongest parent only. A latent offers three groups: its own items,
    all the items connected to it, and those less its largest branch, which leads to other factors.
    """
    items = set().union(*factors)
    graph, placed = nx.Graph(), set()
    for edge in sorted(edges, key=lambda edge: -abs(edge.estimate or 0)):
        if edge.target not in placed:
            graph.add_edge(edge.source, edge.target)
            placed |= {edge.target} & items
    groups: list[set[str]] = [set()]
    for latent in set(graph) - items:
        rest = nx.restricted_view(graph, [latent], [])
        branches = [nx.node_connected_component(rest, near) & items for near in graph[latent]]
        reach = set().union(*branches)
        groups += [items.intersection(graph[latent]), reach, reach - max(branches, key=len)]
    return float(np.mean([max(f1(group, factor) for group in groups) for factor in factors]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("designs", nargs="*", default=list(DESIGNS), help=", ".join(DESIGNS))
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    results = []
    for name in options.designs:
        for seed in range(options.first_seed, options.first_seed + options.draws):
            table, factors = draw(DESIGNS[name], np.random.default_rng(seed))
            start = time.perf_counter()
            edges = latentry.discover(table).edges
            seconds = time.perf_counter() - start
            latents = {end for edge in edges for end in (edge.source, edge.target)} - set(table)
            results.append((name, recovery(edges, factors), len(latents), len(factors), seconds))
    frame = pd.DataFrame(results, columns=["design", "recovery", "latents", "factors", "seconds"])
    print(frame.groupby("design", sort=False).mean().round(3).to_string())
    print(f"mean recovery {frame.recovery.mean():.3f}")


if __name__ == "__main__":
    main()
