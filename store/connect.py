"""Opens the store that an address names, importing only its driver."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from latentry.store.base import Store


@contextmanager
def open_store(address: str | Path | None, *, create: bool = False) -> Iterator[Store]:
    """A folder is the embedded store, a URL is Neo4j, and None is a store that is thrown away."""
    with closing(_connect(address, create)) as store:
        yield store


def _connect(address: str | Path | None, create: bool) -> Store:
    if isinstance(address, str) and "://" in address:
        from latentry.store.server import Neo4jStore

        return Neo4jStore(address, create)

    from latentry.store.embedded import open_folder, open_throwaway

    return open_throwaway() if address is None else open_folder(Path(address).expanduser(), create)
