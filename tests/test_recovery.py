"""With exact oracles the rules find all that data can reveal, and each is needed for its part."""

import numpy as np
import pytest
from rule_bench import REVISIONS, Bench, exactly, graph_facts, parents, population

from latentry.engine.methods.exact import discover_exactly
from latentry.engine.methods.simulation.models import MODELS, named_model
from latentry.engine.methods.simulation.scoring import score
from latentry.store.connect import open_store

MENDING = [*REVISIONS, "redraw-graph"]
GIN = ["gin-pure", "gin-impure", "likelihood-direction"]
SIX = "L1 > L2 L3 L4 L5 L6 L7; L2 > 3; L3 > 3; L4 > 3; L5 > 3; L6 > 3; L7 > 3"
SHAPES = {
    "impure three, complete": f"{SIX}; L2 > L3 L4; L3 > L4 | L2 L3",
    "impure three, a chain": f"{SIX}; L2 > L3; L3 > L4 | L2",
    "impure three, a collider": f"{SIX}; L2 L3 > L4",
    "only impure branches": f"{SIX}; L2 > L3; L4 > L5; L6 > L7 | L2 L4",
    "two-item factors": "L1 > L2 L3 L4 L5; L2 > 2; L3 > 2; L4 > 2; L5 > 2 | L1",
    "two factors of two items": "L1 > L2 2; L2 > 2 | L1",
}


def assert_recovered(truth):
    for without in ([], MENDING):
        found = score(discover_exactly(truth, without=without).edges, truth.model)
        assert found.exact, (without, found)


@pytest.mark.parametrize("model", [*MODELS, *SHAPES])
def test_known_shapes_are_recovered_with_and_without_revision(model):
    assert_recovered(population(SHAPES.get(model, model)))


@pytest.mark.parametrize("size", [5, 8, 12, 17])
def test_random_hierarchies_are_recovered_with_and_without_revision(size):
    model = named_model(f"random-{size}", np.random.default_rng(size))
    assert_recovered(population(model, size, "paper"))


def arrows_between_latents(result):
    latents = {variable.name for variable in result.variables if variable.latent}
    return {(e.source, e.target) for e in result.edges if e.directed and e.target in latents}


@pytest.mark.parametrize(
    ("model", "without", "before", "after"),
    [
        ("tree", GIN, 4, 0),
        ("tree", ["gin-impure", "likelihood-direction"], 4, 4),
        ("measurement", ["gin-impure", "likelihood-direction"], 3, 0),
        ("measurement", ["gin-pure", "likelihood-direction"], 3, 3),
        ("measurement", ["meek-2"], 3, 3),
        ("collider", ["meek-1"], 3, 2),
        ("collider", ["v-structure"], 3, 0),
        ("collider", ["find-collider", *MENDING], 3, 0),
    ],
)
def test_without_a_rule_of_direction_only_its_arrows_are_lost(model, without, before, after):
    whole, partial = exactly(model), exactly(model, without=without)
    assert score(partial.edges, MODELS[model]).skeleton
    assert arrows_between_latents(partial) <= arrows_between_latents(whole)
    assert [len(arrows_between_latents(result)) for result in (whole, partial)] == [before, after]


def statistics(result, kind):
    """Of each direction, by the latent that it takes for the cause."""
    first = {"order": "before {} ", "gin": "regression on {} "}[kind]
    tests = [test for test in result.record.tests if test.kind == kind]
    return {v: t.statistic for t in tests for v in ("L1", "L2") if first.format(v) in t.text}


def test_exact_runs_reach_the_real_statistics_of_order_and_gin():
    pair = "L1 > L2 4; L2 > 4"
    skewed, gaussian = exactly(f"{pair} | L1"), exactly(pair)
    order, gin = statistics(skewed, "order"), statistics(skewed, "gin")
    assert order["L1"] == pytest.approx(-order["L2"]) and order["L1"] > 1e6
    assert statistics(gaussian, "order") == {"L1": 0, "L2": 0}
    assert gin["L1"] == 0 and gin["L2"] > 1e6


def latents(result):
    return sum(variable.latent for variable in result.variables)


@pytest.mark.parametrize(
    "rule", ["minimal-cluster", "pure-cluster", "merge-pure", "introduce-latent"]
)
def test_without_a_step_towards_a_latent_or_mending_there_is_none(rule):
    result = exactly("tree", without=[rule, *MENDING])
    assert (latents(result), len(result.unplaced)) == (0, 12)


def test_without_pruning_the_top_is_complete_unless_revision_mends_it():
    assert len(exactly("diamond", without=["prune-edge", *MENDING]).edges) == 12 + 6
    assert score(exactly("diamond", without=["prune-edge"]).edges, MODELS["diamond"]).skeleton


def test_without_joining_the_top_its_latents_are_islands():
    result = exactly("measurement", without=["join-top", *MENDING])
    assert (
        [len(parents(result, f"x{k}")) for k in range(1, 10)] == [1] * 9 == [1] * len(result.edges)
    )


def test_without_recognition_a_known_latent_is_introduced_twice():
    recognition = ["known-parent", "known-parent-of-impure", "same-latent"]
    model = "L1 > L2 L3 L4 L5 3; L2 > 3; L3 > 3; L4 > 3; L5 > 3"
    assert latents(exactly(model, without=MENDING)) == 5
    assert latents(exactly(model, without=recognition + MENDING)) == 6


TANGLED = "L1 > L2 L3 2; L2 > L3 3; L3 > 2 both; L4 > L3 3 both; 1 | L2"


def test_a_run_ends_without_any_one_rule_that_it_fires():
    fired = {firing.rule for firing in exactly(TANGLED).record.firings if not firing.blocked}
    assert len(fired) > 10
    for rule in sorted(fired):
        result = exactly(TANGLED, without=[rule])
        assert "cap" not in result.run.ended, rule
        assert rule not in {firing.rule for firing in result.record.firings}


def test_a_latent_that_took_the_place_of_its_parent_is_split_from_its_items():
    scales = "L1 > a b c; L2 > d e f; L3 > g h i; L4 > j k l"
    start = graph_facts(f"L1 > L2 L3 L4; {scales}")
    with open_store(None) as store:
        bench = Bench(store, f"L5 > L1 L2 L3 L4; {scales}", start, protocol="paper")
        bench.run({"screen": "fit"}, {"apply": "revise"}, only={"revise-split"})
    offered = [fact.args for fact in bench.ledger.live["residue"].values()]
    assert (bench.id_of("L1"), *sorted(map(bench.id_of, "abc"))) in offered
    assert len(bench.live("latent")) == 5
