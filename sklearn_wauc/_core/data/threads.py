"""Threads over row blocks. On tall, narrow data they beat BLAS's own threads."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from functools import cache, partial
from typing import Any, TypeVar

import numpy as np
from joblib import cpu_count
from threadpoolctl import ThreadpoolController

Task = TypeVar("Task")
Result = TypeVar("Result")


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


@cache
def _openmp() -> Any:
    return ThreadpoolController().select(user_api="openmp")


def _blas_threads() -> int:
    return max((pool["num_threads"] for pool in _blas().info()), default=1)


class _SerialBlas:
    """Holds BLAS to one thread.

    The limit is process-wide, and only the thread that set it may lift it. So the
    first user does both, and nested or concurrent users leave it alone.
    """

    def __init__(self) -> None:
        self._held = threading.Lock()
        self._allowed = 1

    def allowed_threads(self) -> int:
        """The threads that BLAS may use when it is not being held."""
        return self._allowed if self._held.locked() else _blas_threads()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with ExitStack() as stack:
            if self._held.acquire(blocking=False):
                stack.callback(self._held.release)
                self._allowed = _blas_threads()
                stack.enter_context(_blas().limit(limits=1))
            yield


serial_blas = _SerialBlas()


_FIRST_PROCESS = os.getpid()


def openmp_count(n_jobs: int | None) -> int:
    """In a forked child, OpenMP would wait forever for its parent's threads."""
    return thread_count(n_jobs) if os.getpid() == _FIRST_PROCESS else 1


@contextmanager
def openmp_threads(n_jobs: int | None) -> Iterator[None]:
    """Hold this thread's OpenMP code to ``n_jobs`` threads."""
    with _openmp().limit(limits=openmp_count(n_jobs)):
        yield


def thread_count(n_jobs: int | None) -> int:
    """Threads to use. ``None`` follows BLAS, so that outer limits are respected."""
    if n_jobs is None:
        return serial_blas.allowed_threads()
    # Not joblib's effective_n_jobs, which under Dask counts the cluster's cores.
    return n_jobs if n_jobs > 0 else max(cpu_count() + 1 + n_jobs, 1)


def run_tasks(
    work: Callable[[Task], Result],
    tasks: Sequence[Task],
    n_jobs: int | None,
    merge: Callable[[Result, Result], Result] = lambda first, _: first,
) -> Result:
    """Run ``work`` on every task and merge in order, so threads change no result."""
    if len(tasks) == 1:
        return work(tasks[0])
    n_threads = thread_count(n_jobs)
    errors, context = np.geterr(), copy_context()

    def guarded(task: Task) -> Result:
        with np.errstate(**errors):
            return work(task)

    # Not joblib.Parallel: it polls every 10 ms, longer than a solver's step.
    # OpenMP's limits, which some builds of BLAS obey, hold for one thread only.
    serial = partial(_openmp().limit, limits=1)
    with (
        serial(),
        serial_blas(),
        ThreadPoolExecutor(n_threads, initializer=serial) as pool,
    ):
        # A new thread inherits neither NumPy's settings nor the context's.
        results = pool.map(lambda task: context.copy().run(guarded, task), tasks)
        total = next(results)
        for result in results:
            total = merge(total, result)
    return total
