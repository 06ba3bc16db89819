import pickle
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from joblib import parallel_config
from pandas.testing import assert_frame_equal
from scipy.special import ndtr
from sklearn.metrics import roc_curve

from skbiomarker.exceptions import DataWarning, SampleSizeWarning
from skbiomarker.roc import roc_analysis
from skbiomarker.roc._empirical import best_cut

from .reference import A, Y, close

samples = st.lists(st.integers(0, 8), min_size=2, max_size=12)


def analyse(controls, cases, **options):
    y = [0] * len(controls) + [1] * len(cases)
    return roc_analysis(y, [*controls, *cases], n_resamples=0, **options)


def test_against_proc():
    # r <- roc(y, a, direction = "<"); ci.auc(r); var(r); coords(r, "best")
    r = roc_analysis(Y, A, random_state=0)
    close([r.auc, *r.auc_ci], [0.851563, 0.65805, 1])
    close(r.auc_se**2, 0.009748, 1e-6)
    close([r.cutpoint, r.sensitivity, r.specificity], [4.35, 0.75, 0.875])


# The same calls in R.
@pytest.mark.parametrize(
    ("name", "marker", "auc", "best"),
    [
        (
            "wieand_pancreas",
            "CA19_9",
            (0.80148489, 0.86143791, 0.92139093),
            (36.1, 0.90196078, 0.75555556),
        ),
        (
            "wieand_pancreas",
            "CA125",
            (0.61377321, 0.70555556, 0.79733791),
            (12.8, 0.62745098, 0.75555556),
        ),
        (
            "pepe_ovarian_2genes",
            "Gene1",
            (0.47283261, 0.62536232, 0.77789203),
            (-0.7385, 0.73913043, 0.56666667),
        ),
        (
            "pepe_ovarian_2genes",
            "Gene2",
            (0.72677202, 0.83913043, 0.95148885),
            (-1.87325, 0.7826087, 0.86666667),
        ),
    ],
)
def test_real_markers_against_proc(real_data, name, marker, auc, best):
    data = real_data(name)
    r = roc_analysis(data["status"], data[marker], pos_label="cancer", random_state=0)
    close([r.auc_ci[0], r.auc, r.auc_ci[1]], auc, 1e-7)
    close([r.cutpoint, r.specificity, r.sensitivity], best, 1e-7)
    assert r.cutpoint_ci[0] < r.cutpoint < r.cutpoint_ci[1]


@pytest.mark.filterwarnings("ignore::skbiomarker.exceptions.DataWarning")
@given(samples, samples)
def test_delong_against_all_pairs(controls, cases):
    psi = (np.sign(np.subtract.outer(cases, controls)) + 1) / 2
    variance = sum(v.var(ddof=1) / len(v) for v in (psi.mean(0), psi.mean(1)))
    r = analyse(controls, cases)
    close([r.auc, r.auc_se**2], [psi.mean(), variance], 1e-12)


@given(samples, samples)
def test_best_cut_of_a_resample_against_every_midpoint(controls, cases):
    def youden(cut):
        sensitivity = Fraction(sum(x > cut for x in cases), len(cases))
        return sensitivity - Fraction(sum(x > cut for x in controls), len(controls))

    cuts = [(a + b) / 2 for a, b in pairwise(sorted({*controls, *cases}))]
    best = max(cuts, key=youden, default=np.nan)
    # As in a resample, some of the values 0 to 8 are absent.
    found = best_cut(np.arange(9.0), 1, np.array([controls] * 2), np.array([cases] * 2))
    close(found[:2, 1], [float(youden(best)), best], 1e-12)


def test_equally_good_cuts_give_the_lowest():
    r = analyse([1, 3, 5], [2, 4, 6])
    assert (r.cutpoint, r.youden) == (1.5, 1 / 3)
    assert analyse([2, 4, 6], [1, 3, 5], direction="lower").cutpoint == 5.5


@pytest.mark.parametrize("sign", [1, -1])
def test_cut_between_adjacent_floats_separates_them(sign):
    x = 1 + 2.0**-52 * np.arange(4)
    direction = "higher" if sign > 0 else "lower"
    with pytest.warns(DataWarning, match="separates"):
        r = analyse(sign * x[:2], sign * x[2:], direction=direction)
    assert (x > sign * r.cutpoint).tolist() == [False, False, True, True]


def test_direction_is_never_flipped():
    with pytest.warns(DataWarning, match="direction"):
        assert analyse([4, 5, 7, 8], [1, 2, 3, 6]).auc == 0.125


def test_constant_marker_has_no_cutpoint():
    with pytest.warns(DataWarning, match="no cut-point"):
        r = roc_analysis(Y, np.ones(16))
    assert (r.auc, r.youden) == (0.5, 0)
    assert np.isnan([r.cutpoint, *r.cutpoint_ci]).all()


def test_curve():
    r = analyse([8, 7, 7, 3, 1], [9, 7, 7, 2])
    close(r.curve([0, 0.2, 0.4, 0.6, 0.8, 1]), [0.25, 0.25, 0.5, 0.75, 1, 1])
    assert analyse(range(1, 11), [9, 9.5, 10.5, 12]).curve(1 - 0.9) == 0.75
    r = roc_analysis(Y, A, n_resamples=0)
    close([r.fpr, r.tpr], roc_curve(Y, A, drop_intermediate=False)[:2])
    with pytest.raises(ValueError, match="fpr"):
        r.curve(10)


def test_bootstrap_against_a_loop():
    rng = np.random.default_rng(0)
    controls, cases, y = (
        rng.normal(0, 1, 60),
        rng.normal(1, 1, 40),
        np.arange(100) >= 60,
    )
    loop = []
    for _ in range(1000):
        x = np.r_[rng.choice(controls, 60), rng.choice(cases, 40)]
        loop.append(((x[60:, None] > x).mean(0) - (x[:60, None] > x).mean(0)).max())
    r = roc_analysis(y, np.r_[controls, cases], random_state=0)
    close(r.youden_ci, np.quantile(loop, [0.025, 0.975]), 0.025)
    close(r.youden_se, np.std(loop), 0.007)


def test_coverage():
    rng, y = np.random.default_rng(0), np.repeat([0, 1], 100)
    truth = {"auc": ndtr(1.5 / np.hypot(1, 1.5)), "cutpoint": 0.96787}
    tables = [
        roc_analysis(
            y, rng.normal(1.5 * y, 1 + y / 2), n_resamples=300, random_state=rng
        )
        for _ in range(400)
    ]
    for name, true in truth.items():
        low, high = np.transpose([getattr(r, f"{name}_ci") for r in tables])
        assert 0.92 < np.mean((low <= true) & (true <= high)) < 0.985
    assert np.mean([r.youden for r in tables]) > 0.47206 + 0.02


def test_result_is_reproducible_on_any_number_of_jobs():
    y, x = np.tile(Y, 20), np.tile(A, 20)
    with parallel_config("threading"):
        one, two = (roc_analysis(y, x, random_state=0, n_jobs=n) for n in (1, 2))
    assert_frame_equal(one.to_frame(), pickle.loads(pickle.dumps(two)).to_frame())
    assert "160 cases" in repr(one)


def test_many_failed_resamples_are_reported():
    with pytest.warns(SampleSizeWarning, match="left out"):
        roc_analysis([0, 0, 1, 1], [1, 3, 2, 5], model="gamma", random_state=0)
