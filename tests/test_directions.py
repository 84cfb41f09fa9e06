"""The statistics behind Step II, on signals whose truth is known."""

import numpy as np
import pytest

from latentry.engine.oracles.higher_moments import ExactHigherMoments
from latentry.engine.stats.branches import damped_cumulants, measured_cumulants
from latentry.engine.stats.cleaning import bulk_shape, normal_scores
from latentry.engine.stats.cumulants import entries
from latentry.engine.stats.pairwise import standardised
from latentry.engine.stats.stories import Stories, dependence_of_last

NOISES = {
    "gaussian": lambda rng, shape: rng.standard_normal(shape),
    "uniform": lambda rng, shape: rng.uniform(-(3**0.5), 3**0.5, shape),
    "skewed": lambda rng, shape: rng.exponential(size=shape) - 1,
    "heavy": lambda rng, shape: rng.standard_t(5, shape) * 0.6**0.5,
}
NON_GAUSSIAN = ["uniform", "skewed", "heavy"]
PRICE, MARGIN, FIVE_PERCENT = 8.4, 1.92, {2: 5.99, 5: 11.07, 10: 18.31}


def measured(rng, latents, items="gaussian", branches=3):
    return [
        np.outer(rng.uniform(1, 2, branches) * rng.choice([-1, 1], branches), latent)
        + NOISES[items](rng, (branches, len(latent)))
        for latent in latents
    ]


def clique(seed, noises, items="gaussian", rows=3000, branches=3):
    """Each latent causes all the later ones."""
    rng, latents = np.random.default_rng(seed), []
    for noise in noises:
        latent = NOISES[noise](rng, rows) + 0.6 * sum(latents)
        latents.append(latent / latent.std())
    return measured(rng, latents, items, branches)


def cumulants_of(variables):
    branches = np.vstack(variables)
    return measured_cumulants(branches - branches.mean(axis=1)[:, None], list(map(len, variables)))


def order_costs(latents):
    stories = Stories(cumulants_of(latents), PRICE)
    return {order: story.cost for order, story in stories.plain.items()}


def evidence(latents, cause, effect):
    costs = order_costs(latents)
    forward = {order for order in costs if order.index(cause) < order.index(effect)}
    return min(costs[o] for o in costs.keys() - forward) - min(costs[o] for o in forward)


def gin_fails(cumulants, *order):
    statistic, df = dependence_of_last(cumulants.noises(order))
    return statistic > FIVE_PERCENT[df]


@pytest.mark.parametrize("branches", [2, 4])
def test_the_items_own_skew_is_taken_out_of_a_latents_cumulants(branches):
    latents = clique(0, ["uniform", "skewed"], "skewed", 100_000, branches)
    noises = cumulants_of(latents).noises((0, 1))
    assert noises.shape(0) == pytest.approx((0, -1.2), abs=0.1)
    assert np.abs(noises.shape(1)) == pytest.approx((2, 6), rel=0.15)


def test_the_cumulants_of_sums_follow_from_those_of_their_parts():
    rng = np.random.default_rng(1)
    signals, weights = standardised(rng.exponential(size=(3, 500))), rng.normal(size=(2, 3))
    weights /= (weights @ signals).std(axis=1, keepdims=True)
    direct = cumulants_of(list((weights @ signals)[:, None]))
    mixed = cumulants_of(list(signals[:, None])).mixed(weights)
    assert mixed.values == pytest.approx(direct.values)
    x, y = weights @ signals
    assert direct.values[entries(2).index((0, 0, 1))] == pytest.approx(np.mean(x * x * y))


@pytest.mark.parametrize("noise", NOISES)
def test_gin_rejects_a_true_direction_at_about_its_level(noise):
    draws = [cumulants_of(clique(seed, [noise] * 3, noise, 1000)) for seed in range(100)]
    assert np.mean([gin_fails(draw, 0, 1) for draw in draws]) <= 0.12
    assert np.mean([gin_fails(draw, 0, 1, 2) for draw in draws]) <= 0.12


@pytest.mark.parametrize("noise", NON_GAUSSIAN)
def test_gin_rejects_the_reverse_and_a_common_cause_left_out(noise):
    cumulants = cumulants_of(clique(0, [noise] * 3, rows=40_000))
    assert all(gin_fails(cumulants, *order) for order in [(1, 0), (0, 2, 1), (1, 2)])


