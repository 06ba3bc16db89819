import numpy as np
import pytest
from scipy.special import ndtri

from skbiomarker.exceptions import DataWarning
from skbiomarker.roc import compare_auc, compare_auc_power, pooled_assays_needed

from .reference import A, B, Y, close


def test_delong_against_proc():
    # roc.test(roc(y, a, direction = "<"), roc(y, b, direction = "<"))
    r = compare_auc(Y, A, B)
    close([r.statistic, r.pvalue], [0.92169, 0.35669])
    close(compare_auc(Y, A, B, alternative="greater").pvalue, 0.35669 / 2)
    close(compare_auc(Y, A, B, alternative="less").pvalue, 1 - 0.35669 / 2)
    assert compare_auc(Y, -A, -B, direction="lower") == r


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("wieand_pancreas", [2.7220646, 0.00648755, 0.04364262, 0.26812208]),
        ("pepe_ovarian_2genes", [-2.2063733, 0.02735787, -0.40366246, -0.02387378]),
    ],
)
def test_real_markers_against_proc(real_data, name, expected):
    r = compare_auc(*(c for _, c in real_data(name).items()), pos_label="cancer")
    close([r.statistic, r.pvalue, *r.difference_ci], expected, 1e-7)


@pytest.mark.parametrize("pool_size", [1, 2, 5])
def test_normal(pool_size):
    r = compare_auc(Y, A * 1e170, B + 1e9, model="normal", pool_size=pool_size)
    close([r.statistic, r.pvalue], [1.10346, 0.26983])
    if pool_size == 2:
        close([r.auc_a, r.auc_b], [0.76591, 0.66980])


@pytest.mark.parametrize("model", ["empirical", "normal"])
@pytest.mark.parametrize("same", [A, 0.3 * A + 7, 1.7 * A + 1e6])
def test_identical_markers(model, same):
    r = compare_auc(Y, A, same, model=model)
    assert (r.statistic, r.pvalue) == (0, 1)


def test_no_variance_is_not_significance():
    with pytest.warns(DataWarning, match="no variance"):
        assert np.isnan(compare_auc([0, 0, 1, 1], [1, 2, 3, 4], [1, 1, 1, 1]).pvalue)


@pytest.mark.parametrize(
    ("model", "pool_size", "auc_a", "rate", "margin"),
    [
        ("normal", 1, 0.65, 0.38, 0.03),
        ("normal", 4, 0.65, 0.81, 0.03),
        ("normal", 1, 0.70, 0.05, 0.015),
        ("normal", 4, 0.70, 0.05, 0.015),
        ("empirical", 1, 0.70, 0.05, 0.015),
        ("empirical", 1, 0.60, 0.85, 0.05),
    ],
)
def test_error_rate_and_power(model, pool_size, auc_a, rate, margin):
    y = np.repeat([0, 1], 60)
    covariance = np.array([[1, 0.8], [0.8, 1]]) / pool_size
    studies = np.random.default_rng(0).multivariate_normal(
        [0, 0], covariance, (2000, 120)
    )
    studies += np.outer(y, np.sqrt(2) * ndtri([auc_a, 0.70]))
    pvalues = [
        compare_auc(y, *x.T, model=model, pool_size=pool_size).pvalue for x in studies
    ]
    close(np.mean(np.less(pvalues, 0.05)), rate, margin)


def test_power_formula():
    power = [
        compare_auc_power(0.65, 0.70, correlation=0.8, n_assays=60, pool_size=size)
        for size in (1, 2, 3, 4)
    ]
    close(power, [0.3673, 0.5911, 0.7302, 0.8159])
    close(compare_auc_power(0.7, 0.7, correlation=0, n_assays=9), 0.05)


@pytest.mark.parametrize(
    ("auc", "expected"),
    [(0.5, [200, 100, 67, 50]), (0.7, [200, 107, 76, 60]), (0.8, [200, 116, 88, 73])],
)
def test_pooled_assays_needed(auc, expected):
    assert [pooled_assays_needed(auc, 200, size) for size in (1, 2, 3, 4)] == expected


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: compare_auc(Y, A, B[1:]), "x_b"),
        (lambda: compare_auc(Y, A * np.nan, B), "x_a"),
        (lambda: compare_auc(Y, A, B, model="gamma"), "model"),
        (lambda: compare_auc(Y, A, B, pool_size=2), "pool_size"),
        (lambda: compare_auc(Y, A, B, alternative="up"), "alternative"),
        (lambda: compare_auc(Y, A, Y, model="normal"), "x_b has zero variance"),
        (lambda: compare_auc_power(0.6, 0.7, correlation=1, n_assays=9), "correlation"),
        (lambda: compare_auc_power(0.6, 1, correlation=0, n_assays=9), "auc_b"),
        (lambda: compare_auc_power(0.6, 0.7, correlation=0, n_assays=1), "n_assays"),
        (lambda: pooled_assays_needed(0.4, 200, 2), "auc"),
        (lambda: pooled_assays_needed(1, 200, 2), "auc"),
        (lambda: pooled_assays_needed(0.7, 200, 0), "pool_size"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
