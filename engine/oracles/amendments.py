"""The graphs that lie one change from a mixture. Each starts with about the same moments."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from latentry.engine.data.dataset import Array
from latentry.engine.stats.mixture import Links, Mixture, Price, ancestry, is_acyclic, toggled
from latentry.engine.stats.solution import Indices

ADDED, PIVOTS = 4, 3  # the most further links, and the most pivots for each latent
SMALL_FAN = 6  # of children, of which all but one may get a latent
NEW_NOISE = 0.3


def amendments(mixture: Mixture, price: Price) -> Iterator[Mixture]:
    yield mixture
    yield from _added(mixture, price)
    for change in (_blocks, pivots, bypasses, turns, _split, _dissolved):
        yield from (each for each in change(mixture) if is_acyclic(each.links))


def _latents(mixture: Mixture) -> range:
    return range(mixture.data.columns, len(mixture.links))


def _added(mixture: Mixture, price: Price) -> Iterator[Mixture]:
    gains = mixture.gains()
    cells = np.argwhere(gains > max(gains.max() / 3, 0) - 10).tolist()
    cells.sort(key=lambda cell: price(toggled(mixture.links, *cell)) - gains[*cell])
    return (replace(mixture, links=toggled(mixture.links, *cell)) for cell in cells[:ADDED])


def _blocks(mixture: Mixture) -> Iterator[Mixture]:
    """Two latents that share some items come to share all of them, or all their children."""
    leaves = ~mixture.links.any(axis=0)
    for pair in map(list, combinations(_latents(mixture), 2)):
        fans = mixture.links[:, pair]
        children = fans.any(axis=1) & ~np.isin(np.arange(len(fans)), pair)
        for shared in (children & leaves, children) if fans[leaves].all(axis=1).sum() > 1 else ():
            links = mixture.links.copy()
            links[:, pair] |= shared[:, None]
            if (links != mixture.links).any():
                yield replace(mixture, links=links)


def pivots(mixture: Mixture) -> Iterator[Mixture]:
    """A latent takes over a child's other parents. Its other children may then do without them."""
    above, sizes = ancestry(mixture.links), np.abs(mixture.paths) / mixture.deviations[:, None]
    for latent in _latents(mixture):
        others, fan = mixture.links & ~above[:, latent], mixture.links[:, latent]
        usable = np.flatnonzero(others.any(axis=1) & (sizes[:, latent] > 0.02))
        for child in sorted(usable, key=lambda k: -sizes[k, latent])[:PIVOTS]:
            taken = others[child] * mixture.paths[child] / mixture.paths[child, latent]
            links = mixture.links | np.outer(fan, others[child])
            paths = mixture.paths - np.outer(mixture.paths[:, latent], taken)
            links[latent] |= others[child]
            links[child] &= ~others[child]
            paths[latent] += taken
            yield replace(mixture, links=links, paths=paths * links)


def bypasses(mixture: Mixture) -> Iterator[Mixture]:
    """The reverse of a pivot: a parent that shares children with a latent reaches them directly."""
    links = mixture.links
    for latent in _latents(mixture):
        for parent in np.flatnonzero(links[latent] & (links[:, latent] @ links)).tolist():
            wider, paths = toggled(links, latent, parent), mixture.paths.copy()
            wider[:, parent] |= links[:, latent]
            paths[:, parent] += paths[:, latent] * paths[latent, parent]
            yield replace(mixture, links=wider, paths=paths * wider)


def turns(mixture: Mixture) -> Iterator[Mixture]:
    """An edge is reversed, and each of its ends gets the other's parents."""
    links = mixture.links
    for child, parent in np.argwhere(links).tolist():
        if links[:, child].any() or parent < mixture.data.columns:
            turned, skews = toggled(links, child, parent), mixture.skews.copy()
            turned[[child, parent]] = turned[child] | turned[parent]
            skews[[child, parent]] = 0
            if is_acyclic(turned := toggled(turned, parent, child)):
                yield replace(mixture, skews=skews).regressed(turned)


def _split(mixture: Mixture) -> Iterator[Mixture]:
    """Some siblings get a latent, in place of the parents that they share."""
    links, sets = mixture.links, dict[tuple[int, ...], int]()
    for parent, fan in enumerate(links.T):
        children = np.flatnonzero(fan).tolist()
        found: list[tuple[int, ...]] = [
            *combinations([k for k in children if k < mixture.data.columns], 2)
        ]
        found += combinations(children, len(children) - 1) if 2 < len(children) <= SMALL_FAN else ()
        found += (tuple(np.flatnonzero(fan & other).tolist()) for other in links.T[: parent + 1])
        whole = tuple(children) if parent in _latents(mixture) else ()
        sets |= {members: parent for members in found if len(members) > 1 and members != whole}
    for members, parent in sets.items():
        yield _beneath(mixture, np.array(members), mixture.paths[members, parent] + 1e-9)


def _beneath(mixture: Mixture, members: Indices, loadings: Array) -> Mixture:
    larger, loadings = mixture.with_latent(), loadings / np.linalg.norm(loadings)
    links, paths = larger.links, larger.paths
    shared, scale = (
        links[members].all(axis=0),
        NEW_NOISE * mixture.deviations[members] @ loadings**2,
    )
    links[-1], paths[-1] = shared, loadings @ paths[members] * shared / scale
    links[members] &= ~shared
    links[members, -1], paths[members, -1] = True, loadings * scale
    paths *= links
    # Its own noise may show only once it has further edges. Pruning removes those that are idle.
    links[-1] |= links[shared].any(axis=0) & ~ancestry(links)[:, -1]
    siblings = links[:, shared].any(axis=1) & links.any(axis=0)
    links[siblings & ~ancestry(links)[-1], -1] = True
    return larger


def _dissolved(mixture: Mixture) -> Iterator[Mixture]:
    """A latent gives way to its parents, or to a child that has little noise."""
    links = mixture.links
    for latent in _latents(mixture):
        yield mixture.without(latent, bypassing(links, latent))
        for column in np.flatnonzero(links[:, latent] & (mixture.scales**2 < NEW_NOISE)):
            merged = links.copy()
            merged[:, column] |= links[:, latent]
            merged[column] |= links[latent]
            merged[column, column] = merged[:, latent] = False
            if is_acyclic(merged):
                yield mixture.without(latent, merged)


def bypassing(links: Links, latent: int) -> Links:
    return links | np.outer(links[:, latent], links[latent])
