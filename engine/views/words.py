"""Plain words for tests, stages, sources and terms, from rules/words.toml."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from string import Formatter
from typing import Any

from latentry.store.record import RuleText, Test

_IN_THE_PAPER = re.compile(r"(^|; )(?=(Proposition|Algorithm|Condition|Definition|Theorem)s? \d)")
_LONGEST_REVISION = 90
_SIGNS = {" -> ": " → ", " <- ": " ← ", " <-> ": " ↔ ", " - ": " — "}


@cache
def words() -> dict[str, Any]:
    return tomllib.loads(files("latentry.rules").joinpath("words.toml").read_text(encoding="utf-8"))


@cache
def _claims() -> list[tuple[re.Pattern[str], dict[str, str]]]:
    """A run keeps a test's claim as a sentence, so its blanks are read back from that."""

    def fixed(claim: str) -> int:
        return sum(len(text) for text, *_ in Formatter().parse(claim))

    found = []
    for claim, sentences in sorted(words()["findings"].items(), key=lambda item: -fixed(item[0])):
        pattern = ""
        for text, blank, _, _ in Formatter().parse(claim):
            pattern += re.escape(text)
            if blank:
                pattern += f"(?P={blank})" if f"<{blank}>" in pattern else f"(?P<{blank}>.*?)"
        found.append((re.compile(pattern, re.DOTALL), sentences))
    return found


def finding(test: Test) -> str:
    """What the data showed."""
    for pattern, sentences in _claims():
        if test.verdict in sentences and (match := pattern.fullmatch(test.text)):
            blanks = match.groupdict()
            for typed, shown in _SIGNS.items() if "revision" in blanks else ():
                blanks["revision"] = blanks["revision"].replace(typed, shown)
            if len(blanks.get("revision", "")) > _LONGEST_REVISION:
                blanks["revision"] = "as this rule proposes"
            return sentences[test.verdict].format_map(blanks).replace(", holding nothing fixed", "")
    return {
        "holds": f"the data are consistent with the claim that {test.text}",
        "fails": f"the data contradict the claim that {test.text}",
        "untestable": "the test could not be made",
    }[test.verdict]


def citation(cites: str) -> str:
    """With the paper named, where a rule's header takes it for granted."""
    named = _IN_THE_PAPER.sub(rf"\g<1>{words()['paper']}, ", cites, count=1)
    return re.sub(r"^Beyond the paper", "latentry's own rule", named)


def stage_title(rule: RuleText) -> str:
    title: str = words()["stages"].get(rule.stage) or first_sentence(rule.says).rstrip(".")
    return title


def first_sentence(text: str) -> str:
    return re.split(r"(?<=\.) (?=[A-Z])", text, maxsplit=1)[0]


@cache
def _terms() -> re.Pattern[str]:
    patterns = (term.get("pattern", re.escape(name)) for name, term in words()["terms"].items())
    choices = "|".join(f"(?P<t{k}>{pattern})" for k, pattern in enumerate(patterns))
    return re.compile(rf"(?<![\w-])(?:{choices})(?![\w-])")


def terms_in(text: str) -> dict[str, str]:
    """Each term of art in the text, with its meaning."""
    terms = list(words()["terms"].items())
    found = (terms[int(str(match.lastgroup)[1:])] for match in _terms().finditer(text))
    return {name: term["means"] for name, term in found}
