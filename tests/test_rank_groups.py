"""Several latents behind the same columns, and colliders whose paths could cancel."""

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from rule_bench import drawn, population
from test_wider_recovery import from_covariance, items

import latentry
from latentry.engine.model.model import Model
from latentry.engine.oracles.length import choices
from latentry.engine.oracles.settled import misread
from latentry.engine.stats.groups import groups

LAYERED = (
    "L1 > L2 L3 a b; L2 > L4 L5 L6 c; L3 > L4 L5 L7 d; L4 > e f g h; L5 > e f g h;"
    "L6 > i j k; L7 > l m n"
)


def test_two_latents_behind_the_same_items_are_mostly_found_inside_a_hierarchy():
    matrices = [population(LAYERED, seed, "paper").covariance for seed in range(4)]
    results = [from_covariance(matrix, 10**7) for matrix in matrices]
    true = ["ab", "c", "d", "efgh", "efgh", "ijk", "lmn"]
    assert all(result.fit.chi_square < 1 for result in results)
    assert sum(sorted(items(result).values()) == true for result in results) >= 3


def test_a_latent_and_a_column_may_share_their_effects():
    truth = "L1 > L2 p s t u; L2 > a b c d; p > a b c d"
    result = from_covariance(population(truth).covariance, 10**7)
    assert len(items(result)) == 2 and result.fit.chi_square < 1
    assert all(any({x, y} == {"p", v} for x, _, y in drawn(result)) for v in "abcd")


def test_the_screen_finds_a_group_of_rank_two():
    matrix = population("L1 L2 > a b c d e; L1 > f g; L2 > h i").covariance
    unit = matrix.to_numpy() / np.sqrt(np.outer(*[np.diag(matrix)] * 2))
    found = groups(unit, 10**6, parents=0, latents=2, mixed=np.zeros(unit.shape, bool))
    assert max(len(group.members) for group in found) > 4
    assert not any(
        set(matrix.index[[*group.members]]) & set("abcde")
        for group in groups(unit, 10**6, parents=0, latents=1, mixed=np.zeros(unit.shape, bool))
    )


@given(st.integers(2, 8))
@settings(derandomize=True)
def test_a_full_block_is_as_short_as_its_first_child(size):
    block = [(latent, f"x{k}") for latent in "AB" for k in range(size)]
    assert choices(block) == choices([("A", "x0"), ("B", "x0")]) < choices(block[1:])


@given(st.permutations("abcdef"), st.integers(4, 6))
@settings(derandomize=True, max_examples=25)
def test_a_ring_keeps_its_fitted_collider_however_it_is_named(names, size):
    ring = names[:size]
    edges = [("edge", *sorted((ring[k - 1], v))) for k, v in enumerate(ring)]
    stated = [*(("latent", v) for v in ring), *edges]
    (forced,) = misread(Model.stated(stated))
    assert not [*misread(Model.stated([*stated, ("collider", *forced.args)]))]


def test_two_paths_that_cancel_make_no_colliders():
    """The ends of the ring are uncorrelated, and also independent given its two corners."""
    rng = np.random.default_rng(0)
    first = rng.standard_normal(5000)
    left, right = (0.7 * first + 0.7 * rng.standard_normal(5000) for _ in range(2))
    last = 0.6 * left - 0.6 * right + 0.6 * rng.standard_normal(5000)
    result = latentry.discover(
        pd.DataFrame({"first": first, "left": left, "right": right, "last": last})
    )
    assert not any(e.directed and e.target in ("left", "right") for e in result.edges)
    assert result.fit.p_value > 0.001


def test_shapes_restore_a_cancelled_edge_of_a_column():
    rng = np.random.default_rng(0)
    cause, one, other = rng.exponential(size=(3, 5000)) - 1
    first = 0.7 * cause + 0.7 * one
    second = 0.7 * cause - 0.5 * first + 0.6 * other  # uncorrelated with `first`
    latents = zip("abcdef", [first] * 3 + [second] * 3, strict=True)
    table = {name: latent + 0.5 * rng.standard_normal(5000) for name, latent in latents}
    result = latentry.discover(pd.DataFrame(table | {"t": cause}))
    assert len(items(result)) == 2 and not any(b == "t" for _, m, b in drawn(result) if m == ">")
