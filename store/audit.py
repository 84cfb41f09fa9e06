"""The relationships that tie a run's firings to their rules, facts and tests."""

from collections.abc import Iterator

from latentry.store.record import Record

Key = tuple[str, str | int]  # a node's label, and its id or key within the run


def audit_links(record: Record) -> Iterator[tuple[Key, str, Key]]:
    """Each link as its start, its type and its end."""
    support: dict[str, int] = {}  # the last applied firing, so far, to conclude each fact
    for firing in sorted(record.firings, key=lambda each: each.id):
        this = ("Firing", firing.id)
        yield this, "APPLIES", ("Rule", firing.rule)
        for key in firing.premises:
            yield this, "RESTS_ON", ("Fact", key)
        for earlier in sorted({support[key] for key in firing.premises if key in support}):
            yield this, "SUPPORTED_BY", ("Firing", earlier)
        for test in (*firing.holds, *firing.fails):
            yield this, "NEEDS", ("Test", test)
        for key in firing.concludes:
            yield this, "PROPOSES" if firing.blocked else "CONCLUDES", ("Fact", key)
        if firing.lost_to is not None:
            yield this, "LOST_TO", ("Firing", firing.lost_to)
        if firing.barred_by is not None:
            yield this, "BARRED_BY", ("Fact", firing.barred_by)
        if not firing.blocked:
            for key in firing.withdraws:
                yield this, "WITHDRAWS", ("Fact", key)
            support.update(dict.fromkeys(firing.concludes, firing.id))
    for key, last in support.items():
        yield ("Fact", key), "SUPPORTED_BY", ("Firing", last)
