"""Whatever lies behind a table, even against the assumptions, the result is well formed."""

import json
from itertools import combinations
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import latentry

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def random_table(seed):
    """Any DAG of latents, with few columns each, stray loadings and columns that cause others."""
    rng = np.random.default_rng(seed)
    rows, latents = rng.choice([30, 100, 500, 3000]), rng.integers(0, 7)
    owners = np.repeat(np.arange(latents), rng.integers(0, 5, latents))
    size = latents + max(4, len(owners) + rng.integers(0, 3))
    chance = np.full((size, size), rng.choice([0, 0, 0.05, 0.3]))
    chance[:latents, :latents] = rng.choice([0.2, 0.5, 1])
    chance[owners, latents + np.arange(len(owners))] = 1
    weights = rng.uniform(0.4, 1.5, chance.shape) * rng.choice([-1, 1], chance.shape)
    weights *= np.triu(rng.random(chance.shape) < chance, 1)
    values = rng.choice([rng.normal, rng.exponential, rng.uniform])(size=(rows, size))
    values *= rng.uniform(rng.choice([0.02, 0.6]), 1, size)
    for k in range(size):
        values[:, k] += values @ weights[:, k]
        values[:, k] = (values[:, k] - values[:, k].mean()) / values[:, k].std()
    values = rng.choice([np.array, np.array, np.array, np.exp, np.round, np.sign])(values)
    values[rng.random(values.shape) < rng.choice([0, 0, 0.1])] = np.nan
    return pd.DataFrame(values[:, latents:]).add_prefix("x")


def check_graph(result, table):
    assert result.run.ended.startswith("no rule had more to conclude")
    json.dumps(result.to_dict(), allow_nan=False)
    roles = {v.name: "latent" if v.latent else v.role for v in result.variables}
    latents = {name for name, role in roles.items() if role == "latent"}
    joined = {end for edge in result.edges for end in (edge.source, edge.target)}
    placed = joined | {end for tie in result.covariances for end in (tie.source, tie.target)}
    assert sorted([*placed - latents, *(u.name for u in result.unplaced)]) == sorted(table)
    assert latents <= joined
    assert len({frozenset((e.source, e.target)) for e in result.edges}) == len(result.edges)
    assert all(edge.basis if edge.directed else edge.reason for edge in result.edges)
    assert all(roles[e.source] != "item" and roles[e.target] != "cause" for e in result.edges)
    arrows = nx.DiGraph((e.source, e.target) for e in result.edges if e.directed)
    assert nx.is_directed_acyclic_graph(arrows)
    assert all(len({*f.fails}) == len(f.fails) for f in result.record.firings)


def check_explanations(result):
    assert result.run.id in str(result)
    for edge in result.edges:
        steps = result.why(edge.source, edge.target).steps.values()
        assert any(step.is_evidence for step in steps if step.status != "blocked")
    names = {each.name for each in (*result.variables, *result.unplaced)}
    for a, b in combinations(sorted(names), 2):
        answer = result.why(a, b).answer
        assert a in answer and b in answer
    for name in [*names, *result.record.withdrawn.values()]:
        assert result.why(name).text().startswith(name)


def check_exports(result, table, folder):
    for form in ("svg", "graphml"):
        ElementTree.fromstring(result.export(form))
    assert result.export("png").startswith(b"\x89PNG")
    assert result.run.id in result.report(folder / "report.html").read_text(encoding="utf-8")
    for form in ("dot", "json", "tetrad", "cypher", "lavaan") if result.edges else ():
        text = result.export(form)
        assert all(edge.target in text for edge in result.edges)
    if any(variable.latent for variable in result.variables):
        assert not np.isinf(result.scores(table)).any(axis=None)


@pytest.mark.parametrize("seed", range(24))
def test_a_result_is_well_formed_and_explains_itself(seed, tmp_path):
    """Each of these tables can be analysed, so a refusal fails too."""
    table = random_table(seed)
    result = latentry.discover(table, causes=["x0"] * (seed % 4 == 3))
    check_graph(result, table)
    check_explanations(result)
    check_exports(result, table, tmp_path)


@pytest.mark.parametrize("seed", [1105, 1225])
def test_a_counted_factor_is_never_left_without_items(seed):
    table = random_table(seed)
    result = latentry.discover(table, factors=2)
    check_graph(result, table)
    assert len(result.factors) == 2
