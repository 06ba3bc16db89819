"""The screen, its report and the responders; whole commands are in ``cli``."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryDirectory

from benchmarks.timing import Timing, best_time
from skbiomarker import AdaptiveSelector, screen
from skbiomarker.datasets import make_screening_data
from skbiomarker.subgroups import find_responders


def _first_demo() -> float:
    """Time the demo in a new process with no compiled kernel to load."""
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "skbiomarker", "demo", "--out", folder]
        environment = os.environ | {"NUMBA_CACHE_DIR": folder}
        start = time.perf_counter()
        subprocess.run(command, env=environment, check=True, capture_output=True)
        return time.perf_counter() - start


def run() -> Iterator[Timing]:
    yield Timing("first demo, compiling", _first_demo(), "the target", 30, 1)
    for n_cases, n_features in ((60, 500), (100, 20_000)):
        study = make_screening_data(n_cases, n_features=n_features, random_state=0)
        X, y, size = study.data, study.target, f"{2 * n_cases} x {n_features:,}"
        fit = best_time(partial(AdaptiveSelector().fit, X, y))
        yield Timing(
            f"screen, {size}", best_time(partial(screen, X, y)), "its selector", fit
        )
        yield Timing(f"to_html, {size}", best_time(screen(X, y).to_html))
        responders = partial(find_responders, X, y, study.support)
        yield Timing(f"find_responders, {size}", best_time(responders))
