"""What every score function returns."""

from dataclasses import dataclass, field, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Scores(tuple):
    """Per-feature results of a test; unpacks as ``(statistic, pvalue)``.

    Attributes
    ----------
    statistic : ndarray of shape (n_features,)
        Larger is stronger. NaN where the feature could not be tested.
    pvalue : ndarray of shape (n_features,)
        NaN where the feature could not be tested.
    effect : ndarray of shape (n_features,)
        Mean of the cases minus mean of the controls, on the scale of the input.
    n_cases, n_controls : ndarray of shape (n_features,)
        Values that are not missing.

    Examples
    --------
    >>> from skbiomarker.stats import auc_test
    >>> scores = auc_test([[5], [6], [7], [1], [2], [3]], [1, 1, 1, 0, 0, 0])
    >>> statistic, pvalue = scores
    >>> statistic, pvalue.round(3), scores.effect
    (array([1.]), array([0.05]), array([4.]))
    """

    statistic: NDArray[np.float64]
    pvalue: NDArray[np.float64]
    effect: NDArray[np.float64] = field(kw_only=True)
    n_cases: NDArray[np.int64] = field(kw_only=True)
    n_controls: NDArray[np.int64] = field(kw_only=True)

    def __new__(cls, statistic: NDArray[Any], pvalue: NDArray[Any], **_: Any) -> Self:
        return super().__new__(cls, (statistic, pvalue))

    def __getnewargs__(self) -> tuple[Any, ...]:  # for pickle and copy
        return tuple(self)

    def _details(self) -> dict[str, NDArray[Any]]:
        """Return the per-feature arrays other than the statistic and the p-value."""
        extras = ((f.name, getattr(self, f.name)) for f in fields(self)[2:])
        return {name: value for name, value in extras if isinstance(value, np.ndarray)}
