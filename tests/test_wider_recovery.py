"""Designs beyond the paper's class are recovered from their population's moments."""

import numpy as np
import pandas as pd
import pytest
from rule_bench import drawn, exactly, parents, population

import latentry
from latentry.engine.methods.simulation.drawing import draw_table

TWO = "L1 > a b c d; L2 > e f g h"
THREE = f"{TWO}; L3 > i j k l"
NAMES = {"A": ["a", "b", "c"], "B": ["f", "g", "h"]}


def from_covariance(matrix, rows=100_000, **options):
    return latentry.discover(covariance=matrix, rows=rows, **options)


def items(result):
    """The columns that each latent causes."""
    columns = {v.name for v in result.variables if not v.latent}
    return {
        v.name: "".join(sorted(c for c in columns if v.name in parents(result, c)))
        for v in result.variables
        if v.latent
    }


def structure(result):
    """Without the arrows from latents to columns."""
    own = items(result)
    return {(a, mark, b) for a, mark, b in drawn(result) if mark == "-" or b not in own.get(a, "")}


@pytest.mark.parametrize("rows", [2000, 100_000])
def test_a_declared_cause_directs_what_lies_downstream(rows):
    matrix = population(f"{TWO}; t > L1 e; L1 > L2").covariance
    result = from_covariance(matrix, rows, causes=["t"], knowledge={"names": NAMES})
    assert items(result) == {"A": "abcd", "B": "efgh"} and not result.covariances
    assert structure(result) == {("t", ">", "A"), ("A", ">", "B"), ("t", ">", "e")}


def test_undeclared_causes_show_as_a_collider():
    result = exactly(f"{TWO}; s t > L1; L1 > L2", knowledge={"names": NAMES})
    assert items(result) == {"A": "abcd", "B": "efgh"}
    assert structure(result) == {("s", ">", "A"), ("t", ">", "A"), ("A", ">", "B")}


def test_a_measured_mediator_is_no_item():
    result = exactly(f"{TWO}; L1 > m; m > L2", knowledge={"names": NAMES})
    assert {frozenset((a, b)) for a, _, b in drawn(result)} == set(
        map(frozenset, ["Aa", "Ab", "Ac", "Ad", "Am", "Bm", "Be", "Bf", "Bg", "Bh"])
    )
    assert "B" not in parents(result, "m") and not result.covariances


@pytest.mark.parametrize("pair", ["ab", "de"])
def test_a_correlated_error_is_neither_a_latent_nor_an_edge(pair):
    matrix = population(f"{THREE}; L1 > L2; L2 > L3").covariance
    matrix.loc[pair[0], pair[1]] = matrix.loc[pair[1], pair[0]] = matrix.loc[*pair] + 0.15
    result = from_covariance(matrix)
    assert sorted(items(result).values()) == ["abcd", "efgh", "ijkl"]
    assert [{tie.source, tie.target} for tie in result.covariances] == [set(pair)]
    assert len(result.edges) == 12 + 2 and result.fit.chi_square < 0.01


def test_a_cross_loading_gives_its_item_two_parents():
    result = exactly(f"{THREE}; L1 > L2 e; L2 > L3")
    assert sorted(items(result).values()) == ["abcde", "efgh", "ijkl"]
    assert len(result.edges) == 13 + 2 and not result.covariances


def from_loadings(columns, among=None, seed=0, **options):
    """`columns` gives each latent's items, and `among` the correlations of the latents."""
    names, rng = sorted(set("".join(columns))), np.random.default_rng(seed)
    pattern = np.array([[name in own for own in columns] for name in names])
    loadings = pattern * rng.uniform(0.35, 0.65, pattern.shape)
    matrix = loadings @ (np.eye(len(columns)) if among is None else among) @ loadings.T
    np.fill_diagonal(matrix, 1)
    return from_covariance(pd.DataFrame(matrix, names, names), **options)


def kinds(result):
    """The opening of each latent's explanation, by its columns."""
    return {own: result.why(name).answer.removeprefix(name) for name, own in items(result).items()}


def test_a_bifactor_model_has_a_general_factor_beside_its_broad_ones():
    groups = ["abcd", "efgh", "ijkl"]
    result = from_loadings(["abcdefghijkl", *groups])
    assert sorted(items(result).values()) == sorted(["abcdefghijkl", *groups])
    assert not structure(result) and not result.covariances
    assert sorted(map("".join, result.factors.values())) == groups
    assert kinds(result)["abcdefghijkl"].startswith(" is a general factor")
    assert all(kinds(result)[own].startswith(" is a broad factor") for own in groups)
    assert "(general factor)" in str(result)


def test_a_wording_factor_is_reported_as_cutting_across_the_traits():
    traits, among = ["abcdef", "ghijkl", "mnopqr"], np.eye(4)
    among[:3, :3] = 0.3 + 0.7 * np.eye(3)
    result = from_loadings([*traits, "abghmn"], among)
    assert sorted(items(result).values()) == sorted([*traits, "abghmn"])
    assert sorted(map("".join, result.factors.values())) == traits
    assert "as a method factor does" in kinds(result)["abghmn"]


