"""`effect`, and the orientations that it ranges over."""

import pickle
from itertools import combinations, permutations, product

import numpy as np
import pandas as pd
import pytest
from finished_runs import latent_of, lingam_table, run
from hypothesis import given, settings
from hypothesis import strategies as st

import latentry
from latentry.engine.methods import effect as effects
from latentry.engine.model.orientations import orientations
from latentry.errors import InputError


def study():
    rng = np.random.default_rng(0)
    t = rng.integers(2, size=1000)
    m = 3 * t + rng.normal(0, 2, 1000)
    y = 100 * (0.5 * m - t + rng.normal(size=1000))
    return pd.DataFrame({"t": t, "m": m, "y": y})


def fitted(model, table=None):
    return latentry.check(model, study() if table is None else table, compare=False)


def slopes(outcome, *predictors):
    table = study() - study().mean()
    return np.linalg.lstsq(table[list(predictors)], table[outcome])[0]


def test_effects_in_own_units_are_those_of_regressions():
    found = fitted("m ~ t\ny ~ m + t").effect("t", "y")
    own, table = found.own_units, study()
    assert found.identified and own.unit == "units of y for one unit of t"
    assert own.total.estimate == pytest.approx(slopes("y", "t")[0])
    assert own.direct.estimate == pytest.approx(slopes("y", "t", "m")[0])
    assert own.indirect.estimate == pytest.approx(slopes("m", "t")[0] * slopes("y", "m", "t")[0])
    assert found.total.estimate == pytest.approx(table.t.corr(table.y))
    welch = np.sqrt(sum(group.var(ddof=0) / len(group) for _, group in table.y.groupby(table.t)))
    assert own.total.standard_error == pytest.approx(welch, rel=1e-3)
    assert sum(path.estimate for path in found.paths) == pytest.approx(found.total.estimate)
    assert {path.text for path in found.paths} == {"t → y", "t → m → y"}


def test_an_undirected_edge_gives_a_range_whichever_way_it_was_fitted():
    one = fitted("m ~ t\ny ~ undirected1*m + t").effect("t", "y")
    other = fitted("y ~ t\nm ~ undirected1*y + t").effect("t", "y")
    ends = [fitted(m).effect("t", "y").direct for m in ("m ~ t\ny ~ m + t", "y ~ t\nm ~ y + t")]
    for found in (one, other):
        assert not found.identified and found.unsettled == (("m", "y"),)
        assert found.total.estimate == pytest.approx(ends[1].estimate)
        direct = found.direct
        assert direct.estimate is None and "direct m — y" in str(found)
        assert (direct.smallest, direct.largest) == pytest.approx([end.estimate for end in ends])
        assert (direct.low, direct.high) == pytest.approx((ends[0].low, ends[1].high), abs=1e-4)


def test_an_undirected_edge_that_does_not_matter_leaves_the_effect_identified():
    result = run("school")
    latent = latent_of(result, "x5")
    loading = next(edge for edge in result.edges if edge.target == "x5")
    found = result.effect(latent, "x5")
    assert found.identified and found.total.estimate == pytest.approx(loading.estimate)
    across = result.effect(latent, latent_of(result, "x2"))
    assert not across.identified and across.total.smallest == 0 < across.total.largest


def test_an_edge_after_an_arrow_is_not_silently_directed():
    found = fitted("m ~ t\ny ~ undirected1*m").effect("t", "y")
    assert not found.identified and found.total.smallest == 0


def test_no_path_means_no_effect_and_says_so():
    found = fitted("m ~ t\ny ~ m + t").effect("y", "t")
    assert found.total.estimate == 0 and found.paths == () and "no path" in found.notes[0]


def test_a_graph_from_lingam_has_effects():
    found, table = run("lingam").effect("a", "c"), lingam_table()
    assert found.own_units.total.low < 1 < found.own_units.total.high
    assert found.total.estimate == pytest.approx(table.a.std() / table.c.std(), abs=0.03)


def test_many_orientations_give_the_range_of_all(monkeypatch):
    names = list("abcde")
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.normal(size=(500, 5)) @ rng.normal(size=(5, 5)), columns=names)
    pairs = enumerate(combinations(names, 2))
    result = fitted("\n".join(f"{b} ~ undirected{k}*{a}" for k, (a, b) in pairs), table)
    whole = result.effect("b", "d")
    monkeypatch.setattr(effects, "MOST_ORIENTATIONS", 110)
    local = result.effect("b", "d")
    for part in ("total", "direct", "indirect"):
        one, other = getattr(whole, part), getattr(local, part)
        assert (other.smallest, other.largest) == pytest.approx((one.smallest, one.largest))


def test_a_mistyped_name_gets_a_hint():
    with pytest.raises(InputError, match="Did you mean 'x1'"):
        run("school").effect("X1", "x2")


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.sets(st.sampled_from(list(combinations("abcde", 2))), max_size=7).map(sorted))
def test_orientations_are_all_that_are_acyclic_and_collide_no_more(pairs):
    def collisions(dag):
        unlinked = (
            a
            for (a, b), (c, d) in combinations(dag, 2)
            if b == d and (min(a, c), max(a, c)) not in pairs
        )
        return len(list(unlinked))

    def acyclic(dag):
        return any(all(o.index(a) < o.index(b) for a, b in dag) for o in permutations("abcde"))

    every = product(*((pair, pair[::-1]) for pair in pairs))
    wanted = {frozenset(d) for d in every if collisions(d) <= collisions(pairs) and acyclic(d)}
    assert set(orientations([], pairs)) == wanted


@pytest.mark.parametrize("protocol", ["survey", "likert"])
def test_a_run_that_is_not_stored_gives_the_same_intervals_and_proofs_when_asked(
    protocol, tmp_path
):
    table, _ = latentry.simulate("measurement", 1000, protocol, 0)
    stored = latentry.discover(table, db=tmp_path / "db").record
    fleeting = latentry.discover(table).record
    table.iloc[:] = 0
    copied = pickle.loads(pickle.dumps(fleeting))
    assert stored.sampling.covariances and all(test.text for test in stored.tests)
    for record in (fleeting, copied):
        assert (record.sampling, record.tests) == (stored.sampling, stored.tests)
