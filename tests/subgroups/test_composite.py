import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Binarizer
from sklearn.utils.estimator_checks import check_estimator

from skbiomarker.datasets import make_screening_data
from skbiomarker.subgroups import (
    CompositeBiclusterClassifier,
    SVDBiclustering,
    find_responders,
)
from tests.subgroups.test_biclustering import BLOCKS, ROWS

TRUTH = np.arange(1, 5) @ ROWS


def test_four_blocks_give_five_subgroups():
    X = pd.DataFrame(BLOCKS).add_prefix("hit")
    model = CompositeBiclusterClassifier().fit(X)
    assert_array_equal(model.sizes_, [45, 20, 15, 10, 10])
    assert not model.patterns_[0].any()
    assert adjusted_rand_score(TRUTH, model.predict(X)) == 1
    assert_array_equal(model.transform(X), model.biclusterer_.rows_.T)
    assert [member.n_features_in_ for member in model.estimators_] == [9, 5, 8, 3]
    assert model.set_output(transform="pandas").transform(X).shape == (100, 4)


def test_rare_and_new_patterns_get_minus_one():
    model = CompositeBiclusterClassifier(min_size=11).fit(BLOCKS)
    assert_array_equal(model.predict(BLOCKS) == -1, ROWS[0] | ROWS[3])
    assert model.predict(np.ones((1, 20))) == [-1]


def test_a_block_may_hold_every_sample():
    model = CompositeBiclusterClassifier().fit(np.ones((6, 3)))
    assert_array_equal(model.patterns_, [[1]])


def test_no_bicluster_is_an_error():
    with pytest.raises(ValueError, match="No bicluster"):
        CompositeBiclusterClassifier().fit(np.eye(10))


def test_grid_search():
    model = make_pipeline(Binarizer(), CompositeBiclusterClassifier(SVDBiclustering()))
    grid = {"compositebiclusterclassifier__biclusterer__n_components": [1, 10]}
    cv = KFold(4, shuffle=True, random_state=0)
    search = GridSearchCV(model, grid, scoring="adjusted_rand_score", cv=cv)
    assert search.fit(BLOCKS * 1.0, TRUTH).best_index_ == 1


class FirstHalf(SVDBiclustering):
    """Finds a block in any data, as scikit-learn's checks need."""

    def fit(self, X, y=None):
        self.rows_ = (X[:, 0] > np.median(X[:, 0]))[None]
        self.columns_ = np.ones((1, X.shape[1]), bool)
        return self


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learn_checks():
    check_estimator(CompositeBiclusterClassifier(FirstHalf()))


def test_responders_of_a_screen_give_its_subtypes():
    study = make_screening_data(
        n_features=60, n_markers=24, n_subtypes=2, shift=4, random_state=0
    )
    positive = find_responders(study.data, study.target, study.support).positive
    truth = np.unique(study.responders, axis=0, return_inverse=True)[1].ravel()
    repeated_names = pd.DataFrame(np.asarray(positive), columns=["TP53", 7157] * 12)
    for table in (positive, repeated_names):
        model = CompositeBiclusterClassifier(min_size=1).fit(table)
        assert adjusted_rand_score(truth, model.predict(table)) > 0.95
    with pytest.raises(ValueError, match="some hits"):
        CompositeBiclusterClassifier().fit(repeated_names.iloc[:, :0])
