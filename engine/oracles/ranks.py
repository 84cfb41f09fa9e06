"""The canonical-correlation test that a cross-covariance has at most some rank."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.linalg import lapack

from latentry.engine.oracles.evidence import Evidence
from latentry.engine.oracles.questions import Answer, untestable
from latentry.engine.oracles.surrogates import Signal, correlations


def rank_test(
    evidence: Evidence,
    left: Sequence[Signal],
    right: Sequence[Signal],
    rank: int,
    level: float,
    strength: float | None = None,
) -> Answer:
    """For rank 1, this tests every tetrad between the two sides at once."""
    if min(len(left), len(right)) <= rank:
        return untestable("too few variables lie outside, or a latent has too few surrogates")
    signals, size = [*left, *right], len(right)
    factor, failed = lapack.dpotrf(correlations([*right, *left], [*right, *left]), lower=True)
    if failed:
        return untestable("its surrogates are linearly dependent")
    # The squared singular values of this are r² / (1 - r²), for each canonical correlation r.
    odds = lapack.dtrtrs(factor[size:, size:], factor[size:, :size], lower=True)[0]
    beyond = np.linalg.svd(odds, compute_uv=False)[rank:]
    weight = evidence.weight * max(1 - (len(signals) + 3) / (2 * evidence.rows), 0)
    return evidence.judge(
        weight * float(np.log1p(beyond**2).sum()),
        (len(left) - rank) * (len(right) - rank),
        level,
        evidence.columns_of([signal.heaviest for signal in signals]),
        strength,
    )
