"""Numbers that stand for no answer, though nobody declared them.

They lie far from a column's values, or past the end of a scale that several columns share, or they
fill whole blocks. Counts taper off where scales end sharply, and an answer that extends its scale
goes with extreme answers in the rest of its row; neither is taken for a code.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from latentry.engine.data.dataset import Array
from latentry.engine.data.names import listing
from latentry.engine.data.scales import MAX_POINT, SEVERAL, SHARP_END, Column, Survey
from latentry.text import counted

_CODE = re.compile(r"-[1-9]|[789]|-?(([5-9])\2+|9+[5-9]|9+\.9+|(6+|7+|8+)[6-9]|9{3,}\d)")
_UNMISTAKABLE = re.compile(r"-9{2,}|9{3,}")


def looks_like_code(value: float) -> bool:
    return _CODE.fullmatch(f"{value:.10g}") is not None


def off_scale(columns: Mapping[str, Array], declared: Collection[float]) -> Survey:
    """Finds the codes that a gap parts from the answers."""
    survey = Survey([Column.of(*each) for each in columns.items()], declared)
    _far(survey)
    for top, sharing, sharp in survey.scales():
        _below(survey, top, sharing, sharp)
        _above(survey, top, sharing, sharp)
    _alike(survey)
    return survey


def codes_note(columns: Sequence[Column]) -> str:
    codes = sorted({code for column in columns for code in column.codes})
    count = sum(int(np.isin(column.numbers, [*column.codes]).sum()) for column in columns)
    return (
        f"Treated {listing([f'{code:g}' for code in codes])} as missing in {counted(count, 'cell')}"
        f" of {listing([column.name for column in columns], 6)}, as off their scale. "
        "To keep a value, name it in --answers."
    )


def _far(survey: Survey) -> None:
    suspects: dict[float, dict[Column, float]] = defaultdict(dict)
    for column in survey.columns:
        for value, distance in _isolated(column):
            suspects[value][column] = distance
    low: dict[Column, list[float]] = defaultdict(list)
    high: dict[Column, list[float]] = defaultdict(list)
    for value, distances in suspects.items():
        counts = [column.counts[value] for column in distances]
        shared = len(counts) >= SEVERAL and sum(counts) >= 2 * len(counts)
        known = shared or max(counts) >= SEVERAL or _UNMISTAKABLE.fullmatch(f"{value:g}")
        for (column, distance), count in zip(distances.items(), counts, strict=True):
            # Some people are 77 or 88, even among students, and hardly any are 99.
            could_be_age = 10 < value < 95 and _core(column)[-1] > MAX_POINT
            certain = shared and (count >= SEVERAL or not 10 < value < 100)
            if -7 < value < 10:
                (low if value < 0 else high)[column] += [value] if shared else []
            elif certain or (known and distance >= 1 and not could_be_age):
                survey.mark({column: [value]})
    if not _bipolar(survey, low):
        survey.mark(low)
    uneven = [not c.many and np.ptp(np.diff(_core(c))) > 0 for c, values in high.items() if values]
    extends = _extends(survey, high, 1)
    if extends is False or (extends is None and 2 * sum(uneven) < len(uneven)):
        survey.mark(high)


def _bipolar(survey: Survey, negative: Mapping[Column, Sequence[float]]) -> bool:
    """Whether they are the lower half of a scale with no zero, such as -3 to -1 and 1 to 3."""
    doubted = {value for values in negative.values() for value in values}
    levels = {
        v for c in survey.coarse if doubted & {*c.levels} and 0 not in c.counts for v in c.levels
    }
    depth = -int(min(levels, default=0))
    if not 2 <= depth <= max(levels, default=0) or not levels >= {*range(-depth, 0)}:
        return False
    return bool(depth == max(levels) or _extends(survey, negative, -1))


def _core(column: Column) -> list[float]:
    run = column.run()
    plain = [
        k for k, level in enumerate(column.counts) if level in run or not looks_like_code(level)
    ]
    return list(column.counts)[plain[0] : plain[-1] + 1] if len(plain) > 1 else []


def _isolated(column: Column) -> Iterator[tuple[float, float]]:
    """Each usual code beyond a wide gap, with its distance as a multiple of the rest's range."""
    if not any(map(looks_like_code, column.counts)) or not (core := _core(column)):
        return
    low, high, step = core[0], core[-1], float(np.median(np.diff(core)))
    floored = low >= 0 and column.many
    for value in (level for level in column.counts if level > high):
        if value - high < max((high - low) / 2, 1.5 * step):
            high = value
        else:
            yield value, (value - high) / (high - low)
    mirrored = -min(column.counts) == high and high > 1
    for value in reversed([level for level in column.counts if level < low]):
        if not (floored and value < 0) and (
            mirrored or low - value < max((high - low) / 2, 1.5 * step)
        ):
            low = value
        else:
            yield value, (low - value) / (high - low)


