"""Starts ArcadeDB's native runtime, once in a process, so that it is silent and exits cleanly."""

import atexit
import os
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

import arcadedb
from arcadedb._native import lib

_LOG_FOLDER = "ARCADEDB_LOG_DIR"
_STARTING = Lock()


def start_runtime() -> None:
    with _STARTING:
        _start()


@cache
def _start() -> None:
    atexit.register(_leave_threads_attached)
    os.environ.setdefault("ARCADEDB_LOG_CONSOLE", "0")
    if _LOG_FOLDER not in os.environ:
        _start_without_a_log()


def _start_without_a_log() -> None:
    """The binding has no switch for this: it always writes settings that log to a file."""
    with TemporaryDirectory(prefix="latentry-") as scratch:
        os.environ[_LOG_FOLDER] = scratch
        try:
            arcadedb.database_exists(scratch)
        finally:
            del os.environ[_LOG_FOLDER]
        for settings in Path(scratch).glob("*.properties"):
            settings.write_text("handlers = java.util.logging.ConsoleHandler\n.level = OFF\n")
        # The settings are read when something is first logged, as building an index is.
        database = arcadedb.create_database(str(Path(scratch, "graph")))
        database.command(
            "sqlscript",
            "CREATE DOCUMENT TYPE A; CREATE PROPERTY A.a STRING; CREATE INDEX ON A (a) UNIQUE",
        )
        database.drop()


def _leave_threads_attached() -> None:
    """At exit, the binding would detach a thread that is still in a query, which aborts Python."""
    lib._Thread.__del__ = lambda _: None
