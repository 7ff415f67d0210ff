"""Run independent tasks in parallel on threads, processes or a Dask cluster."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import psutil
from joblib import Parallel, cpu_count, delayed
from joblib.externals.loky import ProcessPoolExecutor
from threadpoolctl import threadpool_limits

from geolect.errors import InputError
from geolect.runtime.progress import track_progress

Result = TypeVar("Result")

_MAX_THREADS = 8  # each task allocates separate working memory
# Stop allocators from releasing each batch's buffers to the OS, which causes page faults in the
# next batch.
_ALLOCATOR_ENVIRONMENT = dict.fromkeys(
    ["MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"], str(2**28)
)
_ALLOCATOR_ENVIRONMENT["ARROW_DEFAULT_MEMORY_POOL"] = "system"
_CONNECT_TIMEOUT_SECONDS = 10
_WORKER_TIMEOUT_SECONDS = 600  # a job scheduler can be slow to start the first worker


def map_parallel(
    function: Callable[[Any], Result],
    items: Iterable[Any],
    label: str,
    *,
    needs_processes: bool = False,
    is_large: bool = False,
    scheduler: str | None = None,
) -> list[Result]:
    """Return `function(item)` for each of `items`, in order, with a progress bar.

    The default thread pool suits NumPy and Numba code, which releases the GIL. If `is_large`, tasks
    are memory-intensive and run sequentially. If `scheduler` is a Dask address, its workers run the
    tasks, and the tasks of a failed worker are rescheduled.
    """
    items = list(items)
    if scheduler and items:
        return _map_on_cluster(function, items, label, scheduler)
    executor: Executor = (
        ProcessPoolExecutor(
            min(cpu_count(), len(items)),
            initializer=exit_with_parent,
            initargs=[os.getpid()],
            env=_ALLOCATOR_ENVIRONMENT,
        )
        if needs_processes and len(items) > 1
        else ThreadPoolExecutor(1 if is_large else get_worker_count(None))
    )
    with executor:
        return list(track_progress(executor.map(function, items), label, total=len(items)))


def iter_parallel(function: Callable[[Any], Result], items: Iterable[Any]) -> Iterator[Result]:
    """Yield `function(item)` lazily on two threads, keeping only a few items in memory."""
    runner = Parallel(2, "threading", return_as="generator", pre_dispatch=2, batch_size=1)
    return iter(runner(map(delayed(function), items)))


def get_worker_count(scheduler: str | None) -> int:
    """Return the number of tasks to run concurrently.

    A Dask cluster can scale up, so a `scheduler` gets the maximum.
    """
    return _MAX_THREADS if scheduler else min(cpu_count(), _MAX_THREADS)


def exit_with_parent(parent_pid: int) -> None:
    """Terminate this process when process `parent_pid` exits or is killed."""

    def watch_parent() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent_pid)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.1)
        os._exit(1)

    threading.Thread(target=watch_parent, daemon=True).start()


def _run_single_threaded(function: Callable[[Any], Result], item: Any) -> Result:
    """Call `function(item)` with one BLAS thread, as in the dbt process.

    Floating-point sums would otherwise depend on the machine.
    """
    with threadpool_limits(1):
        return function(item)


def _map_on_cluster(
    function: Callable[[Any], Result], items: list[Any], label: str, scheduler: str
) -> list[Result]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "The setting scheduler needs Dask: pip install 'dask[distributed]'."
        ) from None
    try:
        client = Client(scheduler, timeout=_CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {scheduler}.") from None
    with client:
        if not client.nthreads():
            print(f"Waiting up to ten minutes for a worker at {scheduler}.", file=sys.stderr)
        try:
            client.wait_for_workers(1, timeout=_WORKER_TIMEOUT_SECONDS)
        except TimeoutError:
            raise InputError(f"The Dask scheduler at {scheduler} has no workers.") from None
        task_name = label.replace(" ", "_")  # shown in the Dask dashboard
        futures = client.map(
            partial(_run_single_threaded, function), items, key=task_name, pure=False
        )
        return [future.result() for future in track_progress(futures, label)]
