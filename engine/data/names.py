"""Column names: making them distinct, choosing among them, and listing them in a message."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from latentry.errors import InputError
from latentry.text import closest, listed

UNNAMED = "Unnamed: "


def distinct_names(labels: Iterable[object]) -> list[str]:
    """Labels as text. A blank one is named by its place, and a repeat becomes `x (2)`."""
    texts = [str(label).strip() or f"{UNNAMED}{place}" for place, label in enumerate(labels)]
    given = set(texts)
    names: dict[str, None] = {}
    copies: dict[str, int] = {}
    for text in texts:
        name = text
        while name in names or (name != text and name in given):
            copies[text] = copies.get(text, 1) + 1
            name = f"{text} ({copies[text]})"
        names[name] = None
    return list(names)


def default_names(count: int) -> list[str]:
    return [f"x{place + 1}" for place in range(count)]


def matching(names: Sequence[str], patterns: Iterable[str] | None) -> list[str]:
    found = _matching(names, patterns)
    return [name for name in names if name in found]


@dataclass(frozen=True)
class Choice:
    """Names and patterns, as the user gave them."""

    columns: Iterable[str] | None = None
    exclude: Iterable[str] | None = None
    causes: Iterable[str] | None = None

    def among(self, names: Sequence[str]) -> tuple[list[str], list[str]]:
        """The chosen names in table order, and the causes among them."""
        causes = matching(names, self.causes)
        unwanted = set(matching(names, self.exclude))
        if both := [name for name in causes if name in unwanted]:
            raise InputError(f"{listing(both)} cannot be both a cause and excluded.")
        wanted = {*(matching(names, self.columns) or names), *causes}
        return [name for name in names if name in wanted and name not in unwanted], causes


def several(given: Iterable[object] | None) -> list[str]:
    """A lone string is one name, and not its letters."""
    return [given] if isinstance(given, str) else [] if given is None else [*map(str, given)]


def listing(names: Sequence[str], most: int = 12) -> str:
    return listed([name if name.isprintable() else repr(name) for name in names], most + 1)


def _matching(names: Sequence[str], patterns: Iterable[str] | None) -> set[str]:
    known = set(names)
    found: set[str] = set()
    for pattern in map(str.strip, several(patterns)):
        matches = {pattern} if pattern in known else {n for n in names if fnmatchcase(n, pattern)}
        if not matches:
            close = closest(pattern, names, 3)
            hint = f"Did you mean {listing(close)}?" if close else f"There are {listing(names)}."
            raise InputError(f"No column matches {pattern!r}. {hint}")
        found |= matches
    return found
