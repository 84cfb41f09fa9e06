"""Why each edge has the direction that it has, or none."""

from collections.abc import Iterator
from dataclasses import replace

from latentry.engine.oracles.rivals import NORMAL
from latentry.store.record import Basis, Edge, Firing, Record, Test

BEYOND_COVARIANCES = {"gin", "order", "pairwise"}  # kinds of test
STATED_DIRECTIONS = {"cause", "requires", "forbidden", "forbids", "tier"}  # kinds of fact
DIRECTING = {"v-structures", "meek", "orient", "lingam-direct"}  # stages

# What it means when a test goes against an arrow, from the vaguest obstacle to the most telling.
OBSTACLES = {
    "gaussian": "the data are too close to a normal distribution to show a direction",
    "order": "both directions fit about equally well",
    "pairwise": "both directions fit about equally well",
    "independent": "the variables around it hint at a direction, but not beyond doubt",
    "bend": "a curved effect in the other direction would look much the same",
    "hidden-cause": "a hidden common cause would look much the same",
    "subgroup": "a subgroup of rows that differs on both would look much the same",
    "odd-rows": "the evidence for a direction lies in a few extreme rows",
    "shared-scale": "rows that vary more than others in everything would look much the same",
    "distorted-scale": "a ceiling or a stretched scale would look much the same",
    "gin": "no straight effect in either direction fits the shape of the data",
    "straight": "ceilings, stretched scales or odd rows distort the items",
}
MORE_ROWS_HELP = {"gaussian", "order", "pairwise", "independent", "bend"}
CONFLICT = "the evidence around it points both ways"
MISFIT = "beside the model's misfit, the shape of the data is too slight to show a direction"
PIECES = "they are pieces of one factor, and neither is taken to cause the other"
UNTESTED = "no rule tested its direction"
KNOWLEDGE = "a declared cause (--causes) or time order (tiers)"


def with_reasons(record: Record) -> Record:
    bases, obstacles = _bases(record), _obstacles(record)
    doubtful = {v.name for v in record.variables if v.role == "unknown"}
    pieces = {f"edge({','.join(f.args)})" for f in record.facts if f.live and f.kind == "pieces"}

    def explained(edge: Edge) -> Edge:
        if edge.directed:
            return replace(edge, basis=bases.get(edge.fact, "assumed"))
        if edge.fact in pieces:
            return replace(edge, reason=PIECES)
        reason, more_rows = obstacles.get(edge.fact, (UNTESTED, False))
        remedies = ["more rows"] * more_rows + [KNOWLEDGE] * (record.run.method != "lingam")
        if doubtful & {edge.source, edge.target}:
            reason = f"the column is not clearly an item, and {reason}"
        advice = f"; {', '.join(remedies)} could settle it" if remedies else ""
        return replace(edge, reason=reason + advice)

    return replace(record, edges=tuple(map(explained, record.edges)))


def _bases(record: Record) -> dict[str, Basis]:
    """By the arrow's fact, from the premises and tests that its rule stated."""
    facts = {fact.key: fact for fact in record.facts}
    tests = {test.id: test.kind for test in record.tests}
    causes = {fact.args[0] for fact in record.facts if fact.live and fact.kind == "cause"}
    latents = {v.id for v in record.variables if v.latent}
    items = {v.id for v in record.variables if v.role == "item"}

    def basis(firing: Firing, source: str, target: str) -> Basis:
        premises = {facts[key].kind for key in firing.premises}
        directs_an_edge = any(facts[key].kind == "edge" for key in firing.withdraws)
        if source in latents and target in items and "requires" not in premises:
            return "assumed"
        if source in causes or premises & STATED_DIRECTIONS:
            return "knowledge"
        if BEYOND_COVARIANCES.intersection(tests[k] for k in firing.holds + firing.fails):
            return "non-Gaussianity"
        if firing.concludes[1:] or not directs_an_edge:
            return "assumed"
        if "collider" in premises:
            return "collider"
        return "implied" if "arrow" in premises else "assumed"

    return {
        key: basis(firing, *facts[key].args)
        for firing in record.firings
        for key in firing.concludes
        if not firing.blocked and facts[key].kind == "arrow"
    }


def _obstacles(record: Record) -> dict[str, tuple[str, bool]]:
    """By the edge's fact: the most telling obstacle to an arrow, and whether more rows may help."""
    tests = {test.id: test for test in record.tests}
    met = sorted(
        (obstacle, edge)
        for firing in record.firings
        if firing.blocked and firing.stage in DIRECTING
        for obstacle in _met_by(firing, tests)
        for edge in firing.withdraws
    )
    return {edge: (reason, more_rows) for (_, reason, more_rows), edge in met}


def _met_by(firing: Firing, tests: dict[int, Test]) -> Iterator[tuple[int, str, bool]]:
    if firing.blocked in ("conflict", "cycle") and firing.lost_to is None:
        yield len(OBSTACLES), CONFLICT, False
    for numbers, needed in ((firing.holds, "holds"), (firing.fails, "fails")):
        for test in (tests[k] for k in numbers if tests[k].verdict != needed):
            kind = "gaussian" if test.note == NORMAL else test.kind
            if test.verdict == "untestable" and kind != "independent":
                yield -1, test.note, "too few rows" in test.note
            elif test.tolerance and kind in ("gaussian", "order"):
                yield 0, MISFIT, False
            elif kind in OBSTACLES and (kind, needed) != ("gin", "fails"):
                yield (
                    list(OBSTACLES).index(kind),
                    OBSTACLES[kind],
                    kind in MORE_ROWS_HELP and not test.tolerance,
                )
