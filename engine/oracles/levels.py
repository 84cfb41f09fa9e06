"""The levels and tuned constants of the search, as `rules/levels.toml` states them."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import comb
from typing import Literal

from latentry.engine.model.model import Model

Constants = Mapping[str, float]
Candidates = Literal[
    "one", "active variables", "column pairs", "column triples", "latent triples", "latent pairs"
]


@dataclass(frozen=True)
class Level:
    """The head of `rules/levels.toml` explains the fields."""

    why: str
    share: float = 1.0
    among: Candidates = "one"
    share_among: float = 1.0
    tightens: bool = False
    fixed: float | None = None
    tolerance: float = 1.0
    latent_tolerance: float | None = None
    size: float | None = None
    by_chance: str | None = None
    under_misfit: str | None = None
    least_rows: float = 0.0


def count(candidates: Candidates, model: Model, columns: int, active: int) -> int:
    """How many there are, of which a test's subject was the likeliest."""
    return {
        "one": 1,
        "active variables": active,
        "column pairs": comb(columns, 2),
        "column triples": columns * comb(columns, 2),
        "latent triples": model.triples,
        "latent pairs": max(model.triples, comb(len(model.core), 2)),
    }[candidates]
