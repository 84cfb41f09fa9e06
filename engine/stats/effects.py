"""Effects along a model's paths, from its standardised estimates, with delta-method errors."""

from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np

from latentry.engine.data.dataset import Array
from latentry.engine.model.graphs import Pair

_STEP = 1e-6


class Paths:
    """`values` holds the weights of the `fitted` arrows, and then the residual correlations."""

    def __init__(
        self, fitted: Mapping[Pair, float], covariances: Mapping[Pair, float], nodes: Sequence[str]
    ) -> None:
        self.index = {node: k for k, node in enumerate(nodes)}
        self.values = np.array([*fitted.values(), *covariances.values()])
        self._arrows, self._pairs = self._places(fitted), self._places(covariances)
        self._fitted = frozenset(fitted)

    def _places(self, pairs: Collection[Pair]) -> tuple[list[int], list[int]]:
        return [self.index[b] for _, b in pairs], [self.index[a] for a, _ in pairs]

    def _correlations(self, weights: Array, shared: Array) -> Array:
        spread = np.linalg.inv(np.eye(len(weights)) - weights)
        own, noise = np.linalg.inv(spread**2), np.zeros_like(weights)
        ties = np.zeros_like(weights)
        ties[self._pairs] = shared
        for _ in range(
            100 if len(shared) else 1
        ):  # the covariances and the variances need each other
            variances = own @ (1 - ((spread @ noise) * spread).sum(axis=1))
            deviations = np.sqrt(np.abs(variances))
            before, noise = noise, (ties + ties.T) * np.outer(deviations, deviations)
            if np.abs(noise - before).max() < 1e-13:
                break
        found: Array = spread @ (noise + np.diag(variances)) @ spread.T
        return found

    def weights(self, arrows: frozenset[Pair], values: Array) -> Array:
        """A variable whose parents are not those fitted is regressed on them."""
        count, weights = len(self._fitted), np.zeros((len(self.index),) * 2)
        weights[self._arrows] = values[:count]
        if changed := {b for _, b in arrows ^ self._fitted}:
            r = self._correlations(weights, values[count:])
            for node in changed:
                parents, k = [self.index[a] for a, b in arrows if b == node], self.index[node]
                weights[k] = 0
                weights[k, parents] = np.linalg.pinv(r[parents][:, parents]) @ r[parents, k]
        return weights

    def effects(self, arrows: frozenset[Pair], cause: str, outcome: str, values: Array) -> Array:
        """The total, the direct and the indirect one."""
        weights, source, target = (
            self.weights(arrows, values),
            self.index[cause],
            self.index[outcome],
        )
        reach = np.linalg.solve(np.eye(len(weights)) - weights, weights[:, source])
        total, direct = reach[target], weights[target, source]
        return np.array([total, direct, total - direct])

    def slopes(self, function: Callable[[Array], Array]) -> Array:
        """Of each of its results, by each of the values."""
        steps = _STEP * np.eye(len(self.values))
        changes = [function(self.values + step) - function(self.values - step) for step in steps]
        return np.reshape(changes, (len(steps), len(function(self.values)))).T / (2 * _STEP)
