"""The rules, as their files describe them."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from latentry.engine.runtime.rulebook import load_rulebook
from latentry.errors import InputError
from latentry.store.record import RuleText

_INTRODUCTION = """\
# Rules

Each rule is one Cypher file under `rules/`. They are listed by stage, in the order in which
`rules/schedule.toml` first reaches them. `latentry rules ID` prints a rule's file, and
`--without ID` makes a run without it. Propositions and algorithms are those of Chen, Xie et al.
(IJCAI 2023), unless another source is named.

This page is generated: `latentry rules --markdown` prints it."""


def list_rules(folder: str | Path | None = None, only: str | None = None) -> list[RuleText]:
    """The built-in rules, with those in `folder` added or in their place; or `only` one, by id."""
    rules = load_rulebook(folder).rules
    if only is not None and only not in rules:
        raise InputError(f"no rule is called {only!r}; `latentry rules` lists them")
    return [rule.description for name, rule in rules.items() if only in (None, name)]


def markdown(rules: Sequence[RuleText]) -> str:
    paragraphs = [_INTRODUCTION]
    for stage, group in groupby(rules, lambda rule: rule.stage):
        paragraphs.append(f"## Stage `{stage}`")
        for rule in group:
            beyond = rule.beyond_paper and "beyond the paper" not in rule.cites.lower()
            source = f"{rule.cites} (beyond the paper)" if beyond else rule.cites
            paragraphs += [f"### `{rule.id}`", f"*{source}.* {rule.says}"]
            if rule.departure:
                paragraphs.append(f"**Departure.** {rule.departure}")
    return "\n\n".join(paragraphs)
