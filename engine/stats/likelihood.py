"""Fisher scoring, or a quasi-Newton method for a large graph. A step that fails is shortened."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from latentry.engine.data.dataset import Array
from latentry.engine.stats.patches import Patchwork
from latentry.engine.stats.sensitivity import damped_factor
from latentry.engine.stats.solution import SMALLEST_VARIANCE, Solution
from latentry.engine.stats.sparse import SparseSolution

ITERATIONS = 60
SMALLEST_DAMPING = 1e-10  # never zero, because some parameters may be redundant
PATCH_DAMPING = 1e-6  # the redundant directions turn while one patchwork is in use
NEGLIGIBLE_NOISE = 0.05  # its share of what the data leave unknown about its node
STEPS_A_SCORING, STEPS_A_PATCHWORK = 10, 10  # of the quasi-Newton method


@np.errstate(all="ignore")
def maximise(
    start: Solution,
    precision: float,
    iterations: int = ITERATIONS,
    floor: float = SMALLEST_VARIANCE,
) -> tuple[Solution, bool]:
    """Climb until a step gains less than `precision`, and say whether that was reached."""
    if floor < 0 and isinstance(start, SparseSolution):  # which needs positive variances
        start = Solution(start.layout, start.observation, start.values)
    if start.discrepancy == np.inf:
        return start, False
    if isinstance(start, SparseSolution):
        return _quasi_newton(start, precision / 4, iterations * STEPS_A_SCORING, floor)
    return _scoring(start, precision, iterations, floor)


def _free_gradient(solution: Solution, floor: float) -> tuple[Array, NDArray[np.bool_]]:
    """Without the variances that press against the floor, and which those are."""
    gradient, own = solution.gradient(), solution.layout.own
    pinned = np.zeros(len(gradient), bool)
    pinned[own] = (solution.variances <= floor) & (gradient[own] < 0)
    gradient[pinned] = 0
    return gradient, pinned


def _scoring(
    best: Solution, precision: float, iterations: int, floor: float
) -> tuple[Solution, bool]:
    damping, gain = 1e-6, np.inf
    factor, was_pinned = None, np.empty(0, bool)
    for _ in range(iterations):
        gradient, pinned = _free_gradient(best, floor)
        if not np.array_equal(pinned, was_pinned):
            factor, was_pinned = None, pinned
        information = None
        while True:
            if factor is None:
                if information is None:
                    information = best.own_information()
                    information[pinned] = information[:, pinned] = 0
                factor = damped_factor(information, damping)
            if factor is not None:
                step = lapack.dpotrs(factor, gradient, lower=True)[0]
                if (expected := step @ gradient) < precision:
                    return best, True
                if (trial := best.moved(step, floor)).discrepancy < best.discrepancy:
                    break
            factor = None
            if information is not None and (damping := max(damping * 10, 1e-3)) > 1e6:
                return best, True
        earlier, gain, best = gain, best.discrepancy - trial.discrepancy, trial
        if gain < precision and damping < 1e-2:
            return best, True
        # The information is costly, and barely changes while the steps go as it predicts.
        if damping > 1e-5 or abs(gain / expected - 1) > 0.1 or gain > earlier / 10:
            factor, damping = None, max(damping / 10, SMALLEST_DAMPING)
    return best, False


def _quasi_newton(
    best: Solution, precision: float, steps: int, floor: float
) -> tuple[Solution, bool]:
    """L-BFGS from the information of the patches, which is renewed now and then."""
    gradient, pinned = _free_gradient(best, floor)
    halves = np.where(np.arange(len(gradient)) < best.layout.own.start, 1, 0.5)
    secants: list[tuple[Array, Array]] = []
    age, own = STEPS_A_PATCHWORK, best.layout.own
    for _ in range(steps):
        if age >= STEPS_A_PATCHWORK:
            solve = Patchwork(best).solver(pinned | _markers(best), PATCH_DAMPING)
            secants, age = [], 0
            resolution = best.own_overlaps
        if solve(gradient) @ gradient < precision:
            return best, True
        step = _along_secants(solve, secants, gradient) * ~pinned
        # One variance that overshot to zero would make the whole step fail, so it goes in stages.
        weighty = best.variances * resolution > NEGLIGIBLE_NOISE
        least = np.full(len(step), -np.inf)
        least[own] = -best.variances * np.where(weighty, 0.35, 1)
        trials = (best.moved(np.maximum(step / 4**k, least), floor) for k in range(12))
        if not (trial := next((t for t in trials if t.discrepancy < best.discrepancy), None)):
            if not age:
                return best, True
            age = STEPS_A_PATCHWORK
            continue
        moved, before, was_pinned = (trial.values - best.values) * halves, gradient, pinned
        best, (gradient, pinned) = trial, _free_gradient(trial, floor)
        if moved @ (before - gradient) > 0:
            secants.append((moved, before - gradient))
        age += 1 if np.array_equal(pinned, was_pinned) else STEPS_A_PATCHWORK // 4
    return best, False


def _markers(solution: Solution) -> NDArray[np.bool_]:
    """Each latent's most telling path. Unless one is held, the latent's scale would drift."""
    layout, own = solution.layout, solution.own_overlaps
    columns = len(solution.observation.covariance)
    weights = solution.coefficients**2 * own[layout.children]
    weakest_first = np.lexsort((weights.round(9), layout.children < columns))
    best = np.full(layout.size, -1)
    best[layout.parents[weakest_first]] = weakest_first
    best[:columns] = -1
    scaled = layout.fixed[solution.values[layout.fixed] != 0]
    best[layout.second[scaled] % layout.size] = -1
    return np.isin(np.arange(len(layout.rows)), best)


def _along_secants(
    solve: Callable[[Array], Array], secants: Sequence[tuple[Array, Array]], gradient: Array
) -> Array:
    """The step under the curvature that these steps, with their changes of gradient, have shown."""
    shares = []
    for moved, change in reversed(secants):
        shares.append(moved @ gradient / (moved @ change))
        gradient = gradient - shares[-1] * change
    step = solve(gradient) / 2  # patches overlap, so their steps add up to too much
    if secants:
        moved, change = secants[-1]
        step *= 2 * (moved @ change) / (change @ solve(change))
    for (moved, change), share in zip(secants, reversed(shares), strict=True):
        step += moved * (share - change @ step / (moved @ change))
    return step


def iterations_for(nodes: int) -> int:
    """In a large graph, more would only go to a few ill-determined spots, at great cost."""
    return max(min(ITERATIONS, 100 * ITERATIONS // nodes), 6)
