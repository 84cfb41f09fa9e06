"""Samples that fit the model, and samples that fit it only roughly."""

import numpy as np
import pandas as pd
import pytest
from rule_bench import parents, population

import latentry
from latentry.engine.methods.simulation.drawing import draw_table
from latentry.engine.methods.simulation.scoring import score

FACTORS = "L1 > L2 L3 L4 6; L2 > L3 6; L3 > 6; L4 > 6"


def latent_arrows(result):
    latents = {variable.name for variable in result.variables if variable.latent}
    return [edge for edge in result.edges if edge.directed and edge.target in latents]


def with_minor_factors(table, rng, size=0.06):
    minor = rng.exponential(size=(len(table), 20)) @ rng.normal(0, size, (20, table.shape[1]))
    return table + minor


@pytest.mark.parametrize("model", ["measurement", "tree", "hierarchy", "diamond", "collider"])
def test_exact_samples_get_no_tolerance_and_their_whole_pattern(model):
    draws = [latentry.simulate(model, 5000, "survey", seed) for seed in range(3)]
    results = [(latentry.discover(table), truth) for table, truth in draws]
    assert {result.run.tolerance for result, _ in results} == {0}
    assert sum(score(result.edges, truth).exact for result, truth in results) >= 2


@pytest.mark.parametrize("seed", range(3))
def test_minor_factors_get_a_tolerance_that_keeps_the_factors_and_draws_no_arrow(seed):
    rng, truth = np.random.default_rng(seed), population(FACTORS, seed)
    table = with_minor_factors(draw_table(truth, 10000, rng), rng)
    result = latentry.discover(table)
    assert 0.01 < result.run.tolerance < 0.08
    assert score(result.edges, truth.model).rcc == 1 and not latent_arrows(result)
    assert max(test.tolerance for test in result.record.tests) >= result.run.tolerance


def test_a_misfit_survey_is_told_where_it_is_fragile_and_a_clean_one_is_not():
    rng = np.random.default_rng(0)
    clean = draw_table(population(FACTORS), 3000, rng)
    notes = [
        " ".join(latentry.discover(table).run.notes)
        for table in (clean, with_minor_factors(clean, rng, 0.12))
    ]
    for words in ("The answer is fragile around", "leaves correlations above"):
        assert words not in notes[0] and words in notes[1]


def test_a_given_tolerance_overrides_the_chosen_one():
    rng = np.random.default_rng(0)
    table = with_minor_factors(draw_table(population("L1 > L2 4; L2 > 4"), 10000, rng), rng)
    strict = latentry.discover(table, tolerance=0)
    assert strict.run.tolerance == 0 and len(strict.edges) > len(latentry.discover(table).edges)


@pytest.mark.parametrize("seed", range(5))
def test_no_sketch_absorbs_the_misfit_of_a_small_table(seed):
    rng = np.random.default_rng(seed)
    table = with_minor_factors(draw_table(population("L1 > L2 4; L2 > 4"), 10000, rng), rng)
    result = latentry.discover(table)
    assert len(result.edges) == 9 and not result.covariances


def test_facets_nest_under_their_factor_and_a_stray_item_is_listed():
    rng = np.random.default_rng(1)
    broad = rng.multivariate_normal(np.zeros(3), 0.75 * np.eye(3) + 0.25, 10000).T
    columns = {"stray": rng.normal(size=10000)}
    for factor, values in zip("abc", broad, strict=True):
        for facet in "pqr":
            narrow = 0.8 * values + 0.6 * rng.normal(size=10000)
            for item in range(4):
                columns[f"{factor}{facet}{item}"] = narrow + 0.9 * rng.normal(size=10000)
    table = pd.DataFrame(columns)
    result = latentry.discover(with_minor_factors(table, rng, 0.05))
    assert result.run.tolerance > 0 and [u.name for u in result.unplaced] == ["stray"]
    graph = result.to_networkx().to_undirected()
    for factor in "abc":
        facets = [parents(result, f"{factor}{facet}0").pop() for facet in "pqr"]
        assert len(set(facets)) == 3 and set.intersection(*(set(graph[v]) for v in facets))


