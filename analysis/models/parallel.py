"""Independent tasks on every core, with results that do not depend on how many there are."""

import os
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config
from threadpoolctl import threadpool_limits

from analysis.processes import end_with_parent
from analysis.progress import track

MOST_JOBS = 8  # by default, since each may hold a kernel matrix of a few hundred megabytes

Result = TypeVar("Result")


def run_all(
    function: Callable[..., Result],
    tasks: Sequence[Sequence[Any]],
    description: str,
    *,
    jobs: int | None = None,
    threads: bool = False,
) -> list[Result]:
    """Call `function` with each task's arguments, showing progress. `threads` suits work that is all in big arrays.

    >>> run_all(pow, [(2, 3), (3, 2)], "Raising", threads=True)
    [8, 9]
    """
    jobs = max(1, min(jobs or min(cpu_count(), MOST_JOBS), len(tasks)))
    if threads:
        backend = parallel_config("threading")
    else:
        backend = parallel_config("loky", inner_max_num_threads=1, initializer=end_with_parent, initargs=(os.getpid(),))
    with backend, threadpool_limits(1):
        results = Parallel(jobs, return_as="generator")(delayed(function)(*task) for task in tasks)
        return list(track(results, description, total=len(tasks)))
