"""Accuracy of the four classic classifiers on the colon data of Alon et al. (1999).

Each cell is the percentage correct with all 2000 genes / with 50 chosen inside each
fold, on log2 intensities, beside the figures in J. J. Chen's 2014 lecture on genomic
prediction models.
"""

import argparse

import numpy as np
import pandas as pd
from sklearn.model_selection import LeaveOneOut, StratifiedKFold, cross_val_predict

from benchmarks.timing import DATA
from skbiomarker.classification import make_classifier

PUBLISHED = {
    "dlda-bw": {"leave-one-out": "64.5/88.7", 10: "66.3/86.2", 2: "65.3/78.1"},
    "svm-rfe": {"leave-one-out": "85.5/83.9", 10: "83.7/83.8", 2: "81.2/80.9"},
    "rf-mda": {"leave-one-out": "82.3/85.5", 10: "81.5/83.9", 2: "74.1/78.2"},
    "nb-t": {"leave-one-out": "61.3/75.8", 10: "64.6/74.4", 2: "63.7/73.6"},
}


def accuracy(model, X, y, folds, n_repeats, n_jobs=None) -> float:
    """Return the percentage correct, over repeats of `folds`-fold cross-validation."""
    splitters = [LeaveOneOut()]
    if folds != "leave-one-out":
        splitters = [
            StratifiedKFold(folds, shuffle=True, random_state=seed)
            for seed in range(n_repeats)
        ]
    predictions = [
        cross_val_predict(model, X, y, cv=cv, n_jobs=n_jobs) for cv in splitters
    ]
    return 100 * np.mean(np.array(predictions) == y)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=30)
    parser.add_argument("--forest-repeats", type=int, default=3)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    table = pd.read_csv(DATA / "alon_colon.csv.gz", index_col="sample")
    y, X = (table.pop("tissue") == "tumor").to_numpy(), np.log2(table.to_numpy())
    print("| Classifier | Validation | Published | Ours |\n|---|---|---|---|")
    for name, published in PUBLISHED.items():
        n_repeats = options.forest_repeats if name == "rf-mda" else options.repeats
        models = [make_classifier(name, k, random_state=0) for k in (None, 50)]
        for folds, figures in published.items():
            ours = [accuracy(m, X, y, folds, n_repeats, options.jobs) for m in models]
            scheme = folds if isinstance(folds, str) else f"{folds}-fold"
            row = f"| {name} | {scheme} | {figures} | {ours[0]:.1f}/{ours[1]:.1f} |"
            print(row, flush=True)


if __name__ == "__main__":
    main()
