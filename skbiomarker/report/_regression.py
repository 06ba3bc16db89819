"""Whether some columns explain anything that the covariates and strata do not."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import fdtrc

from .._typing import Floats
from ..stats._regression import residualize


def added_effect(
    values: Floats, design: Floats, strata: NDArray[np.int64], added: Floats
) -> Floats:
    """Return each row's p-value for the rows of `added`, by the F test.

    It is NaN where they add no parameter or leave no degree of freedom.
    """
    values = np.ascontiguousarray(values)
    without, full = (
        residualize(values, np.ascontiguousarray(rows), strata)
        for rows in (design, np.vstack([design, added]))
    )
    before, after = (np.nansum(fit.values**2, axis=1) for fit in (without, full))
    n_added = full.n_parameters - without.n_parameters
    df = (~np.isnan(values)).sum(axis=1) - full.n_parameters
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.maximum(before - after, 0) / n_added / (after / df)
    return np.where((n_added > 0) & (df > 0), fdtrc(n_added, df, ratio), np.nan)
