"""
Subgroups with their own markers
================================

The hits of a screen may mark different patients. Biclustering finds blocks of patients
who are positive for the same hits.
"""

# %%
# Simulate a disease with three subtypes, screen it, and see who is positive for what.
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from skbiomarker.datasets import make_screening_data
from skbiomarker.feature_selection import PAUCSelector
from skbiomarker.subgroups import CompositeBiclusterClassifier, find_responders

study = make_screening_data(
    150, n_features=1000, n_markers=36, n_subtypes=3, shift=3.5, random_state=0
)
selector = PAUCSelector().fit(study.data, study.target)
positive = np.asarray(find_responders(study.data, study.target, selector).positive)

# %%
# A subgroup is a common pattern of memberships. A patient can be in several blocks or
# in none, and a pattern that is too rare gets -1.
model = CompositeBiclusterClassifier().fit(positive)
subgroup = model.predict(positive)
print(pd.DataFrame(model.patterns_).add_prefix("block ").assign(size=model.sizes_))
print(pd.crosstab(subgroup, study.target, rownames=["subgroup"], colnames=["case"]))

# %%
# Sorting by membership brings the blocks out.
blocks = model.biclusterer_
ordered = positive[np.ix_(np.lexsort(~blocks.rows_), np.lexsort(~blocks.columns_))]
_, axes = plt.subplots(1, 2, figsize=(8, 5), layout="constrained")
for ax, cells, title in zip(
    axes, [positive, ordered], ["As measured", "By block"], strict=True
):
    ax.imshow(cells, aspect="auto", cmap="Greys", interpolation="nearest")
    ax.set(title=title, xlabel="Hit", ylabel="Sample")
plt.show()
