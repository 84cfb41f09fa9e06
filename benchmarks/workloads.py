"""The measurements that speed.py runs in fresh processes. Each prints one JSON value.

python benchmarks/workloads.py NAME '{"keyword": value}'
"""

import gc
import json
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import Any

import psutil

import latentry
from latentry.engine.methods import discover as discovery
from latentry.engine.methods import search
from latentry.engine.methods.simulation.models import define
from latentry.engine.methods.simulation.scoring import score
from latentry.engine.oracles.discovery import DiscoveryOracles
from latentry.engine.runtime import fixpoint, session

FIFTY_COLUMNS = define(
    "L1 > L2 L3 L4 5; L2 > L5 L6 5; L3 > L7 L8 5; L4 > L9 L10 5;"
    "L5 > 5; L6 > 5; L7 > 5; L8 > 5; L9 > 5; L10 > 5",
    "L1 L2",
)
PHASES = {
    "reading": [(discovery, "load")],
    "oracles": [
        (DiscoveryOracles, "answer"),
        (DiscoveryOracles, "screen"),
        (search, "with_findings"),
    ],
    "matching": [(fixpoint.Engine, "_propose")],
    "storing": [(session, "begin_run"), (session, "finish_run")],
}
spent: Counter[str] = Counter()


def charge(phase: str, owner: object, name: str) -> None:
    original = getattr(owner, name)

    def timed(*args: Any, **keywords: Any) -> Any:
        start = time.perf_counter()
        result = original(*args, **keywords)
        result = list(result) if isinstance(result, Iterator) else result
        spent[phase] += time.perf_counter() - start
        return result

    setattr(owner, name, timed)


def draw(model: str, rows: int, seed: int, protocol: str = "paper") -> tuple[Any, Any]:
    table, truth = latentry.simulate(
        FIFTY_COLUMNS if model == "fifty" else model, rows, protocol, seed
    )
    return table.sample(frac=1, axis=1, random_state=seed), truth


def write(model: str, rows: int, path: str, protocol: str) -> None:
    table = draw(model, rows, 0, protocol)[0]
    table.to_parquet(path) if path.endswith(".parquet") else table.to_csv(path, index=False)


def discover(
    model: str, rows: int, repeats: int, db: str | None, path: str | None = None
) -> dict[str, float]:
    """Medians over fresh draws, or over readings of the file that `write` made, once warm."""
    for phase, places in PHASES.items():
        for owner, name in places:
            charge(phase, owner, name)
    latentry.discover(draw("hierarchy", 1000, 0)[0], db=db)
    trials = []
    for seed in range(repeats):
        table, truth = (path, draw(model, 1, 0)[1]) if path else draw(model, rows, seed)
        spent.clear()
        start = time.perf_counter()
        result = latentry.discover(table, db=db)
        seconds = time.perf_counter() - start
        trials.append(
            {
                "seconds": seconds,
                **{phase: spent[phase] for phase in PHASES},
                "other": seconds - spent.total(),
                "columns": len(truth.measured),
                "facts": len(result.record.facts),
                "adjacency_f1": score(result.edges, truth).adjacency_f1,
            }
        )
        del table, result
    return {key: median(trial[key] for trial in trials) for key in trials[0]}


def features(path: str, db: str, folder: str, resamples: int) -> dict[str, Any]:
    """The seconds of each, once warm. It leaves the run's model in the folder, as model.lav."""
    latentry.discover(draw("hierarchy", 1000, 0)[0], db=db)
    seconds: dict[str, Any] = {}

    def timed(name: str, work: Callable[[], Any]) -> Any:
        start, done = time.perf_counter(), work()
        seconds[name] = time.perf_counter() - start
        return done

    result = timed("discover", lambda: latentry.discover(path, db=db))
    model = Path(folder, "model.lav")
    model.write_text(result.export("lavaan"))
    timed("effect", lambda: result.effect("L1", "L2"))
    timed("report", lambda: result.report(Path(folder, "report.html")))
    timed("stability", lambda: result.stability(resamples=resamples, workers=2))
    timed("check", lambda: latentry.check(model.read_text(), path, db=db))
    timed("lingam", lambda: latentry.lingam(path, db=db))
    return seconds


def rlcd(model: str, rows: int, repeats: int) -> dict[str, float]:
    """On the same draws as `discover`, with its defaults."""
    from causallearn.search.HiddenCausal.RLCD import RLCD

    seconds = []
    for seed in range(repeats):
        table = draw(model, rows, seed)[0]
        start = time.perf_counter()
        RLCD(table.to_numpy(), node_names=list(table))
        seconds.append(time.perf_counter() - start)
    return {"seconds": median(seconds)}


def fill(runs: int, db: str) -> None:
    for seed in range(runs):
        latentry.discover(draw("hierarchy", 5000, seed)[0], db=db)


def resident(calls: int) -> list[float]:
    """The median resident megabytes in each fifth of the calls."""
    sizes = []
    for seed in range(calls):
        latentry.discover(draw("hierarchy", 2000, seed)[0])
        gc.collect()
        sizes.append(psutil.Process().memory_info().rss / 1e6)
    return [median(sizes[k * calls // 5 : (k + 1) * calls // 5]) for k in range(5)]


if __name__ == "__main__":
    print("\n" + json.dumps(globals()[sys.argv[1]](**json.loads(sys.argv[2]))))
