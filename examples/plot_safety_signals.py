"""
Signals in adverse-event reports
================================

Among thousands of drug-event pairs, the largest reporting ratios belong to pairs with
one or two reports. Shrinkage and the likelihood ratio test see past them.
"""

# %%
# Simulate 60 drugs and 150 events. Five drugs share four events, at 8 or more times the
# usual rate.
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from skbiomarker.safety import adverse_event_topics, disproportionality

rng = np.random.default_rng(0)
means = np.outer(rng.lognormal(0, 1, 60), rng.lognormal(-1, 1, 150))
means[:5, :4] = 8 * means[:5, :4].clip(1)
raised = np.zeros(means.shape, dtype=bool)
raised[:5, :4] = True
counts = (
    pd.DataFrame(rng.poisson(means)).add_prefix("event ").add_prefix("drug ", axis=0)
)

table = disproportionality(counts, random_state=0).assign(raised=raised.ravel())
print(table.nlargest(5, "eb05")[["count", "expected", "prr", "eb05", "pvalue"]])

# %%
# Compare the measures by how many of the 20 raised pairs are in their top 20.
reported = table[table["count"] > 0]
for measure in ("prr", "eb05", "llr"):
    print(measure, reported.nlargest(20, measure)["raised"].sum())

_, ax = plt.subplots(layout="constrained")
for is_raised, pairs in reported.groupby("raised"):
    ax.scatter(
        pairs["prr"], pairs["eb05"], s=12, label="raised" if is_raised else "not"
    )
ax.set(xscale="log", xlabel="Proportional reporting ratio", ylabel="EB05")
ax.legend()
plt.show()

# %%
# A topic model looks for families of drugs that share events.
topics = adverse_event_topics(counts, n_topics=2, n_top=5, random_state=0)
print(topics.top_drugs, topics.top_events, sep="\n")
