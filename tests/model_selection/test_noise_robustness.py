import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from numpy.testing import assert_allclose
from scipy.stats import ttest_ind
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

from skbiomarker.model_selection import noise_robustness

Y = np.arange(20_000) % 2
X = np.random.default_rng(0).normal(0.1546 * (2 * Y - 1), 0.1492)[:, None]
CUT_AT_ZERO = GaussianNB().fit([[-2], [-1], [1], [2]], [0, 0, 1, 1])


def test_accuracy_against_the_closed_form():
    result = noise_robustness(CUT_AT_ZERO, X, Y, scale="log", n_iter=9, random_state=0)
    table = result.to_frame()
    assert_allclose(table["mean"], [0.850, 0.768, 0.681], atol=0.01)
    assert table.index.tolist() == [0, 0.15, 0.3]
    assert table.loc[0.3, "q05"] < table.loc[0.3, "median"] < table.loc[0.3, "q95"]
    assert "9 draws" in repr(result)


def test_pvalues_weaken_and_do_not_depend_on_n_jobs():
    def pvalue(estimator, X, y):
        score = estimator.predict_proba(X)[:, 1]
        return ttest_ind(score[y == 1], score[y == 0]).pvalue

    options = {"scoring": pvalue, "scale": "log", "n_iter": 20, "random_state": 0}
    with parallel_config("threading"):
        one, two = (
            noise_robustness(CUT_AT_ZERO, X[:60], Y[:60], n_jobs=n, **options)
            for n in (1, 2)
        )
    assert one.scores.equals(two.scores)
    assert (np.diff(one.to_frame()["median"]) > 0).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("cv_assay", [0, 0.1])
def test_frame_with_missing_values_and_text_labels(cv_assay):
    frame = pd.DataFrame({"p": np.exp(X[:200, 0])}).mask(lambda f: f > 1.4)
    y = np.where(Y[:200], "case", "control")
    model = make_pipeline(SimpleImputer(), GaussianNB()).fit(frame, y)
    result = noise_robustness(
        model, frame, y, cv_assay=cv_assay, scoring="roc_auc", n_iter=3, random_state=0
    )
    assert result.scores.shape == (3, 1)
    assert (result.scores[cv_assay] > 0.7).all()


def test_unfitted():
    with pytest.raises(NotFittedError):
        noise_robustness(GaussianNB(), X, Y, scale="log")


@pytest.mark.parametrize(
    "bad",
    [
        {"scale": "linear"},
        {"cv_assay": [-1]},
        {"n_iter": 0},
        {"y": Y[1:]},
        {"scoring": ["f1"]},
    ],
)
def test_bad_input(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        noise_robustness(CUT_AT_ZERO, X, **{"y": Y, "scale": "log"} | bad)
