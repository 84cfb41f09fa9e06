"""Data that bends the assumptions gets no arrow, and the reason names what stood in the way."""

import numpy as np
import pandas as pd
import pytest

import latentry
from latentry.engine.methods.reasons import OBSTACLES
from latentry.engine.methods.simulation.models import define
from latentry.engine.methods.simulation.scoring import score

ROWS = 3000


def odd(rng, share):
    return rng.random(ROWS) < share


def skewed(rng):
    return rng.exponential(size=ROWS) - 1


# From a Gaussian cause and its Gaussian effect to what is recorded, and the rival that explains it.
SCENES = {
    "curve": (lambda x, y, rng: (x, y + 0.12 * x * x), "bend"),
    "plateau": (lambda x, y, rng: (x, y - 0.8 * x + 1.2 * np.tanh(1.5 * x)), "bend"),
    "hidden cause": (
        lambda x, y, rng: rng.normal(skewed(rng), [[0.55], [1.2]], (2, ROWS)),
        "hidden-cause",
    ),
    "odd rows": (lambda x, y, rng: (x + 8 * odd(rng, 0.02), y), "odd-rows"),
    "rows set apart": (lambda x, y, rng: (x + 3.5 * odd(rng, 0.05), y), "odd-rows"),
    "subgroup": (
        lambda x, y, rng: np.array([x, y]) + np.outer([0.8, 2.4], odd(rng, 0.2)),
        "subgroup",
    ),
    "shared scale": (lambda x, y, rng: np.exp(rng.normal(0, 0.4, ROWS)) * [x, y], None),
    "stretched scale": (lambda x, y, rng: (x, np.exp(0.25 * y)), None),
}


def scene(name, seed):
    rng = np.random.default_rng(seed)
    x, noise = rng.standard_normal((2, ROWS))
    return SCENES[name][0](x, 0.8 * x + noise, rng), rng


def items(variables, rng, each=4):
    columns = {
        f"{name}{k}": values / values.std() + 0.7 * rng.standard_normal(len(values))
        for name, values in variables.items()
        for k in range(each)
    }
    return pd.DataFrame(columns)


def among_latents(result):
    """Each edge between latents, by the first letters of their items."""
    latents = {v.name for v in result.variables if v.latent}
    letter = {e.source: e.target[0] for e in result.edges if e.target not in latents}
    return {letter[e.source] + letter[e.target]: e for e in result.edges if e.target in latents}


def arrows(result):
    return {ends for ends, edge in among_latents(result).items() if edge.directed}


@pytest.mark.parametrize("name", SCENES)
def test_two_columns_get_no_arrow_that_a_rival_explains(name):
    tables = [pd.DataFrame(dict(zip("xy", scene(name, seed)[0], strict=True))) for seed in range(8)]
    found = [latentry.pair(table, "x", "y") for table in tables]
    assert [result.direction for result in found] == [None] * 8
    if rival := SCENES[name][1]:
        assert OBSTACLES[rival] in {result.reason for result in found}
    assert not any(edge.directed for edge in latentry.lingam(tables[0]).edges)


@pytest.mark.parametrize("name", SCENES)
def test_two_latents_get_no_arrow_that_a_rival_explains(name):
    (x, y), rng = scene(name, 0)
    (edge,) = among_latents(latentry.discover(items({"x": x, "y": y}, rng))).values()
    assert not edge.directed and edge.basis is None
    assert edge.reason.endswith("a declared cause (--causes) or time order (tiers) could settle it")


def test_why_names_the_rival_that_stood_in_the_way():
    (x, y), rng = scene("odd rows", 1)
    result = latentry.discover(items({"x": x, "y": y}, rng))
    (edge,) = among_latents(result).values()
    assert edge.reason.startswith(OBSTACLES["odd-rows"])
    proof = str(result.why(edge.source, edge.target)).split("\n\n", 1)[1]
    assert "a few extreme rows" in " ".join(proof.split())


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        (lambda y, rng: np.minimum(y, 1.2), None),
        (lambda y, rng: rng.poisson(np.exp(2 + 0.3 * y)), "a count"),
    ],
    ids=["ceiling", "count"],
)
def test_the_way_that_an_effect_is_recorded_does_not_make_it_a_cause(record, reason):
    for rng in map(np.random.default_rng, range(8)):
        x, noise = rng.standard_normal((2, ROWS))
        table = pd.DataFrame({"x": x, "y": record(0.8 * x + 0.6 * noise, rng)})
        result = latentry.pair(table, "x", "y")
        assert result.direction is None and (reason or "") in result.reason


