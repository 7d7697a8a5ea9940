"""Many independent jobs on one shared input: in this process, on all cores, or on a Dask cluster."""

import pickle
import time
import uuid
from collections.abc import Callable, Iterable
from concurrent.futures import BrokenExecutor
from functools import partial
from typing import Any, TypeVar

import joblib
from threadpoolctl import threadpool_limits

from graphval.base.errors import GraphvalError, InputError
from graphval.base.progress import stage

S = TypeVar("S")
T = TypeVar("T")
R = TypeVar("R")
Advance = Callable[[float], None]

_WORTH_PROCESSES_SECONDS = 5.0  # each new process spends about two of these importing
_BATCHES_PER_PROCESS = 16
_CLUSTER_BATCHES = 1000
_CONNECT_SECONDS = 10.0
_NO_WORKER_SECONDS = 60.0


def map_jobs(
    function: Callable[[S, T], R],
    shared: S,
    items: Iterable[T],
    *,
    description: str,
    scheduler: str | None = None,
    workers: int | None = None,
) -> list[R]:
    """`[function(shared, item) for item in items]`, on up to `workers` local cores or on the cluster at `scheduler`.

    A job may run twice, so it must depend on its arguments alone and change neither.
    """
    if workers is not None and workers < 1:
        raise InputError(f"workers is {workers}. Give 1 or more, or leave it out to use every core.")
    job, pending = partial(function, shared), list(items)
    with stage(description, len(pending)) as advance:
        if scheduler is not None:
            return _on_cluster(job, pending, scheduler, advance)
        processes = workers or joblib.cpu_count()
        results = _here(job, pending, advance, until_slow=processes > 1)
        return results + _on_cores(job, pending[len(results) :], processes, advance)


def _here(job: Callable[[T], R], items: list[T], advance: Advance, until_slow: bool) -> list[R]:
    """The results of all the items, or of the first few if those show that the rest would repay new processes."""
    results: list[R] = []
    previous = 0.0
    with threadpool_limits(1):
        for item in items:
            started = time.monotonic()
            results.append(job(item))
            advance(1)
            seconds, left = time.monotonic() - started, len(items) - len(results)
            # The first job also pays for imports and compiling, so alone it counts only if it is very slow.
            expected = max(seconds, min(seconds, previous) * left)
            if until_slow and left > 1 and expected >= _WORTH_PROCESSES_SECONDS:
                break
            previous = seconds
    return results


def _on_cores(job: Callable[[T], R], items: list[T], processes: int, advance: Advance) -> list[R]:
    if not items:
        return []
    results: list[R] = []
    batches = _batches(items, processes * _BATCHES_PER_PROCESS)
    parallel = joblib.Parallel(processes, return_as="generator", batch_size=1, mmap_mode="c")
    try:
        for finished in parallel(joblib.delayed(_run)(job, batch) for batch in batches):
            results += finished
            advance(len(finished))
    except BrokenExecutor as error:
        raise GraphvalError(
            f"One of {processes} worker processes died, most likely for lack of memory. Use fewer: set "
            "LOKY_MAX_CPU_COUNT=1, or workers=1 in the library."
        ) from error
    return results


def _on_cluster(job: Callable[[T], R], items: list[T], address: str, advance: Advance) -> list[R]:
    try:
        import distributed
    except ImportError as error:
        raise InputError("--scheduler needs Dask. Install it with: pip install 'graphval[dask]'") from error
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at `{address}`. Check that it is running and that --scheduler gives its "
            "address, such as tcp://HOST:8786; or leave the option out to use this machine's cores."
        ) from error

    # The scheduler hands a plugin once to every worker, even to one that joins later or replaces a dead one.
    # Scattered data would die with the workers that hold it. The job stays pickled until a task opens it, because
    # Dask keeps quiet about a plugin that a worker cannot import.
    class Carrier(distributed.WorkerPlugin):  # type: ignore[misc]
        def __init__(self, pickled: bytes) -> None:
            self.job = pickled

    name = f"graphval-{uuid.uuid4().hex}"
    with client:
        try:
            client.register_plugin(Carrier(distributed.protocol.pickle.dumps(job)), name=name)
            batches = [partial(_run_on_worker, name, batch) for batch in _batches(items, _CLUSTER_BATCHES)]
            return _gather(client, [client.submit(batch, pure=False) for batch in batches], len(items), advance)
        except ImportError as error:
            raise InputError(
                f"The Dask workers cannot import `{error.name}`. Install graphval, and any classifier of your own, "
                "on every worker."
            ) from error
        except distributed.KilledWorker as error:
            raise GraphvalError(
                "The same job killed several Dask workers in turn. Give the workers more memory, or see their logs."
            ) from error
        finally:
            if client.status == "running":
                client.unregister_worker_plugin(name)


def _gather(client: Any, futures: list[Any], total: int, advance: Advance) -> list[Any]:
    """The futures' results, joined in order. Dask itself would wait for ever on a cluster with no workers."""
    results: dict[Any, list[Any]] = {}
    staffed = time.monotonic()
    while waiting := [future for future in futures if future not in results]:
        done = [future for future in waiting if future.done()]
        for future, finished in zip(done, client.gather(done), strict=True):
            results[future] = finished
            advance(len(finished))
        if done or client.nthreads():
            staffed = time.monotonic()
        elif time.monotonic() - staffed > _NO_WORKER_SECONDS:
            raise GraphvalError(
                f"The Dask cluster has had no worker for {_NO_WORKER_SECONDS:.0f} s, with "
                f"{sum(map(len, results.values())):,} of {total:,} jobs done. Start one with `dask worker ADDRESS`."
            )
        time.sleep(0.05)
    return [result for future in futures for result in results[future]]


def _run_on_worker(name: str, items: list[Any]) -> list[Any]:
    import distributed

    carrier = distributed.get_worker().plugins[name]
    if isinstance(job := carrier.job, bytes):
        job = carrier.job = pickle.loads(job)
    return _run(job, items)


def _run(job: Callable[[T], R], items: list[T]) -> list[R]:
    # BLAS rounds differently on different numbers of threads, so a job gets one wherever it runs.
    with threadpool_limits(1):
        return [job(item) for item in items]


def _batches(items: list[T], most: int) -> list[list[T]]:
    size = 1 + len(items) // most
    return [items[start : start + size] for start in range(0, len(items), size)]
