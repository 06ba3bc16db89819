"""
Classifiers for few cases
=========================

With many features and few cases, a classifier can look accurate by calling nearly
everyone a control.
"""

# %%
# Simulate 180 controls and 20 cases, who are raised in 5 of 200 features.
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.metrics import recall_score
from sklearn.model_selection import cross_val_predict

from skbiomarker.classification import BalancedEnsembleClassifier, make_classifier

rng = np.random.default_rng(0)
y = np.repeat([0, 1], [180, 20])
X = rng.normal(size=(200, 200))
X[y == 1, :5] += 1

# %%
# Each recipe is a pipeline, so every fold selects its own 10 features. The ensemble
# trains each of its members on the cases and on as many controls.
models = {name: make_classifier(name, k=10) for name in ("dlda-bw", "nb-t", "svm-rfe")}
models["balanced svm-rfe"] = BalancedEnsembleClassifier(
    models["svm-rfe"], n_estimators=11, random_state=0
)
recalls = {
    name: recall_score(y, cross_val_predict(model, X, y), average=None)
    for name, model in models.items()
}
table = pd.DataFrame(recalls, index=["specificity", "sensitivity"]).T
print(table.round(2))

# %%
# Balancing gives up specificity for sensitivity. Diagonal LDA does the same through
# its equal priors.
_, ax = plt.subplots(layout="constrained")
table.plot.bar(ax=ax, rot=0, ylim=(0, 1.2), ylabel="Cross-validated share correct")
plt.show()