def test_each_arrow_has_the_basis_that_it_rests_on():
    rng = np.random.default_rng(0)
    a, b, *noises = rng.standard_normal((4, ROWS))
    c = a + b + noises[0]
    table = items({"a": a, "b": b, "c": c, "d": c + 2 * noises[1]}, rng)
    result = latentry.discover(table)
    bases = {ends: edge.basis for ends, edge in among_latents(result).items()}
    assert bases == {"ac": "collider", "bc": "collider", "cd": "implied"}
    assert {edge.basis for edge in result.edges if edge.target in table} == {"assumed"}
    result = latentry.discover(items({"x": (x := skewed(rng)), "y": x + a}, rng))
    assert among_latents(result)["xy"].basis == "non-Gaussianity"


def test_a_declared_cause_directs_graded_latents_downstream():
    rng = np.random.default_rng(1)
    dose, *noises = rng.integers(2, size=ROWS), *rng.standard_normal((2, ROWS))
    a = dose + noises[0]
    table = items({"a": a, "b": 0.7 * a + noises[1]}, rng).round().clip(-2, 2).assign(dose=dose)
    result = latentry.discover(table, causes=["dose"])
    between = [edge for edge in result.edges if edge.target not in table]
    assert {(edge.source == "dose", edge.basis) for edge in between} == {
        (True, "knowledge"),
        (False, "implied"),
    }


@pytest.mark.parametrize("rows", [600, 20_000])
def test_a_hidden_cause_between_two_colliders_gets_no_arrow(rows):
    rng = np.random.default_rng(2)
    a, d, hidden, *noises = rng.standard_normal((5, rows))
    variables = {"a": a, "b": a + hidden + noises[0], "c": d + hidden + noises[1], "d": d}
    found = arrows(latentry.discover(items(variables, rng)))
    assert found == {"ab", "dc"} if rows > 1000 else found <= {"ab", "dc"}


def test_two_traits_at_two_times_are_no_collider():
    traits, times = np.array([[1, 0.6], [0.6, 1]]), np.array([[1, 0.75], [0.75, 1]])
    for rng in map(np.random.default_rng, range(2)):
        grid = rng.multivariate_normal(np.zeros(4), np.kron(traits, times), ROWS)
        result = latentry.discover(items(dict(zip("abcd", grid.T, strict=True)), rng))
        assert {edge.basis for edge in result.edges} == {"assumed", None}


def test_proposition_6_directs_figure_1_and_the_likelihood_takes_only_what_gin_misses():
    table = latentry.simulate("hierarchy", 10_000, "paper", 1)[0]
    rules = {edge.rule for edge in latentry.discover(table).edges}
    assert {"gin-pure", "gin-impure"} <= rules
    without = latentry.discover(table, without=["gin-pure", "gin-impure"])
    assert sum(not edge.directed for edge in without.edges) > 2


def test_a_faint_shape_is_left_to_the_likelihood_of_the_orders():
    rules = set()
    for rng in map(np.random.default_rng, range(8)):
        x = rng.standard_normal(700)
        table = items({"x": x, "y": x + rng.uniform(-1.5, 1.5, 700)}, rng)
        found = among_latents(latentry.discover(table))
        assert "yx" not in found or not found["yx"].directed
        rules |= {edge.rule for edge in found.values()}
    assert "likelihood-direction" in rules


@pytest.mark.parametrize(
    "effect",
    [lambda x, y, rng: rng.poisson(np.exp(2 + 0.3 * x)), lambda x, y, rng: y.argsort().argsort()],
    ids=["count", "rank"],
)
def test_a_latent_that_is_a_count_or_a_rank_seldom_passes_for_the_cause(effect):
    reversals = 0
    for rng in map(np.random.default_rng, range(12)):
        x, noise = rng.standard_normal((2, ROWS))
        y = effect(x, 0.8 * x + noise, rng)
        reversals += "yx" in arrows(latentry.discover(items({"x": x, "y": y}, rng)))
    assert reversals <= 1


@pytest.mark.parametrize("seed", range(4))
def test_a_parent_that_helps_to_measure_a_latent_adds_no_edge_among_its_children(seed):
    truth = define("L1 > L2 4; L2 > L3 L4 L5; L3 > 3; L4 > 3; L5 > 3", "L2")
    result = latentry.discover(latentry.simulate(truth, 10_000, "paper", seed)[0])
    assert score(result.edges, truth).skeleton
