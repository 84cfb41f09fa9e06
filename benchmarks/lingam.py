"""Measure `pair` and `lingam`, and beside them the lingam package's DirectLiNGAM if installed.

Run it as `python -P benchmarks/lingam.py`: without -P, this file would hide that package.
"""

import argparse
import time
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from math import comb

import numpy as np
import pandas as pd

from latentry import lingam, pair
from latentry.engine.data.dataset import Array

Arrows = set[tuple[int, int]]
Method = Callable[[Array], tuple[Arrows, Arrows]]  # the directed edges, and the undirected
Random = np.random.Generator

NOISES: dict[str, Callable[[Random, int], Array]] = {
    "uniform": lambda rng, rows: rng.uniform(-(3**0.5), 3**0.5, rows),
    "laplace": lambda rng, rows: rng.laplace(size=rows) / 2**0.5,
    "exponential": lambda rng, rows: rng.exponential(size=rows) - 1,
    "t5": lambda rng, rows: rng.standard_t(5, rows) * 0.6**0.5,
    "gaussian": lambda rng, rows: rng.standard_normal(rows),
}
MIXED = ("uniform", "laplace", "exponential")
# Columns, rows, arrows, the range of the coefficients' sizes, and the noises.
CELLS = (
    (5, 1_000, 7, (0.5, 1.5), MIXED),
    (10, 500, 15, (0.5, 1.5), MIXED),
    (10, 2_000, 15, (0.5, 1.5), MIXED),
    (10, 2_000, 15, (0.5, 1.5), ("laplace",)),
    (10, 2_000, 15, (0.1, 0.6), MIXED),
    (10, 2_000, 15, (0.5, 1.5), ("gaussian", "uniform")),
    (10, 2_000, 15, (0.5, 1.5), ("gaussian",)),
    (30, 10_000, 45, (0.5, 1.5), MIXED),
    (30, 10_000, 90, (0.3, 0.9), MIXED),
    (30, 10_000, 200, (0.2, 0.6), MIXED),
)


def measure_pair(draws: int, rng: Random) -> pd.DataFrame:
    outcomes = {("x", "y"): "right", ("y", "x"): "reversed", None: "undecided"}
    shares = {}
    for name, noise in NOISES.items():
        counts = dict.fromkeys(outcomes.values(), 0)
        for _ in range(draws):
            x = noise(rng, 2_000)
            table = pd.DataFrame({"x": x, "y": 0.6 * x + 0.8 * noise(rng, 2_000)})
            counts[outcomes[pair(table, "x", "y").direction]] += 1
        shares[name] = pd.Series(counts) / draws
    return pd.DataFrame(shares).T


def draw(
    columns: int,
    rows: int,
    edges: int,
    sizes: tuple[float, float],
    noises: tuple[str, ...],
    rng: Random,
) -> tuple[Array, Arrows]:
    """A random graph with that many edges on average, and its data in shuffled columns."""
    values, arrows, order = np.empty((rows, columns)), set(), rng.permutation(columns).tolist()
    for place, effect in enumerate(order):
        values[:, effect] = NOISES[rng.choice(noises)](rng, rows)
        for cause in order[:place]:
            if rng.random() < edges / comb(columns, 2):
                values[:, effect] += rng.choice([-1, 1]) * rng.uniform(*sizes) * values[:, cause]
                arrows.add((cause, effect))
    return values, arrows


def ours(values: Array) -> tuple[Arrows, Arrows]:
    found: dict[bool, Arrows] = {True: set(), False: set()}
    for edge in lingam(pd.DataFrame(values).add_prefix("x")).edges:
        found[edge.directed].add((int(edge.source[1:]), int(edge.target[1:])))
    return found[True], found[False]


def direct_lingam(values: Array) -> tuple[Arrows, Arrows]:
    matrix = import_module("lingam").DirectLiNGAM().fit(values).adjacency_matrix_
    return {(cause, effect) for effect, cause in np.argwhere(matrix).tolist()}, set()


def scored(method: Method, values: Array, truth: Arrows) -> dict[str, float]:
    """`errors` counts the pairs that are missing, extra, reversed or undirected."""
    start = time.perf_counter()
    arrows, undirected = method(values)
    seconds = time.perf_counter() - start
    return {
        "errors": len({frozenset(edge) for edge in (arrows ^ truth) | undirected}),
        "reversed": sum(arrow[::-1] in truth for arrow in arrows),
        "undirected": len(undirected),
        "arrows": len(arrows),
        "seconds": seconds,
    }


def measure_lingam(draws: int, rng: Random) -> pd.DataFrame:
    methods: dict[str, Method] = {"latentry": ours}
    if find_spec("lingam"):
        methods["DirectLiNGAM"] = direct_lingam
    for method in methods.values():
        method(rng.uniform(size=(100, 3)))  # so that no import is timed
    records = []
    for columns, rows, edges, sizes, noises in CELLS:
        kinds = "mixed" if noises == MIXED else "/".join(noises)
        cell = f"{columns} x {rows}, {edges}, {sizes}, {kinds}"
        for _ in range(draws if columns <= 10 else max(draws // 6, 1)):
            values, truth = draw(columns, rows, edges, sizes, noises, rng)
            for name, method in methods.items():
                records.append({"cell": cell, "method": name, **scored(method, values, truth)})
    return pd.DataFrame(records).groupby(["cell", "method"], sort=False).mean()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    random = np.random.default_rng(options.seed)
    print(measure_pair(10 * options.draws, random).round(3).to_string(), end="\n\n")
    print(measure_lingam(options.draws, random).round(2).to_string())