def _extends(survey: Survey, beyond: Mapping[Column, Sequence[float]], side: int) -> bool | None:
    """Whether the givers of these values are about as extreme as those of the last answer.

    None where the rows cannot tell.
    """
    coarse = {
        column: values for column, values in beyond.items() if values and column in survey.coarse
    }
    if not coarse:
        return None
    hints = survey.hints(coarse)
    if not hints.inform(survey.coarse[column] for column in coarse):
        return None
    far = hints.about((survey.coarse[column], values) for column, values in coarse.items())
    end = hints.about(
        (survey.coarse[column], [v for v in column.levels[::side] if v not in values][-1:])
        for column, values in coarse.items()
    )
    far, end = far.toward(side), end.toward(side)
    if far.mean > max(3 * far.error, 0.65 * end.mean):
        return True
    return False if end.exceeds(far) > 3 else None


def _below(survey: Survey, top: float, sharing: list[Column], sharp: bool) -> None:
    levels = {level for column in sharing for level in column.levels}
    bottom = min(level for level in levels if level >= 0)
    while bottom - 1 in levels:
        bottom -= 1
    limit = min(bottom, 0 if bottom >= 0 else -top)
    beyond = {column: [v for v in column.levels if v < limit] for column in sharing}
    plain = all(looks_like_code(value) for values in beyond.values() for value in values)
    if (sharp or (plain and bottom >= 0)) and not _bipolar(survey, beyond):
        survey.mark(beyond)


def _above(survey: Survey, top: float, sharing: list[Column], sharp: bool) -> None:
    strays = {column: [level for level in column.levels if level > top] for column in sharing}
    having = Counter(value for values in strays.values() for value in values)
    very_sharp = sum(column.overshoot(top) for column in sharing) >= 2 * SHARP_END * len(sharing)

    def is_off(column: Column, value: float) -> bool:
        far, usual = value > 4 * top, looks_like_code(value)
        if having[value] >= SEVERAL and (usual or far or very_sharp):
            return True
        rare = column.counts[value] < 0.03 * column.count(column.counts)
        return sharp and (far or column.overshoot(top) >= 3 * SHARP_END) and (rare or usual)

    # Counts trail on through values such as 6, 10 and 14, which nobody would choose for codes.
    odd = [value for value in having if not looks_like_code(value)]
    trailing = sum(having[value] for value in odd if value <= 2 * top)
    heaped = sum(having[value] >= SEVERAL for value in odd) > 2
    if (4 * trailing > having.total() and not very_sharp) or (heaped and trailing):
        return
    beyond = {c: own for c, own in strays.items() if own and all(is_off(c, v) for v in own)}
    cells = sum(column.count(column.counts) for column in sharing)
    few = sum(column.count(odd) for column in beyond) < 0.01 * cells or min(odd) > 4 * top
    extends = _extends(survey, beyond, 1)
    if (extends is False and (sharp or few)) or (extends is None and sharp and few and not heaped):
        survey.mark(beyond)


def _alike(survey: Survey) -> None:
    """Also in the columns of a scale in which some of its points were never chosen."""
    bearers = defaultdict(list)
    for column in survey.coarse:
        for code in column.codes:
            bearers[code].append(column)
    for code, columns in bearers.items():
        points = [level for column in columns for level in column.span()]
        low, high = min(points, default=code), max(points, default=code)
        for column in survey.coarse if len(columns) > 1 and not low <= code <= high else ():
            rest = [level for level in column.levels if level not in bearers]
            within = len(rest) > 1 and low - (low < 0) <= rest[0] and rest[-1] <= high + 1
            if within and code in column.counts and code not in column.run():
                survey.mark({column: [code]})
