"""Check that columns are linear in their latents, as any direction read from their shapes assumes.

Ceilings, curved scales and outlying rows barely disturb covariances, but they make Gaussian latents
look non-Gaussian. They also break GIN within a cluster: what two of a latent's columns do not share
must be independent of everything else.
"""

from collections.abc import Iterable
from contextlib import suppress
from itertools import pairwise

from latentry.engine.data.dataset import Array
from latentry.engine.oracles.evidence import Evidence, critical
from latentry.engine.oracles.higher_moments import HigherMoments
from latentry.engine.oracles.questions import Answer, Unusable
from latentry.engine.oracles.surrogates import Surrogates

COLUMNS_CHECKED = 4  # for each latent


class Linearity:
    def __init__(self, evidence: Evidence, surrogates: Surrogates, shapes: HigherMoments) -> None:
        level = evidence.at("straight-items", surrogates.graph, latents=True).level
        tests: dict[str, tuple[float, int]] = {}
        for latent in surrogates.graph.latents:
            with suppress(Unusable):
                if triples := list(_triples(surrogates, latent, shapes)):
                    tests[latent] = shapes.residuals(triples)
        own, judge = level / max(len(tests), 1), evidence.exact.judge
        self._own = {latent: judge(*test, own) for latent, test in tests.items()}
        # Each latent counts only up to its own limit, so that one odd column spoils only its own.
        total = sum(min(statistic, critical(own, df)) for statistic, df in tests.values())
        self._overall = judge(total, sum(df for _, df in tests.values()) or 1, level)

    def of(self, variables: Iterable[str]) -> Answer:
        """Any of their own tests that fails, or else that of all the latents together."""
        own = (self._own[v] for v in variables if v in self._own)
        return next((answer for answer in own if answer.verdict == "fails"), self._overall)


def _triples(surrogates: Surrogates, latent: str, shapes: HigherMoments) -> Iterable[list[Array]]:
    """Two of its continuous columns, and the rest of its branches as their witness."""
    composer, branches = surrogates.composer, surrogates.branches(latent)
    children = sorted(surrogates.graph.neighbours[latent] - surrogates.graph.core.keys())
    signals = (composer.columns[v] for v in children)
    columns = [s for s in signals if s in branches and not s.weights[shapes.ordinal].any()]
    for pair in pairwise(columns[:COLUMNS_CHECKED]):
        if rest := [branch for branch in branches if branch not in pair]:
            yield [signal.weights for signal in (*pair, composer.pooled(rest, branches))]
