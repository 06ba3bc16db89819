"""Selectors on permutation tests of the ranks."""

from .. import stats
from .._docstrings import shared_docs
from ..stats._null._sensitivity import allowed_controls
from ._case_control import RankSelector


@shared_docs
class KSSelector(RankSelector):
    """Select by the Kolmogorov-Smirnov distance between the groups.

    See :func:`~skbiomarker.stats.ks_test`.

    Parameters
    ----------
    {rule}
    {options}

    Attributes
    ----------
    {fitted}

    Examples
    --------
    >>> X = [[i, i % 3] for i in range(40)]
    >>> KSSelector().fit(X, [0] * 20 + [1] * 20).get_support()
    array([ True, False])
    """

    _test = staticmethod(stats.ks_test)


@shared_docs
class MannWhitneySelector(RankSelector):
    """Select by the Mann-Whitney U: for a shift, on any scale.

    See :func:`~skbiomarker.stats.mann_whitney_test`.

    Parameters
    ----------
    {rule}
    {options}

    Attributes
    ----------
    {fitted}

    Examples
    --------
    >>> X = [[i, i % 3] for i in range(40)]
    >>> MannWhitneySelector().fit(X, [0] * 20 + [1] * 20).get_support()
    array([ True, False])
    """

    _test = staticmethod(stats.mann_whitney_test)


@shared_docs
class AUCSelector(RankSelector):
    """Select by the area under the ROC curve: for a shift, on any scale.

    See :func:`~skbiomarker.stats.auc_test`.

    Parameters
    ----------
    {rule}
    {options}

    Attributes
    ----------
    {fitted}

    Examples
    --------
    >>> X = [[i, i % 3] for i in range(40)]
    >>> AUCSelector().fit(X, [0] * 20 + [1] * 20).get_support()
    array([ True, False])
    """

    _test = staticmethod(stats.auc_test)


@shared_docs
class PAUCSelector(RankSelector):
    """Select by the partial AUC: for markers that are high in only some cases.

    See :func:`~skbiomarker.stats.pauc_test`.

    Parameters
    ----------
    max_fpr : float, default=0.05
        The area is taken over false-positive rates from 0 to this.
    {rule}
    {options}

    Attributes
    ----------
    {fitted}

    Examples
    --------
    >>> X = [[i, i % 3] for i in range(40)]
    >>> PAUCSelector().fit(X, [0] * 20 + [1] * 20).get_support()
    array([ True, False])
    """

    _test = staticmethod(stats.pauc_test)

    def __init__(
        self,
        *,
        max_fpr: float = 0.05,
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
        self.max_fpr = max_fpr


@shared_docs
class SensitivitySelector(RankSelector):
    """Select by the share of cases above nearly all the controls.

    See :func:`~skbiomarker.stats.sensitivity_test`.

    Parameters
    ----------
    specificity : float, default=0.95
        The share of the controls that must not exceed the cut-off.
    {rule}
    {options}

    Attributes
    ----------
    {fitted}

    Examples
    --------
    >>> X = [[i, i % 3] for i in range(40)]
    >>> SensitivitySelector().fit(X, [0] * 20 + [1] * 20).get_support()
    array([ True, False])
    """

    _test = staticmethod(stats.sensitivity_test)

    def __init__(
        self,
        *,
        specificity: float = 0.95,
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
        self.specificity = specificity

    def _allowed_controls(self, n_controls: int) -> int:
        return allowed_controls(1.0 - self.specificity, n_controls)
