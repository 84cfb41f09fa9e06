import re
from itertools import combinations

import pytest
from finished_runs import AWKWARD, has_control_characters, latent_of, run, school_table
from sample_records import small_record

import latentry
from latentry.engine.runtime.rulebook import load_rulebook
from latentry.engine.views.proof import SCREEN_LINES, WIDTH
from latentry.engine.views.words import citation
from latentry.engine.views.words import words as plain_words
from latentry.errors import InputError

RUNS = ["school", "steered", "hierarchy", "collider", "islands", "lingam"]


def words(explanation, **options):
    return " ".join(explanation.text(**options).replace("│", "").split())


def beneath(explanation, root):
    found, frontier = {}, [root]
    while frontier:
        if (key := frontier.pop()) not in found:
            found[key] = explanation.steps[key]
            frontier += found[key].because
    return list(found.values())


@pytest.mark.parametrize("name", RUNS)
def test_every_edge_is_proved_from_tests_or_stated_knowledge(name):
    result = run(name)
    cites = {rule.id: rule.cites for rule in result.record.rules}
    assert result.edges
    for edge in result.edges:
        why = result.why(edge.source, edge.target)
        steps, shown = beneath(why, why.roots[0]), words(why)
        assert f"[{edge.rule}: {citation(cites[edge.rule])}]" in shown
        assert any(step.is_evidence for step in steps)
        assert "(threshold" in shown or "assumed" in shown
        assert all(test.verdict == test.needed for step in steps for test in step.tests)
        firings = {step.id: -1 if step.firing is None else step.firing for step in steps}
        assert all(firings[k] < step.firing for step in steps for k in step.because)


@pytest.mark.parametrize("name", [*RUNS, "no-latents"])
def test_every_variable_and_pair_gets_an_answer_that_fits_a_screen(name):
    result = run(name)
    names = {v.name for v in (*result.variables, *result.unplaced)}
    names |= set(result.record.withdrawn.values())
    placed = {end for edge in result.edges for end in (edge.source, edge.target)}
    for asked in [*combinations(sorted(names), 1), *combinations(sorted(names), 2)]:
        why = result.why(*asked)
        text = why.text()
        assert all(name in why.answer for name in asked)
        assert len(text.splitlines()) <= SCREEN_LINES
        assert max(map(len, text.splitlines())) <= WIDTH
        assert "proved" not in text
        if placed.issuperset(asked):
            assert "(threshold" in words(why) or "assumed" in text


@pytest.mark.parametrize("name", RUNS)
def test_a_proof_says_what_the_data_showed_and_whether_that_supports_the_step(name):
    result = run(name)
    for edge in result.edges:
        why = result.why(edge.source, edge.target)
        assert not re.search("✗|not rejected|no worse than|no better than", why.text(full=True))
        for step in why.steps.values():
            bearings = {test.bearing for test in step.tests}
            assert bearings <= {"supports"} or step.status == "blocked"
            assert "stops" in bearings or "the data speak against it" not in step.text


def test_every_test_and_every_stage_has_plain_words():
    book = load_rulebook()
    assert set(book.claims.values()) <= plain_words()["findings"].keys()
    assert {rule.header.stage for rule in book.rules.values()} <= plain_words()["stages"].keys()


def test_a_proof_names_the_paper_and_explains_each_term_once():
    result = run("hierarchy")
    text = words(result.why(latent_of(result, "x4"), "x4"), full=True)
    assert "Chen et al. (2023), Algorithm 3" in text
    assert "linear latent hierarchical causal structure" in text
    assert [text.count(f"* {term}: ") for term in ("cluster", "latent", "threshold")] == [1, 1, 1]


def test_an_items_arrow_reads_as_assumed():
    result = run("school")
    latent = latent_of(result, "x4")
    why = result.why(latent, "x4")
    assert why.sentences[0].startswith(f"x4 measures {latent}, because")
    assert "direction is assumed" in why.answer
    assert f"{latent} causes x" not in words(why, full=True)


def test_a_withdrawn_latent_is_explained_wherever_it_shows():
    record = small_record()
    why = latentry.Result(record).why("a withdrawn factor")
    assert "a latent that the search tried" in why.answer
    rival = latentry.Result(record).why("x1", "a withdrawn factor")
    assert "* a withdrawn factor: a latent that the search tried" in words(rival, full=True)


def test_a_proof_expands_to_every_test():
    result = run("hierarchy")
    why = result.why(latent_of(result, "x1"), "x19")
    assert "more steps" in why.text()
    whole = words(why, full=True)
    assert "more steps" not in whole
    assert all(test.finding in whole for step in why.steps.values() for test in step.tests)


def test_figures_are_those_of_the_stored_tests():
    result = run("hierarchy")
    why = result.why(latent_of(result, "x4"), "x4")
    shown = next(test for step in why.steps.values() for test in step.tests)
    stored = [(test.text, test.p_value, test.threshold) for test in result.record.tests]
    assert (shown.claim, shown.p_value, shown.threshold) in stored
    assert f"✓ {shown.finding} p = {shown.p_value:.3g}" in words(why)
    assert "x4" in shown.columns


