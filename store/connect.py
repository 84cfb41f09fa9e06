"""Opens the store that an address names, importing only its driver."""

import os
import platform
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec
from pathlib import Path

from latentry.errors import StoreError
from latentry.store.base import Store
from latentry.store.runs import discard_run
lazy from latentry.store.forked import ForkedStore
lazy from latentry.store.server import Neo4jStore

_DEFAULT_ADDRESS = "LATENTRY_DB"


@contextmanager
def open_store(address: str | Path | None, *, create: bool = False) -> Iterator[Store]:
    """A folder is the embedded store, a URL is Neo4j, and None is a store that is thrown away.

    Without ArcadeDB, the Neo4j in LATENTRY_DB stands in for that, and keeps none of its runs.
    """
    borrowed = (
        address is None and _is_server(os.getenv(_DEFAULT_ADDRESS)) and not find_spec("arcadedb")
    )
    if borrowed:
        address, create = os.environ[_DEFAULT_ADDRESS], True
    with closing(_connect(address, create)) as store:
        try:
            yield store
        finally:
            for run_id in store.begun if borrowed else ():
                discard_run(store, run_id)


def _is_server(address: str | Path | None) -> bool:
    return isinstance(address, str) and "://" in address


def _connect(address: str | Path | None, create: bool) -> Store:
    if _is_server(address):
        return Neo4jStore(str(address), create)
    try:
        from latentry.store import embedded, runtime
    except ImportError as error:
        raise StoreError(
            f"the embedded store needs ArcadeDB, which is missing on this {platform.system()} "
            f"{platform.machine()} ({error}). It is built only for Linux with glibc, Apple silicon "
            f"and 64-bit Windows. Elsewhere use Neo4j: set {_DEFAULT_ADDRESS}=bolt://HOST:PORT"
        ) from error
    folder = None if address is None else Path(address).expanduser()
    if runtime.is_inherited():
        return ForkedStore(folder, create)
    return embedded.open_throwaway() if folder is None else embedded.open_folder(folder, create)
