"""The cumulants of some variables from rows of continuous signals.

A variable comes as its branches, signals by rows. Each is a multiple of the variable plus a noise
of its own, of any shape. A lone branch is the variable itself.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from latentry.engine.data.dataset import Array
from latentry.engine.stats.cumulants import DEGREES, Cumulants, Entry, Signals, entries
from latentry.engine.stats.one_factor import one_factor

SCORING_STEPS = 3
RIDGE = 1e-9
DEPENDENT = 1e-13  # the share of its variance that a signal must have to itself
LEAST_NOISE = 0.01


def measured_cumulants(branches: Array, sizes: Sequence[int] = ()) -> Cumulants:
    """Those of each variable's best composite, less what the branches' noises add to them.

    The branches are centred, and each variable has so many as `sizes` says, or else one. Raises
    LinAlgError if they are linearly dependent.
    """
    layout = _layout(tuple(sizes) or (1,) * len(branches))
    count, rows = len(layout.firsts), branches.shape[1]
    second = branches @ branches.T / rows
    np.linalg.cholesky(second - DEPENDENT * np.diag(second.diagonal()))
    scale = second.diagonal() ** -0.5
    weights, covariance = layout.firsts.copy(), np.zeros((len(entries(count)),) * 2)
    added = np.zeros(len(covariance))
    if len(layout.latents):
        composites = _Composites(layout, second * scale * scale[:, None])
        weights[layout.latents] = composites.weights
        terms = composites.noise_terms(branches, scale)
        means = terms.sum(axis=1).astype(float) / rows
        covariance[layout.own[:, None], layout.own] = (
            terms @ terms.T / rows - means[:, None] * means
        ) / rows
        means[:: len(DEGREES)] = composites.noise_variances
        added[layout.own] = means
    signals = weights * scale @ branches
    values = _sample_cumulants(signals) - added
    return Cumulants(count, values, covariance, rows, Signals(signals), raw=True)


def _sample_cumulants(signals: Array) -> Array:
    count, rows = signals.shape
    pairs = [entry for entry in entries(count) if len(entry) == 2]
    powers = np.empty((count + len(pairs), rows))
    powers[:count] = signals
    for product, (a, b) in zip(powers[count:], pairs, strict=True):
        np.multiply(signals[a], signals[b], out=product)
    moments = np.append(powers @ powers.T / rows, 0)[_moment_places(count)]
    return np.asarray(moments[0] - (moments[1::2] * moments[2::2]).sum(axis=0))


@cache
def _moment_places(count: int) -> NDArray[np.intp]:
    """Among the products of `_sample_cumulants`: each entry's moment, and then for a fourth
    cumulant the two covariances of each way to pair its variables."""
    parts: list[Entry] = [(k,) for k in range(count)] + [e for e in entries(count) if len(e) == 2]

    def place(entry: Sequence[int]) -> int:
        half = len(entry) // 2
        return parts.index(tuple(entry[:half])) * len(parts) + parts.index(tuple(entry[half:]))

    def pairings(entry: Entry) -> list[int]:
        pairs = (0, 1), (2, 3), (0, 2), (1, 3), (0, 3), (1, 2)
        return [place((entry[a], entry[b])) if len(entry) == 4 else -1 for a, b in pairs]

    return np.array([[place(entry), *pairings(entry)] for entry in entries(count)]).T


def damped_cumulants(signals: Array, damping: float) -> Cumulants:
    """With far rows weighted down by a round Gaussian bell, so that heavy tails can be measured.

    The bell is a product over any uncorrelated axes, so independent noises stay independent and
    Gaussian ones Gaussian (Anderson, Goyal, Nandi and Rademacher, 2015).
    """
    count, rows = signals.shape
    white = np.linalg.solve(np.linalg.cholesky(signals @ signals.T / rows), signals)
    weights = np.exp(-damping * (white**2).sum(axis=0) / 2)
    weights /= weights.mean()
    centred = signals - (signals @ weights / rows)[:, None]
    first, second = np.triu_indices(count)
    terms = row_terms(centred, entries(count)[len(first) :], weights)
    values = (terms @ weights / rows)[:, None]
    terms = (terms - values) * weights
    # The bell's centre and shape were estimated from the same rows.
    shape = (white[first] * white[second]) - (first == second)[:, None]
    shape = np.vstack([white, shape * np.where(first == second, 0.5**0.5, 1)[:, None]])
    terms += damping * (terms @ shape.T / rows) @ shape
    terms = np.vstack([signals[first] * signals[second], terms + values])
    errors = (np.cov(terms) + RIDGE * np.eye(len(terms))) / rows
    return Cumulants(count, terms.mean(axis=1), errors, rows)


def row_terms(signals: Array, wanted: Sequence[Entry], weights: Array | None = None) -> Array:
    """For each cumulant, a term for each row: their mean is its estimate, and their spread gives
    its error. The signals are centred, and the terms are their Hermite polynomials."""
    weighted = signals if weights is None else signals * weights
    second = weighted @ signals.T / signals.shape[1]

    @cache
    def hermite(entry: Entry) -> Array:
        *rest, last = entry
        if not rest:
            return np.asarray(signals[last])
        term = signals[last] * hermite(tuple(rest))
        for other in set(rest):
            fewer = _without(rest, other)
            term -= rest.count(other) * second[last, other] * (hermite(fewer) if fewer else 1)
        return np.asarray(term)

    @cache
    def third(entry: Entry) -> float:
        return float(np.average(hermite(entry), weights=weights))

    terms = np.array([hermite(entry) for entry in wanted])
    for term, entry in zip(terms, wanted, strict=True):
        if len(entry) == 2:
            term += second[entry]
        for k in set(entry) if len(entry) == 4 else ():
            term -= entry.count(k) * third(_without(entry, k)) * signals[k]
    hermite.cache_clear()  # it refers to itself, and would hold the rows until the next collection
    return terms


def _without(entry: Sequence[int], variable: int) -> Entry:
    at = entry.index(variable)
    return (*entry[:at], *entry[at + 1 :])


class _Layout(NamedTuple):
    """Where each variable's branches are. A latent's are padded to one number, and one more."""

    firsts: Array  # variables by branches
    latents: NDArray[np.intp]
    picks: Array  # latents, by their own padded branches, by all branches
    own: NDArray[np.intp]  # the places of the latents' own cumulants


@cache
def _layout(sizes: tuple[int, ...]) -> _Layout:
    unit, starts = np.eye(sum(sizes)), np.cumsum([0, *sizes[:-1]])
    latents = [k for k, size in enumerate(sizes) if size > 1]
    picks = np.zeros((len(latents), max(sizes) + 1, len(unit)))
    for pick, k in zip(picks, latents, strict=True):
        pick[: sizes[k]] = unit[starts[k] : starts[k] + sizes[k]]
    own = [entries(len(sizes)).index((k,) * degree) for k in latents for degree in DEGREES]
    return _Layout(unit[starts], np.array(latents, np.intp), picks, np.array(own, np.intp))


class _Composites:
    """Bartlett's score of every latent at once. Weights are those of the standardised branches."""

    def __init__(self, layout: _Layout, correlation: Array) -> None:
        picks, self._correlation = layout.picks, correlation
        self._picks = picks
        # What the other variables predict of a latent anchors its factor model.
        inside = picks.sum(axis=1)
        anchors = np.copysign(inside, picks[:, 0] @ correlation) @ np.linalg.inv(correlation)
        self._known = picks.copy()
        self._known[:, -1] = anchors * (1 - inside)
        self._known[:, -1:] = self._standardised(self._known[:, -1:])[0]
        loadings, unique, self._influence = _factor(self._among(self._known))
        shares = loadings / np.maximum(unique, LEAST_NOISE) * picks.sum(axis=2)
        self._shares = shares / (shares * loadings).sum(axis=1, keepdims=True)
        self.weights = (self._shares[:, None] @ picks)[:, 0]
        self.noise_variances = (self._shares**2 * unique).sum(axis=1)

    def _among(self, weights: Array) -> Array:
        """The correlations of some standardised sums. Padding is unrelated to anything."""
        among: Array = weights @ self._correlation @ weights.mT
        each = np.arange(among.shape[1])
        among[:, each, each] = 1
        return among

    def _standardised(self, weights: Array) -> tuple[Array, Array]:
        deviations = np.sqrt((weights @ self._correlation * weights).sum(axis=2, keepdims=True))
        return weights / (deviations + 1e-300), deviations

    def noise_terms(self, branches: Array, scale: Array) -> NDArray[np.float32]:
        """For each latent, the row terms of its noise's second, third and fourth cumulant.

        Whitened, the latent and each noise have an axis, and add a power of it to the cumulants.
        The cumulants along all these axes therefore tell how much each has added.
        """
        probes = np.asarray(np.linalg.solve(self._among(self._picks), self._picks), float)
        probes[:, -1] = self.weights
        probes, deviations = self._standardised(probes)
        degrees = np.array([3, 4])[:, None, None, None]
        cosines = self._among(probes) ** degrees
        wanted = cosines[..., -1:] * deviations[:, -1:] ** degrees
        wanted[..., -1, :] = 0
        shares = np.linalg.solve(cosines + RIDGE * np.eye(probes.shape[1]), wanted).mT
        sizes, axes = np.linalg.eigh(self._influence(self._shares**2))
        weights = np.concatenate([probes, axes.mT @ self._known], axis=1) * scale
        # These sums are all of about unit size, so single precision will do, at twice the speed.
        weights, (count, rows) = weights.astype(np.float32), (probes.shape[1], branches.shape[1])
        third, fourth = shares[:, :, 0]
        mixes = np.zeros((len(weights), len(DEGREES), 5, count), np.float32)
        mixes[:, 0, 1], mixes[:, 1, 0], mixes[:, 1, 2] = sizes, -3 * third, third
        mixes[:, 2, 3], mixes[:, 2, 4] = -6 * fourth, fourth
        single, powers = branches.astype(np.float32), np.empty((5 * count, rows), np.float32)
        along, formed, cubes, squares, fourths = powers.reshape(5, count, rows)
        terms = np.empty((len(weights), len(DEGREES), rows), np.float32)
        for k, (mix, own) in enumerate(zip(mixes, terms, strict=True)):
            np.matmul(weights[k], single, out=powers[: 2 * count])
            np.square(formed, out=formed)
            np.square(along, out=squares)
            np.multiply(squares, along, out=cubes)
            np.square(squares, out=fourths)
            mix[2, 0] = np.vecdot(squares, along) * fourth[k] * (-4 / rows)
            np.matmul(mix.reshape(len(DEGREES), -1), powers, out=own)
            own[2] += np.float32(3 * fourth[k].sum())
        return terms.reshape(-1, rows)


