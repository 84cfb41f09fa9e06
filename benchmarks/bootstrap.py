"""How often a run's graph recurs in fresh samples, and in resamples with and without correction.

python benchmarks/bootstrap.py [--model hierarchy] [--rows 5000] [--populations 5] [--reruns 10]
"""

import argparse

import numpy as np

import latentry
from latentry.engine.data.loading import load
from latentry.engine.data.resampling import resample
from latentry.engine.methods.search import analyse
from latentry.engine.methods.simulation.drawing import draw_population, draw_table
from latentry.engine.methods.simulation.models import named_model
from latentry.engine.views.stability import Stability, sight, tally

LABELS = (
    "Fresh samples of the population",
    "Resamples, tested like samples",
    "Resamples, as `stability` tests them",
)


def compare(model: str, rows: int, reruns: int, seed: int) -> list[Stability]:
    rng = np.random.default_rng(seed)
    population = draw_population(named_model(model, rng), "paper", rng)
    table = draw_table(population, rows, rng)
    result, data = latentry.discover(table), load(table)
    fresh = (load(draw_table(population, rows, rng)) for _ in range(reruns))
    naive = (resample(data, rng) for _ in range(reruns))
    plain = [
        tally(result.record, [sight(result.record, analyse(each, {})) for each in samples], seed)
        for samples in (fresh, naive)
    ]
    return [*plain, result.stability(table, resamples=reruns, seed=seed, workers=1)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="hierarchy")
    parser.add_argument("--rows", type=int, default=5000)
    parser.add_argument("--populations", type=int, default=5)
    parser.add_argument("--reruns", type=int, default=10)
    given = parser.parse_args()
    found = [compare(given.model, given.rows, given.reruns, k) for k in range(given.populations)]
    shares = np.mean([[(s.same_skeleton, s.same_graph) for s in each] for each in found], axis=0)
    print("| Rerun on | Same skeleton | Same graph |\n|---|---|---|")
    for label, (skeleton, graph) in zip(LABELS, shares, strict=True):
        print(f"| {label} | {skeleton:.0%} | {graph:.0%} |")


if __name__ == "__main__":
    main()
