"""The folder of an embedded store: its format file, its lock, and creating it whole."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

lazy from filelock import FileLock, Timeout

from latentry.errors import StoreError
from latentry.store.schema import FORMAT, check_format

PATIENCE = 10  # seconds to wait for another process

_FORMAT_FILE, _LOCK, _GRAPH, _DRAFT = "format", "latentry.lock", "graph", "graph.new"


@contextmanager
def claim(folder: Path, create: bool, build: Callable[[Path], None]) -> Iterator[Path]:
    """Holds the folder for this process, and gives the place of its database."""
    graph = folder / _GRAPH
    if graph.is_dir() and (folder / _FORMAT_FILE).is_file():
        _format(folder)
    elif folder.exists() and not _may_become_store(folder):
        raise StoreError(f"{folder} is not a latentry store: name a store, or a new folder")
    elif not create:
        raise StoreError(f"there is no store at {folder}: `latentry discover` makes one")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / _LOCK, thread_local=False).acquire(timeout=PATIENCE)
    except Timeout:
        raise StoreError(
            f"the store at {folder} is busy: another process has it open. Wait for that to end, "
            "or use another folder, or Neo4j, which can be shared"
        ) from None
    with lock:
        if not graph.exists():
            _build_whole(folder, build)
        yield graph.absolute()


def raise_format(folder: Path) -> None:
    if _format(folder) < FORMAT:
        draft = folder / f"{_FORMAT_FILE}.new"
        _write_format(draft)
        draft.replace(folder / _FORMAT_FILE)


def _format(folder: Path) -> int:
    text = (folder / _FORMAT_FILE).read_bytes().strip()
    return check_format(int(text) if text.isdigit() else None, str(folder))


def _write_format(path: Path) -> None:
    with path.open("w") as file:
        file.write(f"{FORMAT}\n")
        file.flush()
        os.fsync(file.fileno())


def _may_become_store(folder: Path) -> bool:
    """Whether it is empty, or holds only what an interrupted creation leaves."""
    if not folder.is_dir():
        return False
    names = {entry.name for entry in folder.iterdir()}
    return not names or (_LOCK in names and names <= {_LOCK, _FORMAT_FILE, _DRAFT})


def _build_whole(folder: Path, build: Callable[[Path], None]) -> None:
    draft = folder / _DRAFT
    shutil.rmtree(draft, ignore_errors=True)
    build(draft.absolute())
    _write_format(folder / _FORMAT_FILE)
    draft.rename(folder / _GRAPH)
