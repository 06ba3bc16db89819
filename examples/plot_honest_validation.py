"""
Validation that survives a new cohort
=====================================

Selecting features before cross-validation makes even noise look like a signature.
"""

# %%
# Take pure noise, keep the 10 best of 1,000 features, and validate in three ways.
import matplotlib.pyplot as plt
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from skbiomarker.feature_selection import PAUCSelector
from skbiomarker.model_selection import (
    compare_validation,
    external_validation,
    noise_robustness,
    validate_signature,
)
from skbiomarker.preprocessing import EigenNormalizer

rng = np.random.default_rng(0)
y = np.arange(100) % 2
noise = rng.normal(size=(100, 1000))
selector = PAUCSelector(min_features=10, max_features=10)
classifier = LogisticRegression()

table = compare_validation(selector, classifier, noise, y, n_repeats=5, random_state=0)
_, ax = plt.subplots(layout="constrained")
ax.bar(table.index + np.where(table["leaky"], " (leaky)", ""), table["auc"])
ax.axhline(0.5, color="black", linestyle=":")
ax.set(xlabel="Validation", ylabel="AUC on pure noise", ylim=(0, 1))
plt.show()

# %%
# With five true markers, full validation finds real performance. The selection
# frequencies tell the markers from the features that only fill the panel.
effect = np.outer(y, np.arange(1000) < 5) * 1.2
X = noise + effect
print(validate_signature(selector, classifier, X, y, n_repeats=5, random_state=0))

# %%
# A second laboratory measures everything a little differently. That shift spoils the
# classifier's calls until it is removed, which needs no outcomes.
X_new = rng.normal(size=X.shape) + effect
shifted = X_new + rng.normal(1, 0.5, 1000)
model = make_pipeline(selector, classifier).fit(X, y)
for normalizer in (None, EigenNormalizer("auto")):
    result = external_validation(
        classifier,
        X,
        y,
        shifted,
        y,
        features=model[0].get_support(),
        normalizer=normalizer,
    )
    print(f"normalizer={normalizer}", result, sep="\n", end="\n\n")

# %%
# Finally, see what a cheaper, noisier assay would cost.
robustness = noise_robustness(
    model, X_new, y, cv_assay=[0, 0.3, 0.6], scale="log2", n_iter=100, random_state=0
)
print(robustness)
