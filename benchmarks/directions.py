"""Count the right and wrong arrows between two variables, where the assumptions hold and where not.

In each scene x causes y, or neither causes the other. `pair` and `lingam` see the two themselves,
and `discover` sees four items of each, which `graded` cuts into five answers.
"""

import argparse
import zlib
from collections.abc import Callable

import numpy as np
import pandas as pd

import latentry
from latentry.engine.data.dataset import Array
from latentry.engine.stats.pairwise import standardised

Random = np.random.Generator
Scene = Callable[[Random, int], tuple[Array, Array]]

NOISES: dict[str, Callable[[Random, int], Array]] = {
    "Gaussian": lambda rng, rows: rng.standard_normal(rows),
    "uniform": lambda rng, rows: rng.uniform(-(3**0.5), 3**0.5, rows),
    "exponential": lambda rng, rows: rng.exponential(size=rows) - 1,
    "Laplace": lambda rng, rows: rng.laplace(size=rows) / 2**0.5,
}


def straight(cause: str = "Gaussian", noise: str = "Gaussian") -> Scene:
    def scene(rng: Random, rows: int) -> tuple[Array, Array]:
        x = NOISES[cause](rng, rows)
        return x, rng.uniform(0.55, 1.1) * x + NOISES[noise](rng, rows)

    return scene


def altered(change: Callable[[Array, Array, Random], tuple[Array, Array]], **kinds: str) -> Scene:
    return lambda rng, rows: change(*straight(**kinds)(rng, rows), rng)


def confounded(hidden: str) -> Scene:
    def scene(rng: Random, rows: int) -> tuple[Array, Array]:
        own = rng.normal(0, rng.uniform(0.5, 1.2, (2, 1)), (2, rows))
        x, y = NOISES[hidden](rng, rows) + own
        return x, y

    return scene


def shifted(share: float, low: float, high: float, both: bool = True) -> Scene:
    def change(x: Array, y: Array, rng: Random) -> tuple[Array, Array]:
        member, (dx, dy) = rng.random(len(x)) < share, rng.uniform(low, high, 2)
        return x + member * dx, y + member * dy * both

    return altered(change)


def some(rng: Random, x: Array, share: float) -> Array:
    return (rng.random(len(x)) < share).astype(float)


HOLDING = {
    f"{cause} cause, {noise} noise": straight(cause, noise)
    for cause, noise in [
        ("exponential", "Gaussian"),
        ("Gaussian", "exponential"),
        ("exponential", "exponential"),
        ("uniform", "uniform"),
        ("Laplace", "Laplace"),
        ("Gaussian", "Gaussian"),
    ]
}
NO_EFFECT = {f"{name} hidden cause": confounded(name) for name in list(NOISES)[1:]}
BENT: dict[str, Scene] = {
    "skewed cause, measured with error": altered(
        lambda x, y, rng: (rng.normal(x, rng.uniform(0.3, 1)), y), cause="exponential"
    ),
    "2% of rows far out in the cause": shifted(0.02, 4, 8, both=False),
    "5% of rows far out in the cause": shifted(0.05, 3, 6, both=False),
    "1% of rows far out in the effect": altered(lambda x, y, rng: (x, y - 8 * some(rng, x, 0.01))),
    "2% of rows far out in both": shifted(0.02, 4, 8),
    "2% of causes ten times too large": altered(
        lambda x, y, rng: (x * (1 + 9 * some(rng, x, 0.02)), y)
    ),
    "a subgroup of a tenth": shifted(0.1, 0.5, 3),
    "two equal groups": shifted(0.5, 0.5, 3),
    "a slope that differs by group": altered(lambda x, y, rng: (x, y + x * some(rng, x, 0.3))),
    "an effect above a threshold": altered(
        lambda x, y, rng: (x, rng.normal(1.5 * np.maximum(x, rng.uniform(-1, 0.5))))
    ),
    "noise in proportion to the effect": altered(
        lambda x, y, rng: (x, (4 + x) * rng.normal(1, 0.2, len(x)))
    ),
    "an effect that is a count": altered(
        lambda x, y, rng: (x, rng.poisson(np.exp(2 + 0.3 * x)).astype(float))
    ),
    "a cause that is often zero": altered(lambda x, y, rng: (np.maximum(x, -0.5), y)),
    "an effect that levels off": altered(lambda x, y, rng: (x, np.tanh(0.6 * y))),
    "an effect with a ceiling": altered(lambda x, y, rng: (x, np.minimum(y, 1))),
    "an effect given in percentiles": altered(
        lambda x, y, rng: (x, np.round(100 * y.argsort().argsort() / len(y)))
    ),
}
SCENES = HOLDING | NO_EFFECT | BENT


def arrows_among_latents(x: Array, y: Array, rng: Random, graded: bool) -> set[str]:
    loadings = rng.uniform(0.65, 0.85, (8, 1))
    items = rng.normal(loadings * standardised(np.repeat([x, y], 4, axis=0)), 0.65)
    if graded:
        items = np.digitize(items + rng.normal(0, 0.3, (8, 1)), [-1.2, -0.4, 0.4, 1.2]) + 1.0
    table = pd.DataFrame(items.T, columns=[f"{v}{k}" for v in "xy" for k in range(4)])
    edges = latentry.discover(table).edges
    stands_for = {e.source: e.target[0] for e in edges if e.target in ("x0", "y0")}
    ends = ((e.source, e.target) for e in edges if e.directed)
    return {stands_for[a] + stands_for[b] for a, b in ends if {a, b} <= stands_for.keys()}


def arrows(method: str, x: Array, y: Array, rng: Random) -> set[str]:
    table = pd.DataFrame({"x": x, "y": y})
    if method == "pair":
        return {"".join(latentry.pair(table, "x", "y").direction or ())} - {""}
    if method == "lingam":
        return {e.source + e.target for e in latentry.lingam(table).edges if e.directed}
    return arrows_among_latents(x, y, rng, method == "graded")


def shares(method: str, name: str, rows: int, seeds: range) -> str:
    right = wrong = 0
    for seed in seeds:
        rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
        drawn, true = arrows(method, *SCENES[name](rng, rows), rng), name not in NO_EFFECT
        right += true and drawn == {"xy"}
        wrong += bool(drawn - {"xy"} if true else drawn)
    return f"{right / len(seeds):.0%}, {wrong / len(seeds):.0%}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", default=["pair", "lingam", "discover", "graded"])
    parser.add_argument("--draws", type=int, default=50)
    parser.add_argument("--rows", type=int, default=2000)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    chosen = range(options.first_seed, options.first_seed + options.draws)
    print("Shares of draws with the right arrow, and with a wrong one\n")
    print("| Scene |", " | ".join(options.methods), "|\n" + "|---" * len(options.methods) + "|---|")
    for scene_name in SCENES:
        cells = (shares(method, scene_name, options.rows, chosen) for method in options.methods)
        print(f"| {scene_name} |", " | ".join(cells), "|", flush=True)
