"""lavaan's model syntax, read into rows and written from them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from latentry.errors import InputError

MEASURES, REGRESSION, COVARIES = "=~", "~", "~~"
NOTHING = ""  # what measures a latent that has no indicator, and is written as 0

_NAME = r"`[^`]+`|(?:[^\W\d_]|\.(?!\d))[\w.]*"
_NUMBER = r"-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_OPERATOR = re.compile(r"`[^`]*`|(=\s*~|<~|~\*~|~~|~|:=|==|<-|[<>|%])")
_TERM = re.compile(r"(?:`[^`]*`|\([^()]*\)|(?<![\w.])[\d.]+[eE]\+|[^+])+")
_REFUSED = {
    "<~": "composites (<~) are not supported",
    "~*~": "scaling factors (~*~) are not supported",
    ":=": "defined parameters (:=) are not supported; `latentry effect` gives indirect effects",
    "<-": "the file must hold only the model, without R code around it",
    "|": "thresholds (|) cannot be set, as they are always free",
    "%": "group weights (%) are not supported",
} | dict.fromkeys(("==", "<", ">"), "constraints are not supported")


@dataclass(frozen=True)
class Row:
    left: str
    operator: str
    right: str
    value: float | None = None  # if it is fixed
    freed: bool = False  # against lavaan's defaults
    label: str = ""
    line: int = 0  # none if the defaults added it

    @property
    def key(self) -> tuple[str, str, str]:
        """The same for each way to write one parameter."""
        if self.operator == COVARIES:
            return "covariance", min(self.left, self.right), max(self.left, self.right)
        if self.operator == MEASURES:
            return "arrow", self.left, self.right
        return "arrow", self.right, self.left

    def __str__(self) -> str:
        return f"{self.left} {self.operator} {self.right}"


def refusal(line: int, reason: str) -> InputError:
    return InputError(f"Line {line} of the model: {reason}.")


def parse(text: str) -> list[Row]:
    rows: dict[tuple[str, str, str], Row] = {}
    labels: dict[str, Row] = {}
    for formula in _formulas(text):
        for row in _rows(formula):
            if earlier := rows.get(row.key):
                row = _merged(earlier, row)
            if row.label and (twin := labels.setdefault(row.label, row)).key != row.key:
                reason = f"the label {row.label} would make {row} equal to {twin}"
                raise refusal(row.line, f"{reason}, and equality constraints are not supported")
            rows[row.key] = row
    if not rows:
        raise InputError("The model is empty: it needs lines such as `visual =~ x1 + x2 + x3`.")
    return list(rows.values())


def _formulas(text: str) -> Iterator[list[tuple[int, str]]]:
    """Each with its numbered pieces. A line without an operator continues the one before."""
    formula: list[tuple[int, str]] = []
    for number, line in enumerate(text.replace("˜", "~").split("\n"), 1):
        code = re.findall(r"(?:`[^`]*`|[^#!])*", line)[0]
        for piece in filter(str.strip, re.findall(r"(?:`[^`]*`|[^;])+", code)):
            if re.match(r"\s*(group|level|block|class)\s*:(?!=)", piece):
                raise refusal(number, "groups and levels are not supported")
            if _operator(piece):
                yield from filter(None, [formula])
                formula = []
            elif not formula:
                raise refusal(number, f"{piece.strip()[:40]!r} has none of =~, ~ and ~~")
            formula.append((number, piece))
    yield from filter(None, [formula])


def _operator(piece: str) -> re.Match[str] | None:
    return next((found for found in _OPERATOR.finditer(piece) if found[1]), None)


def _rows(formula: list[tuple[int, str]]) -> Iterator[Row]:
    (line, first), *others = formula
    found = _operator(first)
    assert found
    operator = "".join(found[1].split())
    if operator in _REFUSED:
        raise refusal(line, _REFUSED[operator])
    lefts = [_name(term, line) for term in _TERM.findall(first[: found.start()]) or [""]]
    pieces = [(line, first[found.end() :]), *others]
    terms = [(n, term) for n, piece in pieces for term in _TERM.findall(piece) if term.strip()]
    for number, term in terms or [(line, "")]:
        yield from (_row(left, operator, term.strip(), number) for left in lefts)


def _name(text: str, line: int) -> str:
    if re.fullmatch(_NAME, text := text.strip()):
        return text.strip("`")
    if text.startswith("efa("):
        raise refusal(line, "exploratory blocks are not supported; `latentry discover` explores")
    if re.fullmatch(f"({_NAME}) *: *({_NAME})", text):
        raise refusal(line, f"the interaction {text} is not supported; make it a column")
    if not text:
        raise refusal(line, "a name is missing")
    raise refusal(line, f"{text[:40]!r} is not a name; put an unusual one between backticks")


def _row(left: str, operator: str, term: str, line: int) -> Row:
    if (operator, term) == (MEASURES, "0"):
        return Row(left, operator, NOTHING, 0.0, line=line)
    parts = re.fullmatch(r"(?:([^`]*)([*?]))?(.*)", term, re.DOTALL)
    assert parts
    modifier, mark = (parts[1] or "").replace(" ", ""), parts[2]
    if parts[3].strip() == "1":
        raise refusal(line, "intercepts cannot be set, as they are always free")
    row = Row(left, operator, _name(parts[3], line), line=line)
    if row.left == row.right and operator != COVARIES:
        raise refusal(line, f"{left} cannot cause itself")
    if not mark or re.fullmatch(rf"start\({_NUMBER}\)", modifier if mark == "*" else "start(0)"):
        return row  # a starting value only helps lavaan
    if number := re.fullmatch(rf"({_NUMBER})|\(({_NUMBER})\)", modifier):
        return replace(row, value=float(number[1] or number[2]))
    if modifier == "NA":
        return replace(row, freed=True)
    if label := re.fullmatch(r"""(?:label\()?["']([\w.]+)["']\)?|([^\W\d][\w.]*)""", modifier):
        return replace(row, label=label[1] or label[2])
    raise refusal(line, f"{modifier[:40]}* is not supported; use a number, NA or a label")


def _merged(earlier: Row, row: Row) -> Row:
    """A term may be repeated to give it another modifier."""
    settings = {each.value for each in (earlier, row) if each.freed or each.value is not None}
    if earlier.operator != row.operator or len(settings) > 1:
        raise refusal(row.line, f"{row} is also stated, in another way, on line {earlier.line}")
    value, label = next(iter(settings), None), row.label or earlier.label
    return replace(earlier, value=value, freed=earlier.freed or row.freed, label=label)


def written(rows: Iterable[Row]) -> Iterator[str]:
    """One line for each run of rows with the same left side and operator."""
    for (left, operator), same in groupby(rows, lambda row: (row.left, row.operator)):
        yield f"{left} {operator} {' + '.join(term for row in same for term in _terms(row))}"


def _terms(row: Row) -> list[str]:
    """A term takes one modifier, so a row with two is written twice."""
    if row.right == NOTHING:
        return ["0"]
    number = None if row.value is None else f"{row.value:.10g}".replace("e+", "e")
    modifiers = filter(None, [number or ("NA" if row.freed else None), row.label])
    return [f"{modifier}*{row.right}" for modifier in modifiers] or [row.right]
