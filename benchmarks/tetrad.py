"""Tetrad's FOFC beside `discover`, on the same simulated tables.

python benchmarks/tetrad.py [--rows 5000] [--draws 10] [--first-seed 0] [MODEL ...]

It needs Java 25 and Maven. Both programs are warmed up, and then timed in turn from a table in
memory. FOFC has Tetrad's defaults. It finds clusters only, whereas `discover` also finds the edges
among the latents, directs them and fits the model.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

import pandas as pd

import latentry

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "tests"))

import maven  # noqa: E402

WARM_UPS = 5
Timed = tuple[float, float, list[set[str]]]  # seconds, CPU seconds, clusters


def clusters(arrows: Iterable[tuple[str, str]], columns: pd.Index) -> list[set[str]]:
    items = defaultdict(set)
    for source, target in arrows:
        if target in columns and source not in columns:
            items[source].add(target)
    return list(items.values())


def recovery(found: list[set[str]], true: list[set[str]]) -> float:
    """The mean F1 of each true cluster with the found one that is most like it."""
    return mean(
        max((2 * len(one & other) / (len(one) + len(other)) for other in found), default=0.0)
        for one in true
    )


def discover(table: pd.DataFrame) -> Timed:
    start, cpu = time.perf_counter(), time.process_time()
    edges = latentry.discover(table).edges
    seconds, cpu = time.perf_counter() - start, time.process_time() - cpu
    return seconds, cpu, clusters(((edge.source, edge.target) for edge in edges), table.columns)


def fofc(table: pd.DataFrame, java: subprocess.Popen[str]) -> Timed:
    assert java.stdin and java.stdout
    with TemporaryDirectory() as folder:
        table.to_csv(Path(folder, "table.csv"), index=False)
        with suppress(BrokenPipeError):
            os.write(java.stdin.fileno(), f"{Path(folder, 'table.csv')}\n".encode())
        answer = java.stdout.readline() or sys.exit("Tetrad stopped: it needs Java 25")
    seconds, cpu, found = json.loads(answer)
    return seconds, cpu, list(map(set, found))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("models", nargs="*", default=["measurement", "hierarchy", "random-25"])
    parser.add_argument("--rows", type=int, default=5000)
    parser.add_argument("--draws", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=0)
    given = parser.parse_args()
    scratch = TemporaryDirectory()  # Tetrad would keep its preferences in the user's home
    command = ["java", f"-Djava.util.prefs.userRoot={scratch.name}"]
    command += ["-cp", maven.class_path(maven.TETRAD), HERE / "Clusters.java"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as java:
        methods = {"latentry": discover, "FOFC": lambda table: fofc(table, java)}
        for seed in range(WARM_UPS):
            for method in methods.values():
                method(latentry.simulate("hierarchy", given.rows, seed=seed)[0])
        print("| Model | Columns | Method | Median seconds | Of CPU | Recovery of clusters |")
        print("|---|---|---|---|---|---|")
        for model in given.models:
            trials = defaultdict(list)
            for seed in range(given.first_seed, given.first_seed + given.draws):
                table, truth = latentry.simulate(model, given.rows, seed=seed)
                table = table.sample(frac=1, axis=1, random_state=seed)
                true = clusters(truth.edges, table.columns)
                for name, method in methods.items():
                    seconds, cpu, found = method(table)
                    trials[name].append((table.shape[1], seconds, cpu, recovery(found, true)))
            for name, rows in trials.items():
                columns, times, cpus, recoveries = zip(*rows, strict=True)
                figures = f"{median(times):.2f} | {median(cpus):.2f} | {mean(recoveries):.2f}"
                print(f"| {model} | {median(columns):.0f} | {name} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
