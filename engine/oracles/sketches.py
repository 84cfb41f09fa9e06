"""The screen of whole graphs, which no search from below would reach. Rules test each one."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from math import comb

import numpy as np
from scipy.special import chdtrc

from latentry.engine.data.dataset import Array
from latentry.engine.model.graphs import Pair, extension, neighbours_in
from latentry.engine.model.model import Model
from latentry.engine.oracles.evidence import Evidence, critical
from latentry.engine.oracles.exploration import grouped, unbiased
from latentry.engine.oracles.peeling import peeled
from latentry.engine.oracles.questions import Finding
from latentry.engine.stats.fitting import fit
from latentry.engine.stats.rotation import Exploration, beyond_chance, explored, sparsest
from latentry.engine.stats.strain import Strain

Node = str | int  # a column's id, or a latent's place
Sketch = list[tuple[Node, Node]]  # its arrows, in an order in which they can be fitted
Shape = frozenset[frozenset[int]]
TIE = "~"  # starts the name of a source that stands for the correlated errors of its two children


def shape_of(edges: Iterable[Pair], nodes: Sequence[str]) -> Shape:
    """It stays the same when latents are renamed in order."""
    place = {v: k for k, v in enumerate(nodes)}
    return frozenset(frozenset((place[a], place[b])) for a, b in edges)


def sketch_candidates(evidence: Evidence, starts: dict[Shape, Array]) -> Iterator[Finding]:
    """A finding is a sketch's name, one of its variables, and that one's children.

    Each sketch has latents of its own, whose names start with `?`. `starts` gains the second
    moments of those that were fitted on the way.
    """
    found = [*_with_latents(evidence)]
    if evidence.at("same-fit", Model(), latents=False).enough_rows:  # to make a column a cause
        found += [_without(evidence), *_peeled(evidence, starts)]
    sketches = {frozenset(each): each for each in found}
    for number, sketch in enumerate(filter(None, sketches.values())):
        yield from fans(f"?{number:02}", _named(sketch, f"?{number:02}"))


def fans(name: str, arrows: Sequence[Pair]) -> Iterator[Finding]:
    for source in dict.fromkeys(a for a, _ in arrows):
        yield Finding("sketch", (name, source, *(b for a, b in arrows if a == source)), 0.0)


def _peeled(evidence: Evidence, starts: dict[Shape, Array]) -> Iterator[Sketch]:
    if len(evidence.ids) <= evidence.constants["most-columns-to-peel"]:
        for state in peeled(evidence):
            nodes = state.moments.nodes
            starts[shape_of(state.arrows, nodes)] = state.moments.moments
            place = {v: k for k, v in enumerate(nodes[len(evidence.ids) :])}
            yield [(place.get(a, a), place.get(b, b)) for a, b in state.arrows]


def _named(sketch: Sketch, prefix: str) -> list[tuple[str, str]]:
    def name(node: Node) -> str:
        return node if isinstance(node, str) else f"{prefix}{node:02}"

    return [(name(a), name(b)) for a, b in sketch]


def _without(evidence: Evidence) -> Sketch:
    """No latent: the pairs that are related given all the other columns, if those are few."""
    precision = np.linalg.pinv(evidence.correlation, hermitian=True)
    squares = precision**2 / np.outer(precision.diagonal(), precision.diagonal())
    pairs = np.argwhere(np.triu(squares * evidence.rows > critical(evidence.strict_level), 1))
    few = len(pairs) <= evidence.constants["most-links-per-column"] * len(evidence.ids)
    near = neighbours_in((evidence.ids[a], evidence.ids[b]) for a, b in pairs.tolist())
    return [*sorted(extension(near, neighbours_in(())))] if few else []


def _with_latents(evidence: Evidence) -> Iterator[Sketch]:
    exact, least = _exact_counts(evidence), evidence.constants["least-loading"] / 2
    for each in exact:
        yield from _sparse(evidence, each.loadings, evidence.ids)
    fewest = exact[0].loadings.shape[1] if exact else 0
    for count in range(max(fewest - 1, 2), fewest + 1):
        groups = [
            group for group in grouped(evidence.correlation, count, least)[0] if len(group) > 1
        ]
        if len(groups) > 1:
            yield from _spanned(evidence, groups)
            yield from _layered(evidence, groups)


def _exact_counts(evidence: Evidence) -> list[Exploration]:
    """The fewest factors that leave no misfit, and one more, if those are few."""
    correlation, rows, size = evidence.correlation, evidence.rows, len(evidence.ids)
    saturated = size + np.linalg.slogdet(correlation)[1]
    # With many rows, unequal noises alone put eigenvalues below 1 beyond chance.
    large = int((np.linalg.eigvalsh(correlation) > 1).sum())
    first = max(min(beyond_chance(correlation, rows), large) - 1, 2)
    last = min(first + 3, size // 2, int(evidence.constants["most-factors-to-sketch"]))
    for count in range(first, last + 1):
        found = explored(correlation, count)
        df = max(comb(size, 2) - found.parameters, 1)
        if chdtrc(df, max(rows * (found.discrepancy - saturated), 0)) > evidence.level:
            return [found, explored(correlation, count + 1)][: size // 2 + 1 - count]
    return []


def _least_loading(evidence: Evidence) -> float:
    least = evidence.constants["errors-of-a-sketched-loading"] / evidence.rows**0.5
    return float(np.clip(least, 0.02, evidence.constants["least-loading"]))


def _sparse(
    evidence: Evidence, loadings: Array, members: Sequence[Node], latents: int = 0
) -> Iterator[Sketch]:
    """The salient part of the sparsest rotations, with factors unrelated and related.

    If the first members are `latents`, it is their loadings that are made sparse.
    """
    emphasis = np.where(np.arange(len(members)) < (latents or len(members)), 1, 0.02)[:, None]
    for oblique in (False, True):
        salient = np.abs(sparsest(loadings * emphasis, oblique) / emphasis) > _least_loading(
            evidence
        )
        order = np.argsort(-salient.sum(axis=0), kind="stable")
        if salient.sum(axis=0).min() > 1:
            rows = np.argwhere(salient.T[order]).tolist()
            factors = range(latents, latents + len(order))
            related = combinations(factors, 2) if oblique else ()
            yield [*((factors[f], members[k]) for f, k in rows), *related]


def _spanned(evidence: Evidence, groups: list[list[int]]) -> Iterator[Sketch]:
    """A latent for each group, and one more for as many columns as want it."""
    own: Sketch = [(k, evidence.ids[v]) for k, group in enumerate(groups, 1) for v in group]
    spanning: Sketch = [(0, v) for v in evidence.ids]
    if len(groups) > 2:
        yield spanning + own
    own += combinations(range(1, len(groups) + 1), 2)
    links = _named(spanning + own, "?")
    model = Model.stated(
        [
            *(("latent", a) for a, _ in links),
            *(("edge" if "?" in b else "arrow", a, b) for a, b in links),
        ]
    )
    fitted = fit(model, evidence.ids, evidence.correlation, 0.1 / evidence.rows)
    if fitted.solution.discrepancy < np.inf:
        bar = critical(evidence.level) / evidence.rows
        kept = [s.b for s in Strain(fitted).slack if s.a == links[0][0] and s.absent > bar]
        if len(kept) > 3:
            yield [(0, v) for v in kept] + own


def _layered(evidence: Evidence, groups: list[list[int]]) -> Iterator[Sketch]:
    """A latent for each group of columns but one, and two latents behind those and the rest."""
    correlation, ids = evidence.correlation, evidence.ids
    for opened in groups:
        closed = [group for group in groups if group is not opened]
        loose = sorted(set(range(len(ids))).difference(*closed))
        weights = np.vstack([*(unbiased(correlation, g) for g in closed), np.eye(len(ids))[loose]])
        among = np.clip(weights @ correlation @ weights.T, -0.95, 0.95)
        np.fill_diagonal(among, 1)
        if len(among) > 4:
            members: list[Node] = [*range(len(closed)), *(ids[k] for k in loose)]
            below: Sketch = [(k, ids[v]) for k, group in enumerate(closed) for v in group]
            loadings = explored(among, 2).loadings
            left = (among - loadings @ loadings.T)[np.triu_indices(len(among), 1)]
            if left.std() < _least_loading(evidence) / 2:
                yield from (
                    below + top for top in _sparse(evidence, loadings, members, len(closed))
                )
