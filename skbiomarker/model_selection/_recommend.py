"""The published rules of thumb for choosing a test and a design."""

from dataclasses import dataclass

from .._validation import check_count, check_option


@dataclass(frozen=True)
class Recommendation:
    """Which tests to use, and in how many stages, from `recommend_design`.

    Attributes
    ----------
    methods : tuple of str
        Keys of ``skbiomarker.feature_selection.METHODS``, the first preferred.
    n_stages : int
        2 means that two stages are worth considering; see `optimize_two_stage`.
    reason : str

    Examples
    --------
    >>> recommend_design(60, 60, heterogeneous=False).n_stages
    1
    """

    methods: tuple[str, ...]
    n_stages: int
    reason: str


def recommend_design(
    n_cases: int, n_controls: int, heterogeneous: bool
) -> Recommendation:
    """Apply the rules of Wallstrom, Anderson and LaBaer to a planned study.

    They choose among the eight tests of that paper, for about 10,000 candidates.
    `AdaptiveSelector` needs no such choice; compare them with `power_curve`.

    Parameters
    ----------
    n_cases, n_controls : int
        The smaller of the two decides.
    heterogeneous : bool
        Whether a marker is expected to be raised in only some of the cases.

    Returns
    -------
    Recommendation

    Examples
    --------
    >>> advice = recommend_design(120, 150, heterogeneous=True)
    >>> advice.methods, advice.n_stages
    (('pauc', 'sensitivity'), 2)
    """
    n = min(
        check_count("n_cases", n_cases, 2), check_count("n_controls", n_controls, 2)
    )
    check_option("heterogeneous", heterogeneous, (True, False))
    methods: tuple[str, ...] = ("t", "mann-whitney", "auc")
    if not heterogeneous:
        why = "A marker shifts all cases, which tests of location find best."
    elif n < 25:
        why = "Below 25 per group there are too few samples to test the upper tail."
    else:
        methods = ("pauc", "sensitivity")
        why = (
            "A marker raises only some cases, which tests of the upper tail find best."
        )
    threshold = 100 if heterogeneous else 75
    if n < threshold:
        return Recommendation(
            methods, 1, f"{why} Below {threshold} per group, use one stage."
        )
    return Recommendation(
        methods,
        2,
        f"{why} From {threshold} per group, consider two stages, which cost less.",
    )
