"""The chosen columns of a table as numbers, and why others have none."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from latentry.engine.data import bookkeeping, screening
from latentry.engine.data.answers import Scale, check_answers, scales_in
from latentry.engine.data.causes import cause_columns
from latentry.engine.data.cells import MissingCodes, as_numbers, declining_texts, why_no_numbers
from latentry.engine.data.codes import codes_note, off_scale
from latentry.engine.data.coding import coded, has_own_numbers, with_codes
from latentry.engine.data.dataset import Array, Coding
from latentry.engine.data.end_codes import mark_end_codes
from latentry.engine.data.names import Choice, listing, several
from latentry.engine.data.options import Reading
from latentry.engine.data.scales import Column
from latentry.engine.data.sources import Table
from latentry.errors import InputError

CONTEXT = 100  # columns that were not chosen, but show what scales the file has

_Spans = dict[frozenset[float], set[tuple[float, ...]]]  # of the columns that have these codes


@dataclass
class Measurements:
    names: list[str]  # in table order, with those set aside
    causes: list[str] = field(default_factory=list)
    columns: dict[str, Array] = field(default_factory=dict)
    aside: dict[str, str] = field(default_factory=dict)
    codings: dict[str, Coding] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def measurements(table: Table, choice: Choice, reading: Reading) -> Measurements:
    frame = table.frame
    every = list(frame.columns)
    names, causes = choice.among(every)
    missing, answers = MissingCodes.of(reading.get("missing")), answers_in(reading)
    kept_books = bookkeeping.bookkeeping_columns(every) - {*causes, *several(choice.columns)}
    found = Measurements(names, aside={n: bookkeeping.REASON for n in names if n in kept_books})
    found.notes += table.notes
    chosen = {*names} - kept_books - {*causes}
    taken = {*names} | kept_books
    context = [name for name in every if name not in taken][:CONTEXT]
    wanted = chosen | {*context}
    cells = {str(name): own for name, own in frame.items() if name in wanted}
    check_answers([*cells.values(), *(frame[name] for name in causes)], answers)
    _read_words(found, scales_in(cells, missing, answers), chosen)
    for name in [name for name in cells if name not in found.aside]:
        with suppress(*() if name in chosen else (InputError,)):
            _read_numbers(found, name, cells[name], table, missing)
    _note_declined(found, chosen)
    _drop_codes(found, chosen, MissingCodes.of(answers).numbers)
    for name in [name for name in names if name in found.columns]:
        if reason := screening.why_unusable(name, found.columns[name]):
            found.aside[name] = reason
    for name in causes:
        _add_cause(found, name, frame[name], missing.including(table.codes.get(name, ())), answers)
    found.aside = {name: found.aside[name] for name in found.names if name in found.aside}
    found.columns = {name: found.columns[name] for name in found.names if name not in found.aside}
    return found


def answers_in(reading: Reading) -> list[str]:
    return several(reading.get("answers"))


def _read_words(found: Measurements, scales: list[Scale], chosen: Collection[str]) -> None:
    for scale in scales:
        names = [column.name for column in scale.columns]
        own = sorted((name for name in names if name in chosen), key=found.names.index)
        if scale.numbers:
            found.codings |= {name: scale.coding() for name in names}
            found.notes += [scale.note(own)] if own else []
        elif own and not scale.is_numeric():
            unclear = f"The order of the answers {listing(scale.labels())} is unclear"
            advice = "Give it with --answers, lowest first"
            if 3 * len(own) >= len(chosen):
                raise InputError(f"{unclear} in {listing(own, 6)}. {advice}, or --exclude them.")
            found.aside |= dict.fromkeys(own, "text, in an unknown order")
            found.notes.append(f"{unclear}, so {listing(own, 6)} were set aside. {advice}.")


def _read_numbers(
    found: Measurements, name: str, cells: pd.Series, table: Table, missing: MissingCodes
) -> None:
    if name in found.codings:
        found.columns[name] = coded(table.frame, name, found.codings[name], missing)
        return
    declined = [*declining_texts(cells), *table.codes.get(name, ())]
    numbers = as_numbers(cells, missing.including(declined) if declined else missing)
    if numbers is None:
        found.aside[name] = why_no_numbers(cells)
        return
    found.columns[name] = numbers
    if declined:
        found.codings[name] = {"missing": declined}


def _note_declined(found: Measurements, chosen: Collection[str]) -> None:
    plain = {n: c for n, c in found.codings.items() if n in chosen and "answers" not in c}
    if texts := {repr(code).removesuffix(".0") for c in plain.values() for code in c["missing"]}:
        found.notes.append(
            f"Treated {listing(sorted(texts))} as missing in {listing([*plain], 6)}."
        )


def _drop_codes(found: Measurements, chosen: Collection[str], declared: Collection[float]) -> None:
    """Answers that were ranked in order have no codes among them."""
    ranked = {
        name
        for name, coding in found.codings.items()
        if not has_own_numbers(coding.get("answers", {}))
    }
    survey = off_scale({n: c for n, c in found.columns.items() if n not in ranked}, declared)
    mark_end_codes(survey)
    losing = [column for column in survey.columns if column.codes and column.name in chosen]
    having: _Spans = defaultdict(set)
    for column in losing:
        having[frozenset(column.codes)].add(column.span())
        found.columns[column.name] = np.where(
            np.isin(column.numbers, [*column.codes]), np.nan, column.numbers
        )
    for column in survey.columns if losing else ():
        if codes := _codes_of_scale(column, having):
            found.codings[column.name] = with_codes(found.codings.get(column.name, {}), codes)
    found.notes += [codes_note(losing)] if losing else []


def _codes_of_scale(column: Column, having: _Spans) -> list[float]:
    """Its own, and those of columns with the same range, as new rows may have them here."""
    codes = set(column.codes)
    for theirs, spans in having.items():
        if column.span() in spans:
            codes |= {*theirs} - {*column.levels}
    return sorted(codes)


def _add_cause(
    found: Measurements, name: str, cells: pd.Series, missing: MissingCodes, answers: Sequence[str]
) -> None:
    made, notes = cause_columns(name, cells, missing, answers)
    if taken := [each for each in made if each != name and each in found.names]:
        raise InputError(f"The cause {name!r} needs the name {taken[0]!r}, which is taken.")
    place = found.names.index(name)
    found.names[place : place + 1] = made
    found.causes += made
    found.notes += notes
    for each, (numbers, coding) in made.items():
        found.columns[each], found.codings[each] = numbers, coding
