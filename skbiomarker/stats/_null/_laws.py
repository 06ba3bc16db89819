"""The distributions of several strata, and how precisely they are wanted."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._typing import Floats
from ._atoms import CHANCE, COLUMNS, VALUE, VARIANCE

Integers = NDArray[np.int64]


class Laws(NamedTuple):
    """Several distributions; the next ``lengths[i]`` atoms are those of the i-th."""

    atoms: Floats
    lengths: Integers


class Precision(NamedTuple):
    """What a law must hold to serve for p-values down to `least`."""

    least: float
    #: The smallest chance that is kept.
    floor: float
    #: The bins to an SD.
    per_sd: float
    #: The bins to each case of a Kolmogorov-Smirnov lead.
    phases: int

    @property
    def z(self) -> float:
        """The SDs above its mean at which a normal tail is below the floor."""
        return math.sqrt(-2 * math.log(self.floor))


EXACT = Precision(least=0.0, floor=1e-300, per_sd=1e9, phases=1000)
ROUGH = Precision(least=0.03, floor=3e-5, per_sd=4, phases=4)
FINE = Precision(least=1e-9, floor=1e-13, per_sd=12, phases=18)
#: For the laws that all features without ties or gaps share.
SHARED = Precision(least=1e-16, floor=1e-20, per_sd=24, phases=36)


def ragged(lengths: Integers) -> tuple[Integers, Integers]:
    """Return the row and the place in it of each item, for rows of these lengths."""
    row = np.arange(len(lengths)).repeat(lengths)
    return row, np.arange(len(row)) - (lengths.cumsum() - lengths)[row]


def from_tails(tails: Floats, values: Floats, variances: Floats, at: Integers) -> Laws:
    """Make an atom of each bin, given the tail at its lower edge and its place."""
    chances = tails - np.append(tails[1:] * (at[1:] > 0), 0)
    kept = np.flatnonzero(chances > 1e-13 * tails)
    atoms = np.zeros((len(kept), COLUMNS))
    for column, field in (CHANCE, chances), (VALUE, values), (VARIANCE, variances):
        atoms[:, column] = field[kept]
    return Laws(atoms, np.bincount((at == 0).cumsum()[kept] - 1))
