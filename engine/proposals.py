"""Read the rows of a rule as proposals."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from latentry.engine.oracles.questions import Question
from latentry.engine.rulebook import Kind, Rule, Rulebook

COLUMNS = ("conclude", "withdraw", "premises", "holds", "fails", "claims", "score")
FRESH = "?"  # stands for a latent that gets its id when the proposal fires


class Term(NamedTuple):
    kind: str
    args: tuple[str, ...]

    @property
    def key(self) -> str:
        return f"{self.kind}({','.join(self.args)})"


def term(kinds: Mapping[str, Kind], kind: str, *args: str) -> Term:
    if kind not in kinds:
        raise ValueError(f"{kind!r} is not a kind of fact in facts.toml")
    ordered = kinds[kind].ordered
    return Term(kind, (*args[:ordered], *sorted(set(args[ordered:]))))


@dataclass(slots=True)
class Proposal:
    rule: Rule
    concludes: tuple[Term, ...]
    withdraws: tuple[str, ...]
    premises: tuple[str, ...]
    tests: tuple[tuple[Question, str], ...]  # with the verdict that each must get
    claims: tuple[str, ...]
    score: float | None  # by default, the strength of the first test
    asked: list[int] = field(default_factory=list)  # ids of its tests, as far as they were needed
    passed: bool = True

    def tests_wanting(self, verdict: str) -> tuple[int, ...]:
        asked = zip(self.asked, self.tests, strict=False)
        return tuple(number for number, (_, wanted) in asked if wanted == verdict)

    @property
    def effect(self) -> tuple[tuple[Term, ...], tuple[str, ...]]:
        return self.concludes, self.withdraws

    @property
    def merit(self) -> tuple[int, float]:
        return self.rule.header.priority, self.score or 0.0

    @property
    def rank(self) -> tuple[int, float, str, str]:
        """Best first, and total, so that the order of rows never matters."""
        details = repr((self.effect, self.premises, self.tests))
        return -self.merit[0], -self.merit[1], self.rule.header.id, details


def _frozen(value: Any) -> Any:
    """Lists of ids are sets, except within a list of terms."""
    if not isinstance(value, list):
        return value
    return tuple(sorted((tuple(v) if isinstance(v, list) else v for v in value), key=repr))


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, tuple):
        for part in value:
            yield from leaves(part)
    else:
        yield value


def read_proposal(book: Rulebook, rule: Rule, row: Mapping[str, Any]) -> Proposal:
    """Raises ValueError or TypeError for a malformed row."""
    if unknown := row.keys() - COLUMNS:
        raise ValueError(f"it returns {min(unknown)!r}; the columns are {', '.join(COLUMNS)}")

    def listed(column: str) -> list[Any]:
        values = row.get(column, [])
        if not isinstance(values, list) or None in values:
            raise ValueError(f"{column!r} must be a list without nulls, not {values!r}")
        return values

    def keys(column: str) -> tuple[str, ...]:
        found = {v if isinstance(v, str) else term(book.kinds, *v).key for v in listed(column)}
        return tuple(sorted(found))

    def questions(column: str) -> list[tuple[Question, str]]:
        asked = []
        for test in map(dict, listed(column)):
            if (kind := test.pop("test", None)) not in book.claims:
                raise ValueError(f"{kind!r} is not a test; they are {', '.join(book.claims)}")
            roles = tuple((role, _frozen(test[role])) for role in sorted(test))
            asked.append((Question(kind, roles), column))
        return asked

    tests = questions("holds") + questions("fails")
    return Proposal(
        rule,
        tuple(sorted({term(book.kinds, *parts) for parts in listed("conclude")})),
        keys("withdraw"),
        keys("premises"),
        tuple(sorted(tests, key=lambda test: test[1] != rule.header.ask_first)),
        tuple(sorted(set(listed("claims")))),
        None if row.get("score") is None else float(row["score"]),
    )
