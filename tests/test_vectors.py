import numpy as np
import pandas as pd
import pytest

from skbiomarker.stats import adjust_pvalues


@pytest.mark.parametrize(
    "p", [np.ma.masked_equal([0.1, 0.7], 0.7), [0.1, pd.NA], [0.1, None]]
)
def test_masked_and_na_are_missing(p):
    np.testing.assert_equal(adjust_pvalues(p), [0.1, np.nan])
