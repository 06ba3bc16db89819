"""Column blocks on threads, and independent tasks on any joblib backend."""

from ._blocks import map_column_ranges
from ._tasks import progress_bar, run_tasks, spawn_seeds

__all__ = ["map_column_ranges", "progress_bar", "run_tasks", "spawn_seeds"]
