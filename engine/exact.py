"""Run the rules against exact oracles, computed from a known model, to test them apart from noise."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from latentry.engine.discovery import analyse
from latentry.engine.oracles.shapes import ExactShapes
from latentry.engine.result import Result
from latentry.engine.session import canonical_order
from latentry.engine.simulation.drawing import Population
from latentry.engine.tables.loading import load

ROWS = 10**9  # so that a population's constraint holds only if it is met to rounding error


def discover_exactly(
    population: Population,
    *,
    without: Sequence[str] = (),
    rules: str | Path | None = None,
    db: str | Path | None = None,
) -> Result:
    dataset = load(covariance=population.covariance, rows=ROWS)
    measured = [population.names.index(dataset.names[k]) for k in canonical_order(dataset)]
    non_gaussian = [name in population.model.non_gaussian for name in population.names]
    shapes = ExactShapes(population.mixing[measured], non_gaussian)
    settings = {"without": list(without), "tolerance": 0.0, "rules": rules and str(rules)}
    return Result(analyse(dataset, settings, db, shapes=shapes), db)
