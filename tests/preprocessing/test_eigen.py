import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import f_oneway
from sklearn.decomposition import PCA
from sklearn.utils.estimator_checks import parametrize_with_checks

from skbiomarker.preprocessing import EigenNormalizer
from skbiomarker.preprocessing._eigen import _batch_anova

X = np.array([[1, 2, 3], [2, 1, 4], [3, 3, 3], [6, 7, 9], [8, 6, 8]])


@parametrize_with_checks([EigenNormalizer()])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("unit", [1, 1e-170, 1e170])
def test_against_r(unit):
    # removeBatchEffect(t(X), covariates = prcomp(X, scale. = TRUE)$x[, 1])
    expected = [[3.46839, 4.21253, 5.46121], [4.98539, 3.29788, 4.99417]]
    found = EigenNormalizer().fit_transform(X * unit) / unit
    assert_allclose(found[[0, -1]], expected, atol=1e-4)


@pytest.mark.parametrize("shape", [(12, 40), (40, 12)])
def test_new_samples_against_pca_with_a_constant_column(shape):
    train, new = np.random.default_rng(0).lognormal(size=(2, *shape))
    mean, sd = train.mean(0), train.std(0)
    pca = PCA(3, svd_solver="full").fit((train - mean) / sd)
    expected = new - pca.inverse_transform(pca.transform((new - mean) / sd)) * sd
    normalizer = EigenNormalizer(3).fit(np.insert(train, 2, 0.1, axis=1))
    found = normalizer.transform(np.insert(new, 2, 0.7, axis=1))
    assert_allclose(np.delete(found, 2, axis=1), expected, atol=1e-9)
    assert_array_equal(found[:, 2], 0.7)


def test_batch_anova_against_scipy():
    scores, batch = np.random.default_rng(0).normal(size=(20, 4)), np.arange(20) % 3
    test = f_oneway(*(scores[batch == b] for b in range(3)))
    r2, pvalue = _batch_anova(scores - scores.mean(0), batch)
    assert_allclose([r2 / (1 - r2) * 17 / 2, pvalue], [test.statistic, test.pvalue])


def test_auto_removes_the_batch_and_spares_stronger_biology():
    rng, batch, disease = (
        np.random.default_rng(0),
        np.arange(80) // 40,
        np.arange(80) % 2,
    )
    data = rng.normal(size=(80, 200))
    data[:, :120] += 4 * disease[:, None]
    assert_array_equal(EigenNormalizer("auto").fit_transform(data, batch=batch), data)
    data[:, 120:] += 3 * batch[:, None]
    normalizer = EigenNormalizer("auto")
    cleaned = normalizer.fit_transform(data, batch=np.where(batch, "old", "new"))
    assert normalizer.batch_r2_ == pytest.approx([1], abs=0.05)
    assert abs(cleaned[batch == 1].mean() - cleaned[batch == 0].mean()) < 0.05
    assert cleaned[1::2, :120].mean() - cleaned[::2, :120].mean() > 3.8


@pytest.mark.parametrize(
    ("n_components", "data", "batch", "message"),
    [
        (3, X, None, "n_components=3"),
        (2, X.T, None, "n_components=2"),
        (-1, X, None, "n_components"),
        ("all", X, None, "n_components"),
        ("auto", X, None, "needs batch"),
        (1, X * np.nan, None, "X contains NaN"),
        (1, X, [0, 1], "X and batch"),
        (1, X, [0] * 5, "batch has 1 level"),
        (1, X, [0, 0, 1, 1, None], "batch has 1 missing"),
    ],
)
def test_bad_input(n_components, data, batch, message):
    with pytest.raises(ValueError, match=message):
        EigenNormalizer(n_components).fit(data, batch=batch)
