"""Real matrices, as backgrounds for planted markers and with their own labels."""

import numpy as np
import pandas as pd

from ..timing import DATA

# The label, the cases, the columns that are no features, and whether values are raw.
STUDIES = {
    "singh_prostate": ("tissue", "tumor", [], False),
    "ra_autoantibody": ("status", "RA", ["group", "cdai"], True),
    "alon_colon": ("tissue", "tumor", [], True),
    "alzheimer_csf": (
        "status",
        "AD",
        ["clinical_diagnosis", "site", "sex", "age"],
        True,
    ),
}


def load(name: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the matrix on a log scale, and which samples are cases."""
    label, case, others, is_raw = STUDIES[name]
    table = pd.read_csv(DATA / f"{name}.csv.gz", index_col="sample")
    X = table.drop(columns=[label, *others]).to_numpy(float)
    return np.log1p(X) if is_raw else X, (table[label] == case).to_numpy()


def signals(n_features: int) -> dict[str, dict]:
    """Return the five kinds of planted signal, as settings of the simulator."""
    tenth = n_features // 10
    return {
        "50 markers, own responders": {"shift": 2.49},
        "50 markers, 2 subtypes": {"shift": 2.49, "n_subtypes": 2},
        "5% of features, 1 subtype": {
            "shift": 2.49,
            "n_subtypes": 1,
            "n_markers": n_features // 20,
        },
        "50 markers, shift": {"prevalence": 1, "shift": np.linspace(0.2, 1.2, 50)},
        "10% of features, shift": {
            "prevalence": 1,
            "shift": np.linspace(0.2, 1.2, tenth),
            "n_markers": tenth,
        },
    }
