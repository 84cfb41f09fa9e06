"""Which constants of `rules/levels.toml` decide anything.

Each is set to a quarter and to four times its value, until the graph of some table changes.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from misfit import DESIGNS, draw

import latentry
from latentry.engine.methods.simulation.models import define
from latentry.engine.runtime.rulebook import load_rulebook

FACTORS = (4, 0.25)
MISFITTING = ("tests-14", "symptoms-21", "traits-25")
SIMULATED = (("hierarchy", 1000, "survey"), ("diamond", 2000, "likert"), ("tree", 500, "paper"))
BEYOND = {
    "bifactor": "L1 > a b c d e f g h i; L2 > a b c; L3 > d e f; L4 > g h i",
    "thin": "L1 > L2 L3 1; L2 > 2; L3 > 2",
}


def tables(seed: int) -> Iterator[tuple[str, pd.DataFrame]]:
    for name in MISFITTING:
        yield name, draw(DESIGNS[name], np.random.default_rng(seed))[0]
    for name, rows, protocol in SIMULATED:
        yield name, latentry.simulate(name, rows, protocol, seed)[0]
    for name, clauses in BEYOND.items():
        yield name, latentry.simulate(define(clauses, "L1 L2 L3"), 5000, "survey", seed)[0]


def outcome(table: pd.DataFrame, folder: str | None = None) -> object:
    result = latentry.discover(table, rules=folder)
    links = [(e.source, e.target, e.directed) for e in result.edges]
    return links, [(c.source, c.target) for c in result.covariances], result.factors


def main() -> None:
    constants = load_rulebook().constants
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(constants))
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    corpus = [(name, table, outcome(table)) for name, table in tables(arguments.seed)]

    def changes(constant: str, folder: str) -> Iterator[str]:
        for name, table, usual in corpus:
            for factor in FACTORS:
                value = constants[constant] * factor
                text = f'[constants.{constant}]\nvalue = {value}\nwhy = "An ablation."\n'
                Path(folder, "levels.toml").write_text(text, encoding="utf-8")
                if outcome(table, folder) != usual:
                    yield f"changes {name} at {value:g}"

    with TemporaryDirectory() as folder:
        for constant in arguments.names:
            print(constant, next(changes(constant, folder), "changes nothing"), flush=True)


if __name__ == "__main__":
    main()
