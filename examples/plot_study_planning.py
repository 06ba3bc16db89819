"""
Planning a screening study
==========================

How many samples do I need, which test should I use, and can I measure less?
"""

# %%
# Say that 10 of 2,000 candidates are markers, each raised in a fifth of the cases.
# Compare three tests on the same simulated studies.
import matplotlib.pyplot as plt

from skbiomarker import AdaptiveSelector, PAUCSelector, TTestSelector
from skbiomarker.model_selection import optimize_two_stage, required_sample_size
from skbiomarker.plot import PowerCurveDisplay, TwoStageCostDisplay

study = {"n_features": 2000, "n_markers": 10, "prevalence": 0.2}
run = {"n_repeats": 10, "random_state": 0, "progress": False}
selectors = {
    "t": TTestSelector(),
    "partial AUC": PAUCSelector(),
    "adaptive": AdaptiveSelector(),
}
PowerCurveDisplay.from_selectors(selectors, [25, 50, 100, 150, 200], **study, **run)
plt.show()

# %%
# The number of cases with which the partial AUC finds 80% of the markers:
print(required_sample_size(PAUCSelector(), power=0.8, **study, **run))

# %%
# A sample costs 50 and a measurement 0.5, or 1 on the targeted assay of a second stage.
# Then it pays to recruit more people and measure only the best candidates in most.
best = optimize_two_stage(
    PAUCSelector(),
    power=0.8,
    allocations=[(20, 180), (40, 160), (60, 140), (100, 100), (100, 0), (150, 0)],
    n_candidates=[50, 200],
    cost_per_sample=50,
    cost_per_measurement=(0.5, 1),
    **study,
    **run,
)
print(best)
TwoStageCostDisplay.from_results(best.designs, target=0.8)
plt.show()
