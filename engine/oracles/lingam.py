"""The oracles of `lingam`: regressions and likelihood ratios among measured variables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import islice

import numpy as np
from scipy.special import chdtrc, ndtri

from latentry.engine.data.dataset import Array, Dataset
from latentry.engine.model.model import Model
from latentry.engine.oracles.evidence import Evidence, critical, rounded
from latentry.engine.oracles.levels import Constants, Level
from latentry.engine.oracles.questions import (
    Answer,
    Facts,
    Finding,
    Question,
    arguments,
    untestable,
)
from latentry.engine.oracles.rivals import RIVALS, TOO_COARSE, Contest, noise_price
from latentry.engine.stats.branches import measured_cumulants
from latentry.engine.stats.pairwise import (
    likeliest_roots,
    likelihood_ratio,
    non_gaussianity,
    standardised,
)
from latentry.engine.stats.stories import Stories, dependence_of_last
from latentry.errors import InputError, RuleError

SPARE_ROWS = 20
COLLINEAR = 1e-12
CANDIDATES = 2  # for each place in the order: the likeliest and its nearest rival
CONTESTS_KEPT = 256  # each holds a few copies of its rows


def complete_columns(dataset: Dataset) -> Array:
    """Columns by rows, standardised, without the rows that have a gap."""
    assert dataset.values is not None
    columns = dataset.values[~np.isnan(dataset.values).any(axis=1)].T.copy()
    if (rows := columns.shape[1]) < (needed := len(columns) + SPARE_ROWS):
        raise InputError(f"LiNGAM needs at least {needed} rows without gaps here, not {rows}")
    if np.linalg.matrix_rank(np.cov(columns), tol=COLLINEAR, hermitian=True) < len(columns):
        raise InputError("in the rows without gaps, a column is constant or a sum of others")
    return standardised(columns)


class LingamOracles:
    """`columns` are standardised and complete, one for each of `ids`."""

    def __init__(
        self,
        ids: Sequence[str],
        columns: Array,
        coarse: set[str],
        alpha: float,
        constants: Constants,
        levels: Mapping[str, Level],
    ) -> None:
        self._columns, self._coarse, self._rows = columns, coarse, columns.shape[1]
        correlation = columns @ columns.T / self._rows
        self._evidence = Evidence(tuple(ids), correlation, self._rows, 0, alpha, constants, levels)
        self._contest = lru_cache(CONTESTS_KEPT)(self._new_contest)
        own = (self.unrelated, self.gaussian, self.pairwise, self.gin)
        self.tests = {test.__name__: cache(test) for test in own}
        self.tests |= {rival: cache(partial(self._rival, rival)) for rival in RIVALS}

    def answer(self, questions: Sequence[Question], facts: Facts) -> Iterator[Answer]:
        for kind, roles in questions:
            if kind not in self.tests:
                raise RuleError(f"no oracle of this method answers the test '{kind}'")
            yield self.tests[kind](**dict(roles))

    def _level(self, name: str) -> float:
        return self._evidence.at(name, Model(), latents=False).level

    def screen(self, name: str, facts: Facts) -> Iterable[Finding]:
        placed = arguments(facts, "placed")
        match name:
            case "leaders":
                return self._leaders([args[0] for args in placed])
            case "predictors":
                return [found for args in placed for found in self._predictors(args[0], args[1:])]
        raise RuleError(f"there is no screen called '{name}'")

    def _at(self, ids: Iterable[str]) -> list[int]:
        return [self._evidence.index[column] for column in ids]

    def _residuals(self, ids: Sequence[str], given: Sequence[str]) -> Array:
        own, known, correlation = self._at(ids), self._at(given), self._evidence.correlation
        slopes = np.linalg.solve(correlation[np.ix_(known, known)], correlation[np.ix_(known, own)])
        return standardised(self._columns[own] - slopes.T @ self._columns[known])

    def regression(self, effect: str, causes: Sequence[str]) -> tuple[Array, Array, float]:
        """Standardised coefficients, their standard errors, and the variance left unexplained."""
        at = self._at([effect, *causes])
        precision = np.linalg.inv(self._evidence.correlation[np.ix_(at, at)])
        residual = 1 / precision[0, 0]
        spread = precision.diagonal()[1:] - precision[0, 1:] ** 2 * residual
        errors = np.sqrt(residual * spread / (self._rows - len(at)))
        return -precision[0, 1:] * residual, errors, float(residual)

    def _chi_squares(self, effect: str, causes: Sequence[str]) -> Array:
        """The likelihood ratio against each coefficient being zero, with Bartlett's correction."""
        coefficients, errors, _ = self.regression(effect, causes)
        spare = self._rows - len(causes) - 1
        statistics: Array = (spare - 0.5) * np.log1p((coefficients / errors) ** 2 / spare)
        return statistics

    def _leaders(self, placed: Sequence[str]) -> Iterator[Finding]:
        if waiting := [column for column in self._evidence.ids if column not in placed]:
            faint = np.sqrt(critical(self._evidence.alpha) / self._rows)
            roots = likeliest_roots(self._residuals(waiting, placed), faint)
            for k, against in islice(roots, CANDIDATES):
                rest = waiting[:k] + waiting[k + 1 :]
                yield Finding("leads", (waiting[k], *rest), rounded(against))

    def _predictors(self, effect: str, earlier: Sequence[str]) -> Iterator[Finding]:
        for cause, statistic in zip(earlier, self._chi_squares(effect, earlier), strict=True):
            if statistic > critical(self._evidence.alpha):
                yield Finding("predicts", (cause, effect), rounded(chdtrc(1, statistic)))

    def unrelated(
        self, pair: tuple[str, str], given: Sequence[str] = (), strictly: bool = False
    ) -> Answer:
        """`strictly` allows for the number of pairs."""
        statistic = self._chi_squares(pair[0], [pair[1], *given])[0]
        level = self._level("lingam-edge") if strictly else self._evidence.alpha
        return self._evidence.judge(float(statistic), 1, level, pair)

    def gaussian(self, cause: str, effect: str, given: Sequence[str] = ()) -> Answer:
        if self._coarse & {cause, effect}:
            return untestable(TOO_COARSE)
        statistic = non_gaussianity(*self._residuals([cause, effect], given))
        return self._evidence.judge(statistic, 4, self._level("lingam-noise"), (cause, effect))

    def pairwise(self, cause: str, effect: str, given: Sequence[str] = ()) -> Answer:
        """Fails when the ratio, in standard errors, favours the cause."""
        z = rounded(likelihood_ratio(*self._residuals([cause, effect], given)).z)
        threshold = rounded(-ndtri(self._evidence.alpha))
        return Answer(
            "fails" if z > threshold else "holds",
            z,
            threshold=threshold,
            rows=self._rows,
            columns=(cause, effect),
            strength=z,
        )

    def _new_contest(self, cause: str, effect: str, given: Sequence[str]) -> Contest:
        pair = measured_cumulants(self._residuals([cause, effect], given))
        stories = Stories(pair, noise_price(self._evidence))
        originals = [self._columns[k] for k in self._at([*given, cause, effect])]
        return Contest(self._evidence, stories, list(stories.plain), 0, 1, (0, 1), 1, originals)

    def gin(self, cause: str, effect: str, given: Sequence[str] = ()) -> Answer:
        noises = self._contest(cause, effect, given).stories.cumulants.noises((0, 1))
        level = self._level("gin-holds")
        return self._evidence.judge(*dependence_of_last(noises), level, (cause, effect))

    def _rival(self, rival: str, cause: str, effect: str, given: Sequence[str] = ()) -> Answer:
        return replace(self._contest(cause, effect, given).against(rival), columns=(cause, effect))
