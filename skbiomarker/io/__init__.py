"""From an instrument's or a spreadsheet's file to samples by features."""

from ._groups import Comparison
from ._read import read_study
from ._study import Study

__all__ = ["Comparison", "Study", "read_study"]
