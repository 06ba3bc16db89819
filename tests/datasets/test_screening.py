import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from sklearn.metrics import roc_auc_score

from skbiomarker.datasets import make_screening_data
from skbiomarker.exceptions import DataWarning


def make(*sizes, n_features=200, n_markers=10, random_state=0, **options):
    return make_screening_data(
        *sizes,
        n_features=n_features,
        n_markers=n_markers,
        random_state=random_state,
        **options,
    )


def plant(background, *sizes, **options):
    return make(*sizes, background=background, n_features=10_000, **options)


@pytest.mark.parametrize(
    ("noise", "prevalence", "shift"),
    [
        ("normal", 1, 0.803),
        ("normal", 0.2, 2.486),
        ("t3", 1, 1.375),
        ("t3", 0.2, 3.332),
    ],
)
@pytest.mark.parametrize("correlation", [0, 0.5])
def test_markers_have_the_sensitivity_asked_for(noise, prevalence, shift, correlation):
    study = make(
        4000,
        n_markers=100,
        noise=noise,
        prevalence=prevalence,
        correlation=correlation,
        variance_sd=1,
    )
    assert study.shift == pytest.approx(shift, abs=1e-3)
    cutoffs = np.quantile(study.data[study.target == 0], 0.95, axis=0)
    positive = study.data[study.target == 1] > cutoffs
    assert positive[:, study.support].mean() == pytest.approx(0.2, abs=0.015)
    assert positive[:, ~study.support].mean() == pytest.approx(0.05, abs=0.007)


@pytest.mark.parametrize(("prevalence", "auc"), [(1, 0.715), (0.2, 0.592)])
def test_auc_is_the_published_one(prevalence, auc):
    study = make(5000, n_features=8, n_markers=8, prevalence=prevalence)
    aucs = [roc_auc_score(study.target, column) for column in study.data.T]
    assert np.mean(aucs) == pytest.approx(auc, abs=0.007)


def test_only_the_responders_are_raised():
    shifts = np.linspace(-1, 3, 10)
    study, null = make(30, 20, shift=shifts), make(30, 20, shift=0)
    expected = np.zeros((50, 200))
    expected[:, study.support] = study.responders * shifts
    assert_allclose(study.data - null.data, expected, atol=1e-12)
    assert study.target.sum() == 30
    assert not study.responders[study.target == 0].any()


def test_variances_are_inverse_gamma():
    scaled = make(2, n_features=20_000, n_markers=0, variance_sd=0.5)
    plain = make(2, n_features=20_000, n_markers=0)
    law = stats.invgamma(6, scale=5)
    assert (law.mean(), law.std()) == pytest.approx((1, 0.5))
    assert stats.kstest((scaled.data[0] / plain.data[0]) ** 2, law.cdf).pvalue > 0.01


def test_correlation_comes_in_blocks():
    data = make(2000, n_features=70, n_markers=0, correlation=0.4).data
    r = np.corrcoef(data.T)
    assert r[:25, 25:50].mean() == pytest.approx(0.4, abs=0.03)
    assert r[:50, 50:].mean() == pytest.approx(0, abs=0.03)
    assert data.std() == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(("n_subtypes", "sizes"), [(None, [1] * 10), (3, [3, 3, 4])])
def test_subtypes_share_responders(n_subtypes, sizes):
    responders = make(200, n_subtypes=n_subtypes).responders
    assert sorted(np.unique(responders, axis=1, return_counts=True)[1]) == sizes


@pytest.mark.parametrize("container", [np.array, pd.DataFrame, sparse.csr_array])
def test_background_rows_are_used_once_and_shifted_by_their_sd(container):
    background = np.random.default_rng(0).normal(size=(40, 30)) * np.arange(1, 31)
    background[:, 0] = np.arange(40)
    background[:, 1:9], background[:, 9:15], background[:5, 15:] = 0.1, np.nan, np.nan
    given = container(background)
    null = plant(given, 15, 20, shift=0)
    rows = null.data[:, 0].astype(int)
    assert len(set(rows)) == 35
    assert_array_equal(null.data, background[rows])

    study = plant(given, 15, 20, shift=2)
    assert not study.support[1:15].any()
    columns = background[:, study.support]
    rise = 2 * study.responders * np.nanstd(columns, axis=0, ddof=1)
    assert_allclose(study.data[:, study.support], columns[rows] + rise)


def test_frames_keep_the_names_of_a_real_background(real_data):
    background = real_data("alzheimer_csf").iloc[:, 5:]
    study = plant(background, 50, as_frame=True)
    assert study.data.columns.equals(background.columns)
    assert study.data.index.equals(study.target.index)
    assert (study.data.loc[:, study.support].count() >= 4).all()


def test_seed_decides_the_data():
    assert_array_equal(make(5).data, make(5, as_frame=True).data)
    assert not np.array_equal(make(5).data, make(5, random_state=1).data)


def test_background_overrides_n_features_aloud():
    with pytest.warns(DataWarning, match="all 20 columns"):
        assert make(5, background=np.eye(20)).data.shape == (10, 20)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sensitivity": 0.3}, r"below 0\.24"),
        ({"sensitivity": 0.24}, r"below 0\.24"),
        ({"sensitivity": 0.01}, r"at least 0\.05"),
        ({"n_markers": 201}, "at most 200"),
        ({"prevalence": 0}, "prevalence"),
        ({"noise": "cauchy"}, "'t3'"),
        ({"correlation": 1}, "correlation"),
        ({"variance_sd": -1}, "variance_sd"),
        ({"n_subtypes": 0}, "n_subtypes"),
        ({"shift": [1, 2]}, "one for each"),
        ({"shift": np.nan}, "shift"),
        ({"background": np.eye(200)[:19]}, "only 19 rows"),
        ({"background": np.ones((20, 200))}, "the 0 features"),
        ({"background": np.full((20, 200), np.inf)}, "infinity"),
        ({"background": np.eye(200), "correlation": 0.5}, "its own noise"),
    ],
)
def test_impossible_requests_name_the_limit(options, message):
    with pytest.raises(ValueError, match=message):
        make(10, **options)
