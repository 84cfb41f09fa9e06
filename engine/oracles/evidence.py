"""The covariances that tests draw on, and how a statistic becomes a verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import chain, zip_longest
from math import comb
from typing import NamedTuple

from scipy.special import chdtrc, chdtri

from latentry.engine.data.dataset import Array
from latentry.engine.model.model import Model
from latentry.engine.oracles.levels import Constants, Level, count
from latentry.engine.oracles.questions import Answer

ALPHA = 0.05
COLUMNS_NAMED = 12


class Standard(NamedTuple):
    """The evidence, under a level's own tolerance, and the p-value below which a test fails."""

    evidence: Evidence
    level: float
    enough_rows: bool


@dataclass(frozen=True)
class Evidence:
    """Under a tolerance, the population is taken to miss the model by that RMSEA.

    Misfit of that size is then one more source of sampling error, which caps what rows are worth
    at 1 / tolerance².
    """

    ids: tuple[str, ...]
    correlation: Array
    rows: float
    tolerance: float = 0.0
    alpha: float = ALPHA
    constants: Constants = field(default_factory=dict)
    levels: Mapping[str, Level] = field(default_factory=dict)
    stated: bool = False  # the user chose the tolerance
    causes: frozenset[str] = frozenset()  # the columns that the user declared to be such

    @cached_property
    def index(self) -> dict[str, int]:
        return {column: k for k, column in enumerate(self.ids)}

    @cached_property
    def weight(self) -> float:
        """The number of rows that a statistic is computed with."""
        return 1 / (1 / self.rows + self.tolerance**2)

    @property
    def wide(self) -> bool:
        return len(self.ids) >= self.rows

    @property
    def inflation(self) -> float:
        return self.rows / self.weight

    @cached_property
    def exact(self) -> Evidence:
        return replace(self, tolerance=0.0)

    @property
    def least_nesting(self) -> float:
        """The tolerance would hide any tetrad of latents that are less correlated than this."""
        clear = self.constants["nesting-per-tolerance"] * self.tolerance
        return min(clear, self.constants["least-facet-correlation"])

    @property
    def level(self) -> float:
        """For a test that the structure itself calls for."""
        return self.alpha * self.levels["single-test"].share

    def level_among(self, candidates: float) -> float:
        """For the best of many candidates."""
        return min(self.level, self.alpha / max(candidates, 1))

    @property
    def strict_level(self) -> float:
        return self.level_among(comb(len(self.ids), 2))

    @cached_property
    def _standards(self) -> dict[object, Standard]:
        return {}

    def at(self, name: str, model: Model, *, latents: bool, active: int = 0) -> Standard:
        """What a named level asks of a test, which may be among `latents` alone."""
        if (key := (name, latents, active, model.triples, len(model.core))) not in self._standards:
            self._standards[key] = self._standard(name, model, latents, active)
        return self._standards[key]

    def _standard(self, name: str, model: Model, latents: bool, active: int) -> Standard:
        level = self.levels[name]
        if (self.tolerance or self.wide) and level.under_misfit:
            level = self.levels[level.under_misfit]
        sized = self.tolerance and level.size is not None and not self.stated
        tolerance = (level.size or 0.0) if sized else self.tolerance
        times = level.latent_tolerance if latents else None
        tolerance *= level.tolerance if times is None else times
        evidence = replace(self, tolerance=round(tolerance, 4))
        candidates = float(count(level.among, model, len(self.ids), active))
        if level.tightens:
            growth = (self.rows / self.constants["rows-for-stricter-levels"]) ** 2
            candidates *= min(max(growth, 1), self.constants["most-strictness"], candidates)
        shared = level.share_among / max(candidates, 1)
        threshold = level.fixed or self.alpha * min(level.share, shared)
        if level.by_chance:
            chance = self.at(level.by_chance, model, latents=latents, active=active).level
            threshold = min(threshold, float(chdtrc(1, critical(chance) / evidence.inflation)))
        return Standard(evidence, threshold, self.rows >= level.least_rows)

    def columns_of(self, ranked: Sequence[Sequence[int]]) -> tuple[str, ...]:
        """The heaviest columns of some composites, taken in turn."""
        turns = dict.fromkeys(chain.from_iterable(zip_longest(*ranked, fillvalue=ranked[0][0])))
        return tuple(map(self.ids.__getitem__, sorted([*turns][:COLUMNS_NAMED])))

    def judge(
        self,
        statistic: float,
        df: float,
        level: float,
        columns: tuple[str, ...] = (),
        strength: float | None = None,
    ) -> Answer:
        p_value = float(chdtrc(df, max(statistic, 0.0)))
        return Answer(
            "holds" if p_value >= level else "fails",
            rounded(round(max(statistic, 0.0), 7)),
            df,
            rounded(p_value),
            level,
            self.rows,
            self.tolerance,
            columns,
            strength=rounded(p_value if strength is None else strength),
        )


@lru_cache(maxsize=4096)
def critical(level: float, df: float = 1) -> float:
    return float(chdtri(df, level))


def bartlett(columns: int, rows: float) -> float:
    """The factor that keeps a likelihood ratio honest in a small sample."""
    return max(1 - (2 * columns + 11) / (6 * rows), 0.5)


def rounded(value: float) -> float:
    """Without the last digits, in which a column's scale or sign could break a tie."""
    return float(f"{value:.7g}")
