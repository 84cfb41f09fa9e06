"""Conditional independence among latents, as a rank test on their surrogates (Algorithm 4)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from latentry.engine.oracles.evidence import Evidence
from latentry.engine.oracles.questions import Answer, untestable
from latentry.engine.oracles.ranks import rank_test
from latentry.engine.oracles.surrogates import Surrogates


def independent(
    evidence: Evidence,
    surrogates: Surrogates,
    pair: Sequence[str],
    given: Sequence[str] = (),
    exactly: bool = False,
    strictly: bool = False,
) -> Answer:
    """`exactly` allows no tolerance, and `strictly` asks for more evidence before it fails."""
    composer, involved = surrogates.composer, [*pair, *given]
    branches = {v: surrogates.branches(v, set(involved) - {v}) for v in involved}
    if not all(len(branches[v]) > (v in given) for v in involved):
        return untestable("a latent has too few surrogates that it separates from the others")
    halves = [composer.split(branches[v]) for v in given]
    a, b = (composer.pooled(branches[v]) for v in pair)
    level = evidence.strict_level if strictly else evidence.level
    return rank_test(
        replace(evidence, tolerance=0.0) if exactly else evidence,
        [a, *(half[0] for half in halves)],
        [b, *(half[1] for half in halves)],
        len(given),
        level,
    )
