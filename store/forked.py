"""The embedded store for a forked process, in which ArcadeDB's inherited runtime would crash.

A fresh Python process opens the store, and answers calls down a pipe until that closes.
"""

import os
import subprocess
import sys
from collections.abc import Sequence
from multiprocessing.connection import Pipe
from pathlib import Path
from typing import Any

from latentry.errors import StoreError
from latentry.store.base import DEFAULT_TIMEOUT, Parameters, Row, Statement, Store

_HOST = "latentry.store.host"


class _Host:
    def __init__(self) -> None:
        self._pipe, theirs = Pipe()
        try:
            with theirs:
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", _HOST, str(theirs.fileno()), str(os.getpid())],
                    env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    pass_fds=[theirs.fileno()],
                    start_new_session=True,  # Ctrl-C is the caller's to handle
                )
        except OSError as error:
            raise _lost(f"cannot start one ({error.strerror})") from error

    def call(self, method: str, *arguments: Any, **keywords: Any) -> Any:
        try:
            self._pipe.send((method, arguments, keywords))
            answer = self._pipe.recv()
        except EOFError, OSError:
            raise _lost(f"that ended with status {self._process.wait()}") from None
        if isinstance(answer, Exception):
            raise answer
        return answer


_idle: list[_Host] = []  # starting a host takes as long as a small run
os.register_at_fork(after_in_child=_idle.clear)


def _lost(cause: str) -> StoreError:
    return StoreError(
        f"after a fork the embedded store needs a process of its own, and {cause}: start your "
        "workers with multiprocessing.get_context('spawn'), or use Neo4j"
    )


class ForkedStore(Store):
    def __init__(self, folder: Path | None, create: bool) -> None:
        try:
            self._host = _idle.pop()
        except IndexError:
            self._host = _Host()
        super().__init__(self._host.call("open", Path.cwd() if folder else None, folder, create))

    def query(
        self, cypher: str, parameters: Parameters | None = None, *, timeout: float = DEFAULT_TIMEOUT
    ) -> list[Row]:
        return list(self._call("query", cypher, dict(parameters or {}), timeout=timeout))

    def raise_format(self) -> None:
        self._call("raise_format")

    def _call(self, method: str, *arguments: Any, **keywords: Any) -> Any:
        return self._worker.call(lambda: self._host.call(method, *arguments, **keywords))

    def _read(self, cypher: str, parameters: Parameters, timeout: float | None) -> list[Row]:
        if timeout is None:
            return list(self._host.call("read", cypher, dict(parameters)))
        return list(self._host.call("match", cypher, dict(parameters), timeout=timeout))

    def _explain(self, cypher: str) -> None:
        self._host.call("validate", cypher)

    def _write(self, statements: Sequence[Statement]) -> list[Row]:
        return list(self._host.call("write", *statements))

    def _unwrap(self, value: Any) -> Any:
        return value

    def _close(self) -> None:
        self._host.call("close")
        _idle.append(self._host)
