"""The choices that a file leaves open. Every method that reads a table takes these keywords."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict, cast


class Reading(TypedDict, total=False):
    missing: Sequence[str | float] | None
    sheet: str | int | None
    encoding: str | None
    answers: Sequence[str] | None


def reading_in(settings: Mapping[str, Any]) -> Reading:
    """Those among a run's settings, to read its file again."""
    chosen = {name: settings[name] for name in Reading.__annotations__ if name in settings}
    return cast(Reading, chosen)
