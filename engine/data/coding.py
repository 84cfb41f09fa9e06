"""How a file's cells became a column's numbers, kept with a run so that new rows are read alike."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from latentry.engine.data.cells import MissingCodes, as_numbers, as_texts, declining_texts
from latentry.engine.data.dataset import Array, Coding
from latentry.engine.data.vocabulary import is_no_answer, key_of, number_in
from latentry.errors import InputError


def coded(frame: pd.DataFrame, name: str, coding: Coding, missing: MissingCodes) -> Array:
    """The numbers of a column that was coded so before."""
    cells = frame[coding.get("column", name)]
    missing = missing.including(coding.get("missing", []))
    if "answers" in coding:
        return numbered(cells, coding["answers"], missing)
    numbers = as_numbers(cells, missing.including(declining_texts(cells)))
    if numbers is None:
        raise InputError(f"Column {cells.name!r} holds text, and the run read numbers there.")
    return numbers


def numbered(cells: pd.Series, answers: dict[str, float], missing: MissingCodes) -> Array:
    """Each cell's number. Labels match in any case."""
    places, texts = as_texts(cells)
    known = {key_of(label): number for label, number in answers.items()}
    own_numbers = has_own_numbers(answers)
    numbers = np.full(len(texts), np.nan)
    for place, text in enumerate(texts):
        key = key_of(text)
        number = number_in(key)[0]
        if text.lower() in missing.words:
            continue
        if key in known:
            numbers[place] = known[key]
        elif text in missing or is_no_answer(key) or number in missing.numbers:
            continue
        elif own_numbers and number is not None:
            numbers[place] = number
        else:
            raise InputError(
                f"Column {cells.name!r} has {text[:40]!r} in row "
                f"{cells.index[(places == place).argmax()]}, which is not among its answers. "
                "Correct it, or name it with --missing."
            )
    return np.asarray(numbers[places])


def has_own_numbers(answers: dict[str, float]) -> bool:
    """Whether the numbers stand in the labels, and are no mere ranks."""
    return all(number_in(key_of(label))[0] == number for label, number in answers.items())


def with_codes(coding: Coding, codes: Collection[float]) -> Coding:
    """These numbers are missing too, and so are the labels that bear them."""
    answers = coding.get("answers", {})
    labels = [label for label, number in answers.items() if number in codes]
    changed = coding | {"missing": [*coding.get("missing", []), *labels, *codes]}
    if answers:
        changed["answers"] = {label: n for label, n in answers.items() if n not in codes}
    return changed
