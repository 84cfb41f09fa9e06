"""The fresh process that holds the embedded store for a forked one."""

import os
import signal
import sys
import time
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from threading import Thread
from typing import Any

from latentry.store.connect import open_store


def _serve(pipe: Connection) -> None:
    with ExitStack() as held, suppress(EOFError, OSError):
        while True:
            method, arguments, keywords = pipe.recv()
            answer: Any = None
            try:
                if method == "open":
                    working_folder, folder, create = arguments
                    os.chdir(working_folder or "/")
                    store = held.enter_context(open_store(folder, create=create))
                    answer = store.name
                elif method == "close":
                    held.close()
                else:
                    answer = getattr(store, method)(*arguments, **keywords)
            except Exception as error:
                answer = error
            pipe.send(answer)


def _end_with(parent: int) -> None:
    """In the middle of a long query, nothing would notice that the pipe has closed."""
    while os.getppid() == parent:
        time.sleep(1)
    time.sleep(1)  # in which an idle host closes its store
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    Thread(target=_end_with, args=[int(sys.argv[2])], daemon=True).start()
    _serve(Connection(int(sys.argv[1])))
