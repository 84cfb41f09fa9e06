"""Measure how often `discover` directs an edge from ordinal items, rightly and wrongly.

A causes B, and each has four items. The latents are Gaussian or one of them is skewed, and the
items are answered in each of several ways.
"""

import argparse
import zlib
from collections.abc import Callable

import numpy as np
import pandas as pd

import latentry
from latentry.engine.data.dataset import Array

Rng = np.random.Generator
COLUMNS = [f"{latent}{k}" for latent in "ab" for k in range(4)]
FLOOR = np.repeat([0, 1.2], 4)  # B's items are rarely endorsed, which sets the two ends apart
KEYS = np.array([1, 1, 1, 1, -1, -1, 1, 1])
FIVE = (-1.3, -0.5, 0.3, 1.1)


def skewed(rng: Rng, *shape: int) -> Array:
    return rng.exponential(size=shape) - 1


def cut(items: Array, rng: Rng, thresholds: tuple[float, ...] = FIVE) -> Array:
    return 1.0 + np.digitize(items + rng.normal(0, 0.3, len(COLUMNS)), thresholds)


def replacing(share: float, rows: Callable[[Rng, int], Array]) -> Callable[[Array, Rng], Array]:
    def answer(items: Array, rng: Rng) -> Array:
        table, count = cut(items - FLOOR, rng), int(share * len(items))
        table[:count] = rows(rng, count)
        return table

    return answer


WAYS: dict[str, Callable[[Array, Rng], Array]] = {
    "five answers": cut,
    "three answers": lambda x, rng: cut(x, rng, (-0.6, 0.6)),
    "eleven answers": lambda x, rng: cut(x, rng, tuple(np.linspace(-2, 2, 10))),
    "half continuous": lambda x, rng: np.where(np.arange(8) % 2, x, cut(x, rng)),
    "20% missing": lambda x, rng: np.where(rng.random(x.shape) < 0.2, np.nan, cut(x, rng)),
    "floor": lambda x, rng: cut(x - FLOOR, rng),
    "skewed item noise": lambda x, rng: cut(x + 0.7 * skewed(rng, *x.shape) - FLOOR, rng),
    "extreme style": lambda x, rng: cut((x - FLOOR) * rng.lognormal(0, 0.3, (len(x), 1)), rng),
    "agreeable style": lambda x, rng: cut(x * KEYS + 0.3 * skewed(rng, len(x), 1), rng),
    "7% careless": replacing(0.07, lambda rng, rows: rng.integers(1, 6, (rows, 8)).astype(float)),
    "2% straight-liners": replacing(0.02, lambda rng, rows: rng.choice([1.0, 5.0], (rows, 1))),
}


def arrow(way: str, source: str, rows: int, seed: int) -> str:
    rng = np.random.default_rng([seed, zlib.crc32(f"{way} {source}".encode())])
    a, noise = (
        skewed(rng, rows) if source == end else rng.standard_normal(rows)
        for end in ("cause", "effect")
    )
    weight, loadings = rng.uniform(0.5, 0.75), rng.uniform(0.65, 0.85, len(COLUMNS))
    latents = np.column_stack([a, weight * a + np.sqrt(1 - weight**2) * noise]).repeat(4, axis=1)
    items = latents * loadings + np.sqrt(1 - loadings**2) * rng.standard_normal(latents.shape)
    edges = latentry.discover(pd.DataFrame(WAYS[way](items, rng), columns=COLUMNS)).edges
    letter = {e.source: e.target[0] for e in edges if e.target in COLUMNS}
    drawn = {
        letter.get(e.source, "?") + letter[e.target]
        for e in edges
        if e.directed and e.target in letter
    }
    if drawn <= {"ab"}:
        return "right" if drawn else "none"
    return "reversed" if "ba" in drawn else "other"  # as among the pieces of a factor that split


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=50)
    parser.add_argument("--rows", type=int, default=2000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--ways", nargs="+", default=list(WAYS))
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.draws)
    shares = {
        (way, source): pd.Series(arrow(way, source, options.rows, seed) for seed in seeds)
        .value_counts(normalize=True)
        .reindex(["right", "reversed", "other"], fill_value=0)
        for way in options.ways
        for source in ("none", "cause", "effect")
    }
    print(pd.DataFrame(shares).T.rename_axis(["answers", "skewed"]).round(2).to_string())
