"""One function over many items, on this machine's cores or on a Dask cluster."""

import gc
import operator
import pickle
import signal
import sys
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, as_completed
from contextlib import closing, contextmanager
from multiprocessing import current_process, resource_tracker
from numbers import Integral
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

lazy import loky

from latentry.errors import InputError, LatentryError

SCHEDULER_PATIENCE = 15  # seconds
WORKER_PATIENCE = 3600  # seconds in which a cluster that scales from zero gets through its queue
ORPHAN_PATIENCE = 30  # seconds after which an idle local worker exits, should its parent be killed

_work: Callable[[Any], Any]  # in a local worker


def spread[T, R](
    work: Callable[[T], R],
    items: Sequence[T],
    noun: str,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[str], None] | None = None,
) -> list[R]:
    """The results in the order of `items`. `work`, with any data in it, goes to a worker once."""
    if workers is not None:
        at_least("workers", workers, 1)
        if scheduler is not None:
            raise InputError("give workers or a scheduler, not both: a cluster has its own workers")
    finishing = (
        _locally(work, items, workers)
        if scheduler is None
        else _on_cluster(work, items, scheduler, progress)
    )
    results: dict[int, R] = {}
    with closing(finishing):
        for place, result in finishing:
            results[place] = result
            if progress:
                progress(f"{len(results):,} of {len(items):,} {noun}")
    return [results[place] for place in range(len(items))]


def at_least(name: str, value: int, least: int) -> int:
    if not isinstance(value, Integral) or value < least:
        raise InputError(f"{name} must be a whole number of {least} or more, not {value!r}")
    return int(value)


def _locally[T, R](
    work: Callable[[T], R], items: Sequence[T], workers: int | None
) -> Generator[tuple[int, R]]:
    """Loky starts fresh processes, which suit the embedded store, without rerunning the caller."""
    workers = min(workers or loky.cpu_count(), len(items))
    if workers == 1 or current_process().daemon:  # as in a Pool, where it may have no children
        yield from enumerate(map(work, items))
        return
    # Workers keep their stores in our folder, so that killing them leaves nothing behind.
    with TemporaryDirectory(prefix="latentry-") as folder, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="loky")  # it warns when it replaces a worker
        parcel = Path(folder, "work.pickle")
        with parcel.open("wb") as stream:
            pickle.dump(work, stream, pickle.HIGHEST_PROTOCOL)
        pool = loky.ProcessPoolExecutor(
            workers,
            timeout=ORPHAN_PATIENCE,
            initializer=_start_worker,
            initargs=(parcel,),
            env={"TMPDIR": folder, "OPENBLAS_NUM_THREADS": "1"},
        )
        try:
            with _children_ignoring_ctrl_c():
                places = {pool.submit(_do, item): place for place, item in enumerate(items)}
            for future in as_completed(places):
                yield places[future], future.result()
        except BrokenExecutor as error:
            raise LatentryError(
                "a worker died, perhaps out of memory: try fewer workers"
            ) from error
        finally:
            pool.shutdown(kill_workers=True)


@contextmanager
def _children_ignoring_ctrl_c() -> Iterator[None]:
    """Ctrl-C is the parent's to handle. A child inherits the mask, so even its start is covered."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # starting it later would lift the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker(parcel: Path) -> None:
    global _work
    gc.set_threshold(200_000)  # as in the command line
    with parcel.open("rb") as stream:
        _work = pickle.load(stream)


def _do(item: Any) -> Any:
    return _work(item)


def _on_cluster[T, R](
    work: Callable[[T], R],
    items: Sequence[T],
    scheduler: str,
    progress: Callable[[str], None] | None,
) -> Generator[tuple[int, R]]:
    try:
        import distributed
    except ImportError:
        raise InputError(
            'a scheduler needs Dask: run `pip install ".[dask]"` in latentry\'s source folder'
        ) from None
    dask: Any = distributed  # its functions lack annotations
    try:
        client = dask.Client(scheduler, timeout=SCHEDULER_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from error
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        # As a task, and not scattered, the data outlives the loss of a worker.
        shared = client.submit(pickle.loads, pickle.dumps(work), pure=False)
        futures = [client.submit(operator.call, shared, item, pure=False) for item in items]
        places = {future: place for place, future in enumerate(futures)}
        try:
            if progress and not client.nthreads():
                progress("waiting for a worker of the cluster")
            client.wait_for_workers(1, timeout=WORKER_PATIENCE)
            for future in dask.as_completed(futures, loop=client.loop):
                yield places[future], future.result()
        except ImportError as error:
            raise InputError(f"the cluster's workers need latentry installed: {error}") from error
        except TimeoutError as error:
            raise LatentryError(
                f"the cluster at {scheduler} has had no worker for an hour"
            ) from error
        except (OSError, CancelledError, dask.KilledWorker) as error:
            raise LatentryError(f"the cluster at {scheduler} failed: {error}") from error
