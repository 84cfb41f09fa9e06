"""How long a graph takes to describe, in units of chi-square, so that any two can be compared."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from math import comb, inf, log

import numpy as np

from latentry.engine.model.graphs import Pair
from latentry.engine.oracles.evidence import Evidence
from latentry.engine.stats.fitting import Fitted
from latentry.engine.stats.mixture import Links, ties


def choices(arrows: Iterable[Pair]) -> int:
    """A set of parents is named once, however many share it. So a full block is cheap.

    Each variable that is a parent at all is a further choice.
    """
    parents = defaultdict(set)
    for a, b in arrows:
        parents[b].add(a)
    sets = set(map(frozenset, parents.values()))
    return sum(map(len, sets)) + len(frozenset().union(*sets))


def price_of_a_choice(evidence: Evidence) -> float:
    return 2 * log(len(evidence.ids))


def price_of_links(evidence: Evidence, links: Links) -> float:
    """Of the choices alone, for a fit that prices its own parameters.

    A cluster of items pays for each of its parents. An item that fits no cluster is an oddity, as
    are correlated errors and a column that is a cause. The other edges pay for their number and
    their places (Scott and Berger, 2010), so a full top is cheap.
    """
    columns, constants = len(evidence.ids), evidence.constants
    tied = [*ties(links, columns)]
    links = np.delete(np.delete(links, tied, axis=0), tied, axis=1) if tied else links
    inner = links.any(axis=0) | (np.arange(len(links)) >= columns)
    named, chosen, odd = 0, 0.0, len(tied) + int(inner[:columns].sum())
    sets = Counter((links[~inner] @ 2 ** np.arange(len(links))).tolist())
    for parents, items in sorted(sets.items(), key=lambda entry: (-entry[1], entry[0])):
        if named & parents and items < constants["columns-of-a-factor"]:
            odd += items
        else:
            named, chosen = named | parents, chosen + parents.bit_count()
    chosen += odd * constants["choices-of-an-oddity"]
    pairs = comb(int(inner.sum()), 2)
    places = (pairs + 1) * comb(pairs, int(links[inner].sum()))
    loadings = links[:columns].sum() * constants["price-of-a-loading"]
    return float(chosen * price_of_a_choice(evidence) + loadings + 2 * log(places))


def length_with(evidence: Evidence, fitted: Fitted, chosen: int) -> float:
    """The chi-square, plus a price for each parameter and for so many choices."""
    return (
        fitted.solution.discrepancy * evidence.rows
        + fitted.rank * evidence.constants["price-of-a-parameter"]
        + chosen * price_of_a_choice(evidence)
    )


def excused(evidence: Evidence, fitted: Fitted) -> float:
    """The part of a chi-square that diffuse misfit explains more briefly (Wu and Browne, 2015).

    Without this, a small table's misfit would buy any graph that has links enough to absorb it.
    """
    chi_square, df = fitted.solution.discrepancy * evidence.rows, max(fitted.df, 1)
    diffuse = df * (1 + log(max(chi_square / df, 1))) + evidence.constants["price-of-a-parameter"]
    return max(chi_square - diffuse, 0) if evidence.tolerance and chi_square < inf else 0


def length(evidence: Evidence, fitted: Fitted) -> float:
    """Faint paths, and covariances of what is no item, count extra: they are more often patches."""
    model, least = fitted.model, evidence.constants["least-loading"] / 2
    faint = int((fitted.solution.squared_paths < least**2).sum())
    tied = sum(1 + len(model.core.keys() & pair) for pair in model.covariances)
    chosen = choices(model.dag) + tied + faint
    return length_with(evidence, fitted, chosen) - excused(evidence, fitted)
