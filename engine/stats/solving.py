"""Fit a finished model by the estimator that suits its sample."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from latentry.engine.data.algebra import is_positive_definite
from latentry.engine.model.model import Model, Parameter, Statement
from latentry.engine.stats.estimates import Estimates
from latentry.engine.stats.fitting import Fitted, fit
from latentry.engine.stats.freeing import rows_of
from latentry.engine.stats.likelihood import iterations_for
from latentry.engine.stats.sample import Sample
from latentry.engine.stats.solution import SMALLEST_VARIANCE, Layout, Solution
from latentry.engine.stats.sparse import solution_at

ROUGHLY, PRECISION = 1e-3, 1e-11  # of a chi-square, to start from and in the end
SHRINKING = (1.0, 0.5, 0.25, 0.0)  # of its starting value, for a covariance that runs away


def _node_units(model: Model, sample: Sample) -> dict[str, float]:
    """A latent takes its unit from the fixed value that sets its scale."""
    units = dict(zip(sample.columns, sample.units.tolist(), strict=True))
    fixed = {row: abs(p.value) for row, p in model.parameters.items() if p.fixed and p.value}
    for _ in model.latents if fixed else ():
        for (kind, a, b), value in fixed.items():
            if a not in units and kind == "variance":
                units[a] = value**0.5
            elif a not in units and kind != "covariance" and b in units:
                units[a] = units[b] / value
    return dict.fromkeys(model.latents, 1.0) | units


def _without_units(model: Model, units: dict[str, float]) -> Model:
    def converted(row: Statement, value: float) -> Parameter:
        kind, a, b = row
        ratio = units[a] if kind in ("arrow", "edge") else 1 / units[a]
        return Parameter(value * ratio / units[b], fixed=True)

    rows = model.parameters.items()
    fixed = {row: converted(row, p.value) for row, p in rows if p.fixed and p.value}
    return replace(model, parameters={**model.parameters, **fixed})


def _oriented(solution: Solution) -> Solution:
    """Point each latent the way of its neighbours, or as the values in the model suggest."""
    layout, values = solution.layout, solution.values.copy()
    model, deviations = layout.model, np.sqrt(np.abs(solution.covariance.diagonal()))
    one = np.concatenate([layout.parents, layout.left])
    other = np.concatenate([layout.children, layout.right])
    hints = np.array([row.value or 0 for row in layout.rows[: len(one)]])
    anchored = np.array([bool(row.fixed and row.value) for row in layout.rows[: len(one)]], bool)
    to_items = np.isin(
        other, [layout.index[v] for v, role in model.roles.items() if role == "item"]
    )
    to_items[layout.shared] = False
    for place in map(layout.index.__getitem__, model.latents):
        own = (one == place) | (other == place)
        if anchored[own].any():
            continue
        settled = own & (np.maximum(one, other) == place)
        voters = np.flatnonzero(next((s for s in (own & to_items, settled) if s.any()), own))
        strengths = values[voters] * deviations[one[voters]] / deviations[other[voters]]
        if (strengths * (hints[voters] if hints[voters].any() else 1)).sum() < 0:
            values[np.flatnonzero(own)] *= -1
    return replace(solution, values=values)


def _holding(solution: Solution, held: dict[int, float]) -> Solution:
    """With some parameters, given by their places, fixed at these values."""
    layout, values = solution.layout, solution.values.copy()
    rows = rows_of(layout)
    fixed = {rows[k]: Parameter(value, fixed=True) for k, value in held.items()}
    model = replace(layout.model, parameters={**layout.model.parameters, **fixed})
    values[list(held)] = list(held.values())
    return solution_at(Layout(model, layout.nodes), solution.observation, values)


def _impossible_covariances(solution: Solution) -> list[int]:
    """The places of those that no noises could have, alone or else together."""
    layout, deviations = solution.layout, np.sqrt(solution.variances.clip(SMALLEST_VARIANCE))
    r = solution.values[layout.shared] / (deviations[layout.left] * deviations[layout.right])
    among = np.eye(layout.size)
    among[layout.left, layout.right] = among[layout.right, layout.left] = r
    beyond = np.abs(r) >= 1
    if len(r) and not beyond.any() and not is_positive_definite(among):
        worst = np.linalg.eigh(among)[1][:, 0]
        beyond[np.argmin(r * worst[layout.left] * worst[layout.right])] = True
    return [layout.shared.start + k for k in np.flatnonzero(beyond).tolist()]


def _at_bound(solution: Solution) -> list[int]:
    """The nodes whose free variance would be negative."""
    layout = solution.layout
    nodes = np.flatnonzero(solution.variances <= SMALLEST_VARIANCE).tolist()
    return [k for k in nodes if not layout.rows[layout.own.start + k].fixed]


@np.errstate(all="ignore")
def estimate(
    model: Model,
    sample: Sample,
    previous: Fitted | None = None,
    *,
    proper: bool = True,
    related: Collection[str] = (),
) -> Estimates:
    """A model's fixed values are in the columns' units. `previous` is a fit to start from.

    Unless the solution must be `proper`, a variance may go negative, as in other SEM software.
    """
    units, estimator = _node_units(model, sample), sample.estimator
    model = _without_units(model, units)
    size = len(sample.columns) + len(model.latents)
    # A step costs the cube of the size, and a large chi-square has no use for small decimals.
    cost = max(size / 25, 1) ** 3
    rough, precision = ROUGHLY * cost / sample.rows, PRECISION * cost**2 / sample.rows
    steps = 3 * iterations_for(size)
    start = fit(model, sample.columns, sample.correlation, rough, previous, steps).solution

    def refined(first: Solution, floor: float = SMALLEST_VARIANCE) -> tuple[Solution, bool]:
        """Under gross misfit the last decimals come slowly, and are no reason for alarm."""
        found, done = estimator.refine(first, precision, steps, floor)
        return (found, True) if done else estimator.refine(found, 1e4 * precision, steps, floor)

    solution, converged = refined(start)
    layout, tries, bounded = start.layout, Counter[int](), []
    if proper:
        while places := _impossible_covariances(solution):
            tries.update(places)
            held = {k: float(start.values[k]) * SHRINKING[n - 1] for k, n in tries.items()}
            solution, converged = refined(_holding(start, held))
        bounded = [k for k in _at_bound(solution) if k in layout.children]
        solution = _holding(solution, {layout.own.start + k: 0.0 for k in bounded})
    elif _at_bound(solution):
        free, converged = refined(solution, -np.inf)
        solution = free if converged else solution
    return Estimates(
        sample,
        estimator.at(solution.layout, _oriented(solution).values),
        converged,
        np.array([units[node] for node in layout.nodes]),
        tuple(layout.nodes[k] for k in bounded),
        tuple(model.covariances[k - layout.shared.start] for k in tries),
        related,
    )
