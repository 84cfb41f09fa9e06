"""Measure false objections, the level of the held-out chi-square, and the coverage of effects."""

import argparse
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

import latentry
from latentry.engine.methods.simulation.drawing import draw_population, draw_table
from latentry.engine.methods.simulation.models import MODELS, define
from latentry.engine.methods.simulation.scoring import score
from latentry.engine.model.lavaan_defaults import Hypothesis
from latentry.engine.model.lavaan_syntax import Row, written
from latentry.engine.model.model import Model

MEDIATION = define("t > L1 L2; L1 > L2 4; L2 > 4")


def syntax(truth: Model) -> str:
    """A latent without items is measured by its latents."""
    measured = {a for a, b in truth.edges if a in truth.latents and b not in truth.latents}
    rows = [
        Row(a, "=~", b)
        if a in truth.latents and (b not in truth.latents or a not in measured)
        else Row(b, "~", a)
        for a, b in truth.edges
    ]
    rows += [replace(row, value=0.0) for row in Hypothesis(rows).added_covariances()]
    return "\n".join(written(rows))


def objections(seeds: range) -> Iterator[dict[str, object]]:
    for name in ("measurement", "hierarchy", "non-gaussian"):
        for protocol in ("survey", "likert"):
            for rows in (300, 2000):
                runs = (
                    latentry.check(syntax(truth), table, compare=False)
                    for table, truth in (latentry.simulate(name, rows, protocol, s) for s in seeds)
                )
                quiet = np.mean([not run.objections for run in runs])
                yield {"model": name, "protocol": protocol, "rows": rows, "no objection": quiet}


def held_out(seeds: range) -> Iterator[dict[str, object]]:
    for protocol in ("survey", "likert"):
        rejected = []
        for seed in seeds:
            table, truth = latentry.simulate(MODELS["chain"], 2000, protocol, seed)
            run = latentry.discover(table, holdout=0.5, seed=seed)
            if (
                score(run.edges, truth).adjacency_f1 == 1
                and run.fit
                and run.fit.p_value is not None
            ):
                rejected.append(run.fit.p_value < 0.05)
        yield {"protocol": protocol, "found": len(rejected), "rejected at 5%": np.mean(rejected)}


def coverage(seeds: range) -> Iterator[dict[str, object]]:
    for protocol, noise in (
        ("survey", "gaussian"),
        ("survey", "exponential"),
        ("survey", "uniform"),
    ):
        held = []
        for rng in map(np.random.default_rng, seeds):
            truth = replace(MEDIATION, non_gaussian=frozenset(MEDIATION.roles))
            population = draw_population(truth, protocol, rng)
            table = draw_table(population, 1000, rng, noise)
            found = latentry.check(syntax(truth), table, compare=False).effect("t", "L2")
            t, outcome, marker = (
                population.mixing[population.names.index(v)] for v in ("t", "L2", "x5")
            )
            total = t @ outcome * np.sign(outcome @ marker)
            held.append((found.total.low or 0) <= total <= (found.total.high or 0))
        yield {"protocol": protocol, "noise": noise, "covered": np.mean(held)}


def main() -> None:
    parts = {"objections": objections, "held-out": held_out, "coverage": coverage}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--draws", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=0)
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.draws)
    print(pd.DataFrame(parts[args.part](seeds)).round(3).to_string(index=False))


if __name__ == "__main__":
    main()
