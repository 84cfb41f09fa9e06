"""Every release must open the stores in tests/stores. Once released, none of them may change.

To freeze stores of the current format: python tests/test_store_format.py
"""

import json
import os
import random
import shutil
import signal
import time
from collections import Counter
from dataclasses import asdict
from pathlib import Path

import frozen_stores
import pytest
from sample_records import small_record
from test_store_crashes import start

import latentry
from latentry.store.connect import open_store
from latentry.store.runs import delete_run, list_runs, load_record, save_record
from latentry.store.schema import FORMAT

EVIDENCE = ("verdict", "needed", "statistic", "df", "threshold", "columns")


def thaw(version, db, folder):
    """Fills the store at `db`, and returns what the release that froze it said about each run."""
    shutil.unpack_archive(frozen_stores.archive(version), folder, filter="data")
    if "://" in db:
        frozen_stores.restore(db, json.loads((folder / "neo4j.json").read_text()))
    return json.loads(
        (folder / f"{'neo4j' if '://' in db else 'embedded'}-answers.json").read_text()
    )


def stored_format(db):
    if "://" in db:
        return latentry.query(db, "MATCH (n:LatentryStore) RETURN n.format AS n")[0]["n"]
    return int(Path(db, "format").read_text())


def contents(db):
    return latentry.query(
        db,
        "MATCH (a) WHERE a.latentry = 1 OPTIONAL MATCH (a)-[e]->() WITH a, count(e) AS links "
        "RETURN properties(a), links ORDER BY elementId(a)",
    )


def as_far_as(then, now):
    """Later releases may add fields."""
    if isinstance(then, dict):
        return {key: as_far_as(value, now[key]) for key, value in then.items()}
    if isinstance(then, list) and len(now) == len(then):
        return list(map(as_far_as, then, now, strict=True))
    return now


def proof(why):
    """Without its wording and order, which may improve."""
    return sorted(why["roots"]), {
        step["id"]: (
            [step[key] for key in ("status", "firing", "rule", "cites", "because")],
            [[test[key] for key in (*EVIDENCE, "p_value")] for test in step["tests"]],
        )
        for step in why["steps"]
    }


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_frozen_store_gives_the_same_answers_and_takes_new_runs(version, db, tmp_path):
    frozen = thaw(version, db, tmp_path)
    before = contents(db)
    assert [run.id for run in latentry.runs(db)] == list(frozen)
    for run, then in frozen.items():
        result = latentry.open_run(db, run)
        assert as_far_as(then["record"], asdict(result.record)) == then["record"]
        assert as_far_as(then["show"], result.to_dict()) == then["show"]
        for names, why in then["why"]:
            assert proof(json.loads(json.dumps(result.why(*names).to_dict()))) == proof(why)
        with open_store(db) as store:
            for cypher, rows in then["cookbook"].items():
                assert store.query(cypher, {"run": run}) == rows
    assert stored_format(db) == version

    added = small_record()
    with open_store(db, create=True) as store:
        save_record(store, added)
        assert load_record(store, added.run.id) == added
    assert (stored_format(db), contents(db)) == (FORMAT, before)
    copy = result.save(tmp_path / "copy.db")
    assert latentry.open_run(copy.db).record == result.record


def test_the_first_store_that_was_frozen_opens(tmp_path):
    shutil.unpack_archive(frozen_stores.STORES / "format-1.tar.xz", tmp_path, filter="data")
    then = json.loads((tmp_path / "record.json").read_text())
    assert as_far_as(then, asdict(latentry.open_run(tmp_path / "latentry.db").record)) == then


def test_a_run_of_format_1_gets_bases_roles_and_correlations(tmp_path):
    db = str(tmp_path / "latentry.db")
    informed, school, *simulated, lingam = (latentry.open_run(db, x) for x in thaw(1, db, tmp_path))
    for result in (informed, school, *simulated):
        assert all(v.role == (None if v.latent else "item") for v in result.variables)
        assert all((edge.basis is not None) == edge.directed for edge in result.edges)
    assert Counter(edge.basis for edge in informed.edges) == {"assumed": 10, "knowledge": 2}
    assert {edge.basis for each in simulated for edge in each.edges} >= {"collider", "implied"}
    assert {(v.role, e.basis) for v in lingam.variables for e in lingam.edges} == {
        (None, "non-Gaussianity")
    }
    # From lavaan, for the same model.
    correlations = sorted(edge.correlation for edge in school.edges if not edge.directed)
    assert correlations == pytest.approx([0.3178, 0.4628], abs=1e-4)


def add_a_run(report, db, fatal):
    """The process kills itself in place of the `fatal` call of the operating system."""
    with open_store(db, create=True) as store:
        if fatal:
            setattr(os, fatal, lambda *_: os.kill(os.getpid(), signal.SIGKILL))
        report.send("open")
        save_record(store, small_record())
        time.sleep(60)


def test_a_kill_while_the_format_is_raised_loses_nothing(db, tmp_path):
    frozen, rng = thaw(1, db, tmp_path), random.Random(0)
    before = contents(db)
    for fatal in [*([] if "://" in db else ["fsync", "replace"]), *[None] * 6]:
        process, reports = start(add_a_run, db, fatal)
        reports.recv()
        if not fatal:
            time.sleep(rng.uniform(0, 0.03))
            process.kill()
        process.join()
        assert process.exitcode == -signal.SIGKILL
        version = stored_format(db)
        with open_store(db) as store:
            added = [run.id for run in list_runs(store) if run.id not in frozen]
            assert version in ({FORMAT} if added else {1} if fatal else {1, FORMAT})
            for run in added:
                delete_run(store, run)
            if "://" in db:
                store.write(("MATCH (n:LatentryStore) SET n.format = 1", {}))
            else:
                Path(db, "format").write_text("1\n")
    assert contents(db) == before


if __name__ == "__main__":
    frozen_stores.freeze()
