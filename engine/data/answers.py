"""Answers in words. Labels that several columns share are a scale, and get numbers in its order."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from latentry.engine.data import vocabulary
from latentry.engine.data.cells import MissingCodes, as_texts
from latentry.engine.data.dataset import Array, Coding
from latentry.engine.data.hints import sampled
from latentry.engine.data.label_order import among_numbers, order_in_rows
from latentry.engine.data.names import listing
from latentry.engine.data.scales import SEVERAL
from latentry.engine.data.spelling import UNCOMPUTED
from latentry.engine.data.vocabulary import is_no_answer, key_of, number_in
from latentry.errors import InputError

MAX_LABELS = 15
STRAY = 2  # cells in all, of a label that is a slip


@dataclass
class Worded:
    """A column with a few distinct texts."""

    name: str
    cells: pd.Series
    counts: Counter[str]  # by key, of those that may be answers
    spellings: dict[str, str]  # each one's key
    declared: list[str]  # the keys of ordered categories

    @classmethod
    def of(
        cls, name: str, cells: pd.Series, missing: MissingCodes, given: Sequence[str]
    ) -> Worded | None:
        if cells.dtype.kind != "O":
            return None
        places, texts = as_texts(cells)
        if len(texts) > 4 * MAX_LABELS:
            return None
        spellings, counts = {}, Counter[str]()
        for text, count in zip(texts, np.bincount(places).tolist(), strict=True):
            key = key_of(text)
            sign = text == "-" and "+" in texts
            if key in given or sign or not missing.blanks_label(text):
                spellings[text] = key
                if key in given or not (is_no_answer(key) or number_in(key)[0] in missing.numbers):
                    counts[key] += count
        words = {key for key in counts if number_in(key)[1]} - {"none", "true", "false"}
        if not words or len(counts) > MAX_LABELS or UNCOMPUTED in words:
            return None
        ordered = isinstance(cells.dtype, pd.CategoricalDtype) and cells.cat.ordered
        declared = [key_of(str(each)) for each in cells.cat.categories] if ordered else []
        return cls(name, cells, counts, spellings, declared)


@dataclass
class Scale:
    columns: list[Worded]
    counts: Counter[str]
    numbers: dict[str, float] = field(default_factory=dict)  # by key; empty if it has no order
    basis: str = ""  # of the order

    @property
    def spellings(self) -> dict[str, str]:
        return {text: key for column in self.columns for text, key in column.spellings.items()}

    def is_numeric(self) -> bool:
        """Whether most cells hold bare numbers, so that the words are strays."""
        bare = sum(count for key, count in self.counts.items() if not number_in(key)[1])
        return 2 * bare > self.counts.total()

    def coding(self) -> Coding:
        answers = {
            text: self.numbers[key] for text, key in self.spellings.items() if key in self.numbers
        }
        coding: Coding = {"answers": dict(sorted(answers.items(), key=lambda each: each[1]))}
        if missing := [text for text in self.spellings if text not in answers]:
            coding["missing"] = [*missing]
        return coding

    def labels(self) -> list[str]:
        """One spelling of each, in order if there is one."""
        spelt = {key: text for text, key in reversed(self.spellings.items())}
        keys = sorted(self.numbers, key=self.numbers.__getitem__) or sorted(self.counts)
        return [repr(spelt[key]) for key in keys if key in spelt]

    def note(self, names: Sequence[str]) -> str:
        labels = self.labels()
        order = (
            " < ".join(labels) if len(labels) <= MAX_LABELS else f"{labels[0]} < ... < {labels[-1]}"
        )
        missing = [repr(text) for text in self.coding().get("missing", [])]
        note = f"The answers of {listing(names, 6)} are ordered {order}, {self.basis}."
        return note + (f" Treated as missing: {listing(missing)}." if missing else "")


def check_answers(columns: Iterable[pd.Series], answers: Sequence[str]) -> None:
    words = {key for key in map(key_of, answers) if number_in(key)[1]}
    texts = (text for cells in columns if cells.dtype.kind == "O" for text in as_texts(cells)[1])
    if words and words.isdisjoint(map(key_of, texts)):
        raise InputError(f"No column has the answers {listing([*map(repr, answers)])}.")


def scales_in(
    columns: Mapping[str, pd.Series], missing: MissingCodes, answers: Sequence[str]
) -> list[Scale]:
    """Each scale that the columns share, with its numbers if its order is known."""
    given = [key_of(str(answer)) for answer in answers]
    worded = [w for name, cells in columns.items() if (w := Worded.of(name, cells, missing, given))]
    used = {key for column in worded for key in column.counts}
    words = [key for key in given if number_in(key)[1]]
    scales = _grouped(worded)
    for scale in scales:
        _order(scale, given, unused=[key for key in words if key not in used])
    several = min(SEVERAL, len(columns))
    return [s for s in scales if s.numbers or (len(s.columns) >= several and len(s.counts) > 1)]


def declared_scale(
    name: str, cells: pd.Series, missing: MissingCodes, answers: Sequence[str]
) -> Scale | None:
    """One column's, if it has ordered categories or the given answers."""
    given = [key_of(answer) for answer in answers]
    column = Worded.of(name, cells, missing, given)
    if column is None or not (column.declared or {*column.counts} <= {*given}):
        return None
    scale = Scale([column], column.counts)
    _order(scale, given, unused=[])
    return scale


