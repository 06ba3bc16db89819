"""The sorting network and the keys, against NumPy's sort of the true values."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from skbiomarker.stats import pauc_test, sensitivity_test
from skbiomarker.stats._block import Block
from skbiomarker.stats._network import LANES, empty_tiles, network, sort_lanes
from skbiomarker.stats._sorting import SortedBlock

from .reference import SHAPES, TESTS, assert_same_scores


def test_the_network_sorts_every_length():
    rng = np.random.default_rng(0)
    for n in [*range(1, 270), 1000, 2049, 4096]:
        (tile,) = empty_tiles(1, n + 1, LANES)
        spans = 2 ** np.arange(LANES)  # from two values only to all of them
        tile[:] = rng.integers(-spans, spans, tile.shape)
        tile[n] = 2**31 - 1
        expected = np.sort(tile, axis=0)
        sort_lanes(tile, network(n))
        assert_array_equal(tile, expected)


def awkward_columns(n, rng):
    X = np.transpose([shape(n, rng) for shape in SHAPES.values()])
    close = np.where(rng.random(X.shape) < 0.3, np.nextafter(X, np.inf), X)
    outlier = np.vstack([np.full(len(SHAPES), 1e15), X[1:]])
    gaps = np.where(rng.random(X.shape) < 0.3, np.nan, close)
    return np.c_[X, close, outlier, gaps, X * 1e200, X * 1e-200, X * np.nan]


@pytest.mark.parametrize("n", [5, 33, 200, 4500])
@pytest.mark.parametrize("layout", ["C", "F", "reversed", "few"])
def test_rankings_equal_those_of_the_true_values(n, layout):
    rng = np.random.default_rng(n)
    X = awkward_columns(n, rng)
    X = {"F": np.asfortranarray(X), "reversed": X[::-1, ::-2], "few": X[:, 5:12]}.get(
        layout, X
    )
    order, split = rng.permutation(n), n // 3
    seen = ~np.isnan(X[order])
    counts = np.array([seen[:split].sum(axis=0), seen[split:].sum(axis=0)])
    ordered = SortedBlock(Block(X, order, split), counts)
    for sign in 1, -1:
        ties, cases, _ = ordered.rank(sign)
        for j in np.flatnonzero(counts.all(axis=0)):
            values = -sign * X[order, j]
            levels = np.unique(values[seen[:, j]])
            assert ties.n_blocks[j] == len(levels)
            for found, own in (ties.ends, values), (cases, values[:split]):
                expected = np.sort(own).searchsorted(levels, "right")
                assert_array_equal(found[j, 1 : len(levels) + 1], expected)


@pytest.mark.parametrize("test", [pauc_test, sensitivity_test])
@pytest.mark.parametrize("alternative", ["greater", "less"])
def test_a_short_ranking_ends_alike_in_sparse_and_dense_input(test, alternative):
    rng = np.random.default_rng(0)
    y = np.arange(220) < 90
    X = np.transpose([shape(220, rng) for shape in SHAPES.values() for _ in range(20)])
    X += np.outer(y, rng.choice([0, 0, 1, -1, 3], X.shape[1]))
    packed = test(sparse.csc_array(X), y, alternative=alternative)
    assert_same_scores(test(X, y, alternative=alternative), packed)


def some_scores():
    X = np.random.default_rng(0).normal(size=(40, 20)).round(1)
    return [test(X, np.arange(40) % 2) for test in TESTS.values()]


def test_the_kernels_give_the_same_results_uncompiled(tmp_path):
    path = tmp_path / "scores.npy"
    script = f"from {__name__} import *; np.save(sys.argv[1], some_scores())"
    subprocess.run(
        [sys.executable, "-c", script, path],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        cwd=Path(__file__).parents[2],
        check=True,
    )
    assert_allclose(np.load(path), some_scores(), rtol=1e-9)
