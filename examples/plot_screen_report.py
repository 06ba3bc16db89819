"""
From a screen to its responders
===============================

A disease has three subtypes, and each marker is raised in only one of them. The study
also has a flaw: one of its two sites enrolled most of the cases and reads higher.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from skbiomarker import screen
from skbiomarker.datasets import make_screening_data
from skbiomarker.plot import (
    MarkerDisplay,
    PartialROCDisplay,
    RespondersDisplay,
    SampleMapDisplay,
)

study = make_screening_data(
    120, n_features=1000, n_markers=24, n_subtypes=3, as_frame=True, random_state=0
)
X, y = study.data, study.target
is_north = np.random.default_rng(1).random(len(y)) < 0.3 + 0.4 * y
site = pd.Series(np.where(is_north, "north", "south"), y.index, name="site")
X.iloc[:, :200] += np.outer(is_north, np.ones(200))

# %%
# Screened as it is, the study gives far more hits than it has markers. The result says
# why, because it was given the site as an annotation.

naive = screen(X, y, annotations=site)
print(naive)
SampleMapDisplay.from_result(naive, color_by=site)

# %%
# Comparing within sites removes those hits. ``result.save(folder)`` would write the
# table and the HTML report.

result = screen(X, y, strata=site, annotations=site)
markers = set(X.columns[study.support])
for name, run in {"as it is": naive, "within sites": result}.items():
    print(f"{name}: {len(run.hits)} hits, {len(markers & set(run.hits))} of them true")

# %%
# The strongest hit is far above the controls in only some of the cases.

_, (left, right) = plt.subplots(1, 2, figsize=(8, 3.5), layout="constrained")
MarkerDisplay.from_predictions(y, X[result.hits[0]], ax=left)
PartialROCDisplay.from_predictions(y, X[result.hits[0]], ax=right)

# %%
# Hits that are positive in the same cases point to the subtypes.

RespondersDisplay.from_result(result.responders)
print(result.responders.panel.round(2))
plt.show()
