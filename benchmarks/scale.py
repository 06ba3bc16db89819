"""Time and memory on the largest matrices: ``python -m benchmarks.scale``.

Needs 4 GB of disk, and about 12 GB of memory for the peers. Memory is the peak of what
Python and NumPy allocate beyond the input, in a run of its own.
"""

import tempfile
import time
import tracemalloc
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.stats import mannwhitneyu
from threadpoolctl import threadpool_limits

from skbiomarker.feature_selection import METHODS

from .speed.selectors import illico_call


def methylation(path: Path, rng: np.random.Generator) -> np.ndarray:
    """Write 1,000 x 850,000 values that share five factors, and map them."""
    X = np.lib.format.open_memmap(path, "w+", np.float32, (1000, 850_000))
    loadings = 0.4 * rng.standard_normal((5, X.shape[1]), np.float32)
    for row in X:
        row[:] = rng.standard_normal(5, np.float32) @ loadings
        row += rng.standard_normal(X.shape[1], np.float32)
    X.flush()
    return np.load(path, mmap_mode="r")


def single_cell(rng: np.random.Generator) -> sparse.csr_matrix:
    def counts(size: int) -> np.ndarray:
        return rng.geometric(0.5, size).astype(np.float32)

    part = partial(sparse.random, 1000, 20_000, 0.05, "csr", np.float32, rng, counts)
    return sparse.vstack([part() for _ in range(50)], "csr")


def report(name: str, call, dense_bytes: int) -> None:
    start = time.perf_counter()
    call()
    seconds = time.perf_counter() - start
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(
        f"| {name} | {seconds:.1f} | {peak / 1e6:.0f} | {peak / dense_bytes:.1%} |",
        flush=True,
    )


def screen(title: str, X, peers: dict) -> None:
    print(f"\n| {title} | Seconds | MB | Of the dense matrix |\n|---|---|---|---|")
    y, dense_bytes = np.arange(X.shape[0]) % 2 == 0, np.prod(X.shape) * 4
    for name in ("t", "pauc", "auc", "adaptive"):
        METHODS[name]().fit(X[:100, :100], y[:100])
        report(name, partial(METHODS[name]().fit, X, y), dense_bytes)
    for name, prepare in peers.items():
        prepare(X[:100, :100], y[:100])()
        report(name, prepare(X, y), dense_bytes)


def scipy_call(X, y):
    """SciPy takes no sparse input, so it gets 500 dense columns at a time."""
    columns = X.tocsc()
    blocks = range(0, X.shape[1], 500)

    def call() -> None:
        for start in blocks:
            block = columns[:, start : start + 500].toarray()
            mannwhitneyu(block[y], block[~y])

    return call


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(0)
    with threadpool_limits(1), tempfile.TemporaryDirectory() as folder:
        peers = {"illico": illico_call, "SciPy": scipy_call}
        screen("50,000 x 20,000 CSR, 5% filled", single_cell(rng), peers)
        X = methylation(Path(folder, "values.npy"), rng)
        screen("1,000 x 850,000 float32 memmap", X, {})
