"""Repeats, folds and permutations on joblib, with a progress bar."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from sklearn.utils.parallel import Parallel, delayed
from tqdm import tqdm

from .._validation import RandomState, make_rng

Task = TypeVar("Task")
Result = TypeVar("Result")


def spawn_seeds(random_state: RandomState, count: int) -> list[int]:
    """Draw one seed per task up front, so that results do not depend on the workers."""
    return make_rng(random_state).integers(2**32 - 1, size=count).tolist()


def run_tasks(
    work: Callable[[Task], Result],
    tasks: Sequence[Task],
    *,
    n_jobs: int | None,
    description: str,
    progress: bool = True,
) -> list[Result]:
    """Return ``[work(task) for task in tasks]``, computed on the active joblib backend.

    With `progress`, a bar appears on standard error once two seconds have passed.
    """
    results = Parallel(n_jobs=n_jobs, return_as="generator")(
        delayed(work)(task) for task in tasks
    )
    bar = tqdm(
        results, description, len(tasks), leave=False, delay=2, disable=not progress
    )
    return list(bar)
