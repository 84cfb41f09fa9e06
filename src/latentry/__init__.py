"""Find the hidden causes behind a table of measurements."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["Result", "discover"]

if TYPE_CHECKING:
    from latentry.engine.discovery import discover
    from latentry.engine.result import Result
else:
    # Imported on first use, so that reading a stored run never loads numpy or pandas.
    _HOMES = {"Result": "engine.result", "discover": "engine.discovery"}

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'latentry' has no attribute {name!r}")
        return getattr(import_module(f"latentry.{_HOMES[name]}"), name)
