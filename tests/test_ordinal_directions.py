import numpy as np
import pandas as pd
import pytest
from scipy.special import chdtrc

import latentry
from latentry.engine.data.ordinal import normal_scores
from latentry.engine.oracles.ordinal_moments import OrdinalMoments, Unusable
from latentry.engine.runtime.rulebook import load_rulebook
from latentry.engine.stats.cumulants import entries
from latentry.engine.stats.ordinal_probit import Probit, Scores

CONSTANTS = load_rulebook().constants
FIVE = np.array([-1.3, -0.5, 0.3, 1.1])


def skewed(rng, shape):
    return rng.exponential(size=shape) - 1


def gaussian(rng, shape):
    return rng.standard_normal(shape)


def items(rng, cause=gaussian, effect=gaussian, noise=gaussian, rows=3000):
    """Columns by rows: four of a cause, and four of its effect."""
    a = cause(rng, rows)
    b = 0.6 * a + 0.8 * effect(rng, rows)
    return 0.8 * np.repeat([a, b], 4, axis=0) + 0.6 * noise(rng, (8, rows))


def answers(values, cuts=FIVE):
    return 1.0 + np.digitize(values, cuts)


def with_floor(values):
    return values - np.repeat([0, 1.2], 4)[:, None]


def cumulants(table, latents=None):
    ordinal = np.array([len(np.unique(column)) < 13 for column in table])
    scores = [normal_scores(c)[0] if few else c for c, few in zip(table, ordinal, strict=True)]
    oracle = OrdinalMoments(np.array(scores), ordinal, CONSTANTS)
    return oracle.cumulants(latents or np.split(np.eye(8), 2))


def p_value(found, variables=1):
    """That the higher cumulants of at least so many variables vanish."""
    used = [len(entry) > 2 and len(set(entry)) >= variables for entry in entries(found.count)]
    values = found.values[used]
    statistic = values @ np.linalg.solve(found.covariance[np.ix_(used, used)], values)
    return chdtrc(len(values), statistic)


def assert_first_causes_second(found):
    assert p_value(found.noises((0, 1)), variables=2) > 0.001
    assert p_value(found.noises((1, 0)), variables=2) < 1e-4


@pytest.mark.parametrize("count", [2, 3, 4])
def test_scores_have_no_mean_under_any_probit_model(count):
    rng = np.random.default_rng(count)
    owners = np.repeat(np.arange(count), 3)
    cuts = [np.sort(rng.normal(0, 0.8, rng.integers(2, 7))) for _ in owners]
    loadings = rng.uniform(0.5, 0.93, len(owners)) * rng.choice([-1, 1], len(owners))
    model = Probit(cuts, owners, loadings, 0.5 + 0.5 * np.eye(count))
    grades, weights = model.simulated(20_000, rng)
    terms = Scores(model).of(grades) * weights
    assert np.abs(terms.sum(axis=1) / np.linalg.norm(terms, axis=1)).max() < 4


@pytest.mark.parametrize("cuts", [[-0.6, 0.6], FIVE, np.linspace(-2, 2, 10)], ids=len)
@pytest.mark.parametrize("source", ["cause", "effect"])
def test_a_skewed_latent_shows_the_direction(source, cuts):
    values = items(np.random.default_rng(1), **{source: skewed}, rows=5000)
    assert_first_causes_second(cumulants(answers(values, cuts)))


def test_a_flat_latent_shows_the_direction():
    values = items(np.random.default_rng(1), lambda rng, rows: rng.uniform(-1.73, 1.73, rows))
    assert_first_causes_second(cumulants(answers(values)))


def test_gaps_continuous_columns_and_reversed_keys_all_take_part():
    rng = np.random.default_rng(2)
    table = items(rng, cause=skewed, rows=4000)
    table[1:7] = answers(table[1:7])
    table[2] = 6 - table[2]
    table[rng.random(table.shape) < 0.15] = np.nan
    found = cumulants(table)
    assert_first_causes_second(found)
    assert abs(found.second[0, 1]) == pytest.approx(0.6, abs=0.05)
    assert abs(found.values[3]) == pytest.approx(2, abs=0.5)


def careless(rng):
    table = answers(with_floor(items(rng)))
    table[:, :240] = rng.integers(1, 6, (8, 240))
    return table


def straight_liners(rng):
    table = answers(with_floor(items(rng)))
    table[:, :60] = 5
    return table


GAUSSIAN_TABLES = {
    "plain": lambda rng: answers(items(rng)),
    "floor": lambda rng: answers(with_floor(items(rng))),
    "skewed items": lambda rng: answers(with_floor(items(rng, noise=skewed))),
    "extreme style": lambda rng: answers(items(rng) * np.exp(rng.normal(0, 0.3, 3000))),
    "careless rows": careless,
    "straight-liners": straight_liners,
}


@pytest.mark.parametrize("name", GAUSSIAN_TABLES)
def test_gaussian_latents_stay_gaussian_however_they_are_answered(name):
    draws = (GAUSSIAN_TABLES[name](np.random.default_rng(seed)) for seed in range(9))
    assert np.median([p_value(cumulants(table)) for table in draws]) > 0.05


def test_only_the_order_of_a_columns_values_counts():
    table = items(np.random.default_rng(3), cause=skewed)
    table[:4] = answers(table[:4])
    bent = table.copy()
    bent[:4], bent[4:] = table[:4] ** 2, np.exp(table[4:])
    plain, other = cumulants(table), cumulants(bent)
    assert np.abs(other.values) == pytest.approx(np.abs(plain.values), abs=0.1)


@pytest.mark.parametrize(
    ("table", "latents", "reason"),
    [
        (lambda values: answers(values, [0]), None, "yes-or-no"),
        (lambda values: answers(values[:, :150]), None, "too few rows"),
        (answers, [np.eye(8)[:4], np.eye(8)[4:5]], "two measures"),
        (answers, [np.eye(8)[:2], np.eye(8)[2:4]], "apart"),
    ],
)
def test_it_says_why_it_cannot_tell(table, latents, reason):
    with pytest.raises(Unusable, match=reason):
        cumulants(table(items(np.random.default_rng(4))), latents)


@pytest.mark.parametrize(("cause", "arrows"), [(skewed, {("a", "b")}), (gaussian, set())])
def test_discover_directs_an_edge_from_five_point_items(cause, arrows):
    table = answers(with_floor(items(np.random.default_rng(5), cause=cause, rows=8000)))
    names = [f"{latent}{k}" for latent in "ab" for k in range(4)]
    edges = latentry.discover(pd.DataFrame(table.T, columns=names)).edges
    letter = {e.source: e.target[0] for e in edges if e.target in names}
    between = [e for e in edges if e.target in letter]
    assert len(between) == 1
    assert {(letter[e.source], letter[e.target]) for e in between if e.directed} == arrows


@pytest.mark.parametrize("shift", [0.02, -0.05])
def test_rows_far_out_in_one_latent_give_no_arrow(shift):
    rng = np.random.default_rng(6)
    table = items(rng)
    table[:4, rng.random(3000) < abs(shift)] += np.copysign(5, shift)
    edges = latentry.discover(pd.DataFrame(answers(table).T, columns=list("abcdefgh"))).edges
    assert {edge.basis for edge in edges} == {"assumed", None}
