"""Input checks that the analysis of one marker and of two have in common."""

import numpy as np
from numpy.typing import NDArray

from .._typing import Floats
from .._validation import check_count, check_option


def check_direction(direction: str) -> int:
    """Return the sign that puts the cases on the high side."""
    check_option("direction", direction, ("higher", "lower"))
    return 1 if direction == "higher" else -1


def check_pool_size(pool_size: int, model: str) -> None:
    """Check that `model` can recover individuals from pools of this size."""
    if check_count("pool_size", pool_size) > 1 and model == "empirical":
        raise ValueError(
            "pool_size above 1 needs a parametric model, such as model='normal'."
        )


def check_spread(
    name: str, x: Floats, is_case: NDArray[np.bool_], lod: float | None = None
) -> None:
    """Check that a distribution can be fitted to each class."""
    for label, values in (("controls", x[~is_case]), ("cases", x[is_case])):
        detected = values if lod is None else values[values >= lod]
        if not len(detected) or detected.min() == detected.max():
            problem = (
                "zero variance"
                if lod is None
                else f"fewer than 2 distinct detected values (at or above lod={lod:g})"
            )
            raise ValueError(
                f"{name} has {problem} in the {label}, so no distribution can be "
                "fitted. Use model='empirical'."
            )
