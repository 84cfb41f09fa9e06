"""What is worked out sparsely, or patch by patch, agrees with the dense algebra."""

import numpy as np
import pandas as pd
import pytest
from rule_bench import parents

import latentry
from latentry.engine.methods.simulation.scoring import score
from latentry.engine.model.model import Model
from latentry.engine.stats import patches
from latentry.engine.stats.fitting import Fitted, fit
from latentry.engine.stats.likelihood import maximise
from latentry.engine.stats.solution import Solution
from latentry.engine.stats.sparse import SparseSolution
from latentry.engine.stats.strain import Strain

ROWS = 4000


@pytest.fixture(scope="module", params=[("survey", 0), ("paper", 1)])
def fitted(request):
    """With correlated errors, and a column that causes another."""
    table, truth = latentry.simulate("random-50", ROWS, *request.param)
    a, b, c, *_, y, z = table.columns
    more = [("covariance", a, b), ("covariance", b, c), ("arrow", y, z), ("free", y), ("free", z)]
    model = Model.stated([*truth.statements, *more])
    found = fit(model, list(table), table.corr().to_numpy(), 0.01 / ROWS)
    assert isinstance(found.solution, SparseSolution) and found.converged
    return found


def dense(solution):
    return Solution(solution.layout, solution.observation, solution.values)


def close(ours, theirs):
    return np.abs(ours - theirs).max() < 1e-7 * np.abs(theirs).max()


def test_the_likelihood_and_its_derivatives_are_the_dense_ones(fitted):
    values = fitted.solution.values * np.random.default_rng(0).uniform(
        0.9, 1.1, len(fitted.solution.values)
    )
    ours = SparseSolution(fitted.solution.layout, fitted.solution.observation, values)
    theirs = dense(ours)
    assert ours.discrepancy == pytest.approx(theirs.discrepancy)
    for quantity in ("gradient", "own_information", "scores"):
        assert close(getattr(ours, quantity)(), getattr(theirs, quantity)())
    assert close(ours.surplus, theirs.surplus)


def test_fisher_scoring_finds_nothing_more(fitted):
    best, _ = maximise(dense(fitted.solution), 1e-9)
    assert ROWS * (fitted.solution.discrepancy - best.discrepancy) < 0.1


def test_patches_give_nearly_the_whole_graphs_score_statistics(fitted, monkeypatch):
    def gains(model):
        return {(a, b): gain for a, b, gain in Strain(model).missing_covariances(5 / ROWS, 3)}

    patchwise = gains(fitted)
    monkeypatch.setattr(patches, "OWNED", 1000)
    whole = gains(Fitted(dense(fitted.solution), True))
    ratios = [patchwise.get(pair, 0) / gain for pair, gain in whole.items() if gain > 7 / ROWS]
    assert len(ratios) > 10 and np.quantile(ratios, 0.1) > 0.9 and max(ratios) < 1.01


def test_a_large_hierarchy_is_recovered_with_the_dense_standard_errors(monkeypatch):
    table, truth = latentry.simulate("random-50", 10_000, "survey", 2)
    result = latentry.discover(table)
    assert score(result.edges, truth).adjacency_f1 > 0.98
    monkeypatch.setattr("latentry.engine.stats.sparse.LARGE", 1000)
    refitted = {(e.source, e.target): e for e in result.confirm(table).edges}
    for edge in result.edges:
        other = refitted[edge.source, edge.target]
        assert abs(edge.estimate) == pytest.approx(abs(other.estimate), abs=0.002)
        assert edge.standard_error == pytest.approx(other.standard_error, rel=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_a_cancelled_edge_is_found_beside_a_hub_though_neither_side_shows_it(seed):
    rng, rows = np.random.default_rng(seed), 5000
    hub = rng.normal(size=rows)
    first = hub + rng.normal(size=rows)
    last = hub + first + rng.uniform(-(3**0.5), 3**0.5, rows)  # it separates the other two
    latents = np.column_stack([hub, first, last, hub[:, None] + rng.normal(size=(rows, 9))])
    table = pd.DataFrame(latents.repeat(3, axis=1) + rng.normal(size=(rows, 36))).add_prefix("x")
    result = latentry.discover(table)
    top, a, b = (parents(result, name).pop() for name in ("x0", "x3", "x6"))
    assert parents(result, b) == {top, a}
    assert {top, a} in [{edge.source, edge.target} for edge in result.edges]
