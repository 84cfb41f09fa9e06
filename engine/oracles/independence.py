"""Conditional independence among latents, as a rank test on their surrogates (Algorithm 4)."""

from __future__ import annotations

from collections.abc import Sequence

from latentry.engine.oracles.evidence import Evidence
from latentry.engine.oracles.questions import Answer, untestable
from latentry.engine.oracles.ranks import rank_test
from latentry.engine.oracles.surrogates import Surrogates


def independent(
    evidence: Evidence,
    surrogates: Surrogates,
    pair: Sequence[str],
    given: Sequence[str] = (),
    strictly: bool = False,
    clearly: bool = False,
) -> Answer:
    """A missing edge is a strong claim, so no tolerance helps it to hold.

    `strictly` is for a rule that needs it to fail: then neither misfit nor chance may do.
    `clearly` makes it harder to hold.
    """
    composer, involved = surrogates.composer, [*pair, *given]
    if (
        evidence.tolerance
        and composer.columns.keys().isdisjoint(pair)
        and not (strictly or clearly)
    ):
        return untestable("under misfit, some set would separate any two latents by accident")
    branches = {v: surrogates.branches(v, set(involved) - {v}) for v in involved}
    if not all(len(branches[v]) > (v in given) for v in involved):
        return untestable("a latent has too few surrogates that it separates from the others")
    halves = [composer.split(branches[v]) for v in given]
    a, b = (composer.pooled(branches[v]) for v in pair)
    level = evidence.strict_level if strictly else evidence.alpha if clearly else evidence.level
    return rank_test(
        evidence if strictly else evidence.exact,
        [a, *(half[0] for half in halves)],
        [b, *(half[1] for half in halves)],
        len(given),
        level,
    )
