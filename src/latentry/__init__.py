"""Find the hidden causes behind a table of measurements."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "LatentryError",
    "Result",
    "benchmark",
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

if TYPE_CHECKING:
    from latentry.engine.benchmark import benchmark
    from latentry.engine.discovery import discover
    from latentry.engine.explain.catalogue import list_rules
    from latentry.engine.lingam import lingam
    from latentry.engine.pair import pair
    from latentry.engine.result import Result
    from latentry.engine.simulation import simulate
    from latentry.engine.stored import delete_run, open_run, query, runs
    from latentry.errors import LatentryError
else:
    # Imported on first use, so that reading a stored run never loads numpy or pandas.
    _HOMES = {
        "LatentryError": "errors",
        "Result": "engine.result",
        "benchmark": "engine.benchmark",
        "delete_run": "engine.stored",
        "discover": "engine.discovery",
        "lingam": "engine.lingam",
        "list_rules": "engine.explain.catalogue",
        "open_run": "engine.stored",
        "pair": "engine.pair",
        "query": "engine.stored",
        "runs": "engine.stored",
        "simulate": "engine.simulation",
    }

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'latentry' has no attribute {name!r}")
        return getattr(import_module(f"latentry.{_HOMES[name]}"), name)

    def __dir__():
        return __all__
