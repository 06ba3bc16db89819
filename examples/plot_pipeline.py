"""
A selector in a Pipeline
========================

In this simulated disease each marker is raised in only a fifth of the cases. We
screen 5,000 candidates on 64 cases and 64 controls, and classify new samples.
"""

# %%
# The t test finds almost nothing. The adaptive selector finds most of the 50 markers,
# at the same false discovery rate of 10%.
from sklearn.model_selection import train_test_split

from skbiomarker import AdaptiveSelector, PAUCSelector, TTestSelector
from skbiomarker.datasets import make_screening_data

study = make_screening_data(164, n_features=5000, as_frame=True, random_state=0)
X, X_new, y, y_new = train_test_split(
    study.data, study.target, train_size=128, stratify=study.target, random_state=0
)
for selector in TTestSelector(), PAUCSelector(), AdaptiveSelector():
    hits = selector.fit(X, y).get_support()
    print(f"{selector}: {hits.sum()} hits, {hits[study.support].sum()} of them true")

# %%
# ``summary`` ranks every feature.
selector.summary()[["pvalue", "qvalue", "pattern", "responder_share"]].head()

# %%
# In a Pipeline, ``min_features`` makes sure that the classifier has some input even
# when nothing is significant.
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import RocCurveDisplay
from sklearn.pipeline import make_pipeline

model = make_pipeline(AdaptiveSelector(min_features=5), LogisticRegression())
RocCurveDisplay.from_estimator(model.fit(X, y), X_new, y_new, name="New samples")
