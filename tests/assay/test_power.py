import numpy as np
import pytest
from scipy.stats import ttest_ind

from skbiomarker.assay import (
    add_assay_noise,
    detectable_fold_change,
    fold_change_power,
    fold_change_sample_size,
)
from skbiomarker.exceptions import DataWarning


# power.t.test(n = 6, delta = log(fold), sd = sqrt(log(1 + cv^2)), strict = TRUE)
@pytest.mark.parametrize(
    ("fold", "cv", "power", "detectable"),
    [
        (3.25, 0.73, 0.80338, 3.23336),
        (2, 0.4, 0.80158, 1.99718),
        (0.5, 0.73, 0.38273, 3.23336),
    ],
)
def test_against_r(fold, cv, power, detectable):
    study = {"cv_assay": cv, "n_per_group": 6}
    assert fold_change_power(fold, **study) == pytest.approx(power, abs=1e-4)
    assert detectable_fold_change(**study) == pytest.approx(detectable, abs=1e-4)


def test_sample_size():
    assert fold_change_sample_size(2, cv_assay=0.73) == 15
    assert fold_change_sample_size(1e6, cv_assay=0.01) == 2


@pytest.mark.parametrize("fold", [1.001, 1.2, 3])
@pytest.mark.parametrize("alpha", [0.05, 1e-8])
def test_sample_size_is_the_least_that_suffices(fold, alpha):
    study = {"cv_assay": 0.5, "alpha": alpha}
    n = fold_change_sample_size(fold, **study)
    fewer, enough = (
        fold_change_power(fold, n_per_group=k, **study) for k in (n - 1, n)
    )
    assert fewer < 0.8 <= enough
    assert detectable_fold_change(n_per_group=n, **study) <= fold


@pytest.mark.parametrize("n", [2, 6, 1000])
def test_power_rises_from_alpha_to_one(n):
    folds = np.geomspace(1, 1e4, 60)
    power = [fold_change_power(f, cv_assay=0.05, n_per_group=n) for f in folds]
    assert (power[0], power[-1]) == pytest.approx((0.05, 1))
    assert np.diff(power).min() > -1e-12


@pytest.mark.parametrize("fold", [1, 2])
def test_against_simulation(fold):
    logs = np.log(add_assay_noise(np.ones((12, 20_000)), 0.4, random_state=0))
    rate = np.mean(ttest_ind(logs[:6] + np.log(fold), logs[6:]).pvalue < 0.05)
    assert rate == pytest.approx(
        fold_change_power(fold, cv_assay=0.4, n_per_group=6), abs=0.01
    )


@pytest.mark.parametrize(
    "bad",
    [
        {"fold_change": 0},
        {"fold_change": np.nan},
        {"cv_assay": 0},
        {"cv_assay": -1},
        {"cv_assay": np.inf},
        {"n_per_group": 1},
        {"alpha": 1},
        {"power": 1},
    ],
)
def test_bad_input(bad):
    good = {
        "fold_change": 2,
        "cv_assay": 0.3,
        "n_per_group": 6,
        "power": 0.8,
        "alpha": 0.05,
    }
    for function, answer in [
        (fold_change_power, "power"),
        (detectable_fold_change, "fold_change"),
        (fold_change_sample_size, "n_per_group"),
    ]:
        if answer not in bad:
            with pytest.raises(ValueError, match=next(iter(bad))):
                function(**{k: v for k, v in (good | bad).items() if k != answer})


def test_impossible_goals():
    with pytest.raises(ValueError, match="fold_change=1 is no change"):
        fold_change_sample_size(1, cv_assay=0.3)
    with pytest.raises(ValueError, match="power must be above alpha"):
        detectable_fold_change(cv_assay=0.3, n_per_group=5, power=0.01)


@pytest.mark.parametrize(
    "call",
    [
        lambda cv: fold_change_power(2, cv_assay=cv, n_per_group=6),
        lambda cv: fold_change_sample_size(2, cv_assay=cv),
        lambda cv: detectable_fold_change(cv_assay=cv, n_per_group=6),
        lambda cv: add_assay_noise([[1, 2]], [0, cv]),
    ],
)
def test_a_cv_that_looks_like_a_percentage(call):
    with pytest.warns(DataWarning, match=r"For 15%, give 0\.15"):
        call(15)
