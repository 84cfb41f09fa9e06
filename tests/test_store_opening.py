import os
import socket
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sample_records import small_record

from latentry.errors import StoreError
from latentry.store import folder as store_folder
from latentry.store.connect import open_store
from latentry.store.embedded import drop_idle_throwaways
from latentry.store.runs import list_runs, load_record, save_record
from latentry.store.schema import FORMAT

HOLD_OPEN = """
import sys
from latentry.store.connect import open_store
with open_store(sys.argv[1], create=True):
    print("open", flush=True)
    sys.stdin.read()
"""
ABANDON_A_QUERY = """
from latentry.errors import QueryError
from latentry.store.connect import open_store
endless = "RETURN reduce(a = 0, x IN range(1, 99999) | reduce(b = a, y IN range(1, 99999) | b + 1))"
try:
    with open_store(None) as store:
        store.query(endless, timeout=0.01)
except QueryError as error:
    print(error)
"""


def refusal(address, **options):
    with pytest.raises(StoreError) as error, open_store(address, **options):
        pass
    assert "\n" not in str(error.value)
    return str(error.value)


def snapshot(folder):
    return {p: (p.stat().st_mtime_ns, p.is_file() and p.read_bytes()) for p in folder.rglob("*")}


def test_a_missing_store_is_not_created_by_reading(db, tmp_path):
    for _ in range(2):
        assert "latentry discover" in refusal(db)
    assert not list(tmp_path.iterdir())


def test_someone_elses_folder_or_file_is_left_alone(tmp_path):
    (tmp_path / "graph").mkdir()
    (tmp_path / "thesis.tex").write_text("mine")
    before = snapshot(tmp_path)
    for place in (tmp_path, tmp_path / "thesis.tex"):
        assert "not a latentry store" in refusal(place, create=True)
    assert "cannot open" in refusal(tmp_path / "thesis.tex" / "below", create=True)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("name", ["a b", "日本語", "it's ${user.home} 100%", "a..b"])
def test_any_folder_name_will_do(tmp_path, name):
    record = small_record()
    with open_store(tmp_path / "new" / name, create=True) as store:
        save_record(store, record)
    with open_store(tmp_path / "new" / ".." / "new" / name) as store:
        assert load_record(store, None) == record
    assert [each.name for each in (tmp_path / "new").iterdir()] == [name]


def test_a_newer_embedded_format_is_refused_untouched(tmp_path):
    with open_store(tmp_path, create=True) as store:
        save_record(store, small_record())
    (tmp_path / "format").write_text(f"{FORMAT + 1}\n")
    before = snapshot(tmp_path)
    assert "upgrade latentry" in refusal(tmp_path, create=True)
    assert snapshot(tmp_path) == before


def test_a_newer_neo4j_format_is_refused_untouched(empty_neo4j):
    with open_store(empty_neo4j, create=True) as store:
        store.write(("MATCH (n:LatentryStore) SET n.format = $n", {"n": FORMAT + 1}))
        before = store.query("MATCH (n) RETURN n")
        assert "upgrade latentry" in refusal(empty_neo4j, create=True)
        assert store.query("MATCH (n) RETURN n") == before


def test_throwaway_stores_leave_no_file_or_thread(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    before, record = set(threading.enumerate()), small_record()
    drop_idle_throwaways()
    for _ in range(3):
        with open_store(None) as store:
            assert list_runs(store) == []
            save_record(store, record)
    assert len(list(tmp_path.iterdir())) == 1
    files = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert files and not any(record.run.id.encode() in content for content in files)
    drop_idle_throwaways()
    for thread in set(threading.enumerate()) - before:
        thread.join(10)
        assert not thread.is_alive()
    assert not list(tmp_path.iterdir())


def test_a_busy_embedded_store_is_waited_for_and_then_named(tmp_path, monkeypatch):
    command = [sys.executable, "-c", HOLD_OPEN, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        with monkeypatch.context() as impatient:
            impatient.setattr(store_folder, "PATIENCE", 0.1)
            assert "busy" in refusal(tmp_path)
        threading.Timer(0.3, holder.stdin.close).start()
        with open_store(tmp_path) as store:
            assert list_runs(store) == []


def test_first_runs_may_create_a_store_at_the_same_moment(db):
    def save(record):
        with open_store(db, create=True) as store:
            save_record(store, record)

    records = [small_record() for _ in range(3)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(save, records))
    with open_store(db) as store:
        assert [load_record(store, each.run.id) for each in records] == records


def test_a_wrong_address_gets_one_line_without_its_password():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{deaf.getsockname()[1]}"
        assert "cannot reach" in refusal(f"bolt://{place}")
        assert "cannot reach" in refusal(f"neo4j://{place}")
    for address in (
        f"bolt://neo4j:hunter2@{place}",
        f"bolt://{place}?password=hunter2",
        "bolt://127.0.0.1:hunter2",
        f"http://{place}/hunter2",
    ):
        message = refusal(address)
        assert "Neo4j address" in message
        assert "hunter2" not in message


def test_a_server_that_never_answers_is_given_up_on():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert "cannot reach" in refusal(f"bolt://127.0.0.1:{silent.getsockname()[1]}")


def test_the_neo4j_tests_skip_without_java_but_fail_in_ci():
    test = f"{__file__}::test_a_newer_neo4j_format_is_refused_untouched"
    for ci, outcome in [("", "1 skipped"), ("true", "1 error")]:
        done = subprocess.run(
            [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", test],
            env=os.environ | {"PATH": "", "CI": ci},
            capture_output=True,
            text=True,
        )
        assert outcome in done.stdout
        assert "need Java and Maven" in done.stdout


def test_a_process_exits_quietly_from_a_query_that_cannot_be_stopped(tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", ABANDON_A_QUERY],
        env={"HOME": str(tmp_path), "TMPDIR": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert "time limit" in done.stdout
    assert not list(tmp_path.iterdir())
