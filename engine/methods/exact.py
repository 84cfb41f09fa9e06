"""Run the rules against the exact oracles of a known model, to test them apart from noise."""

from pathlib import Path
from typing import Any

from latentry.engine.data.dataset import Dataset
from latentry.engine.data.loading import load
from latentry.engine.methods.result import Result
from latentry.engine.methods.search import analyse
from latentry.engine.methods.simulation.drawing import Population
from latentry.engine.oracles.higher_moments import ExactHigherMoments
from latentry.engine.runtime.session import canonical_order

ROWS = 10**9  # so that a population's constraint holds only if it is met to rounding error


def exact_inputs(population: Population) -> tuple[Dataset, ExactHigherMoments]:
    dataset = load(covariance=population.covariance, rows=ROWS)
    measured = [population.names.index(dataset.names[k]) for k in canonical_order(dataset)]
    non_gaussian = [name in population.model.non_gaussian for name in population.names]
    return dataset, ExactHigherMoments(population.mixing[measured], non_gaussian)


def discover_exactly(
    population: Population, *, db: str | Path | None = None, **settings: Any
) -> Result:
    """`settings` are keywords of `discover` in plain JSON, such as `without` and `knowledge`."""
    dataset, shapes = exact_inputs(population)
    return Result(analyse(dataset, {"tolerance": 0.0, **settings}, db, shapes=shapes), db)
