"""Starts ArcadeDB's native runtime, once in a process, so that it is silent and exits cleanly."""

import atexit
import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Lock

import arcadedb

_LOG_FOLDER = "ARCADEDB_LOG_DIR"
_OPTIONS = "ARCADEDB_NATIVE_ISOLATE_ARGS"
_LARGEST_RESERVATION = 32 << 30
_YOUNG_HEAP = "-Xmn256m"  # left to itself, it spends a fifth of a small run collecting garbage
_M_ARENA_MAX = -8
_STARTING = Lock()

_owner: int | None = None  # the process that started it


def is_inherited() -> bool:
    """Whether this process was forked from one that had started it. It cannot be used then."""
    return _owner not in (None, os.getpid())


def start_runtime() -> None:
    global _owner
    _owner = os.getpid()
    with _STARTING:
        _start()


@cache
def _start() -> None:
    with suppress(ImportError, AttributeError):
        _detach_threads_with_care()
    os.environ.setdefault("ARCADEDB_LOG_CONSOLE", "0")
    with _environment(_OPTIONS, _fitted_address_space() or _YOUNG_HEAP):
        if _LOG_FOLDER in os.environ:
            arcadedb.database_exists(os.environ[_LOG_FOLDER])
        else:
            _start_without_a_log()


@contextmanager
def _environment(name: str, default: str) -> Iterator[None]:
    """Only for the start, as it need not suit the processes that this one starts."""
    given = name in os.environ
    os.environ.setdefault(name, default)
    try:
        yield
    finally:
        if not given:
            del os.environ[name]


def _fitted_address_space() -> str | None:
    """The runtime reserves 32 GB of addresses, and so would not start under `ulimit -v`."""
    if sys.platform == "linux":
        import resource

        limit, _ = resource.getrlimit(resource.RLIMIT_AS)
        if limit != resource.RLIM_INFINITY:
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)  # or each thread reserves 64 MB more
            used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
            share = min((limit - used) // 3, _LARGEST_RESERVATION)
            return f"-XX:ReservedAddressSpaceSize={share >> 20}m"
    return None


def _start_without_a_log() -> None:
    """The binding has no switch for this: it always writes settings that log to a file."""
    with TemporaryDirectory(prefix="latentry-") as scratch:
        with _environment(_LOG_FOLDER, scratch):
            arcadedb.database_exists(scratch)
        for settings in Path(scratch).glob("*.properties"):
            settings.write_text("handlers = java.util.logging.ConsoleHandler\n.level = OFF\n")
        # The settings are read when something is first logged, as building an index is.
        database = arcadedb.create_database(str(Path(scratch, "graph")))
        database.command(
            "sqlscript",
            "CREATE DOCUMENT TYPE A; CREATE PROPERTY A.a STRING; CREATE INDEX ON A (a) UNIQUE",
        )
        database.drop()


def _detach_threads_with_care() -> None:
    """The binding detaches each thread that Python forgets. That aborts a forked child, and an
    exit while the thread is in a query. These names are private, so a later release may lack them.
    """
    from arcadedb._native.lib import _Thread

    detach, exiting, owner, process = _Thread.__del__, Event(), os.getpid(), os.getpid
    atexit.register(exiting.set)

    def careful(thread: object) -> None:
        if process() == owner and not exiting.is_set():
            detach(thread)

    _Thread.__del__ = careful