def _grouped(columns: list[Worded]) -> list[Scale]:
    """Columns whose labels have numbers are alike if the numbers are, whatever their words."""
    scales: list[tuple[set[str], Scale]] = []
    for column in sorted(columns, key=lambda column: -len(column.counts)):
        own = {_likeness(key) for key in column.counts}
        for known, scale in scales:
            if 2 * len(own & known) > len(own) and column.declared == scale.columns[0].declared:
                known |= own
                scale.columns.append(column)
                scale.counts += column.counts
                break
        else:
            scales.append((own, Scale([column], column.counts.copy())))
    return [scale for _, scale in scales]


def _likeness(key: str) -> str:
    number, words = number_in(key)
    return key if number is None or _is_prefix(key, words) else f"{number:g}"


def _is_prefix(key: str, words: str) -> bool:
    """As in "ao04" or "site 2", whose words are the same for all answers."""
    return bool(words) and key.startswith(words) and key[-1].isdigit()


def _order(scale: Scale, given: list[str], unused: list[str]) -> None:
    keys, width = list(scale.counts), len(scale.columns)
    if 2 * len({*keys} & {*given}) > min(len(keys), len(given)):
        return _as_given(scale, given, unused)
    if declared := scale.columns[0].declared:
        kept = [key for key in declared if key in keys or not is_no_answer(key)]
        return _ranked(scale, kept, "as their categories are")
    bare = [key for key in keys if not number_in(key)[1]]
    if len(keys) < 2 or (width < 2 and len(bare) < 2):
        return None
    slips = {key for key in keys if scale.counts[key] <= STRAY and width >= SEVERAL and not bare}
    for left_out in (frozenset[str](), vocabulary.DOUBTFUL, vocabulary.DOUBTFUL | slips):
        kept = [key for key in keys if key not in left_out]
        if numbers := _own_numbers(scale, kept):
            scale.numbers, scale.basis = numbers, "by the numbers in them"
            return None
        if len(kept) > 1 and (order := vocabulary.familiar_order(kept)):
            return _ranked(scale, order, "by their meaning")
    if width >= SEVERAL:
        _by_rows(scale, [key for key in keys if key not in slips])
    return None


def _ranked(scale: Scale, order: Sequence[str], basis: str) -> None:
    first = 0 if len(order) == 2 else 1
    scale.numbers, scale.basis = {key: float(k) for k, key in enumerate(order, first)}, basis


def _as_given(scale: Scale, given: list[str], unused: list[str]) -> None:
    """The list may hold several scales, which may share a label such as "Neutral"."""
    if (others := [key for key in scale.counts if key not in given]) and unused:
        raise InputError(
            f"--answers has {unused[0]!r}, which no column has, and lacks {others[0]!r}. "
            "Correct it, or name the latter with --missing."
        )
    listed = {*scale.counts} & {*given}
    stretches = (given[a:b] for a in range(len(given)) for b in range(a + 1, len(given) + 1))
    shortest = min((each for each in stretches if listed <= {*each}), key=len)
    _ranked(scale, given if len({*given}) == len(given) else shortest, "as --answers says")


def _own_numbers(scale: Scale, keys: list[str]) -> dict[str, float] | None:
    split = {key: number_in(key) for key in keys}
    numbers = {key: number for key, (number, _) in split.items() if number is not None}
    prefixes = {words for key, (_, words) in split.items() if _is_prefix(key, words)}
    if len(numbers) < max(2, len(keys)) or (
        len(prefixes) > 1 and not any(" " in p for p in prefixes)
    ):
        return None
    for column in scale.columns:
        labelled = [numbers[key] for key in column.counts if key in numbers and split[key][1]]
        if len({*labelled}) < len(labelled):
            return None
    return numbers


def _by_rows(scale: Scale, keys: list[str]) -> None:
    answers = sampled([_label_numbers(column, keys) for column in scale.columns])
    split = dict(enumerate(map(number_in, keys)))
    bare = {k: number for k, (number, words) in split.items() if number is not None and not words}
    if len(bare) > 1:
        words = [k for k in split if k not in bare]
        recur = all(scale.counts[keys[k]] > STRAY for k in words)
        if recur and (places := among_numbers(answers, bare, words)) is not None:
            scale.numbers = {keys[k]: number for k, number in (bare | places).items()}
            scale.basis = "as the data show"
        return
    found = order_in_rows(answers, list(split)) if len(keys) > 2 else None
    if order := [keys[k] for k in found] if found else sorted(keys) if len(keys) == 2 else None:
        low, high = map(vocabulary.is_negative, (order[0], order[-1]))
        backward = high if low != high else order[0] > order[-1]
        basis = (
            "as the data show"
            if found
            else "by their meaning"
            if low != high
            else "by the alphabet"
        )
        basis += "" if low != high else "; --answers can say which end is high"
        _ranked(scale, order[:: -1 if backward else 1], basis)


def _label_numbers(column: Worded, keys: list[str]) -> Array:
    places, texts = as_texts(column.cells)
    number = {key: place for place, key in enumerate(keys)}
    numbers: Array = np.array([number.get(key_of(text), np.nan) for text in texts], float)[places]
    return numbers
