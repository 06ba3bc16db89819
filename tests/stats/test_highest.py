import numpy as np
import pytest
from scipy import sparse

from skbiomarker.stats import pauc_test, sensitivity_test

from .reference import SHAPES, assert_same_scores


@pytest.mark.parametrize("test", [pauc_test, sensitivity_test])
@pytest.mark.parametrize("alternative", ["greater", "less"])
def test_sorting_only_the_top_changes_nothing(test, alternative):
    rng = np.random.default_rng(0)
    y = np.arange(220) < 90
    columns = [shape(220, rng) for shape in SHAPES.values() for _ in range(20)]
    X = np.transpose(columns) + np.outer(y, rng.choice([0, 0, 1, -1, 3], len(columns)))
    X = np.c_[X, np.exp(3 * X[:, :20]), 1 + 1e-12 * X[:, :20], np.ones(220)]
    sorted_whole = test(sparse.csc_array(X), y, alternative=alternative)
    assert_same_scores(test(X, y, alternative=alternative), sorted_whole)
