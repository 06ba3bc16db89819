"""
Choosing a selector by nested cross-validation
==============================================

Which selector suits a study is itself a choice that can overfit. An inner grid search
makes the choice; an outer loop measures the whole procedure on samples that neither
the screen nor the search has seen.
"""

# %%
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.pipeline import Pipeline

from skbiomarker import AdaptiveSelector, PAUCSelector, TTestSelector
from skbiomarker.datasets import make_screening_data

study = make_screening_data(75, n_features=2000, n_markers=20, random_state=0)
pipeline = Pipeline([("select", "passthrough"), ("classify", LogisticRegression())])
grid = {
    "select": [TTestSelector(), PAUCSelector(), AdaptiveSelector()],
    "select__min_features": [5, 20],
}
search = GridSearchCV(pipeline, grid, scoring="roc_auc", cv=3)
outer = cross_validate(
    search, study.data, study.target, scoring="roc_auc", return_estimator=True
)
for fitted, auc in zip(outer["estimator"], outer["test_score"], strict=True):
    print(f"AUC {auc:.2f} with {fitted.best_estimator_['select']}")

# %%
# The inner scores show what the search chose from. Report the outer ones above.
import pandas as pd

inner = pd.DataFrame(
    [fitted.cv_results_["mean_test_score"] for fitted in outer["estimator"]],
    columns=[
        f"{type(p['select']).__name__}, at least {p['select__min_features']}"
        for p in fitted.cv_results_["params"]
    ],
)
ax = inner.mean().plot.barh(xlabel="Inner AUC", xlim=(0.5, 1))
ax.figure.tight_layout()
