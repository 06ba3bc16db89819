"""A screen of a simulated study in which the true markers are known."""

from dataclasses import replace

from ..datasets import make_screening_data
from ._result import ScreenResult
from ._screen import screen

_N_PER_GROUP = 75
_N_FEATURES = 10_000
_N_MARKERS = 50
_N_SUBTYPES = 4


def run_demo() -> ScreenResult:
    """Screen a simulated heterogeneous disease with three methods.

    Returns
    -------
    ScreenResult
        Its text and its report say how many of the true markers each method found.
        ``save`` writes the report.

    Examples
    --------
    >>> int(run_demo().truth.sum())
    50
    """
    study = make_screening_data(
        _N_PER_GROUP,
        n_features=_N_FEATURES,
        n_markers=_N_MARKERS,
        n_subtypes=_N_SUBTYPES,
        as_frame=True,
        random_state=0,
    )
    result = screen(
        study.data,
        study.target.map({1: "disease", 0: "healthy"}),
        method=["adaptive", "pauc", "t"],
        pos_label="disease",
        notes=[
            f"Simulated {_N_FEATURES:,} features, of which {_N_MARKERS} are markers.",
            f"The disease has {_N_SUBTYPES} subtypes, and each marker is raised in "
            "only about a fifth of the cases.",
        ],
        title="A simulated study",
    )
    return replace(result, truth=study.support)