def test_facets_are_reported_under_their_broad_factors():
    facets = ["abc", "def", "ghi", "jkl", "mno", "pqr"]
    among = np.kron([[0.6, 0.1], [0.1, 0.6]], np.ones((3, 3))) + 0.4 * np.eye(6)
    result = from_loadings(facets, among)
    broad = {"".join(columns): name for name, columns in result.factors.items()}
    assert broad.keys() == {"abcdefghi", "jklmnopqr"}
    for own in facets:
        (home,) = (name for columns, name in broad.items() if own in columns)
        assert kinds(result)[own].startswith(f" is a facet of {home}")


PATTERNS, COLUMNS = [["pre*"], ["post*"]], [["pre1", "pre2", "pre3", "pre4"], ["post?"]]


@pytest.mark.parametrize(
    ("link", "tiers"),
    [
        ("L1 > L2", PATTERNS),
        ("L2 > L1", PATTERNS),
        ("L2 > L1", COLUMNS),
        ("L1 > post1; L2 > pre1", COLUMNS),
        ("post1 > L1", PATTERNS),
    ],
)
def test_no_arrow_leads_back_in_time_whatever_the_data_say(link, tiers):
    truth = population(f"L1 > pre1 pre2 pre3 pre4; L2 > post1 post2 post3 post4; {link} | L1 L2")
    table = draw_table(truth, 3000, np.random.default_rng(0))
    result = latentry.discover(table, knowledge={"tiers": tiers})
    (early,), (late,) = parents(result, "pre2"), parents(result, "post2")
    tier = {early: 0, late: 1} | {name: int(name.startswith("post")) for name in table}
    across = [edge for edge in result.edges if tier[edge.source] != tier[edge.target]]
    assert early != late and (across or result.covariances)
    assert all(edge.directed and tier[edge.source] == 0 for edge in across)


@pytest.mark.parametrize("seed", range(3))
def test_two_waves_with_no_pure_pair_are_recovered_by_exact_oracles(seed):
    waves = "L1 > L2 L3 L4 a b c d; L2 > L4 e f g h; L3 > i j k l; L4 > m n o p"
    matrix = population(waves, seed).covariance
    pairs = list(zip("abcdefgh", "ijklmnop", strict=True))
    for a, b in pairs:
        matrix.loc[a, b] = matrix.loc[b, a] = matrix.loc[a, b] + 0.1 * np.sign(matrix.loc[a, b])
    result = from_covariance(matrix, 10**9, tolerance=0)
    assert sorted(items(result).values()) == ["abcd", "efgh", "ijkl", "mnop"]
    assert sorted((tie.source, tie.target) for tie in result.covariances) == pairs


def test_a_skewed_cause_is_told_from_an_item():
    truth = population("t > L1; L1 > L2 a b c; L2 > d e f | t")
    result = latentry.discover(draw_table(truth, 5000, np.random.default_rng(0)))
    assert sorted(items(result).values()) == ["abc", "def"]
    assert [e.basis for e in result.edges if e.source == "t"] == ["non-Gaussianity"]


@pytest.mark.parametrize(("times", "fires"), [(0.5, True), (1.3, False)])
def test_two_items_that_are_less_alike_than_their_latent_implies_are_absorbed(db, times, fires):
    matrix = population("L1 > L2 a b c; L2 > d e f g").covariance
    matrix.loc["f", "g"] = matrix.loc["g", "f"] = matrix.loc["f", "g"] * times
    result = from_covariance(matrix, 5000, db=db)
    absorbed = [(c.source, c.target) for c in result.covariances if c.rule == "revise-absorb"]
    assert absorbed == [("f", "g")] * fires and result.fit.chi_square < 0.01


def test_families_of_close_latents_are_broad_factors_with_no_latent_above():
    among = np.kron([[0.75, 0.2], [0.2, 0.75]], np.ones((2, 2))) + 0.25 * np.eye(4)
    result = from_loadings(["abc", "def", "ghi", "jkl"], among)
    assert sorted(map("".join, result.factors.values())) == ["abcdef", "ghijkl"]


@pytest.mark.parametrize("count", [2, 3, 4, 5])
def test_there_are_as_many_factors_as_the_user_counts(count):
    table = draw_table(population(f"{THREE}; L1 > L2 L3"), 1000, np.random.default_rng(0))
    factors = latentry.discover(table, factors=count).factors
    assert len(factors) == count and sorted(v for own in factors.values() for v in own) == sorted(
        table
    )


def test_a_simulated_covariance_is_in_the_data():
    found = exactly(f"{TWO}; L1 > L2; a ~ e")
    assert [(tie.source, tie.target) for tie in found.covariances] == [("a", "e")]