def _factor(correlation: Array) -> tuple[Array, Array, Callable[[Array], Array]]:
    """One factor for each matrix, by Fisher scoring: loadings, unique variances, and for a weighted
    sum of the latter the quadratic form in the signals by which a row moves it."""
    size = correlation.shape[1]
    unit, precision = np.eye(size), np.linalg.inv(correlation)
    loadings, unique = (part[..., None] for part in one_factor(correlation))
    information = np.empty((len(correlation), 2 * size, 2 * size))
    twice, ridge = 2 * precision, RIDGE * unit
    information[:, size:, size:] = precision * precision + ridge
    for _ in range(SCORING_STEPS):
        image, before = precision @ loadings, loadings
        outer, across = image * image.mT, twice * image.mT
        information[:, :size, :size] = loadings.mT @ image * twice + 2 * outer + ridge
        information[:, :size, size:], information[:, size:, :size] = across, across.mT
        left = precision - outer - precision @ (unique * precision)
        gradient = np.concatenate([2 * left @ loadings, left.diagonal(0, 1, 2)[..., None]], axis=1)
        step = np.linalg.solve(information, gradient)
        step /= np.maximum(1, 5 * np.abs(step).max(axis=1, keepdims=True))
        loadings, unique = loadings + step[:, :size], unique + step[:, size:]

    def influence(weights: Array) -> Array:
        moves = np.linalg.solve(information, np.hstack([0 * weights, weights])[..., None])
        half = moves[:, :size] * before.mT
        return np.asarray(precision @ (half + half.mT + moves[:, size:] * unit) @ precision)

    return loadings[..., 0], unique[..., 0], influence
