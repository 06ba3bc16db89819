"""
Markers of survival and risk groups
===================================

Find the features that predict survival, split patients by risk, and check the split on
patients who did not define it.
"""

# %%
# Simulate 300 patients and 500 features, of which the first three raise the hazard.
import matplotlib.pyplot as plt
import numpy as np

from skbiomarker.model_selection import risk_group_test
from skbiomarker.plot import KaplanMeierDisplay
from skbiomarker.survival import RiskGroupClassifier, cox_screen

rng = np.random.default_rng(0)
X = rng.normal(size=(300, 500))
death = rng.exponential(5 * np.exp(-0.5 * X[:, :3].sum(axis=1)))
follow_up = rng.uniform(2, 10, 300)
y = np.column_stack([np.minimum(death, follow_up), death <= follow_up])

print(cox_screen(X, y).nsmallest(5, "pvalue")[["coef", "se", "pvalue", "qvalue"]])

# %%
# Train on half of the patients. On that half even noise gives curves that part, so only
# the held-out curves are evidence.
noise = rng.normal(size=X.shape)
halves = {"training": slice(150), "held out": slice(150, None)}
_, axes = plt.subplots(2, 2, figsize=(9, 7), layout="constrained")
for row, (name, features) in zip(axes, [("Markers", X), ("Noise", noise)], strict=True):
    model = RiskGroupClassifier().fit(features[:150], y[:150])
    for ax, (half, rows) in zip(row, halves.items(), strict=True):
        KaplanMeierDisplay.from_estimator(model, features[rows], y[rows], ax=ax)
        ax.set(title=f"{name}, {half}", xlabel="Years")
plt.show()

# %%
# One split can be lucky. Count how many of 100 give a log-rank p-value up to 0.05.
for name, features in [("Markers", X), ("Noise", noise)]:
    result = risk_group_test(
        RiskGroupClassifier(), features, y, n_splits=100, random_state=0
    )
    print(f"{name}: {result.share:.0%} of the splits")
