"""Rebuild the graph of a run, stage by stage, from its firings alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from latentry.engine.views.audit import STRUCTURE
from latentry.engine.views.words import stage_title
from latentry.store.record import Record

Statement = tuple[
    str, ...
]  # "latent", "edge", "arrow" or "covariance", then the names of its variables


@dataclass(frozen=True)
class Frame:
    """The graph after a stage that changed it."""

    round: int
    stage: str
    firings: tuple[int, ...]  # those that made the change
    graph: frozenset[Statement]
    title: str  # what the stage does, in plain words


def replay(record: Record) -> Iterator[Frame]:
    names = record.withdrawn | {variable.id: variable.name for variable in record.variables}
    statements = {
        fact.key: (fact.kind, *(names.get(arg, arg) for arg in fact.args))
        for fact in record.facts
        if fact.kind in STRUCTURE
    }
    changes = (
        firing
        for firing in record.firings
        if not firing.blocked and any(k in statements for k in firing.concludes + firing.withdraws)
    )
    rules = {rule.id: rule for rule in record.rules}
    graph: set[Statement] = set()
    for (number, stage), group in groupby(changes, lambda firing: (firing.round, firing.stage)):
        firings = list(group)
        for firing in firings:
            graph -= {statements[key] for key in firing.withdraws if key in statements}
            graph |= {statements[key] for key in firing.concludes if key in statements}
        ids = tuple(firing.id for firing in firings)
        yield Frame(number, stage, ids, frozenset(graph), stage_title(rules[firings[0].rule]))
