"""Compare `pilot_power`, from pilots of 50 per group, with the true power.

python -m benchmarks.pilot [--pilots 20]
"""

import argparse
import warnings

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from benchmarks.paper import print_table
from skbiomarker import PAUCSelector, TTestSelector
from skbiomarker.datasets import make_screening_data
from skbiomarker.exceptions import DataWarning
from skbiomarker.model_selection import pilot_power, power_curve

SIZES = [100, 150]
SELECTORS = {"t": TTestSelector(), "pauc": PAUCSelector()}
STUDIES = {
    "heterogeneous": {},
    "homogeneous": {"prevalence": 1},
    "heterogeneous, t3": {"noise": "t3"},
    "shifts from 0.3 to 1.2": {"prevalence": 1, "shift": np.linspace(0.3, 1.2, 50)},
    "heterogeneous, log-normal": {"scale": np.exp},
}


def true_power(scale=np.asarray, **study):
    selectors = {
        name: make_pipeline(FunctionTransformer(scale), selector)
        for name, selector in SELECTORS.items()
    }
    return power_curve(selectors, SIZES, n_repeats=50, random_state=0, **study).power


def predictions(n_pilots, n_repeats, scale=np.asarray, **study):
    for seed in range(n_pilots):
        rng = np.random.default_rng(seed)
        pilot = make_screening_data(50, random_state=rng, **study)
        yield pilot_power(
            SELECTORS,
            scale(pilot.data),
            pilot.target,
            SIZES,
            n_repeats=n_repeats,
            random_state=rng,
            progress=False,
        ).power


def rows(n_pilots):
    for name, study in STUDIES.items():
        predicted = np.array(list(predictions(n_pilots, 10, **study)))
        cells = zip(
            true_power(**study),
            predicted.mean(0),
            predicted.std(0, ddof=1),
            strict=True,
        )
        yield [name, *[f"{true:.2f} / {m:.2f} ({sd:.2f})" for true, m, sd in cells]]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--pilots", type=int, default=20)
    n_pilots = parser.parse_args().pilots
    warnings.simplefilter("ignore", DataWarning)

    columns = [f"{name}, N = {n}" for name in SELECTORS for n in SIZES]
    print_table(["True / predicted (SD)", *columns], rows(n_pilots))
    for correlation in (0, 0.5):
        null = {"n_markers": 0, "correlation": correlation}
        count = sum(power.max() > 0 for power in predictions(n_pilots, 1, **null))
        print(
            f"No markers, correlation {correlation}: {count} of {n_pilots} pilots "
            "promise any power"
        )


if __name__ == "__main__":
    main()
