"""What holds for every method: the result depends on the data and nothing else."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from skbiomarker.stats import Scores

from .reference import RANK_TESTS, T_TESTS, TESTS, assert_same_scores

every_test = pytest.mark.parametrize("test", TESTS.values(), ids=TESTS)
RNG = np.random.default_rng(0)
N = 75
Y = RNG.random(N) < 0.4
DESIGNS = {
    "plain": {},
    "strata": {"strata": RNG.integers(3, size=N)},
    "covariates": {"covariates": np.c_[RNG.normal(size=N) + Y, RNG.random(N) < 0.5]},
}
every_design = pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)


def mixed_columns(missing=True):
    """Whole numbers that float32 holds: untied, tied, mostly zero, constant, holed."""
    rng = np.random.default_rng(1)
    shape, shift = (N, 6), Y[:, None] * np.linspace(-1, 1.5, 6)
    X = np.hstack(
        [
            1e5 * (rng.normal(size=shape) + shift),
            3 * (rng.normal(size=shape) + shift),
            rng.poisson(0.3 * np.exp(shift)),
            rng.normal(0, 50, shape) * (rng.random(shape) < 0.4),
            np.tile([0, 7], (N, 1)),
        ]
    ).round()
    if missing:
        X[:, ::2][rng.random((N, 13)) < 0.15] = np.nan
    return X


def read_only(X):
    X = X.copy()
    X.flags.writeable = False
    return X


def split_entries(X):
    """A CSR matrix with explicit zeros and every value stored as two halves."""
    n, m = X.shape
    indices, indptr = np.tile(np.arange(m), 2 * n), 2 * m * np.arange(n + 1)
    return sparse.csr_array((np.tile(X / 2, 2).ravel(), indices, indptr), X.shape)


def column_by_column(X):
    """A frame stored as read_csv stores it."""
    return pd.DataFrame(dict(enumerate(X.T.copy())), copy=False)


CONTAINERS = [
    lambda X: X.astype(np.float32),
    lambda X: X.astype(">f8"),
    lambda X: X.astype(object),
    lambda X: X.tolist(),
    lambda X: np.repeat(X[::-1], 2, axis=1)[::-1, ::2],
    lambda X: np.ma.masked_equal(np.nan_to_num(X, nan=0.5), 0.5),
    np.asfortranarray,
    read_only,
    sparse.csr_matrix,
    sparse.csr_array,
    sparse.csc_array,
    sparse.coo_array,
    sparse.lil_matrix,
    split_entries,
    pd.DataFrame,
    lambda X: pd.DataFrame(X).iloc[:, ::-1].copy().iloc[:, ::-1],
    column_by_column,
    lambda X: column_by_column(X).astype({0: "float32", 1: "int32"}),
    lambda X: pd.DataFrame(X).astype("Float64"),
    lambda X: pd.DataFrame(X).convert_dtypes(),
    lambda X: pd.DataFrame(X).astype({0: "float32", 1: "int32", 2: "Int64"}),
    lambda X: pd.DataFrame(X).astype(pd.SparseDtype(float, 0)),
    pl.DataFrame,
    lambda X: pl.DataFrame(X).fill_nan(None).cast(pl.Int64),
]


@every_test
def test_every_container_gives_the_same_result(test, tmp_path):
    X = mixed_columns()
    np.save(tmp_path / "X.npy", X)
    expected = test(X, Y, alternative="two-sided")
    mapped = np.load(tmp_path / "X.npy", mmap_mode="r")
    for held in [mapped, *(container(X) for container in CONTAINERS)]:
        assert_same_scores(test(held, Y, alternative="two-sided"), expected)
    assert_array_equal(X, mixed_columns())


@every_test
@pytest.mark.parametrize("dtype", [np.int64, np.int8, np.uint8, np.float16, bool])
def test_every_dtype_gives_the_same_result(test, dtype):
    X = (mixed_columns(missing=False) % 128).astype(dtype)
    expected = test(X.astype(float), Y, alternative="less")
    assert_same_scores(test(X, Y, alternative="less"), expected)
    if dtype != np.float16:
        assert_same_scores(test(sparse.csr_array(X), Y, alternative="less"), expected)


@every_test
@pytest.mark.parametrize("design", ["strata", "covariates"])
def test_sparse_input_with_confounders(test, design):
    X, options = mixed_columns(), DESIGNS[design]
    assert_same_scores(test(sparse.csc_array(X), Y, **options), test(X, Y, **options))


def test_sparse_input_is_not_tidied_in_place():
    X = split_entries(mixed_columns()).tocsc()
    before = X.data.copy()
    TESTS["t"](X, Y)
    assert_array_equal(X.data, before)


@every_test
@every_design
def test_row_order_changes_nothing(test, design):
    X, order = mixed_columns(), np.random.default_rng(2).permutation(N)
    shuffled = {name: values[order] for name, values in design.items()}
    assert_same_scores(test(X[order], Y[order], **shuffled), test(X, Y, **design))


@pytest.mark.parametrize("name", [name for name in TESTS if name != "moderated-t"])
@every_design
def test_other_features_change_nothing(name, design):
    X = mixed_columns()
    alone = np.hstack([TESTS[name](column[:, None], Y, **design) for column in X.T])
    assert_allclose(alone, TESTS[name](X, Y, **design), rtol=1e-9)


@every_test
@every_design
def test_threads_change_nothing(test, design):
    X = np.tile(mixed_columns()[:, [0, 1, 3, 5, 13]], 200)
    assert_array_equal(test(X, Y, n_jobs=3, **design), test(X, Y, **design))


@every_test
@every_design
def test_alternatives(test, design):
    X = mixed_columns()
    greater, less, both = (
        test(X, Y, alternative=side, **design)
        for side in ("greater", "less", "two-sided")
    )
    assert_allclose(less, test(-X, Y, **design), rtol=1e-9, atol=1e-14)
    assert_array_equal(less.effect, greater.effect)
    smaller = np.minimum(greater.pvalue, less.pvalue)
    assert_allclose(both.pvalue, np.minimum(2 * smaller, 1))
    side = np.where(greater.pvalue < less.pvalue, greater.statistic, less.statistic)
    differ = ~np.isclose(greater.pvalue, less.pvalue)
    assert_allclose(both.statistic[differ], side[differ])


@pytest.mark.parametrize("name", RANK_TESTS)
@pytest.mark.parametrize("design", ["plain", "strata"])
def test_rank_tests_ignore_an_increasing_transform(name, design):
    X, test, options = mixed_columns(), RANK_TESTS[name], DESIGNS[design]
    for moved in np.arcsinh(X), X**3 * 1e200, X * 1e-300, X + 1e15:
        assert_allclose(test(moved, Y, **options), test(X, Y, **options), rtol=1e-12)


@pytest.mark.parametrize("name", T_TESTS)
@every_design
def test_t_tests_ignore_shift_and_scale(name, design):
    X, test = mixed_columns(), T_TESTS[name]
    for moved in X + 1e12, X * 1e-170, X * 1e170:
        assert_allclose(test(moved, Y, **design), test(X, Y, **design), rtol=1e-6)


@every_test
def test_missing_values_are_left_out_per_feature(test):
    for column in mixed_columns()[:, :-2:2].T:
        seen = ~np.isnan(column)
        scores = test(column[:, None], Y)
        assert isinstance(scores, Scores)
        assert_same_scores(scores, test(column[seen, None], Y[seen]))


@pytest.mark.parametrize("name", ["t", "auc", "pauc"])
@pytest.mark.parametrize(
    "container", [np.float32, pd.DataFrame, column_by_column, sparse.csr_array]
)
def test_the_matrix_is_never_copied_whole(name, container):
    rng, y = np.random.default_rng(3), np.arange(500) % 2
    X = rng.random((500, 4000))
    X = container(X * (X < 0.01) if container is sparse.csr_array else X)
    TESTS[name](X, y)  # so that compilation is not counted
    tracemalloc.start()
    TESTS[name](X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 500 * 4000 * 8 / 3
