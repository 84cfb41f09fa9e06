"""Coefficients for a model, and rows from them."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from graphlib import TopologicalSorter

import numpy as np
import pandas as pd

from latentry.engine.data.dataset import Array
from latentry.engine.data.limits import MAX_CELLS
from latentry.engine.methods.simulation.models import named_model
from latentry.engine.model.model import Model
from latentry.errors import InputError

PROTOCOLS = {"paper": "uniform", "survey": "exponential", "likert": "exponential"}  # their noises
NOISES: dict[str, Callable[[np.random.Generator, int], Array]] = {  # of mean 0 and variance 1
    "gaussian": lambda rng, rows: rng.standard_normal(rows),
    "uniform": lambda rng, rows: rng.uniform(-(3**0.5), 3**0.5, rows),
    "exponential": lambda rng, rows: rng.standard_exponential(rows) - 1,
    "laplace": lambda rng, rows: rng.laplace(0, 0.5**0.5, rows),
    "t5": lambda rng, rows: rng.standard_t(5, rows) * 0.6**0.5,
}
LIKERT_THRESHOLDS = np.array([-1.3, -0.5, 0.3, 1.1])
LIKERT_MISSING = 0.03


@dataclass(frozen=True, eq=False)
class Population:
    model: Model
    protocol: str
    names: tuple[str, ...]  # every variable, causes first
    mixing: Array  # variables by independent noises of unit variance, both in that order

    @property
    def loadings(self) -> Array:
        """The rows of `mixing` for the measured variables, in the model's order."""
        return self.mixing[[self.names.index(name) for name in self.model.measured]]

    @property
    def covariance(self) -> pd.DataFrame:
        """Of the measured variables, before any cutting into answers."""
        loadings, names = self.loadings, list(self.model.measured)
        return pd.DataFrame(loadings @ loadings.T, index=names, columns=names)


def draw_population(model: Model, protocol: str, rng: np.random.Generator) -> Population:
    """Draw coefficients.

    `paper` follows the paper: coefficients of size 0.5 to 2.5 and either sign, with noise
    N(0, 1) or U(-2, 2). `survey` and `likert` have unit variances: a measured variable correlates
    0.65 to 0.85 with its causes, and one in four is reverse-keyed; a latent correlates 0.5 to 0.8.
    """
    _check("protocol", protocol, PROTOCOLS)
    causes: dict[str, list[str]] = {name: [] for name in model.latents + model.measured}
    for cause, effect in model.edges:
        causes[effect].append(cause)
    for pair in model.covariances:  # a hidden cause of the two
        for end in pair:
            causes[end].append("~".join(pair))
    place = {name: k for k, name in enumerate(TopologicalSorter(causes).static_order())}
    mixing = np.eye(len(place))
    for name, k in place.items():
        inputs = mixing[[place[cause] for cause in causes.get(name, ())]]
        if protocol == "paper":
            mixing[k] *= (4 / 3) ** 0.5 if name in model.non_gaussian else 1
            mixing[k] += (
                rng.uniform(0.5, 2.5, len(inputs)) * rng.choice((-1, 1), len(inputs)) @ inputs
            )
        elif len(inputs):
            if name in model.latents:
                correlation = rng.uniform(0.5, 0.8)
            else:
                correlation = rng.uniform(0.65, 0.85) * rng.choice((-1, 1), p=(0.25, 0.75))
            blend = rng.uniform(0.7, 1, len(inputs)) @ inputs
            mixing[k] *= (1 - correlation**2) ** 0.5
            mixing[k] += correlation * blend / np.linalg.norm(blend)
    return Population(model, protocol, tuple(place), mixing)


def draw_table(
    population: Population, rows: int, rng: np.random.Generator, noise: str | None = None
) -> pd.DataFrame:
    """Draw rows. `noise` replaces the protocol's kind for the model's non-Gaussian variables."""
    kind = (noise or PROTOCOLS[population.protocol]).lower()
    _check("noise", kind, NOISES)
    most = MAX_CELLS // len(population.names)
    if not 1 <= rows <= most:
        raise InputError(f"rows must be from 1 to {most:,} for this model, not {rows:,}.")
    noises = np.empty((len(population.names), rows))
    for k, name in enumerate(population.names):
        noises[k] = NOISES[kind if name in population.model.non_gaussian else "gaussian"](rng, rows)
    columns = population.loadings @ noises
    if population.protocol == "likert":
        for column in columns:
            column[:] = np.searchsorted(LIKERT_THRESHOLDS + rng.normal(scale=0.3), column) + 1
            column[rng.random(rows) < LIKERT_MISSING] = np.nan
    return pd.DataFrame(columns.T, columns=list(population.model.measured), copy=False)


def simulate(
    model: str | Model = "hierarchy", rows: int = 2000, protocol: str = "paper", seed: int = 0
) -> tuple[pd.DataFrame, Model]:
    """A table drawn from a known model, and that model."""
    if seed < 0:
        raise InputError(f"seed must be 0 or more, not {seed}.")
    rng = np.random.default_rng(seed)
    truth = named_model(model, rng) if isinstance(model, str) else model
    return draw_table(draw_population(truth, protocol, rng), rows, rng), truth


def _check(what: str, given: str, allowed: Collection[str]) -> None:
    if given not in allowed:
        raise InputError(f"There is no {what} {given!r}. Choose from {', '.join(allowed)}.")
