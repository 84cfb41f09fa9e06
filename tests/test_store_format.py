"""Every release must open the stores in tests/stores. Once released, none of them may change.

To freeze a store of the current format: python tests/test_store_format.py
"""

import json
import shutil
import tempfile
from contextlib import chdir
from dataclasses import asdict
from pathlib import Path

import pytest

import latentry
from latentry.store.connect import open_store
from latentry.store.runs import load_record
from latentry.store.schema import FORMAT

STORES = Path(__file__).parent / "stores"
EXAMPLES = Path(__file__).parents[1] / "examples"
UNTESTED_EDGES = """
MATCH (a:Variable {run: $run})-[e:CAUSES|ADJACENT]->(b)
WHERE NOT EXISTS { (:Fact {run: $run, key: e.fact})-[:SUPPORTED_BY*]->()-[:NEEDS]->(:Test) }
RETURN a.name, b.name
"""


def discover(db):
    with chdir(EXAMPLES):
        columns = [f"x{i}" for i in range(1, 10)]
        return latentry.discover("holzinger_swineford_9.csv", columns=columns, db=db).record


def freeze():
    with tempfile.TemporaryDirectory() as scratch:
        record = discover(Path(scratch, "latentry.db"))
        Path(scratch, "record.json").write_text(json.dumps(asdict(record)))
        shutil.make_archive(str(STORES / f"format-{FORMAT}"), "xztar", scratch)


def includes(now, then):
    """Later releases may add fields."""
    if isinstance(then, dict):
        return all(includes(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(includes, now, then))
    return now == then


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_frozen_store_opens_and_takes_new_runs(version, tmp_path):
    shutil.unpack_archive(STORES / f"format-{version}.tar.xz", tmp_path, filter="data")
    frozen = json.loads((tmp_path / "record.json").read_text())
    added = discover(tmp_path / "latentry.db")
    with open_store(tmp_path / "latentry.db") as store:
        assert includes(asdict(load_record(store, frozen["run"]["id"])), frozen)
        assert store.query(UNTESTED_EDGES, {"run": frozen["run"]["id"]}) == []
        assert load_record(store, added.run.id) == added


if __name__ == "__main__":
    freeze()
