"""Columns of numbers, and the scales that several of them share."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from latentry.engine.data.dataset import Array
from latentry.engine.data.hints import Hints, sampled

SEVERAL = 3
MAX_POINT = 11
FEW_LEVELS = 25
SHARP_END = 3  # answers that a tapering column would have had just past its highest


@dataclass(eq=False)
class Column:
    name: str
    numbers: Array
    counts: dict[float, int]  # of its levels in order, or of those at both ends of many
    many: bool  # or its levels are no small whole numbers
    codes: set[float] = field(default_factory=set)

    @classmethod
    def of(cls, name: str, numbers: Array) -> Column:
        levels, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
        many = len(levels) > FEW_LEVELS or bool((levels != levels.round().clip(-1e9, 1e9)).any())
        ends = np.r_[:10, -10:0] if len(levels) > FEW_LEVELS else slice(None)
        return cls(
            name,
            numbers,
            dict(zip(levels[ends].tolist(), counts[ends].tolist(), strict=True)),
            many,
        )

    @property
    def levels(self) -> list[float]:
        return [level for level in self.counts if level not in self.codes]

    def count(self, values: Collection[float]) -> int:
        return sum(self.counts.get(value, 0) for value in values)

    def span(self, without: float | None = None) -> tuple[float, ...]:
        levels = [level for level in self.levels if level != without]
        return (*levels[:1], *levels[-1:])

    def run(self) -> list[float]:
        """Its fullest stretch of consecutive numbers that could be a scale."""
        runs: list[list[float]] = []
        for level in () if self.many else self.levels:
            if not runs or level - runs[-1][-1] > 1:
                runs.append([])
            runs[-1].append(level)
        possible = (run for run in runs if len(run) > 1 and run[-1] >= 0 and run[0] < 7)
        return max(possible, key=self.count, default=[])

    def overshoot(self, top: float) -> float:
        """How many answers would lie just past `top`, if its counts went on tapering."""
        last = self.count([top])
        return last * min(1, last / max(1, self.count([top - 1])))


class Scale(NamedTuple):
    top: float
    columns: list[Column]
    sharp: bool  # whether it ends at its top, where counts would taper off


@dataclass
class Survey:
    columns: list[Column]
    declared: Collection[float]  # as answers, so they are no codes

    @cached_property
    def coarse(self) -> dict[Column, int]:
        few = [column for column in self.columns if not column.many and len(column.counts) > 1]
        return {column: place for place, column in enumerate(few)}

    @cached_property
    def answers(self) -> Array:
        return sampled([column.numbers for column in self.coarse])

    def hints(self, doubted: Mapping[Column, Collection[float]]) -> Hints:
        hidden = np.zeros_like(self.answers, dtype=bool)
        for column, place in self.coarse.items():
            for value in (*column.codes, *doubted.get(column, ())):
                hidden[:, place] |= self.answers[:, place] == value
        return Hints.of(self.answers, hidden)

    def mark(self, found: Mapping[Column, Collection[float]]) -> None:
        for column, values in found.items():
            column.codes |= {value for value in values if value not in self.declared}

    def scales(self) -> list[Scale]:
        """Those that several columns share, the lowest first."""
        reaching = defaultdict(list)
        for column in self.coarse:
            if (run := column.run()) and run[-1] > 0:
                reaching[run[-1]].append(column)
        scales: list[Scale] = []
        for top in sorted((top for top in reaching if top <= MAX_POINT), reverse=True):
            columns = reaching[top]
            overshoot = sum(column.overshoot(top) for column in columns)
            sharp = overshoot >= SHARP_END * (len(columns) + 4)
            if scales and scales[-1].sharp and scales[-1].top - top <= 2 and not sharp:
                scales[-1].columns.extend(columns)  # nobody chose their highest answers
                continue
            # Where no column goes one further, these were not picked for stopping short.
            if not any(top + 1 in column.levels for column in self.coarse):
                beyond = sum(
                    (Counter({v: c.counts[v] for v in c.levels if v > top}) for c in columns),
                    Counter[float](),
                )
                sharp |= overshoot + max(beyond.values(), default=0) >= 2 * SHARP_END
            scales.append(Scale(top, columns, sharp))
        return [s for s in reversed(scales) if len(s.columns) >= min(SEVERAL, len(self.columns))]
