"""Declared causes: numbers as they are, and groups as indicators."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from latentry.engine.data.answers import declared_scale
from latentry.engine.data.cells import MissingCodes, as_numbers, as_texts, declining_texts
from latentry.engine.data.coding import coded, numbered
from latentry.engine.data.dataset import Array, Coding
from latentry.engine.data.names import listing
from latentry.engine.data.screening import MIN_EXCEPTIONS, why_uninformative
from latentry.engine.data.vocabulary import is_no_answer, key_of
from latentry.errors import InputError

MAX_GROUPS = 20
_BASELINES = ("control", "placebo", "none", "no", "untreated", "baseline", "sham", "waitlist")


def cause_columns(
    name: str, cells: pd.Series, missing: MissingCodes, answers: Sequence[str]
) -> tuple[dict[str, tuple[Array, Coding]], tuple[str, ...]]:
    """The columns that stand for one cause, by name, and a note on any coding."""
    coding: Coding = {}
    notes: tuple[str, ...] = ()
    if scale := declared_scale(name, cells, missing, answers):
        coding, notes = scale.coding(), (scale.note([name]),)
        numbers: Array | None = coded(cells.to_frame(name), name, coding, missing)
    else:
        numbers = as_numbers(cells, missing.including(declining_texts(cells)))
    if numbers is None:
        return _indicators(name, cells, missing)
    if reason := why_uninformative(numbers):
        raise InputError(f"The cause {name!r} cannot be used: it is {reason}.")
    return {name: (numbers, coding)}, notes


def _indicators(
    name: str, cells: pd.Series, missing: MissingCodes
) -> tuple[dict[str, tuple[Array, Coding]], tuple[str, ...]]:
    groups = _groups(name, cells, missing)
    reference, *others = groups

    def indicator(group: str) -> tuple[Array, Coding]:
        answers = {each: 0.0 for each in groups if each != group} | {group: 1.0}
        return numbered(cells, answers, missing), {"column": name, "answers": answers}

    if len(others) == 1:
        note = f"The cause {name} is 1 for {others[0]!r} and 0 for {reference!r}."
        return {name: indicator(others[0])}, (note,)
    columns = {f"{name}={group}": indicator(group) for group in others}
    note = f"The cause {name} became {listing(list(columns))}, each compared with {reference!r}."
    return columns, (note,)


def _groups(name: str, cells: pd.Series, missing: MissingCodes) -> list[str]:
    """The reference comes first: a control group, or else the first category or text in order."""
    places, texts = as_texts(cells)
    spelling: dict[str, str] = {}
    sizes: Counter[str] = Counter()
    for text, size in sorted(zip(texts, np.bincount(places).tolist(), strict=True)):
        if not missing.blanks_label(text) and not is_no_answer(key_of(text)):
            sizes[spelling.setdefault(text.casefold(), text)] += size
    if not 2 <= len(sizes) <= MAX_GROUPS:
        raise InputError(
            f"The cause {name!r} cannot be used: it is text with {len(sizes):,} distinct values, "
            f"and a cause needs numbers or 2 to {MAX_GROUPS} groups."
        )
    if rare := [repr(group) for group, size in sizes.items() if size < MIN_EXCEPTIONS]:
        raise InputError(
            f"The cause {name!r} has fewer than {MIN_EXCEPTIONS} rows of {listing(rare)}. "
            "Correct or merge them, or name them with --missing."
        )
    listed = cells.cat.categories if isinstance(cells.dtype, pd.CategoricalDtype) else ()
    preferred = [*_BASELINES, *(str(category).casefold() for category in listed)]
    order = [key for key in (*preferred, *sorted(spelling)) if key in spelling]
    return [spelling[key] for key in dict.fromkeys(order)]