@pytest.mark.parametrize("items", ["gaussian", "skewed"])
@pytest.mark.parametrize("noise", NON_GAUSSIAN)
@pytest.mark.parametrize("place", [0, 1])
def test_one_non_gaussian_noise_orders_a_pair(place, noise, items):
    noises = [noise if k == place else "gaussian" for k in range(2)]
    assert evidence(clique(1, noises, items, rows=10_000), 0, 1) > MARGIN


@pytest.mark.parametrize("items", NOISES)
def test_gaussian_latents_are_not_ordered_whatever_their_items(items):
    draws = [clique(seed, ["gaussian"] * 2, items, 1500) for seed in range(60)]
    assert np.mean([abs(evidence(latents, 0, 1)) > MARGIN for latents in draws]) <= 0.05


def test_a_non_gaussian_common_parent_does_not_order_its_children():
    latents = clique(2, ["uniform", "gaussian", "gaussian"])
    assert min(evidence(latents, 0, 1), evidence(latents, 0, 2)) > MARGIN
    assert evidence(latents, 1, 2) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("branches", [1, 2, 5])
def test_four_variables_get_their_whole_order(branches):
    latents = clique(3, ["uniform"] * 4, rows=10_000, branches=branches)
    if branches == 1:
        noises = NOISES["uniform"](np.random.default_rng(3), (4, 10_000))
        latents = list(noises.cumsum(axis=0)[:, None])
    costs = order_costs(latents)
    assert (len(costs), min(costs, key=costs.get)) == (24, (0, 1, 2, 3))


def test_a_triangle_that_cancels_is_told_from_a_collider():
    rng = np.random.default_rng(4)
    a, b, c = NOISES["uniform"](rng, (3, 5000))
    cancelling = order_costs(measured(rng, [a, a + b, b + c]))
    collider = order_costs(measured(rng, [a, a + b + c, c]))
    assert min(cancelling[0, 2, 1], cancelling[2, 0, 1]) > min(cancelling.values()) + 8
    assert min(collider[0, 2, 1], collider[2, 0, 1]) == min(collider.values())


def test_no_sign_scale_or_position_of_a_branch_matters():
    a, b = clique(5, ["skewed", "uniform"], "skewed")
    moved = [(latent * [[-3], [0.1], [7]] + 5)[::-1] for latent in (a, b)]
    assert evidence(moved[::-1], 1, 0) == pytest.approx(evidence([a, b], 0, 1), rel=1e-4)


def test_a_population_reaches_the_same_statistic_as_a_sample():
    """Two items of a cause with skewed noise, and two of its effect."""
    latents = np.array([[1, 0], [1, 0], [0.6, 0.8], [0.6, 0.8]])
    shapes = ExactHigherMoments(np.hstack([latents, np.eye(4)]), [True] + [False] * 4 + [True])
    stories = Stories(shapes.cumulants(np.split(np.eye(4), 2)), PRICE)
    assert stories.plain[0, 1] == (pytest.approx(PRICE, abs=1e-3), (0, 1), (0,))
    assert stories.plain[1, 0].cost > 1e6


def test_damping_keeps_independent_noises_independent():
    draws = (NOISES["heavy"](np.random.default_rng(seed), (2, 1000)) for seed in range(100))
    damped = [damped_cumulants(standardised(signals), 0.3) for signals in draws]
    assert np.mean([gin_fails(cumulants, 0, 1) for cumulants in damped]) <= 0.12


def test_the_bulk_ignores_odd_rows_and_sees_a_real_shape():
    rng = np.random.default_rng(6)
    spoilt = rng.standard_normal((100, 2000)) + 12 * (rng.random((100, 2000)) < 0.02)
    assert np.mean([bulk_shape(signal, 3.5) > FIVE_PERCENT[2] for signal in spoilt]) <= 0.12
    assert min(bulk_shape(NOISES[noise](rng, 5000), 3.5) for noise in NON_GAUSSIAN) > 20


def test_normal_scores_undo_a_stretched_scale_and_a_ceiling():
    x, noise = np.random.default_rng(7).standard_normal((2, 20_000))
    scores = normal_scores(
        np.array([np.exp(x), np.minimum(0.7 * x + 0.51**0.5 * noise, 0.5)]), [1, 1]
    )
    cumulants = cumulants_of(list(scores[:, None]))
    assert cumulants.second[0, 1] == pytest.approx(0.7, abs=0.015)
    assert np.abs(cumulants.values[3:]).max() < 0.06
