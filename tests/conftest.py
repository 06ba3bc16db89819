import os
from functools import cache
from pathlib import Path

import matplotlib
import pandas as pd
import pytest
import scipy.linalg  # noqa: F401  (loads its BLAS, for the limit below)
from hypothesis import settings
from threadpoolctl import threadpool_limits

matplotlib.use("Agg")
threadpool_limits(1)  # the test processes already fill the cores
settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, max_examples=50
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data_dir():
    """The folder of real data sets, which are not part of the project."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        stop = (
            pytest.fail if os.environ.get("SKBIOMARKER_REQUIRE_DATA") else pytest.skip
        )
        stop("the real data sets are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def real_data(data_dir):
    """Read a real data set by name, as a frame indexed by sample."""

    @cache
    def read(name):
        return pd.read_csv(data_dir / f"{name}.csv.gz", index_col="sample")

    return lambda name: read(name).copy()
