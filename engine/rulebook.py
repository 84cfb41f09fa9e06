"""Load and validate rule files, the kinds of fact and test, and the schedules."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

import latentry.rules
from latentry.errors import InputError, QueryError, RuleError
from latentry.store.guard import check_read_only
from latentry.store.record import RuleText

BUILT_IN = Path(latentry.rules.__file__).parent
HEADER = re.compile(r"\s*/\*(.*?)\*/(.*)", re.DOTALL)


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Header(Strict):
    id: str = Field(pattern=r"^[a-z0-9][a-z0-9-]*$")
    cites: str
    stage: str
    says: str
    departure: str = ""
    beyond_paper: bool = False
    priority: int = 0  # in a conflict, this counts before the score
    ask_first: Literal["holds", "fails"] = "holds"  # the first test also gives the default score
    ties: Literal["break", "block"] = "break"


class Kind(Strict):
    """A kind of fact. `says` takes its first `ordered` arguments by number, and `{rest}`."""

    says: str
    ordered: int = 0  # the other arguments form a set
    scratch: bool = False  # a working note: concluding it is not progress
    linked: bool = False  # has a MEMBER relationship to each of its variables
    acyclic: bool = False
    barred_by: str | None = None  # a live fact of this kind blocks one with all its arguments
    kept_by: str | None = None  # a live fact of this kind blocks withdrawing it


class Instruction(Strict):
    """One line of a schedule."""

    screen: str | None = None  # ask an oracle for candidates, in place of its earlier ones
    apply: str | None = None  # one step of a stage's rules
    saturate: str | None = None  # steps of a stage's rules until none fires
    repeat: str | None = None  # another schedule, until a pass makes no progress
    forget: tuple[str, ...] = ()
    parameters: dict[str, int | float | str] = {}


class Vocabulary(Strict):
    facts: dict[str, Kind] = {}
    tests: dict[str, str] = {}


class Schedules(Strict):
    schedules: dict[str, tuple[Instruction, ...]]


@dataclass(frozen=True)
class Rule:
    header: Header
    query: str
    text: str
    path: Path

    @property
    def description(self) -> RuleText:
        header = self.header
        says, departure = (" ".join(text.split()) for text in (header.says, header.departure))
        return RuleText(
            header.id, header.cites, header.stage, says, departure, header.beyond_paper, self.text
        )


@dataclass(frozen=True)
class Rulebook:
    rules: dict[str, Rule]
    kinds: dict[str, Kind]
    claims: dict[str, str]  # the sentence for each kind of test
    schedules: dict[str, tuple[Instruction, ...]]
    invariants: dict[str, str]  # queries that must return no row

    def stage(self, name: str) -> list[Rule]:
        return [rule for rule in self.rules.values() if rule.header.stage == name]

    def stages(self, schedule: str, within: tuple[str, ...] = ()) -> list[str]:
        """The stages that a schedule reaches, in order."""
        if schedule not in self.schedules or schedule in within:
            raise RuleError(f"the schedule '{schedule}' is missing, or repeats itself")
        found: list[str] = []
        for line in self.schedules[schedule]:
            found += self.stages(line.repeat, (*within, schedule)) if line.repeat else []
            found += filter(None, [line.apply, line.saturate])
        return list(dict.fromkeys(found))

    def used_by(self, schedule: str) -> list[Rule]:
        return [rule for stage in self.stages(schedule) for rule in self.stage(stage)]

    def without(self, ids: Iterable[str]) -> Rulebook:
        dropped = set(ids)
        if unknown := sorted(dropped - set(self.rules)):
            raise InputError(f"no rule is called {unknown[0]!r}; `latentry rules` lists them")
        return replace(self, rules={k: r for k, r in self.rules.items() if k not in dropped})


Parsed = TypeVar("Parsed", bound=BaseModel)


def validated(model: type[Parsed], values: object) -> Parsed:
    """Raises a ValueError of one line."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None


def parse_toml(model: type[Parsed], text: str) -> Parsed:
    return validated(model, tomllib.loads(text))


def _read_rule(text: str, path: Path) -> Rule:
    if not (parts := HEADER.fullmatch(text)):
        raise ValueError("a rule starts with a TOML header between /* and */")
    check_read_only(parts[2])
    return Rule(parse_toml(Header, parts[1]), parts[2].strip(), text, path)


def _extended(book: Rulebook, folder: Path) -> Rulebook:
    rules: dict[str, Rule] = {}
    parts: dict[str, Any] = {name: dict(value) for name, value in vars(book).items()}
    for path in sorted([*folder.rglob("*.cypher"), *folder.rglob("*.toml")]):
        try:
            text = path.read_text(encoding="utf-8-sig")
            if path.name == "facts.toml":
                vocabulary = parse_toml(Vocabulary, text)
                parts["kinds"] |= vocabulary.facts
                parts["claims"] |= vocabulary.tests
            elif path.name == "schedule.toml":
                parts["schedules"] |= parse_toml(Schedules, text).schedules
            elif path.parent.name == "invariants":
                parts["invariants"][path.stem] = text
            elif path.suffix == ".cypher":
                rule = _read_rule(text, path)
                if twin := rules.get(rule.header.id):
                    raise ValueError(f"the id '{rule.header.id}' is also that of {twin.path.name}")
                rules[rule.header.id] = rule
        except (OSError, ValueError, QueryError) as error:
            raise RuleError(f"{path}: {error}") from None
    book = Rulebook(**parts | {"rules": book.rules | rules})
    stages = list(dict.fromkeys(stage for name in book.schedules for stage in book.stages(name)))
    for rule in book.rules.values():
        if rule.header.stage not in stages:
            raise RuleError(
                f"{rule.path}: no schedule has the stage '{rule.header.stage}'; "
                f"the stages are {', '.join(stages)}"
            )
    ordered = sorted(book.rules.values(), key=lambda r: (stages.index(r.header.stage), r.header.id))
    return replace(book, rules={rule.header.id: rule for rule in ordered})


@cache
def _built_in() -> Rulebook:
    return _extended(Rulebook({}, {}, {}, {}, {}), BUILT_IN)


def load_rulebook(folder: str | Path | None = None) -> Rulebook:
    """The built-in rules, with those in `folder` added or, where an id is the same, in place."""
    if folder is None:
        return _built_in()
    if not any(Path(folder).rglob("*.cypher")):
        raise RuleError(f"{folder} is not a folder with rule files (*.cypher)")
    return _extended(_built_in(), Path(folder))
