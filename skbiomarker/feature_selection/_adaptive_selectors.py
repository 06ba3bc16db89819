"""Selectors for markers that may be raised in only some of the cases."""

from typing import Any, Literal

from .. import stats
from .._docstrings import shared_docs
from ._case_control import RankSelector


@shared_docs
class TailSelector(RankSelector):
    """Select by the ranks that a subset of responders would take.

    See :func:`~skbiomarker.stats.tail_test`.

    Parameters
    ----------
    {marker}
    {rule}
    {options}

    Attributes
    ----------
    {fitted}

    Examples
    --------
    >>> X = [[i, i % 3] for i in range(40)]
    >>> TailSelector().fit(X, [0] * 20 + [1] * 20).get_support()
    array([ True, False])
    """

    _test = staticmethod(stats.tail_test)

    def __init__(
        self,
        *,
        prevalence: float = 0.2,
        shift: float = 2.5,
        alpha: float = 0.1,
        correction: str | None = "bh",
        alternative: str = "greater",
        min_features: int = 0,
        max_features: int | None = None,
        pos_label: object = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(
            alpha=alpha,
            correction=correction,
            alternative=alternative,
            min_features=min_features,
            max_features=max_features,
            pos_label=pos_label,
            n_jobs=n_jobs,
        )
        self.prevalence = prevalence
        self.shift = shift


@shared_docs
class AdaptiveSelector(RankSelector):
    """Select markers of all cases or of a subset, without being told which to expect.

    See :func:`~skbiomarker.stats.adaptive_test`. ``pvalues_`` are weighted, so they
    are valid as a set and not one by one; :meth:`summary` also has the columns of
    :class:`~skbiomarker.stats.AdaptiveScores`.

    Parameters
    ----------
    {marker}
    {n_factors}
    {rule}
    {options}

    Attributes
    ----------
    n_factors_ : int
        Hidden factors removed.
    {fitted}

    Examples
    --------
    >>> from skbiomarker.datasets import make_screening_data
    >>> study = make_screening_data(64, random_state=0)
    >>> found = AdaptiveSelector().fit(study.data, study.target).get_support()
    >>> bool(found[study.support].mean() > 0.7)
    True
    """

    _test = staticmethod(stats.adaptive_test)

    def __init__(
        self,
        *,
        prevalence: float = 0.2,
        shift: float = 2.5,
        n_factors: int | Literal["auto"] = "auto",
        alpha: float = 0.1,
        correction: str | None = "bh",
        alternative: str = "greater",
        min_features: int = 0,
        max_features: int | None = None,
        pos_label: object = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(
            alpha=alpha,
            correction=correction,
            alternative=alternative,
            min_features=min_features,
            max_features=max_features,
            pos_label=pos_label,
            n_jobs=n_jobs,
        )
        self.prevalence = prevalence
        self.shift = shift
        self.n_factors = n_factors

    def _finish(self, scores: Any) -> None:
        self.n_factors_ = scores.n_factors
        super()._finish(scores)
