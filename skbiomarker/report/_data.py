"""The checked input of a screen."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._validation import (
    Matrix,
    check_covariates,
    check_labels,
    check_matrix,
    check_same_rows,
    check_strata,
)
from .._validation._features import feature_names
from ..subgroups._cutoffs import net_of


@dataclass(frozen=True)
class ScreenData:
    """`X` and `confounders` are as given; `net` is `matrix` without their effect."""

    X: Any
    confounders: dict[str, Any]
    matrix: Matrix
    net: Matrix
    is_case: NDArray[np.bool_]
    design: NDArray[np.float64]
    strata: NDArray[np.int64]
    features: NDArray[Any]
    samples: NDArray[Any]
    groups: tuple[str, str]
    annotations: pd.DataFrame

    def adjusted_for(self) -> list[str]:
        """Name the covariates and strata, by their columns if these have names."""
        names = []
        for kind, values in self.confounders.items():
            own = getattr(values, "columns", [getattr(values, "name", None)])
            names += [name if isinstance(name, str) and name else kind for name in own]
        return list(dict.fromkeys(names))


def check_data(
    X: Any, y: Any, pos_label: object, covariates: Any, strata: Any, annotations: Any
) -> ScreenData:
    """Check that everything describes the same samples."""
    matrix = check_matrix(X)
    is_case, case = check_labels(y, pos_label)
    if annotations is not None:
        annotations = pd.DataFrame(
            annotations, columns=getattr(annotations, "columns", None)
        )
    check_same_rows(
        X=X, y=y, covariates=covariates, strata=strata, annotations=annotations
    )
    codes = check_strata(strata, is_case)
    design = check_covariates(covariates, is_case, codes)
    confounders = {"covariates": covariates, "strata": strata}
    indexed = [a for a in (X, y) if isinstance(a, pd.Series | pd.DataFrame)]
    samples = indexed[0].index if indexed else pd.RangeIndex(len(is_case))
    prefix = "row " if isinstance(samples, pd.RangeIndex) else ""
    return ScreenData(
        X,
        {name: values for name, values in confounders.items() if values is not None},
        matrix,
        net_of(matrix, design, codes),
        is_case,
        design,
        codes,
        feature_names(matrix),
        np.array([f"{prefix}{sample}" for sample in samples], dtype=object),
        (str(case), str(np.ravel(np.asarray(y))[~is_case][0])),
        pd.DataFrame() if annotations is None else annotations,
    )
