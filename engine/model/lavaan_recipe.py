"""The comments of a lavaan export: lines of R that code the table as the run did, and fit it.

Given a vector of lines, as from `readLines`, lavaan 0.6 does not recognise comments. It skips those
that come first and hold none of its operators, so all of ours are like that.
"""

import ast
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from latentry.engine.model.lavaan_syntax import Row, refusal

INDENT = "#   "
_PREPARE = """\
prepare = function(column, missing = NULL, answers = NULL, numbers = NULL, ordinal = FALSE) {
  text = tolower(trimws(column))
  x = suppressWarnings(as.numeric(as.vector(column)))
  x[is.element(x, suppressWarnings(as.numeric(missing)))] = NA
  if (length(answers)) x = numbers[match(text, tolower(answers))]
  x[is.element(text, tolower(missing))] = NA
  if (ordinal) ordered(x) else x
}"""
_TEXT = r'("[^"]*")'
_RENAMINGS = (
    re.compile(rf"names\(data\)\[match\({_TEXT}, names\(data\)\)\] = {_TEXT}"),
    re.compile(rf"# The latent {_TEXT} is called {_TEXT} here\."),
)
_PREPARATION = re.compile(r"data\[(c\(.*\))\] = lapply\(data\[(c\(.*\))\], (prepare.*)\)")
_START = re.compile(r"start = rbind\(start, (data\.frame\(.*\))\)")


@dataclass(frozen=True)
class Column:
    name: str
    ordinal: bool = False
    coding: str | None = None  # JSON, as a run keeps it
    role: str | None = None


@dataclass
class Recipe:
    columns: dict[str, Column] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)  # the true ones, by their stand-ins
    starts: list[Row] = field(default_factory=list)

    def with_true_names(self, rows: list[Row]) -> list[Row]:
        name = self.names.get
        return [replace(r, left=name(r.left, r.left), right=name(r.right, r.right)) for r in rows]


def r_value(value: Any) -> str:
    if isinstance(value, list):
        return f"c({', '.join(map(r_value, value))})"
    if not isinstance(value, str):
        return str(value).upper() if isinstance(value, bool) else f"{value:.15g}"
    unsafe = '[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069"\\\\~˜<>:;|%]|=(?==)'
    return '"' + re.sub(unsafe, lambda found: f"\\u{ord(found[0]):04x}", value) + '"'


def r_arguments(arguments: Mapping[str, Any]) -> str:
    return "".join(f", {name} = {r_value(value)}" for name, value in arguments.items())


def preparation(columns: Iterable[Column], missing: Iterable[str | float]) -> Iterator[str]:
    """Columns that are coded alike share a line."""
    alike: dict[str, dict[str, str]] = defaultdict(dict)
    for column in columns:
        coding = json.loads(column.coding or "{}")
        answers = coding.get("answers", {})
        arguments = {
            "missing": list(dict.fromkeys([*missing, *coding.get("missing", [])])),
            "answers": list(answers),
            "numbers": list(answers.values()),
            "ordinal": column.ordinal,
        }
        given = r_arguments({name: value for name, value in arguments.items() if value})
        alike[given][column.name] = coding.get("column", column.name)
    yield from _PREPARE.split("\n")
    for given, sources in alike.items():
        new, old = r_value(list(sources)), r_value(list(sources.values()))
        yield f"data[{new}] = lapply(data[{old}], prepare{given})"


def starting(rows: list[Row]) -> Iterator[str]:
    """From elsewhere a fit may end in another optimum, or with a latent turned round."""
    yield "start = NULL"
    for operator in dict.fromkeys(row.operator for row in rows):
        own = [row for row in rows if row.operator == operator]
        ends = {"lhs": [row.left for row in own], "rhs": [row.right for row in own]}
        values = {"est": [float(f"{row.value:.4g}") for row in own]}
        columns = f"op = {r_value(operator)}{r_arguments(ends | values)}"
        yield f"start = rbind(start, data.frame({columns}))"


def renaming(name: str, stand_in: str, latent: bool) -> str:
    if latent:
        return f"# The latent {r_value(name)} is called {r_value(stand_in)} here."
    return f"names(data)[match({r_value(name)}, names(data))] = {r_value(stand_in)}"


def read_recipe(text: str) -> Recipe:
    """What the lines above say. They are also valid Python, which is parsed and never run."""
    recipe = Recipe()
    for number, line in enumerate(text.split("\n"), 1):
        code = line.removeprefix(INDENT).rstrip() if line.startswith(INDENT) else ""
        try:
            for found in filter(None, (pattern.fullmatch(code) for pattern in _RENAMINGS)):
                recipe.names[json.loads(found[2])] = json.loads(found[1])
            if prepared := _PREPARATION.fullmatch(code):
                recipe.columns |= {c.name: c for c in _columns(*prepared.groups())}
            if started := _START.fullmatch(code):
                table = _value(ast.parse(started[1], mode="eval").body)
                cells = zip(table["lhs"], table["rhs"], map(float, table["est"]), strict=True)
                recipe.starts += (Row(a, table["op"], b, value) for a, b, value in cells)
        except SyntaxError, ValueError, TypeError, AttributeError, KeyError:
            raise refusal(number, "this comment no longer says how to read the table") from None
    return recipe


def _value(node: ast.expr) -> Any:
    if isinstance(node, ast.Call):
        return {each.arg: _value(each.value) for each in node.keywords} or [*map(_value, node.args)]
    return node.id == "TRUE" if isinstance(node, ast.Name) else ast.literal_eval(node)


def _columns(new: str, old: str, call: str) -> Iterator[Column]:
    parts = new, old, f"f(_ = 0{call.removeprefix('prepare')})"
    names, sources, arguments = (_value(ast.parse(part, mode="eval").body) for part in parts)
    answers = zip(arguments.get("answers", ()), arguments.get("numbers", ()), strict=True)
    shared = {"missing": arguments.get("missing"), "answers": dict(answers)}
    for name, source in zip(names, sources, strict=True):
        coding = {k: v for k, v in {"column": source != name and source, **shared}.items() if v}
        yield Column(name, arguments.get("ordinal", False), json.dumps(coding) if coding else None)
