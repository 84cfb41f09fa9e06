"""Average linkage of a few latents. scipy's takes longer to import than a small run lasts."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from latentry.engine.data.dataset import Array

Family = tuple[int, ...]


class Merger(NamedTuple):
    closeness: float  # the mean, between its two parts
    parts: tuple[Family, Family]
    families: list[Family]  # all of them, just before it


def mergers(closeness: Array) -> Iterator[Merger]:
    """The closest first, until one family is left."""
    families: list[Family] = [(k,) for k in range(len(closeness))]
    between = closeness.copy()
    while len(families) > 1:
        np.fill_diagonal(between, -1)
        a, b = sorted(divmod(int(between.round(9).argmax()), len(between)))
        one, other = families[a], families[b]
        yield Merger(float(between[a, b]), (one, other), families)
        pooled = (len(one) * between[a] + len(other) * between[b]) / (len(one) + len(other))
        between[a] = between[:, a] = pooled
        between = np.delete(np.delete(between, b, axis=0), b, axis=1)
        families = [*families[:a], one + other, *families[a + 1 : b], *families[b + 1 :]]
