"""A thread for a database's calls, so that Ctrl-C and time limits need not wait for one to end."""

from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

T = TypeVar("T")


class Worker:
    """Unlike a ThreadPoolExecutor, it does not keep the process alive for an abandoned call."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        Thread(target=self._serve, name="latentry-store", daemon=True).start()
        self._latest: Future[Any] | None = None

    def call(self, job: Callable[[], T], timeout: float | None = None) -> T:
        return self._submit(job).result(timeout)

    def stop(self, last_job: Callable[[], None]) -> None:
        """Waits for the last job, unless it is stuck behind an abandoned call."""
        try:
            if self._latest:
                self._latest.exception(timeout=0.5)
        except TimeoutError:
            self._submit(last_job)
        else:
            self.call(last_job)
        finally:
            self._jobs.put(None)

    def _submit(self, job: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        self._jobs.put((job, future))
        self._latest = future
        return future

    def _serve(self) -> None:
        for job, future in iter(self._jobs.get, None):
            try:
                future.set_result(job())
            except Exception as error:
                future.set_exception(error)
