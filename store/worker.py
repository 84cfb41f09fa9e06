"""A thread for a database's calls, so that Ctrl-C and time limits need not wait for one to end."""

from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Thread
from typing import Any


class Worker:
    """Unlike a ThreadPoolExecutor, it does not keep the process alive for an abandoned call."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        Thread(target=self._serve, name="latentry-store", daemon=True).start()

    def call[T](self, job: Callable[[], T], timeout: float | None = None) -> T:
        return self.submit(job).result(timeout)

    def stop(self, last_job: Callable[[], None]) -> None:
        """Waits for the last job, unless it is stuck behind an abandoned call."""
        try:
            self.call(lambda: None, timeout=0.5)
        except TimeoutError:
            self.submit(last_job)
        else:
            self.call(last_job)
        finally:
            self._jobs.put(None)

    def submit[T](self, job: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        self._jobs.put((job, future))
        return future

    def _serve(self) -> None:
        for job, future in iter(self._jobs.get, None):
            try:
                if future.set_running_or_notify_cancel():
                    future.set_result(job())
            except Exception as error:
                future.set_exception(error)
