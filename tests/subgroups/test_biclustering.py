import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import consensus_score
from sklearn.utils.estimator_checks import check_estimator

from skbiomarker.subgroups import SVDBiclustering
from skbiomarker.subgroups._biclustering import _grow

ROWS, COLUMNS = np.zeros((4, 100), bool), np.zeros((4, 20), bool)
for k, (top, bottom, left, right) in enumerate(
    [(0, 10, 0, 8), (20, 35, 5, 14), (45, 65, 12, 17), (80, 90, 17, 20)]
):
    ROWS[k, top:bottom] = COLUMNS[k, left:right] = True
BLOCKS = ROWS.T @ COLUMNS


def recovery(X, truth=(ROWS, COLUMNS), **parameters):
    return consensus_score(SVDBiclustering(**parameters).fit(X).biclusters_, truth)


def test_exact_recovery():
    assert recovery(BLOCKS) == 1
    assert recovery(pd.DataFrame(BLOCKS).add_prefix("hit")) == 1
    assert recovery(BLOCKS * 3 + 5, threshold=6) == 1
    assert SVDBiclustering().fit(BLOCKS).get_shape(0) == (15, 9)


def test_recovery_with_flipped_cells():
    flips = np.random.default_rng(0).random((30, 100, 20)) < 0.02
    assert np.mean([recovery(BLOCKS ^ flipped) for flipped in flips]) >= 0.9


def test_blocks_of_equal_size_in_any_order():
    rng = np.random.default_rng(1)
    for _ in range(20):
        rows = rng.permutation(np.arange(40) % 5) == np.arange(4)[:, None]
        columns = rng.permutation(np.arange(20) % 5) == np.arange(4)[:, None]
        assert recovery(rows.T @ columns, (rows, columns)) == 1


def test_growth_equals_a_naive_loop():
    rng = np.random.default_rng(2)
    for ones in rng.random((20, 12, 9)) < 0.7:
        orders, rows, columns = (np.arange(12), np.arange(9)), [0, 1], [0, 1]
        for _ in range(21):
            rows += [
                i
                for i in orders[0]
                if i not in rows and ones[i, columns].mean() >= 0.75
            ][:1]
            columns += [
                j
                for j in orders[1]
                if j not in columns and ones[rows, j].mean() >= 0.75
            ][:1]
        grown = _grow(ones, *orders, 0.75)
        assert_array_equal(np.flatnonzero(grown[0]), sorted(rows))
        assert_array_equal(np.flatnonzero(grown[1]), sorted(columns))


@pytest.mark.parametrize(
    "X", [np.zeros((9, 5)), np.eye(9), np.ones((1, 5)), np.ones((9, 1))]
)
def test_no_block(X):
    model = SVDBiclustering().fit(X)
    assert (model.rows_.shape, model.columns_.shape) == ((0, len(X)), (0, X.shape[1]))


@pytest.mark.parametrize("name", ["n_components", "delta", "min_rows", "min_cols"])
def test_bad_parameters(name):
    with pytest.raises(ValueError, match=name):
        SVDBiclustering(**{name: -1}).fit(BLOCKS)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learn_checks():
    check_estimator(SVDBiclustering())
