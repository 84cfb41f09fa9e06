"""Measure how often `discover` puts a further latent between three, rightly and wrongly."""

import argparse
import zlib
from collections.abc import Callable

import numpy as np
import pandas as pd

import latentry
from latentry.engine.data.dataset import Array

Rng = np.random.Generator
Scene = Callable[[Rng, Array, Array], Array]  # from four Gaussian noises and four skewed ones


def effect(rng: Rng, cause: Array, noise: Array) -> Array:
    weight = rng.uniform(0.6, 0.8)
    return weight * cause / cause.std() + np.sqrt(1 - weight**2) * noise / noise.std()


def star(rng: Rng, centre: Array, noises: Array) -> Array:
    return np.array([effect(rng, centre, noise) for noise in noises[-3:]])


def through(rng: Rng, noises: Array) -> Array:
    """The first causes the centre, which causes the other two."""
    return np.array([noises[0], *star(rng, effect(rng, noises[0], noises[1]), noises)[1:]])


def triangle(rng: Rng, noises: Array, curve: float = 0.0, fan: float = 0.0) -> Array:
    a = noises[0]
    b = effect(rng, a + curve * a**2, noises[1])
    spread = np.exp(fan * np.tanh(b))
    return np.array([a, b, effect(rng, a + rng.uniform(0.7, 1.4) * b, noises[2] * spread)])


def straight_liners(rng: Rng, latents: Array) -> Array:
    count = latents.shape[1] // 50
    latents[:, :count] = rng.choice([-4, 4], count)
    return latents


SCENES: dict[str, Scene] = {
    "star, all skewed": lambda rng, _, skewed: star(rng, skewed[0], skewed),
    "star, centre skewed": lambda rng, normal, skewed: star(rng, skewed[0], normal),
    "star with a cause, all skewed": lambda rng, _, skewed: through(rng, skewed),
    "star, Gaussian": lambda rng, normal, _: star(rng, normal[0], normal),
    "triangle, all skewed": lambda rng, _, skewed: triangle(rng, skewed),
    "triangle, Gaussian, curved": lambda rng, normal, _: triangle(rng, normal, curve=0.2),
    "triangle, skewed, curved": lambda rng, _, skewed: triangle(rng, skewed, curve=0.1),
    "triangle, Gaussian, fanning": lambda rng, normal, _: triangle(rng, normal, fan=0.4),
    "triangle, skewed, fanning": lambda rng, _, skewed: triangle(rng, skewed, fan=0.3),
    "triangle, shared scale": lambda rng, normal, _: (
        triangle(rng, normal) * np.exp(0.3 * normal[3])
    ),
    "triangle, 2% extreme rows": lambda rng, normal, _: straight_liners(rng, triangle(rng, normal)),
    "triangle, subgroup": lambda rng, normal, _: (
        triangle(rng, normal) + rng.uniform(0.5, 2.2, (3, 1)) * (normal[3] > 0.85)
    ),
}


def gains_a_latent(scene: str, rows: int, seed: int, likert: bool) -> bool:
    rng = np.random.default_rng([seed, zlib.crc32(scene.encode())])
    noises = rng.standard_normal((4, rows)), rng.exponential(size=(4, rows)) - 1
    latents = SCENES[scene](rng, *noises).repeat(4, axis=0)
    items = np.array([effect(rng, latent, rng.standard_normal(rows)) for latent in latents]).T
    items = 1.0 + np.digitize(items, [-1.3, -0.5, 0.3, 1.1]) if likert else items
    result = latentry.discover(pd.DataFrame(items).add_prefix("x"))
    return any(f.rule.startswith("thin-") and not f.blocked for f in result.record.firings)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=50)
    parser.add_argument("--rows", type=int, default=5000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--likert", action="store_true", help="cut the items into five answers")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.draws)
    for name in SCENES:
        gains = [gains_a_latent(name, options.rows, seed, options.likert) for seed in seeds]
        print(f"{name:32}{np.mean(gains):.2f}", flush=True)
