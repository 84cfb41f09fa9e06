"""Groups of variables that share nothing with the others but a few parents, seen or unseen."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh

from latentry.engine.data.dataset import Array
from latentry.engine.stats.solution import Indices
from latentry.engine.stats.starts import slopes_on

RIDGE = 1e-6
SEEDS = 4  # that are grown, for each kind of parents
HOPELESS = 15  # a chi-square for each degree of freedom
BLUR = 0.15  # the variance of a new latent that its first guess leaves out


class Group(NamedTuple):
    """Variables are given by their places."""

    members: tuple[int, ...]
    parents: tuple[int, ...]
    latents: int  # further parents, which are not among the variables
    misfit: float  # a rough chi-square for each degree of freedom


def _subsets(size: int, count: int) -> Indices:
    return np.array([*combinations(range(size), count)], np.intp).reshape(comb(size, count), count)


def groups(
    correlation: Array, rows: float, parents: int, latents: int, mixed: NDArray[np.bool_]
) -> Iterator[Group]:
    """A group is as good as its subsets of the least size that can be tested.

    What two `mixed` variables share is held against neither, as a rotation may remove it.
    """
    size = len(correlation)
    if (df := size - parents - 2 * latents - 1) < (latents > 0):
        return
    given, seeds = _subsets(size, parents), _subsets(size, latents + 1)
    excess = _least_excess(correlation + RIDGE * np.eye(size), given, seeds, mixed)
    misfits = (rows * excess / max(df, 1)).round(6)
    for attempt in range(SEEDS):
        row, column = np.unravel_index(misfits.argmin(), misfits.shape)
        own, inside = misfits[row].copy(), np.zeros(size, bool)
        inside[seeds[column]] = True
        # A last variable takes whatever parents are left, however badly they serve.
        limit = HOPELESS if attempt or latents else max(HOPELESS, own[column] + 1)
        while (misfit := own[tested := inside[seeds].all(axis=1)].mean()) < limit:
            members = tuple(np.flatnonzero(inside).tolist())
            yield Group(members, tuple(given[row].tolist()), latents, float(misfit))
            misfits[row, tested], limit = np.inf, HOPELESS
            if len(members) + max(parents, 1 - latents) >= size:
                break
            near = (outside := ~inside[seeds]).sum(axis=1) == 1
            added = np.bincount(seeds[near][outside[near]], own[near], size)
            inside[np.flatnonzero(~inside)[added[~inside].argmin()]] = True
        if not misfits.min() < HOPELESS:
            return


def _least_excess(
    correlation: Array, given: Indices, seeds: Indices, mixed: NDArray[np.bool_]
) -> Array:
    """By parents and seed: the least log ratio of a variance given the parents, and given all."""
    cross, cells = correlation[given], (seeds[:, :, None], seeds[:, None])
    slopes = np.linalg.solve(correlation[given[:, :, None], given[:, None]], cross)
    left = (correlation - cross.mT @ slopes)[:, *cells]
    root = np.linalg.cholesky(np.linalg.inv(correlation)[cells])
    ratios = np.linalg.eigvalsh(root.mT @ left @ root)[..., 0]
    for v in np.flatnonzero(mixed.any(axis=1)) if seeds.shape[1] == 1 else ():
        kept, apart = np.flatnonzero(~mixed[v]), ~mixed[v, given].any(axis=1)
        precision = np.linalg.inv(correlation[np.ix_(kept, kept)]).diagonal()
        ratios[apart, v] = left[apart, v, 0, 0] * precision[kept.searchsorted(v)]
    overlap = (given[:, None, :, None] == seeds[None, :, None, :]).any(axis=(2, 3))
    return np.where(overlap, np.inf, np.log(np.maximum(ratios, 1)))


def with_latents(moments: Array, places: Sequence[int], group: Group) -> Array:
    """The second moments, with a guess at the group's new latents in further rows and columns.

    `places` are those of the variables among which the group was found.
    """
    among = moments[np.ix_(places, places)]
    among += RIDGE * np.diag(among.diagonal())
    members, parents = list(group.members), list(group.parents)
    parts = np.eye(len(places))[members]
    parts[:, parents] -= slopes_on(among[np.ix_(parents, parents)], among[parents][:, members]).T
    own = parts @ among @ parts.T
    sizes, axes = eigh(own, np.diag(1 / np.linalg.inv(among).diagonal()[members]))
    rows = (axes / np.sqrt(sizes)).T[len(members) - group.latents :] @ parts @ moments[places]
    return np.block([[moments, rows.T], [rows, (1 + BLUR) * np.eye(group.latents)]])
