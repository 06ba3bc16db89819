"""Repeats, folds and permutations on joblib, with a progress bar."""

import warnings
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack
from functools import partial
from typing import TypeVar

from joblib import effective_n_jobs, parallel_config
from sklearn.utils.parallel import Parallel, delayed
from tqdm import tqdm

from .._validation import RandomState, make_rng

Task = TypeVar("Task")
Result = TypeVar("Result")


def spawn_seeds(random_state: RandomState, count: int) -> list[int]:
    """Draw one seed per task up front, so that results do not depend on the workers."""
    return make_rng(random_state).integers(2**32 - 1, size=count).tolist()


def progress_bar(description: str, total: int | None, progress: bool) -> tqdm:
    """Return a bar that appears on standard error once two seconds have passed."""
    return tqdm(None, description, total, leave=False, delay=2, disable=not progress)


def _run_on_worker(work: Callable[[Task], Result], task: Task) -> Result:
    # On Dask, joblib calls inside a task would go back to the cluster by default.
    with parallel_config(backend="threading", n_jobs=1):
        return work(task)


def run_tasks(
    work: Callable[[Task], Result],
    tasks: Sequence[Task],
    *,
    n_jobs: int | None,
    description: str,
    progress: bool | tqdm = True,
) -> list[Result]:
    """Return ``[work(task) for task in tasks]``, computed on the active joblib backend.

    A search that makes many such calls passes its own `progress_bar` as `progress`.
    """
    try:
        parallel = Parallel(n_jobs=n_jobs, return_as="generator")
    except ValueError:  # the multiprocessing backend hands over all results at the end
        parallel = Parallel(n_jobs=n_jobs)
    with ExitStack() as cleanup:
        if effective_n_jobs(n_jobs) > 1:
            work = partial(_run_on_worker, work)
            # Threads that each restore the warning filters can leave another's behind.
            cleanup.enter_context(warnings.catch_warnings())
        # Each call carries its own data. An argument would be stored on one Dask
        # worker, and could not be had again if that worker were lost.
        results = parallel(delayed(partial(work, task))() for task in tasks)
        if isinstance(results, Generator):
            # Otherwise a Ctrl-C that lands outside joblib leaves the workers running.
            cleanup.callback(results.close)
        if not isinstance(progress, tqdm):
            progress = progress_bar(description, len(tasks), progress)
            cleanup.enter_context(progress)
        collected = []
        for result in results:
            collected.append(result)
            progress.update()
        return collected
