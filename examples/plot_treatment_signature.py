"""
Who benefits from a treatment?
==============================

A treatment that helps some patients and harms others can show nothing overall.
"""

# %%
# Simulate a trial of 400 patients with 30 features. The benefit grows with the first.
import matplotlib.pyplot as plt
import numpy as np

from skbiomarker.model_selection import (
    adaptive_signature_test,
    cross_validated_treatment_effect,
)
from skbiomarker.plot import KaplanMeierDisplay
from skbiomarker.survival import PredictiveSignature

rng = np.random.default_rng(0)
X, treatment = rng.normal(size=(400, 30)), np.arange(400) % 2
death = rng.exponential(4 * np.exp(treatment * X[:, 0]))
follow_up = rng.uniform(2, 10, 400)
y = np.column_stack([np.minimum(death, follow_up), death <= follow_up])

# %%
# The adaptive design tests everyone at 0.04. It then learns a signature on half of the
# patients, and tests the positives of the other half at 0.01.
signature = PredictiveSignature()
print(adaptive_signature_test(signature, X, y, treatment, random_state=0))

# %%
# Cross-validation labels every patient. Its p-value comes from repeating all of it on
# shuffled arms; with 99 shuffles it cannot be below 0.01.
options = {"n_splits": 5, "n_permutations": 99, "random_state": 0}
result = cross_validated_treatment_effect(signature, X, y, treatment, **options)
print(result)

arm = np.where(treatment, "Treated", "Control")
_, axes = plt.subplots(1, 2, figsize=(9, 4), layout="constrained")
for label, name in enumerate(["Signature negative", "Signature positive"]):
    members = result.labels == label
    KaplanMeierDisplay.from_predictions(y[members], arm[members], ax=axes[label])
    axes[label].set(title=name, xlabel="Years")
    axes[label].get_legend().set_title(None)  # that p-value ignores the search
plt.show()

# %%
# With useless features, a signature tested on its own training data still looks real.
noise = rng.normal(size=X.shape)
best_five = PredictiveSignature(alpha=1, max_features=5)
print(cross_validated_treatment_effect(best_five, noise, y, treatment, **options))
