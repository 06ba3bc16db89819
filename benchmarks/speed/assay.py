"""Assay power, calibration and noise, beside statsmodels, SciPy and NumPy."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.optimize import curve_fit
from statsmodels.stats.power import tt_ind_solve_power

from benchmarks.timing import Timing, best_time
from skbiomarker import assay


def logistic(x, a, d, c, b):
    return d + (a - d) / (1 + (x / c) ** b)


def run() -> Iterator[Timing]:
    quick = partial(best_time, budget=0.2)
    rng = np.random.default_rng(0)

    sd = np.sqrt(np.log1p(0.4**2))
    for fold, n in ((2, 6), (1.02, 6000)):
        effect = np.log(fold) / sd
        for function, ours, theirs in (
            (
                assay.fold_change_power,
                {"fold_change": fold, "n_per_group": n},
                {"effect_size": effect, "nobs1": n},
            ),
            (
                assay.detectable_fold_change,
                {"n_per_group": n},
                {"nobs1": n, "power": 0.8},
            ),
            (
                assay.fold_change_sample_size,
                {"fold_change": fold},
                {"effect_size": effect, "power": 0.8},
            ),
        ):
            yield Timing(
                f"{function.__name__}, about {n:,} per group",
                quick(partial(function, cv_assay=0.4, **ours)),
                "statsmodels tt_ind_solve_power",
                quick(partial(tt_ind_solve_power, alpha=0.05, **theirs)),
            )

    for n in (8, 10_000):
        x = np.geomspace(0.1, 300, n)
        y = rng.normal(logistic(x, 0.2, 1.5, 11, 1.2), 0.02)
        curve = assay.CalibrationCurve()
        yield Timing(
            f"CalibrationCurve.fit, {n:,} standards",
            quick(partial(curve.fit, x, y)),
            "SciPy curve_fit",
            quick(partial(curve_fit, logistic, x, y, [y[0], y[-1], 10, 1])),
        )
    for n in (96, 1_000_000):
        responses = rng.uniform(0, 2, n)
        yield Timing(
            f"CalibrationCurve.flag, {n:,} wells", quick(partial(curve.flag, responses))
        )

    for shape in ((60, 20), (200, 20_000)):
        X = rng.lognormal(size=shape)
        yield Timing(
            f"add_assay_noise, {shape[0]} x {shape[1]:,}",
            quick(partial(assay.add_assay_noise, X, 0.2, random_state=0)),
            "NumPy lognormal",
            quick(lambda X=X: X * rng.lognormal(0, 0.2, X.shape)),
        )
