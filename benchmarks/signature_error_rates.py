"""False positive rates of the tests of signatures and of the drug safety test."""

import warnings
from itertools import product

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from skbiomarker.model_selection import (
    adaptive_signature_test,
    cross_validated_treatment_effect,
    risk_group_test,
)
from skbiomarker.safety import disproportionality
from skbiomarker.survival import PredictiveSignature, RiskGroupClassifier, cox_screen


def null_trial(rng, outcome, n_samples=100, n_features=50):
    """Return features, an outcome and arms that have nothing to do with each other."""
    time, censoring = rng.exponential([1, 2], (n_samples, 2)).T
    outcomes = {
        "survival": np.column_stack([np.minimum(time, censoring), time < censoring]),
        "binary": rng.random(n_samples) < 0.4,
        "continuous": rng.normal(size=n_samples),
    }
    X = rng.normal(size=(n_samples, n_features))
    return X, outcomes[outcome], np.arange(n_samples) % 2


def report(name, nominal, rejected) -> None:
    rate, se = np.mean(rejected), np.std(rejected) / np.sqrt(len(rejected))
    print(
        f"| {name} | {nominal} | {rate:.3f} ± {se:.3f} | {len(rejected)} |", flush=True
    )


def report_screens(rng) -> None:
    """Report how often 1000 useless features give any discovery at an FDR of 0.1."""
    shapes = {"normal": np.array, "lognormal": np.exp, "3% ones": lambda X: X > 1.88}
    designs = ("prognostic", 200), ("predictive", 200), ("predictive", 50)
    for (kind, n_samples), (shape, reshape) in product(designs, shapes.items()):
        found = []
        for _ in range(500):
            X, y, treatment = null_trial(rng, "survival", n_samples, 1000)
            arms = treatment if kind == "predictive" else None
            table = cox_screen(reshape(X), y, arms, kind=kind)
            found.append(table.qvalue.min() <= 0.1)
        report(f"cox_screen, {kind}, {n_samples} patients, {shape}", 0.1, found)


def main() -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    rng = np.random.default_rng(0)
    quiet = {"random_state": rng, "progress": False}
    print("| Test | Nominal | Rejected ± SE | Runs |\n|---|---|---|---|")
    for n_samples in (100, 300):
        trials = (null_trial(rng, "survival", n_samples)[:2] for _ in range(2000))
        shares = [
            risk_group_test(RiskGroupClassifier(), *t, n_splits=2, **quiet).share
            for t in trials
        ]
        report(f"risk_group_test, {n_samples} patients", 0.05, shares)
    for outcome in ("survival", "binary", "continuous"):
        signature = PredictiveSignature(outcome, alpha=1, max_features=5)
        results = [
            adaptive_signature_test(signature, *null_trial(rng, outcome), **quiet)
            for _ in range(2000)
        ]
        claims = [result.conclusion != "none" for result in results]
        report(f"adaptive_signature_test, {outcome}", 0.05, claims)
    signature = PredictiveSignature("continuous", alpha=1, max_features=5)
    results = [
        cross_validated_treatment_effect(
            signature, *null_trial(rng, "continuous"), n_permutations=19, **quiet
        )
        for _ in range(300)
    ]
    for name in ("resubstitution_pvalue", "naive_pvalue", "pvalue"):
        rejected = [getattr(result, name) <= 0.05 for result in results]
        report(f"cross_validated_treatment_effect, {name}", 0.05, rejected)
    means = np.outer(rng.lognormal(0, 1, 2000), rng.lognormal(0, 1, 50))
    pvalues = disproportionality(rng.poisson(means), **quiet).pvalue
    report("disproportionality, per drug", 0.05, pvalues.groupby("drug").min() <= 0.05)
    report_screens(rng)


if __name__ == "__main__":
    main()
