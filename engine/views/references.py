"""Full references for the works that rules and reports cite, from rules/references.toml."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

_NAME = r"[A-Z][^\W\d]+"
_CITATION = re.compile(rf"({_NAME})((?:, {_NAME})* and {_NAME}| et al\.)?,? \(?((?:19|20)\d\d)\b")


@cache
def references() -> dict[str, str]:
    return tomllib.loads((files("latentry.rules") / "references.toml").read_text("utf-8"))


def citations(texts: Iterable[str]) -> dict[str, str]:
    """Each "Author (year)" or "Author, year" in the second form, by its reference's key."""
    found = {}
    for first, others, year in (match for text in texts for match in _CITATION.findall(text)):
        plain = unicodedata.normalize("NFKD", first).encode("ascii", "ignore").decode()
        found[f"{plain} {year}"] = f"{first}{others}, {year}"
    return dict(sorted(found.items()))


def cited(texts: Iterable[str]) -> list[str]:
    return [references()[key] for key in citations(texts) if key in references()]