def test_an_undirected_edge_shows_its_reason_and_both_refused_arrows():
    result = run("school")
    edge = next(edge for edge in result.edges if not edge.directed)
    shown = words(result.why(edge.target, edge.source), full=True)
    assert edge.reason in shown
    assert f"declined to add {edge.source} → {edge.target}" in shown
    assert f"declined to add {edge.target} → {edge.source}" in shown


def test_a_withdrawn_edge_shows_the_firing_that_withdrew_it():
    checked = 0
    for result in map(run, ["hierarchy", "collider"]):
        frames = result.replay()
        ever, final = (
            {frozenset(s[1:]) for frame in some for s in frame.graph if s[0] != "latent"}
            for some in (frames, frames[-1:])
        )
        for pair in ever - final:
            why = result.why(*sorted(pair))
            first = why.steps[why.roots[0]]
            assert "have no edge" in why.answer
            assert first.status == "applied"
            assert "to remove " in first.text
            if pair.isdisjoint(result.record.withdrawn.values()):
                assert why.roots[0] in result.why(min(pair)).roots
            checked += 1
    assert checked


def test_columns_of_different_clusters_show_the_path_and_both_clusters():
    result = run("hierarchy")
    why = result.why("x1", "x4")
    assert f"x1 ← {latent_of(result, 'x1')}" in why.answer
    assert f"{latent_of(result, 'x4')} → x4" in why.answer
    assert "one latent lies behind x4" in words(why, full=True)


def test_a_test_that_could_not_be_made_is_not_given_as_the_reason_for_no_edge():
    table = latentry.simulate("hierarchy", 2000, "paper", 1)[0]
    result = latentry.discover(covariance=table.cov(), rows=2000)
    checked = 0
    for pair in combinations([v.name for v in result.variables if v.latent], 2):
        why = result.why(*pair)
        if "have no edge" in why.answer:
            undecided = ["could not be made" in why.steps[root].text for root in why.roots]
            assert undecided == sorted(undecided)
            checked += any(undecided)
    assert checked


def test_unconnected_and_unplaced_columns_say_so():
    result = run("islands")
    assert "No path connects them" in result.why("x1", "x8").answer
    assert {"town", "x11"} <= {column.name for column in result.unplaced}
    for column in result.unplaced:
        assert column.reason in result.why(column.name).answer
        assert column.reason in result.why("x1", column.name).answer


def test_knowledge_shows_as_assumed():
    result = run("steered")
    assert "x7, x8 and x9 belong together [assumed" in words(result.why("speed", "x9"))
    assert "verbal must not cause visual [assumed" in words(result.why("verbal", "visual"))
    assert "visual must not cause x9 [assumed" in words(result.why("visual", "x9"))


def test_an_unknown_name_gets_a_suggestion():
    with pytest.raises(InputError, match="no variable called 'xx1'; did you mean 'x1'"):
        run("school").why("x2", "xx1")
    with pytest.raises(InputError, match="did you mean 'L1'"):
        run("school").why("l1")
    with pytest.raises(InputError, match="it has speed, verbal, visual, x1"):
        run("steered").why("L1")


def test_awkward_names_cannot_drive_the_terminal():
    result = run("awkward")
    for text in (str(result), result.why(AWKWARD[-1]).text(full=True)):
        assert "\\x1b[31mred" in text
        assert not has_control_characters(text)


@pytest.mark.parametrize("name", RUNS)
def test_replaying_the_firings_rebuilds_the_final_graph(name):
    result = run(name)
    final = {("latent", v.name) for v in result.variables if v.latent} | {
        ("arrow", e.source, e.target) if e.directed else ("edge", *sorted([e.source, e.target]))
        for e in result.edges
    }
    final |= {("covariance", *sorted([c.source, c.target])) for c in result.record.covariances}
    graph = result.replay()[-1].graph
    assert {(s[0], *sorted(s[1:])) if s[0] != "arrow" else s for s in graph} == final


def test_a_replay_draws_the_skeleton_before_any_direction():
    result = run("hierarchy")
    latents = {v.name for v in result.variables if v.latent}
    first, *_, last = result.replay()
    assert (first.round, first.stage) == (1, "introduce")
    assert not any(s[0] == "arrow" and s[2] in latents for s in first.graph)
    assert any(s[0] == "arrow" and s[2] in latents for s in last.graph)


def test_a_run_opened_without_its_audit_refuses_to_explain_or_be_copied(tmp_path):
    latentry.discover(school_table(), db=tmp_path / "a")
    bare = latentry.open_run(tmp_path / "a", audit=False)
    for attempt in (lambda: bare.why("x1"), lambda: bare.save(tmp_path / "b")):
        with pytest.raises(InputError, match="audit"):
            attempt()
    assert not (tmp_path / "b").exists()
