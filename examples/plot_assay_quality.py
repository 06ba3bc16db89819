"""
Is the assay good enough?
=========================

Find the concentrations that an immunoassay can quantify, and the study that its
precision calls for.
"""

# %%
# Simulate standards in duplicate, and fit the calibration curve.
import matplotlib.pyplot as plt
import numpy as np

from skbiomarker.assay import (
    CalibrationCurve,
    fold_change_power,
    fold_change_sample_size,
)

rng = np.random.default_rng(0)
standards = np.repeat(np.geomspace(0.1, 1000, 9), 2)
responses = rng.normal(2 - 1.9 / (1 + standards / 12), 0.03)
curve = CalibrationCurve(max_cv=0.2).fit(standards, responses)
print(f"Quantifiable from {curve.lloq_:.2g} to {curve.uloq_:.3g}")

# %%
# Near the plateaus, a response says little about the concentration. The shaded range
# has a CV of at most 20%.
grid = np.geomspace(0.1, 1000, 200)
_, (top, bottom) = plt.subplots(2, sharex=True, layout="constrained")
top.semilogx(standards, responses, "o", grid, curve.predict(grid))
top.set(ylabel="Response")
bottom.plot(grid, curve.precision(grid))
bottom.set(xlabel="Concentration", ylabel="CV", ylim=(0, 0.6))
for ax in (top, bottom):
    ax.axvspan(curve.lloq_, curve.uloq_, color="0.9", zorder=0)
plt.show()

# %%
# Read three samples off the curve.
for response in (0.14, 1.0, 1.96):
    print(f"{response:.2f} -> {curve.inverse(response):.3g} ({curve.flag(response)})")

# %%
# The total CV, of assay and biology together, sets the power to see a doubling.
cvs = np.linspace(0.1, 1, 40)
_, ax = plt.subplots(layout="constrained")
for n in (6, 12, 24):
    power = [fold_change_power(2, cv_assay=cv, n_per_group=n) for cv in cvs]
    ax.plot(cvs, power, label=f"{n} per group")
ax.set(xlabel="Total CV", ylabel="Power")
ax.legend()
plt.show()
print(fold_change_sample_size(2, cv_assay=0.6), "per group give 80% power at CV 60%")
