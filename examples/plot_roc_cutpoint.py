"""
A cut-point and its uncertainty
===============================

A screen has found a skewed marker. Where should the line between negative and positive
go, and is the marker better than the one in use?
"""

# %%
# Simulate 80 controls and 80 cases, each measured for both markers.
import matplotlib.pyplot as plt
import numpy as np

from skbiomarker.plot import CutpointDisplay
from skbiomarker.roc import compare_auc, roc_analysis, substitute_lod

rng = np.random.default_rng(0)
y = np.repeat([0, 1], 80)
new = rng.gamma(3, 1 + 1.2 * y)
established = rng.gamma(3, 1 + 0.4 * y)

# %%
# The empirical curve assumes nothing, and the gamma model smooths it. Each cross spans
# the intervals of sensitivity and specificity at the cut-point.
_, ax = plt.subplots(figsize=(5.5, 5.5), layout="constrained")
for model in ("empirical", "gamma"):
    result = roc_analysis(y, new, model=model, random_state=0)
    CutpointDisplay.from_result(result, ax=ax, name=model)
    print(result, end="\n\n")
plt.show()

# %%
# Both markers come from the same people, so the comparison is paired.
comparison = compare_auc(y, new, established)
print(f"AUC {comparison.auc_a:.2f} against {comparison.auc_b:.2f}")
print(f"p = {comparison.pvalue:.2g}")

# %%
# Now suppose that the assay detects nothing below 3. A model that is told so keeps
# its cut-point near that of the complete data. Substituting a constant moves it.
lod = 3
for label, values, limit in [
    ("complete data", new, None),
    ("censored fit", np.where(new < lod, 0, new), lod),
    ("lod substituted", substitute_lod(new, lod, method="lod"), None),
]:
    result = roc_analysis(y, values, model="gamma", lod=limit, n_resamples=0)
    print(f"{label:16} AUC {result.auc:.3f}, cut-point {result.cutpoint:.2f}")
