"""The class-stratified percentile bootstrap, many resamples at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from .._parallel import run_tasks, spawn_seeds
from .._typing import Floats
from .._validation import RandomState, warn
from ..exceptions import SampleSizeWarning
from ._result import Estimate

# Takes the controls and the cases, one resample a row; returns one quantity a row.
Statistic = Callable[[NDArray, NDArray], Floats]

_BATCH_CELLS = 2**18


@dataclass(frozen=True)
class Bootstrap:
    """The settings of a bootstrap."""

    n_resamples: int
    confidence_level: float
    random_state: RandomState
    n_jobs: int | None
    progress: bool

    def estimate(
        self, statistic: Statistic, controls: NDArray, cases: NDArray
    ) -> list[Estimate]:
        """Return each quantity of `statistic` with its standard error and interval."""
        observed = statistic(controls[None], cases[None])[:, 0]
        batch = max(1, _BATCH_CELLS // (len(controls) + len(cases)))
        starts = range(0, self.n_resamples, batch)
        sizes = [min(batch, self.n_resamples - start) for start in starts]
        batches = run_tasks(
            partial(_resample, statistic, controls, cases),
            list(zip(sizes, spawn_seeds(self.random_state, len(sizes)), strict=True)),
            n_jobs=self.n_jobs,
            description="Resampling",
            progress=self.progress,
        )
        resampled = np.hstack([np.empty((len(observed), 0)), *batches])
        n_failed = np.isnan(resampled[~np.isnan(observed)]).any(axis=0).sum()
        if n_failed > self.n_resamples * (1 - self.confidence_level) / 2:
            warn(
                f"{n_failed} of {self.n_resamples} resamples gave no fit or no "
                "cut-point and were left out, so the intervals may be too narrow. "
                "More samples with distinct, detected values are needed.",
                SampleSizeWarning,
            )
        return list(map(self._summarise, observed.tolist(), resampled))

    def _summarise(self, value: float, resampled: Floats) -> Estimate:
        resampled = resampled[~np.isnan(resampled)]
        if len(resampled) < 2 or np.isnan(value):
            return Estimate(value, np.nan, (np.nan, np.nan))
        tail = (1 - self.confidence_level) / 2
        low, high = np.quantile(resampled, [tail, 1 - tail]).tolist()
        unit = np.abs(resampled).max() or 1.0  # squares of the raw values may overflow
        return Estimate(
            value, float(unit * (resampled / unit).std(ddof=1)), (low, high)
        )


def _resample(
    statistic: Statistic, controls: NDArray, cases: NDArray, task: tuple[int, int]
) -> Floats:
    size, seed = task
    rng = np.random.default_rng(seed)
    return statistic(*(rng.choice(x, (size, len(x))) for x in (controls, cases)))
