import numpy as np
import pytest
from numpy.testing import assert_allclose
from statsmodels.stats.multitest import multipletests

from skbiomarker.exceptions import DataWarning
from skbiomarker.stats import adjust_pvalues


def test_ranks_count_from_one():
    # p.adjust(c(.012, .03, .035, .9), "BH")
    assert_allclose(adjust_pvalues([0.012, 0.03, 0.035, 0.9]), [0.14 / 3] * 3 + [0.9])


def test_equal_pvalues_on_the_boundary_stay_on_it():
    assert (adjust_pvalues([0.05] * 19) <= 0.05).all()


def test_nan_stays_and_is_not_counted():
    q = adjust_pvalues([0.01, np.nan, 0.03, 0.045])
    assert_allclose(q, [0.03, np.nan, 0.045, 0.045])
    assert np.isnan(adjust_pvalues([np.nan, np.nan])).all()
    assert adjust_pvalues([]).shape == (0,)


@pytest.mark.parametrize(
    ("method", "peer"), [("bh", "fdr_bh"), ("by", "fdr_by"), ("holm", "holm")]
)
def test_agrees_with_statsmodels(method, peer):
    p = (np.random.default_rng(0).random(300) ** 4).round(3)
    expected = multipletests(p, method=peer)[1]
    assert_allclose(adjust_pvalues(p, method), expected)
    assert_allclose(adjust_pvalues(p, method, weights=np.full(300, 7)), expected)


def test_no_correction_returns_a_copy():
    p = np.array([0.2, 0.01])
    q = adjust_pvalues(p, None)
    assert_allclose(q, p)
    assert not np.shares_memory(p, q)


def test_storey_scales_by_the_share_of_nulls():
    p = [0.001, 0.01, 0.02, 0.2, 0.4, 0.6]
    assert_allclose(adjust_pvalues(p, "storey"), adjust_pvalues(p) * (1 + 1) / 3)


def test_storey_without_large_pvalues_falls_back_and_says_so():
    p = [0.001, 0.01, 0.02, 0.2, 0.4]
    with pytest.warns(DataWarning, match="taken as 1"):
        assert_allclose(adjust_pvalues(p, "storey"), adjust_pvalues(p))


def test_weights_divide_the_pvalues():
    q = adjust_pvalues([0.03, 0.03, 0.0, np.nan], weights=[4, 2, 0, np.nan])
    assert_allclose(q, [0.045, 0.045, 1, np.nan])


@pytest.mark.parametrize("method", ["bh", "by", "storey", "holm"])
def test_false_discovery_rate_and_power(method):
    rng, is_null = np.random.default_rng(1), np.arange(200) >= 60
    shares, power = [], []
    for _ in range(400):
        p = rng.random(200) * np.where(is_null, 1, 0.001)
        hits = adjust_pvalues(p, method) <= 0.1
        shares.append(hits[is_null].sum() / max(1, hits.sum()))
        power.append(hits[~is_null].mean())
    assert np.mean(shares) < 0.1 + 3 * np.std(shares) / 20
    assert np.mean(power) > 0.5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"p": [0.5, 1.2]}, "between 0 and 1"),
        ({"p": [[0.5]]}, "one-dimensional"),
        ({"p": ["low"]}, "only numbers"),
        ({"p": [0.5], "method": "fdr"}, "method must be one of"),
        ({"p": [0.5], "weights": [1, 2]}, "weights has 2 values"),
        ({"p": [0.5, 0.1], "weights": [1, -1]}, "non-negative"),
        ({"p": [0.5, 0.1], "weights": [0, 0]}, "not all zero"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(ValueError, match=message):
        adjust_pvalues(**arguments)
