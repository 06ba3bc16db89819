"""
Choosing a dose: when a model helps, and when it misleads
=========================================================

A dose works if it lowers a marker by 80% in 90% of patients. We analyse one small
trial, and then compare rules for that decision on the same simulated trials.
"""

# %%
# One trial
# ---------
# Ten patients take each of four doses. The mean log ratio of follow-up to baseline
# follows an Emax curve, and only the highest dose works.

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from skbiomarker.plot import DoseResponseDisplay
from skbiomarker.trial import DoseResponder, simulate_dose_selection

doses = np.array([0, 1, 2, 4])
mean = -3.4 * doses / (1.35 + doses)
dose = doses.repeat(10)
ratio = np.random.default_rng(0).lognormal(mean.repeat(10), 0.5)

fig, axes = plt.subplots(1, 2, figsize=(10, 4), sharey=True, layout="constrained")
for ax, name in zip(axes, ["count", "emax"], strict=True):
    model = DoseResponder(name, random_state=0).fit(dose, ratio)
    DoseResponseDisplay.from_estimator(model, ax=ax)
    ax.set_title(name)
model.summary().round(2)

# %%
# ``fraction`` is the share of patients who respond, ``prob_target`` the probability
# that this share reaches 90%, and ``prob_next`` the probability that nine of the next
# ten patients respond.
#
# When modelling saves patients
# -----------------------------
# At dose 2, 80% respond, and at dose 4, 97%. A model selects the lowest dose with a
# ``prob_target`` of at least 0.8. The rule "observed" selects the lowest dose at which
# 90% of the trial's patients responded.

models = ["count", "monotone", "normal", "shared_sd", "emax"]
right, wrong = {}, {}
for n in [10, 20, 30, 40, 60]:
    result = simulate_dose_selection(
        doses, mean, 0.5, n_per_dose=n, models=models, random_state=0
    )
    right[n] = result.by_dose.selection_rate.xs(4, level="dose")
    wrong[n] = result.by_rule.prob_wrong

fig, axes = plt.subplots(1, 2, figsize=(10, 4), sharey=True, layout="constrained")
titles = ["Selects the dose that works", "Selects a dose that falls short"]
for ax, rates, title in zip(axes, [right, wrong], titles, strict=True):
    pd.DataFrame(rates).T.plot(ax=ax, marker="o", title=title, legend=ax is axes[1])
    ax.set(xlabel="Patients per dose", ylabel="Share of trials")

# %%
# In small trials the plain rule often settles for too low a dose. Counting with a
# posterior is safe but slow: with ten patients it can pass no dose at all. The models
# of the log ratio are right here, and need fewer patients than counting does.
#
# When a wrong model misleads
# ---------------------------
# In each of the next three worlds, 80% respond at dose 2, so selecting it is a mistake.
# The first is the world above. In the second, patients vary three times as much at
# that dose as at the others. In the third, the effect accelerates with dose, which no
# Emax curve does.

worlds = {
    "Assumptions hold": (mean, 0.5),
    "Unequal spread": ([0, -1.3, -2.37, -2.6], [0.3, 0.3, 0.9, 0.3]),
    "Curve is not Emax": ([0, -1.0, -2.03, -4.5], 0.5),
}
mistakes = pd.DataFrame(
    {
        name: simulate_dose_selection(
            doses, *truth, models=models, random_state=0
        ).by_rule.prob_wrong
        for name, truth in worlds.items()
    }
)
ax = mistakes.T.plot.bar(rot=0, figsize=(9, 4), ylim=(0, 0.5))
ax.set(title="Selects a dose that falls short", ylabel="Share of trials")
ax.legend(ncols=6, loc="upper center")
plt.show()

# %%
# A model that borrows from other doses also borrows their errors. "shared_sd"
# understates the spread in the second world, and "emax" overstates the effect in the
# third. "normal" takes each dose on its own, and is misled by neither. Before a trial,
# simulate the worlds that you fear as well as the one that you expect.

mistakes.round(2)
