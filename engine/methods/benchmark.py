"""The paper's experiment: draw tables from known models, run the rules, and score the results."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from latentry.engine.methods.discover import discover
from latentry.engine.methods.parallel import at_least, spread
from latentry.engine.methods.simulation import simulate
from latentry.engine.methods.simulation.scoring import Score, score
from latentry.engine.runtime.rulebook import load_rulebook
from latentry.engine.runtime.session import one_thread
from latentry.errors import LatentryError
from latentry.text import Table, counted, decimal, page

PAPER_MODELS = ("measurement", "tree", "hierarchy")
PAPER_ROWS = (2000, 5000, 10000)
MEANS = {
    "rcc": "RCC",
    "adjacency_f1": "Adjacency F1",
    "latent_f1": "Latent F1",
    "skeleton": "Skeleton",
    "exact": "Exact",
}


@dataclass(frozen=True)
class Cell:
    """Means of the fields of `Score`, in which a failed draw scores zero; then totals."""

    model: str
    rows: int
    rcc: float
    adjacency_f1: float
    latent_f1: float
    skeleton: float
    exact: float
    arrows: int
    reversed: int
    failures: dict[int, str]  # the cause, by the draw's seed


@dataclass(frozen=True, repr=False)
class Benchmark:
    protocol: str
    draws: int
    seed: int
    without: tuple[str, ...]
    cells: tuple[Cell, ...]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __repr__(self) -> str:
        heading = (
            f"Means of {counted(self.draws, 'draw')} under the {self.protocol} protocol, from seed"
            f" {self.seed}{f', without {names}' if (names := ', '.join(self.without)) else ''}."
        )
        rows = [
            [
                *(cell.model, f"{cell.rows:,}"),
                *(decimal(getattr(cell, name)) for name in MEANS),
                *(f"{count:,}" for count in (cell.arrows, cell.reversed, len(cell.failures))),
            ]
            for cell in self.cells
        ]
        failures = [
            [f"{cell.model}, {cell.rows:,} rows, seed {seed}: {cause}"]
            for cell in self.cells
            for seed, cause in cell.failures.items()
        ]
        header = ("Model", "Rows", *MEANS.values(), "Arrows", "Reversed", "Failed")
        return page([heading], [Table("", header, rows), Table("Failures", (), failures)])


def benchmark(
    models: Sequence[str] | None = None,
    rows: Sequence[int] | None = None,
    *,
    draws: int = 50,
    protocol: str = "paper",
    without: Sequence[str] = (),
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[str], None] | None = None,
) -> Benchmark:
    """Score `discover` on each model at each number of rows; by default, on the paper's.

    Draw k is the table of `simulate(model, rows, protocol, seed + k)`, with its columns shuffled.
    """
    draws, seed = at_least("draws", draws, 1), at_least("seed", seed, 0)
    sizes = [at_least("rows", size, 1) for size in _listed(rows) or PAPER_ROWS]
    names, without = _listed(models) or PAPER_MODELS, tuple(_listed(without))
    load_rulebook(None).without(without)  # an unknown name is refused before the work starts
    for name in names:
        simulate(name, 1, protocol)
    seeds, cells = range(seed, seed + draws), list(product(names, sizes))
    trials = [(*cell, each) for cell in cells for each in seeds]
    work = partial(_trial, protocol, without)
    outcomes = iter(spread(work, trials, "draws", workers, scheduler, progress))
    scored = (_cell(name, size, {each: next(outcomes) for each in seeds}) for name, size in cells)
    return Benchmark(protocol, draws, seed, without, tuple(scored))


def _listed(given: Any) -> list[Any]:
    return [] if given is None else np.atleast_1d(given).tolist()


def _trial(protocol: str, without: Sequence[str], trial: tuple[str, int, int]) -> Score | str:
    model, rows, seed = trial
    with one_thread():
        table, truth = simulate(model, rows, protocol, seed)
    try:
        result = discover(table.sample(frac=1, axis=1, random_state=seed % 2**32), without=without)
    except (LatentryError, np.linalg.LinAlgError) as error:
        return str(error)
    return score(result.edges, truth)


def _cell(model: str, rows: int, outcomes: dict[int, Score | str]) -> Cell:
    scores = [each for each in outcomes.values() if isinstance(each, Score)]
    return Cell(
        model,
        rows,
        **{name: sum(getattr(each, name) for each in scores) / len(outcomes) for name in MEANS},
        arrows=sum(each.arrows for each in scores),
        reversed=sum(each.reversed for each in scores),
        failures={seed: each for seed, each in outcomes.items() if isinstance(each, str)},
    )
