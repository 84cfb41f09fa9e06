"""Median time and peak memory of the commands and the Python API, beside their targets.

python benchmarks/speed.py [--neo4j] [--repeats 5] [--quick] [CASE ...]

It needs Linux and the `test` extra. If causal-learn is installed, `api` also times its RLCD.
Every measurement is a fresh process. This one imports no numpy, because a child's peak memory
is never reported as less than its parent's.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, TemporaryFile, mkdtemp
from typing import Any

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "tests"))

from neo4j_server import Server, free_port  # noqa: E402

LATENTRY = sys.executable, "-c", "from latentry.cli.main import main; raise SystemExit(main())"
AUDIT = "MATCH (a:Variable {run: $run})-[e:CAUSES]->(b) RETURN a.name, b.name, e.rule"
SPLIT = ("reading", "oracles", "matching", "storing", "other")
Figures = dict[str, float]


def process(*command: str) -> tuple[str, Figures]:
    """Its output, its seconds, and the peak megabytes of it or of its largest child."""
    with TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=output, stderr=errors)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if child.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{errors.read()}")
        return output.read(), {"seconds": seconds, "peak": usage.ru_maxrss * 1024 / 1e6}


def workload(name: str, **keywords: Any) -> Any:
    script = str(HERE / "workloads.py")
    output, used = process(sys.executable, script, name, json.dumps(keywords))
    found = json.loads(output.splitlines()[-1])
    return used | found if isinstance(found, dict) else found


def row(work: str, store: str, figures: Figures, target: str = "", note: str = "") -> None:
    times = [f"{figures[key]:.2f}" if key in figures else "" for key in ("seconds", *SPLIT)]
    peak = f"{figures['peak']:,.0f}" if "peak" in figures else ""
    print("|", " | ".join([work, store, *times, peak, target, note]), "|", flush=True)


@dataclass
class Bench:
    folder: Path
    repeats: int
    with_neo4j: bool
    quick: bool

    def size(self, full: int) -> int:
        return full // 20 if self.quick else full

    @contextmanager
    def empty_store(self, kind: str) -> Iterator[str | None]:
        with ExitStack() as held:
            if kind == "Neo4j":
                yield held.enter_context(Server(free_port())).address
            else:
                yield None if kind == "temporary" else f"{mkdtemp(dir=self.folder)}/store"

    def stores(self, *others: str) -> Iterator[tuple[str, Any]]:
        """Each kind of store in turn, new and empty."""
        for kind in (*others, "embedded", *["Neo4j"] * self.with_neo4j):
            with self.empty_store(kind) as db:
                yield kind, db

    def file(self, model: str, rows: int, suffix: str, protocol: str = "paper") -> str:
        path = self.folder / f"{model}-{rows}-{protocol}.{suffix}"
        if not path.exists():
            workload("write", model=model, rows=rows, path=str(path), protocol=protocol)
        return str(path)

    @cached_property
    def csv(self) -> str:
        return self.file("hierarchy", 5000, "csv")

    def command(self, *words: str, repeats: int | None = None) -> Figures:
        trials = [process(*LATENTRY, *words)[1] for _ in range(repeats or self.repeats)]
        return {key: median(trial[key] for trial in trials) for key in trials[0]}

    def discover(self, model: str, rows: int, db: str | None, **keywords: Any) -> Figures:
        keywords.setdefault("repeats", self.repeats)
        return workload("discover", model=model, rows=rows, db=db, **keywords)


def api(bench: Bench) -> None:
    work, peer = "hierarchy, 5,000 rows", None
    if find_spec("causallearn"):
        peer = workload("rlcd", model="hierarchy", rows=5000, repeats=bench.repeats)
        row(f"{work}, causal-learn's RLCD", "", peer)
    for kind, db in bench.stores("temporary"):
        ours = bench.discover("hierarchy", 5000, db)
        note = f"{peer['seconds'] / ours['seconds']:.1f} times" if peer else "no causal-learn here"
        row(f"{work}, Python", kind, ours, "" if kind == "Neo4j" else "25 times RLCD's speed", note)


def cli(bench: Bench) -> None:
    for kind, db in bench.stores():
        first = bench.command("discover", bench.csv, "--db", db, repeats=1)
        row("`discover` hierarchy.csv, first run in a store", kind, first)
        target = "3 times the embedded" if kind == "Neo4j" else "2 s"
        later = bench.command("discover", bench.csv, "--db", db)
        row("`discover` hierarchy.csv, later runs", kind, later, target)


def accuracy(figures: Figures) -> str:
    return f"{figures['columns']:.0f} columns, adjacency_f1 {figures['adjacency_f1']:.3f}"


def medium(bench: Bench) -> None:
    for kind, db in bench.stores():
        found = bench.discover("random-25", 5000, db)
        row("random-25, 5,000 rows", kind, found, "2 s" * (kind != "Neo4j"), accuracy(found))


def wide(bench: Bench) -> None:
    """Also times the commands that read the last of these runs."""
    model = f"random-{bench.size(250)}"
    for kind, db in bench.stores():
        targets = kind != "Neo4j"
        found = bench.discover(model, 10_000, db, repeats=min(bench.repeats, 3))
        row(f"{model}, 10,000 rows", kind, found, "30 s, 2 GB, 0.97" * targets, accuracy(found))
        for words in (["show"], ["why", "x1"], ["why", "x1", "x9"], ["query", AUDIT]):
            label = "query" if words[0] == "query" else " ".join(words)
            row(f"`{label}` on {model}", kind, bench.command(*words, "--db", db), "1.5 s" * targets)


def tall(bench: Bench) -> None:
    rows = bench.size(1_000_000)
    path, work = bench.file("fifty", rows, "parquet"), f"{rows:,} rows from Parquet"
    for kind, db in bench.stores():
        target, repeats = "15 s, 2 GB" * (kind != "Neo4j"), min(bench.repeats, 3)
        found = bench.discover("fifty", rows, db, path=path, repeats=repeats)
        row(f"{work}, Python", kind, found, target, accuracy(found))
        whole = bench.command("discover", path, "--db", db, repeats=repeats)
        row(f"{work}, `discover`", kind, whole, target)


def commands(bench: Bench) -> None:
    row("`--help`", "", bench.command("--help"), "0.3 s")
    row("`rules`", "", bench.command("rules"))
    row("`simulate`", "", bench.command("simulate", "--rows", "5000"))
    row("`pair`", "", bench.command("pair", bench.csv, "x1", "x2"))
    for kind, db in bench.stores():
        row("`lingam`", kind, bench.command("lingam", bench.csv, "--db", db))
        run = json.loads(process(*LATENTRY, "discover", bench.csv, "--db", db, "--json")[0])["run"]
        for words in (
            ["runs"],
            ["show"],
            ["why", "x1"],
            ["query", AUDIT],
            ["diff", run],
            ["scores"],
            ["export", "--format", "svg"],
            ["report", "-o", str(bench.folder / "report.html")],
        ):
            row(f"`{words[0]}`", kind, bench.command(*words, "--db", db))
        for words in (["copy", str(bench.folder / f"copy-of-{kind}")], ["delete", run]):
            row(f"`{words[0]}`", kind, bench.command(*words, "--db", db, repeats=1), note="once")


def features(bench: Bench) -> None:
    """Each once, from Python and as a command, on a small table and on a survey with gaps."""
    folder, resamples = str(bench.folder), 10
    for model, rows, protocol in (("hierarchy", 5000, "paper"), ("random-25", 2000, "likert")):
        path = bench.file(model, rows, "csv", protocol)
        commands = {
            "discover": [path],
            "effect": ["L1", "L2"],
            "report": ["-o", f"{folder}/report.html"],
            "stability": ["--resamples", str(resamples), "--workers", "2"],
            "check": [f"{folder}/model.lav", path],
            "lingam": [path],
        }
        for kind, db in bench.stores():
            python = workload("features", path=path, db=db, folder=folder, resamples=resamples)
            for name, words in commands.items():
                found = bench.command(name, *words, "--db", db, repeats=1)
                note = f"{python[name]:.2f} s from Python"
                row(f"`{name}` on {model}, {protocol}", kind, found, note=note)


def stability(bench: Bench) -> None:
    count, note = str(bench.size(200)), "once; the peak is of one process"
    with bench.empty_store("embedded") as db:
        process(*LATENTRY, "discover", bench.csv, "--db", db)
        words = "stability", "--resamples", count, "--workers", "2", "--db", db
        found = bench.command(*words, repeats=1)
        row(f"`stability`, {count} resamples, two workers", "embedded", found, "60 s", note)


def rows(bench: Bench) -> None:
    before = None
    for count in map(bench.size, (10_000, 100_000, 1_000_000)):
        with bench.empty_store("embedded") as db:
            found = bench.discover("hierarchy", count, db)
        growth = ("10 times the last", f"{found['seconds'] / before:.1f} times") if before else ()
        row(f"hierarchy, {count:,} rows", "embedded", found, *growth)
        before = found["seconds"]


def facts(bench: Bench) -> None:
    for latents in map(bench.size, (25, 50, 100, 200)):
        with bench.empty_store("embedded") as db:
            found = bench.discover(f"random-{latents}", 10_000, db, repeats=1)
        note = f"{found['facts'] / found['columns']:.1f} facts a column; {accuracy(found)}"
        row(f"random-{latents}, 10,000 rows", "embedded", found, "steady facts a column", note)


def crowded(bench: Bench) -> None:
    count = bench.size(100)
    for kind, db in bench.stores():
        row("hierarchy, in a new store", kind, bench.discover("hierarchy", 5000, db))
        workload("fill", runs=count, db=db)
        found = bench.discover("hierarchy", 5000, db)
        row(f"hierarchy, after {count} more runs", kind, found, "no longer")


def memory(bench: Bench) -> None:
    calls = bench.size(500)
    sizes = ", ".join(f"{size:.0f}" for size in workload("resident", calls=calls))
    row(f"{calls} calls of `discover`", "temporary", {}, "no growth", f"MB in each fifth: {sizes}")


CASES = {
    case.__name__: case
    for case in (
        api,
        cli,
        medium,
        wide,
        tall,
        commands,
        features,
        stability,
        rows,
        facts,
        crowded,
        memory,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--neo4j", action="store_true", help="also start Neo4j, and measure on it")
    parser.add_argument("--quick", action="store_true", help="a twentieth of each large size")
    options = parser.parse_args()
    if unknown := set(options.cases) - CASES.keys():
        parser.error(f"there is no case {min(unknown)!r}: choose from {', '.join(CASES)}")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    header = ["Work", "Store", "Seconds", *map(str.title, SPLIT), "Peak MB", "Target", "Note"]
    print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    with TemporaryDirectory(prefix="latentry-speed-") as folder:
        bench = Bench(Path(folder), options.repeats, options.neo4j, options.quick)
        for name in options.cases:
            CASES[name](bench)


if __name__ == "__main__":
    main()
