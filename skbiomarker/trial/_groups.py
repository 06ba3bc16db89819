"""What the models need to know of the patients at each dose."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._typing import Floats
from ._checks import responds


@dataclass(frozen=True)
class Groups:
    """Values sorted by dose along the last axis. Leading axes are separate trials."""

    doses: Floats
    n: NDArray[np.intp]
    values: Floats

    @classmethod
    def from_patients(cls, dose: Floats, values: Floats) -> Self:
        """Group one value per patient."""
        doses, n = np.unique(dose, return_counts=True)
        return cls(doses, n, values[np.argsort(dose, kind="stable")])

    @property
    def _starts(self) -> NDArray[np.intp]:
        return self.n.cumsum() - self.n

    def _sum(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.add.reduceat(values, self._starts, axis=-1)

    def count_responders(self, limit: float) -> NDArray[np.intp]:
        """Count the responders at each dose."""
        return self._sum(responds(self.values, limit))

    def moments(self) -> tuple[Floats, Floats]:
        """Return each dose's mean and its sum of squares about that mean."""
        # Measured from one of its own values, a constant group has exactly no spread.
        first = self.values[..., self._starts]
        shifted = self.values - first.repeat(self.n, axis=-1)
        mean = self._sum(shifted) / self.n
        return first + mean, self._sum((shifted - mean.repeat(self.n, axis=-1)) ** 2)

    def pool(self, squares: Floats) -> tuple[Floats, int]:
        """Return the standard deviation within doses, and its degrees of freedom."""
        df = int((self.n - 1).sum())
        if df == 0:
            raise ValueError(
                "Every dose has 1 patient; at least 2 at one dose are needed to "
                "estimate the variance."
            )
        return np.sqrt(squares.sum(axis=-1, keepdims=True) / df), df

    def tabulate(self, limit: float) -> pd.DataFrame:
        """Return the patients and responders of one trial, indexed by dose."""
        return pd.DataFrame(
            {"n_patients": self.n, "n_responders": self.count_responders(limit)},
            index=pd.Index(self.doses, name="dose"),
        )
