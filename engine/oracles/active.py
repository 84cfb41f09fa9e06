"""The active variables as signals, and which of them are near each other."""

from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import chain, zip_longest

import numpy as np

from latentry.engine.data.dataset import Array
from latentry.engine.model.model import Model
from latentry.engine.oracles.evidence import Evidence, critical
from latentry.engine.oracles.surrogates import Signal, Surrogates, correlations


def leading(scores: Array, count: int) -> list[list[int]]:
    """In each row, the places of the highest positive scores."""
    scores = scores.round(9)
    bars = np.partition(scores, -count, axis=1)[:, -count] if count < scores.shape[1] else 0
    rows, places = np.nonzero((scores >= np.reshape(bars, (-1, 1))) & (scores > 0))
    order = np.lexsort((-scores[rows, places], rows))
    found: list[list[int]] = [[] for _ in scores]
    for row, place in zip(rows[order].tolist(), places[order].tolist(), strict=True):
        found[row].append(place)
    return [row[:count] for row in found]


class ActiveSet:
    def __init__(self, evidence: Evidence, surrogates: Surrogates, active: Sequence[str]) -> None:
        self.evidence, self.composer = evidence, surrogates.composer
        self.branches = {v: surrogates.branches(v) for v in active}
        self.ids = [v for v in active if self.branches[v]]
        self.latent = np.array([v not in self.composer.columns for v in self.ids], dtype=bool)
        self.index = {v: k for k, v in enumerate(self.ids)}
        self.signals = [self.composer.pooled(self.branches[v]) for v in self.ids]
        self.correlation = correlations(self.signals, self.signals)
        # Partial correlations need more rows than variables. A ridge stands in for those missing.
        ridge = max(len(self.ids) / evidence.rows - evidence.constants["columns-per-row"], 0)
        self.precision = np.linalg.inv(self.correlation + ridge * np.eye(len(self.ids)))
        self._most = int(evidence.constants["witnesses"])
        scale = np.sqrt(self.precision.diagonal())
        off = 1 - np.eye(len(scale))
        self.closeness = np.abs(self.correlation) * off
        self.partial = np.abs(self.precision) / np.outer(scale, scale) * off
        self._witnesses: dict[object, list[Signal]] = {}
        self.plans: dict[object, object] = {}  # of the tests against all the others
        self.judge_by(evidence)

    def judge_by(self, evidence: Evidence) -> None:
        """The same data, perhaps under another tolerance."""
        if evidence is not self.evidence:
            self.__dict__.pop("nearest", None)
            self._witnesses.clear()
            self.plans.clear()
        self.evidence = evidence
        self.level = evidence.at("cluster", Model(), latents=False, active=len(self.ids)).level
        self.noticeable = (critical(evidence.strict_level) / evidence.weight) ** 0.5

    @cached_property
    def pair_discrepancies(self) -> Array:
        """For every pair at once and one row, the chi-square of rank 1 against all the others."""
        r, k, own = self.correlation, self.precision, self.precision.diagonal()
        trace = own[:, None] + own + 2 * r * k
        determinant = (1 - r**2) * (np.outer(own, own) - k**2)
        root = np.sqrt(np.maximum(trace**2 - 4 * determinant, 0))
        discrepancies: Array = np.log(np.maximum(2 * determinant / (trace + root), 1))
        return discrepancies

    @cached_property
    def nearest(self) -> list[list[int]]:
        """Each variable's likeliest witnesses: by partial and by plain correlation, in turn."""
        direct = leading(np.where(self.partial > self.noticeable, self.partial, 0), self._most)
        close = leading(self.closeness + 1e-6 * (1 - np.eye(len(direct))), 4 * self._most)
        return [
            list(dict.fromkeys(row[k] for k in range(len(b)) for row in (a, b) if k < len(row)))
            for a, b in zip(direct, close, strict=True)
        ]

    def _pulls(self, members: Collection[str], at_least: int) -> dict[int, list[float]]:
        """Some near variables, each with its closeness to every member."""
        inside, most = sorted([self.index[v] for v in members]), self._most
        reach = most + len(inside)
        rows = [[k for k in self.nearest[m][:reach] if k not in inside][:most] for m in inside]
        turns = dict.fromkeys(chain.from_iterable(zip_longest(*rows)))
        found = [k for k in turns if k is not None][:most]
        pulls = [*zip(found, self.closeness[inside].take(found, 1).T.tolist(), strict=True)]
        related = [pull for pull in pulls if max(pull[1]) > self.noticeable / 2]
        return dict(related if len(related) >= at_least else pulls[:at_least])

    def witnesses(self, members: Collection[str], at_least: int = 2) -> list[Signal]:
        """A few near variables carry a test's power, which a crowd would dilute."""
        if (key := (frozenset(members), at_least)) not in self._witnesses:
            self._witnesses[key] = [self.signals[k] for k in self._pulls(members, at_least)]
        return self._witnesses[key]

    def strong_witnesses(self, members: Collection[str]) -> list[Signal]:
        """Two need only be related. A further one must have power, or it would just pass."""
        pulls = [(round(min(own), 9), k) for k, own in self._pulls(members, 4).items()]
        ranked = sorted(pulls, key=lambda entry: -entry[0])[: self._most // 2 + 1]
        related = [(r, k) for r, k in ranked if r > self.noticeable / self.evidence.inflation**0.5]
        enough = min(max(max(pulls, default=(0,))[0] / 2, self.noticeable), 4 * self.noticeable)
        return [self.signals[k] for n, (r, k) in enumerate(related) if n < 2 or r > enough]
