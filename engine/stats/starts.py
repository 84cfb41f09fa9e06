"""Starting values for a fit, from a guess at the second moments of all its nodes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from latentry.engine.data.dataset import Array
from latentry.engine.stats.one_factor import one_factor
from latentry.engine.stats.solution import SMALLEST_VARIANCE, Layout, Observation, Solution
from latentry.engine.stats.sparse import solution_at


def slopes_on(moments: Array, cross: Array) -> Array:
    """Regression weights, which exist even if the predictors are collinear."""
    if not len(moments):
        return cross
    ridged = moments + np.diag(1e-9 * moments.diagonal() + 1e-300)
    _, slopes, failed = lapack.dposv(ridged, cross)
    return np.zeros_like(cross) if failed else np.asarray(slopes)


@dataclass(frozen=True)
class NodeMoments:
    """The second moments of some nodes, as an earlier fit or the data suggest them."""

    nodes: Sequence[str]
    moments: Array

    @np.errstate(all="ignore")
    def start(self, layout: Layout, observation: Observation) -> Solution:
        """Each node regressed on its parents."""
        moments = _separate_roots(layout, self._completed(layout))
        if len(layout.fixed):
            _meet_fixed_values(layout, moments := moments.copy())
        values = _regressed(layout, moments)
        for _ in range(8):
            if (start := solution_at(layout, observation, values)).discrepancy < np.inf:
                break
            free = np.ones(len(values))
            free[layout.shared], free[layout.own] = 0.25, 2
            free[layout.fixed] = 1
            values = values * free
        return start

    def _completed(self, layout: Layout) -> Array:
        """A new latent is the common factor of its neighbours, less their other parents."""
        index, model = layout.index, layout.model
        kept = [k for k, node in enumerate(self.nodes) if node in index]
        places = [index[self.nodes[k]] for k in kept]
        if tuple(self.nodes) == layout.nodes:
            return self.moments
        moments = np.eye(layout.size)
        moments[np.ix_(places, places)] = self.moments[np.ix_(kept, kept)]
        known = set(self.nodes)
        waiting = [node for node in layout.nodes if node not in known]
        while waiting:
            ready = [v for v in waiting if len(model.neighbours[v] & known) > 1] or waiting[:1]
            # Guessed from too few of its neighbours, a latent can start at a saddle.
            node = min(ready, key=lambda v: len(model.neighbours[v] - known))
            waiting.remove(node)
            if near := sorted(model.neighbours[node] & known):
                parts = np.zeros((len(near), layout.size))
                for part, other in zip(parts, near, strict=True):
                    part[index[other]] = 1
                    if rivals := [index[v] for v in sorted(model.parents[other] & known)]:
                        part[rivals] -= slopes_on(
                            moments[np.ix_(rivals, rivals)], moments[rivals, index[other]]
                        )
                _set_common_factor(moments, index[node], parts)
            known.add(node)
        return moments


def _set_common_factor(moments: Array, place: int, parts: Array) -> None:
    used = np.flatnonzero(parts.any(axis=0))
    images = parts[:, used] @ moments[used]
    among = images[:, used] @ parts[:, used].T
    scale = np.sqrt(np.maximum(among.diagonal(), 1e-12))
    correlation = among / np.outer(scale, scale)
    np.fill_diagonal(correlation, 1)
    loadings, unique = one_factor(correlation)
    weights = loadings / unique / (1 + (loadings**2 / unique).sum())
    row = weights / scale @ images
    row[place] = weights @ correlation @ weights + 1 - weights @ loadings
    moments[place] = moments[:, place] = row


def _separate_roots(layout: Layout, moments: Array) -> Array:
    """Latents with no parents are unrelated, so each keeps only what broader ones do not hold."""
    model = layout.model
    tied = {*layout.children.tolist(), *layout.left.tolist(), *layout.right.tolist()}
    roots = [v for v in model.latents if layout.index[v] not in tied]
    roots.sort(key=lambda v: -len(model.neighbours[v]))
    for k, root in enumerate(roots[1:], 1):
        own, place = model.neighbours[root], layout.index[root]
        if broader := [layout.index[v] for v in roots[:k] if own <= model.neighbours[v]]:
            slopes = 0.9 * slopes_on(moments[np.ix_(broader, broader)], moments[broader, place])
            moments = moments.copy()
            moments[place] -= slopes @ moments[broader]
            moments[:, place] -= moments[:, broader] @ slopes
    return moments


def _meet_fixed_values(layout: Layout, moments: Array) -> None:
    """Scale each latent as a fixed loading or variance of its own asks."""
    latents = {layout.index[v] for v in layout.model.latents}
    markers: dict[int, tuple[int, float]] = {}
    for k in layout.fixed.tolist():
        if (value := layout.rows[k].value) and k < layout.paths.stop:
            markers.setdefault(int(layout.parents[k]), (int(layout.children[k]), value))
        elif value and k >= layout.own.start:
            markers.setdefault(k - layout.own.start, (k - layout.own.start, value))

    def scale(node: int) -> None:
        if node in latents and node in markers:
            child, value = markers.pop(node)
            scale(child)
            slope = moments[child, node] / moments[node, node]
            factor = np.sqrt(abs(value) / moments[node, node]) if child == node else slope / value
            moments[node] *= factor or 1
            moments[:, node] *= factor or 1

    for node in list(markers):
        scale(node)


def _regressed(layout: Layout, moments: Array) -> Array:
    parents, children = layout.parents, layout.children
    coefficients = moments[children, parents] / moments[parents, parents]
    for child in np.flatnonzero(np.bincount(children) > 1):
        own = parents[into := children == child]
        coefficients[into] = slopes_on(moments[np.ix_(own, own)], moments[own, child])
    explained = np.bincount(children, coefficients * moments[children, parents], len(moments))
    variances = np.maximum(moments.diagonal() - explained, SMALLEST_VARIANCE)
    shared = np.empty(0)
    if len(layout.left):
        used = np.union1d(layout.inner, [layout.left, layout.right])
        into = np.isin(children, used)
        residuals = np.eye(len(used))
        residuals[*np.searchsorted(used, [children[into], parents[into]])] = -coefficients[into]
        left, right = residuals[np.searchsorted(used, [layout.left, layout.right])]
        shared = np.einsum("ij,ij->i", left @ moments[np.ix_(used, used)], right)
    values = np.concatenate([coefficients, shared, variances])
    values[layout.fixed] = [layout.rows[k].value for k in layout.fixed]
    return values