@pytest.mark.parametrize(
    "bend",
    [
        lambda x: np.exp(0.3 * x),
        lambda x: np.minimum(x, 1.2),
        lambda x: np.round(1.2 * x).clip(-2, 2),
    ],
    ids=["curved", "ceiling", "coarse"],
)
def test_columns_that_bend_gaussian_latents_give_no_arrow(bend):
    for seed in range(3):
        result = latentry.discover(bend(latentry.simulate("gaussian", 3000, "survey", seed)[0]))
        assert not latent_arrows(result)
        reasons = [edge.reason for edge in result.edges if not edge.directed]
        assert all("--causes" in reason or "pieces of one factor" in reason for reason in reasons)


@pytest.mark.parametrize("direct", [0.8, -0.8], ids=["as-a-chain", "as-a-collider"])
def test_a_triangle_whose_paths_cancel_is_found_by_its_non_gaussian_noise(direct):
    rng = np.random.default_rng(0)
    first = rng.normal(size=5000)
    second = 0.8 * first + rng.uniform(-1.732, 1.732, 5000)
    third = (1.0 if direct > 0 else direct) * first + (0.8 if direct > 0 else 1.0) * second
    latents = {"a": first, "b": second, "c": third + rng.normal(size=5000)}
    table = pd.DataFrame(
        {
            f"{name}{k}": v + 0.6 * rng.normal(size=5000)
            for name, v in latents.items()
            for k in range(3)
        }
    )
    result = latentry.discover(table)
    a, b, c = (parents(result, f"{name}0").pop() for name in "abc")
    assert {(e.source, e.target) for e in latent_arrows(result)} == {(a, b), (a, c), (b, c)}
    assert len(latentry.discover(table, without=["revise-shield"]).edges) == len(result.edges) - 1


@pytest.mark.parametrize("seed", range(3))
def test_facets_that_a_rotation_takes_for_factors_get_a_latent_above_each_pair(seed):
    rng, rows = np.random.default_rng(seed), 3000
    domains = 0.6 * rng.normal(size=(rows, 1)) + 0.8 * rng.normal(size=(rows, 4))
    facets = 0.83 * domains.repeat(2, axis=1) + 0.56 * rng.normal(size=(rows, 8))
    values = 0.8 * facets.repeat(4, axis=1) + 0.6 * rng.normal(size=(rows, 32))
    table = pd.DataFrame(values, columns=[f"{d}{k}" for d in "abcd" for k in range(8)])
    result = latentry.discover(with_minor_factors(table, rng, 0.05))
    above = {name: parents(result, name).pop() for name in table.columns[::4]}
    near = [
        {e.source, e.target} - {facet}
        for facet in above.values()
        for e in result.edges
        if facet in (e.source, e.target) and e.target not in table
    ]
    assert len(near) == 8 and near[::2] == near[1::2] and len(set().union(*near)) == 4
    assert "A latent was assumed above each pair" in " ".join(result.run.notes)


def counted_factors(loadings, among, count, shared=()):
    """From a matrix of 3,000 rows. `shared` gives pairs of columns some further correlation."""
    matrix = loadings @ among @ loadings.T
    for a, b, extra in shared:
        matrix[a, b] = matrix[b, a] = matrix[a, b] + extra
    np.fill_diagonal(matrix, 1)
    names = [f"v{k:02}" for k in range(len(matrix))]
    frame = pd.DataFrame(matrix, names, names)
    factors = latentry.discover(covariance=frame, rows=3000, factors=count).factors
    return sorted(sorted(map(names.index, own)) for own in factors.values())


def test_two_synonyms_do_not_take_the_place_of_a_counted_factor():
    loadings = np.repeat(np.diag([0.7, 0.55, 0.55]), 6, axis=0)
    among = np.array([[1, 0.4, 0.4], [0.4, 1, 0.6], [0.4, 0.6, 1]])
    found = counted_factors(loadings, among, 3, shared=[(0, 1, 0.45)])
    assert found == np.arange(18).reshape(3, 6).tolist()


def test_loadings_that_cancel_do_not_move_a_column_to_another_factor():
    loadings = np.repeat(np.eye(3) * 0.8, 5, axis=0)
    loadings[-1] = 0.8, -0.75, 0.6
    among = np.array([[1, 0.85, 0.1], [0.85, 1, 0.1], [0.1, 0.1, 1]])
    assert counted_factors(loadings, among, 2) == [[*range(10)], [*range(10, 15)]]
