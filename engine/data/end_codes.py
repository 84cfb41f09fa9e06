"""Codes that touch their scale, such as 6 after 1 to 5, or 0 for a skipped block."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from latentry.engine.data.hints import Hint, Hints, sampled
from latentry.engine.data.scales import MAX_POINT, SEVERAL, Column, Survey

SURE = 4  # standard errors
SAME_ROWS, NEARLY_SAME_ROWS = 0.97, 0.8  # correlations between where two columns have a value

Ends = Mapping[Column, Sequence[float]]


def mark_end_codes(survey: Survey) -> None:
    scaled = [
        column
        for _, sharing, sharp in survey.scales()
        for column in sharing
        if (sharp or 2 * len(sharing) > len(survey.coarse)) and len(column.levels) > 2
    ]
    short = [c for c in survey.coarse if len(c.levels) > 2 and c.levels[-1] <= 5]
    zeros = [column for column in (*scaled, *short) if column.levels[0] == 0]
    zeros += [column for column in survey.columns if column.many and _has_odd_zeros(column)]
    _blocks(survey, dict.fromkeys(zeros, 0.0), -1)
    tops = {column: column.levels[-1] for column in scaled if column.levels[-1] > 5}
    _blocks(survey, tops, 1)
    plain = survey.hints({}) if survey.coarse else None
    for scale in survey.scales():
        # In ranks, a high value leaves the lower ones to the rest of its row.
        ranks = np.ptp(sampled([column.numbers for column in scale.columns]).sum(axis=1)) == 0
        for side, ends in () if ranks else _ends(*scale):
            if plain and len(ends) >= min(SEVERAL, len(survey.columns)):
                survey.mark(_unrelated(survey, plain, ends, side))


def _ends(top: float, sharing: list[Column], sharp: bool) -> Iterator[tuple[int, Ends]]:
    def held(values: Sequence[float]) -> Ends:
        found = {column: [v for v in column.levels if v in values] for column in sharing}
        return {
            column: own
            for column, own in found.items()
            if 0 < len(own) < len(column.levels) - 1
            and {*own} & {column.levels[0], column.levels[-1]}
        }

    bottom = min((level for column in sharing for level in column.run()), default=0)
    if bottom > -top:
        yield -1, held(range(-MAX_POINT, 0))
    if sharp:
        if bottom >= 0:
            yield -1, held([bottom])
        for first in (7, 8, 9) if top == 9 else (top,):
            yield 1, held(range(int(first), int(top) + 1))


def _unrelated(survey: Survey, plain: Hints, ends: Ends, side: int) -> Ends:
    """Those whose givers are far less extreme than the givers of the next answer in."""

    def compared(hints: Hints) -> tuple[Hint, Hint]:
        innermost = hints.about((survey.coarse[c], own[::side][:1]) for c, own in ends.items())
        return innermost.toward(side), _compared(survey, hints, ends, side)[1]

    # Hiding a real answer leaves mostly careless rows to speak for it, so look with it first.
    end, next_in = compared(plain)
    if end.mean > next_in.mean + 0.15:
        return {}
    end, next_in = compared(hints := survey.hints(ends))
    if end.mean > 0.4 * next_in.mean or next_in.exceeds(end) < SURE:
        return {}
    if not hints.inform(survey.coarse[column] for column in ends):
        return {}
    return {
        c: values for c, values in ends.items() if not _is_answer(survey, hints, {c: values}, side)
    }


def _compared(survey: Survey, hints: Hints, ends: Ends, side: int) -> tuple[Hint, Hint]:
    """The doubted values, and the answer next to them."""
    end = hints.about((survey.coarse[c], values) for c, values in ends.items())
    next_in = hints.about(
        (survey.coarse[c], [v for v in c.levels[::side] if v not in values][-1:])
        for c, values in ends.items()
    )
    return end.toward(side), next_in.toward(side)


def _is_answer(survey: Survey, hints: Hints, ends: Ends, side: int) -> bool:
    end, next_in = _compared(survey, hints, ends, side)
    return end.mean > 3 * end.error and end.mean > 0.7 * next_in.mean


def _blocks(survey: Survey, doubted: Mapping[Column, float], side: int) -> None:
    """Values that fall in the same rows of several columns, far more closely than answers do."""
    columns = list(doubted)
    if len(columns) < SEVERAL:
        return
    numbers = sampled([column.numbers for column in columns])
    held = numbers == [*doubted.values()]
    counts = held.sum(axis=0)
    places = (held - counts / len(held)).astype(np.float32)
    places /= np.sqrt(np.maximum(np.square(places).sum(axis=0), 1e-12))
    together = places.T @ places
    np.fill_diagonal(together, 0)
    if not (together >= NEARLY_SAME_ROWS).any():
        return
    coded = np.array([np.isin(numbers[:, k], [*c.codes]) for k, c in enumerate(columns)]).T
    usual = np.maximum(np.abs(Hints.of(numbers, held | coded).correlation), 4.5 / len(held) ** 0.5)
    chance = np.where(together >= SAME_ROWS, 0.1, 1.2 / np.sqrt(np.maximum(counts, 1)))
    together[together < usual + chance] = 0
    ends = {column: [value] for column, value in doubted.items()}
    for least in (SAME_ROWS, NEARLY_SAME_ROWS) if side < 0 else (SAME_ROWS,):
        partners = (together >= least).sum(axis=1)
        # A real answer recurs in a partner less often than their correlation suggests.
        surprise = -counts * (np.log(np.minimum(usual, 1)) * (together >= least)).sum(axis=1)
        large = (partners >= SEVERAL - 1) & (counts > 1) & (surprise > 4 + 2 * np.log(len(columns)))
        found = {c: ends[c] for c, is_in in zip(columns, large, strict=True) if is_in}
        coarse = {c: values for c, values in found.items() if c in survey.coarse}
        doubtful = least < SAME_ROWS and coarse
        if not (doubtful and _is_answer(survey, survey.hints(ends), coarse, side)):
            survey.mark(found)
    # Where people break off, the first and last items of the same scale share most of the rows.
    marked = [column for column in columns if doubted[column] in column.codes]
    in_block = held[:, [column in marked for column in columns]].any(axis=1)
    scales = {(doubted[column], *column.span()) for column in marked}
    for column, rows in zip(columns, held.T, strict=True):
        alike = (doubted[column], *column.span(doubted[column])) in scales
        if alike and in_block[rows].sum() > 0.75 * rows.sum():
            survey.mark({column: ends[column]})


def _has_odd_zeros(column: Column) -> bool:
    """A zero that starts a count is a value: nonsmokers have it in all questions on smoking."""
    if np.count_nonzero(column.numbers == 0) < 2:
        return False
    rest = column.numbers[~np.isin(column.numbers, [0, *column.codes]) & ~np.isnan(column.numbers)]
    return len(rest) > 1 and bool(rest.min() < 0 or rest.min() > rest.std())
