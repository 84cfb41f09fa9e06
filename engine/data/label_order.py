"""The order of answers in unknown words, where the rows leave no doubt about it."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from latentry.engine.data.dataset import Array
from latentry.engine.data.hints import Hint, Hints

SURE = 3  # standard errors
APART = 2  # of neighbours, whose true gap a wrong order would have to overcome as well
MAX_COLUMNS = 80


def order_in_rows(answers: Array, labels: list[int]) -> list[int] | None:
    """The labels in order, up to its direction and without any that is no answer.

    `answers` holds the labels' numbers, rows by columns.
    """
    answers = np.where(np.isin(answers, labels), answers, np.nan)[:, :MAX_COLUMNS]
    chosen = (answers[:, :, None] == labels).astype(np.float32)
    scores = _best_scores(chosen)
    scored = np.where(np.isnan(answers), np.nan, chosen @ scores)
    hints = Hints.of(scored)
    hint = {label: _hint(hints, score) for label, score in zip(labels, scores, strict=True)}
    places = np.argsort(scores)
    order = [labels[place] for place in places.tolist()]
    cells = sum(each.cells for each in hint.values())
    telling = np.abs(hints.correlation).max() > 0.35
    for low, label, high in zip(order, order[1:], order[2:], strict=False):
        if (
            telling
            and 4 * hint[label].cells < cells
            and _says_nothing(hint[label], [hint[low], hint[high]])
        ):
            return order_in_rows(answers, [other for other in labels if other != label])
    apart = all(hint[high].exceeds(hint[low]) > APART for low, high in pairwise(order))
    return order if apart and _graded(chosen[:, :, places], hints.correlation) else None


def _hint(hints: Hints, answer: float) -> Hint:
    return hints.about((place, [answer]) for place in range(hints.answers.shape[1]))


def _best_scores(chosen: NDArray[np.float32]) -> Array:
    """Those on which columns predict their closest partners best: a correspondence analysis."""
    rows, width, size = chosen.shape
    shares = chosen.sum(axis=0) / np.maximum(chosen.sum(axis=(0, 2)), 1)[:, None]
    root = np.sqrt(np.maximum(shares.mean(axis=0), 1e-9))
    centred = ((chosen - chosen.sum(axis=2, keepdims=True) * shares) / root).reshape(rows, -1)
    tables = (centred.T @ centred / rows).reshape(width, size, width, size).transpose(0, 2, 1, 3)
    strength = np.square(tables).sum(axis=(2, 3))
    np.fill_diagonal(strength, 0)
    closest = tables[np.arange(width)[:, None], np.argsort(-strength, axis=1)[:, :2]]
    products = np.einsum("jkab,jkcb->ac", closest, closest).astype(float)
    scores: Array = np.linalg.eigh(products)[1][:, -1] / root
    return scores


def _says_nothing(hint: Hint, others: list[Hint]) -> bool:
    """Those who do not know are spread like everyone, and those in the middle are not."""
    usual = max(other.spread for other in others)
    wider = hint.spread / usual - 1
    return abs(hint.mean) < 0.5 and wider > max(0.25, 2 * (2 / max(hint.cells, 1)) ** 0.5)


def _graded(chosen: NDArray[np.float32], correlation: NDArray[np.float32]) -> bool:
    """Whether near answers go together more than far ones. Mere categories only match or differ."""
    size = chosen.shape[2]
    if size == 2:
        return True
    observed, expected = np.zeros((2, size, size))
    for place, partner in enumerate(np.abs(correlation).argmax(axis=1)):
        if sign := int(np.sign(correlation[place, partner])):
            table = chosen[:, place].T @ chosen[:, partner, ::sign]
            observed += table
            expected += np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    steps = np.abs(np.subtract.outer(np.arange(size), np.arange(size)))
    near, far = steps == 1, steps > 1
    # What the far pairs would come to, if all that differ were alike. A pair may count twice.
    alike = expected[far].sum() * observed[near].sum() / max(expected[near].sum(), 1)
    return bool(alike - observed[far].sum() > max(0.2 * alike, SURE * (2 * alike) ** 0.5))


def among_numbers(
    answers: Array, numbers: Mapping[int, float], words: list[int]
) -> dict[int, float] | None:
    """The place of each word on a scale of numbers: an end, a hole, or none, as it is no answer."""
    values = np.where(np.isin(answers, words), answers + 1000, np.nan)
    for label, number in numbers.items():
        values[answers == label] = number
    hints = Hints.of(values, np.isin(answers, words))
    low, high = min(numbers.values()), max(numbers.values())
    holes = sorted({*range(int(low), int(high))} - {*numbers.values()})
    ends = {side: _hint(hints, end).toward(side) for side, end in ((-1, low), (1, high))}
    places = {}
    for word in words:
        hint = _hint(hints, word + 1000)
        side = 1 if hint.mean > 0 else -1
        hint, end = hint.toward(side), ends[side]
        if hint.mean > SURE * hint.error and hint.exceeds(end) > -1:
            places[word] = high + 1 if side > 0 else low - 1
        elif end.exceeds(hint) < SURE or len(holes) > 1:
            return None
        elif holes:
            places[word] = holes[0]
    for column in answers.T:
        own = [place for word, place in places.items() if (column == word).any()]
        if len(set(own)) < len(own):
            return None
    return places
