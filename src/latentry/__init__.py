"""Find the hidden causes behind a table of measurements."""

# Lazy, so that reading a stored run never loads numpy or pandas.
lazy from latentry.engine.methods.benchmark import benchmark
lazy from latentry.engine.methods.check import check
lazy from latentry.engine.methods.discover import discover
lazy from latentry.engine.methods.lingam import lingam
lazy from latentry.engine.methods.pair import pair
lazy from latentry.engine.methods.result import Result
lazy from latentry.engine.methods.simulation import simulate
lazy from latentry.engine.methods.stored import delete_run, open_run, query, runs
lazy from latentry.engine.views.catalogue import list_rules
lazy from latentry.errors import LatentryError

__all__ = [
    "LatentryError",
    "Result",
    "benchmark",
    "check",
    "delete_run",
    "discover",
    "lingam",
    "list_rules",
    "open_run",
    "pair",
    "query",
    "runs",
    "simulate",
]
