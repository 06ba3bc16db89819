"""Selectors for a difference of means."""

from .. import stats
from .._docstrings import shared_docs
from ._case_control import CaseControlSelector


@shared_docs
class TTestSelector(CaseControlSelector):
    """Select by Student's t: for a shift in all the cases.

    See :func:`~skbiomarker.stats.t_test`.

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
    >>> TTestSelector().fit(X, [0] * 20 + [1] * 20).get_support()
    array([ True, False])
    """

    _test = staticmethod(stats.t_test)


@shared_docs
class WelchSelector(CaseControlSelector):
    """Select by Welch's t: for a shift, when the groups' variances differ.

    See :func:`~skbiomarker.stats.welch_test`.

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
    >>> WelchSelector().fit(X, [0] * 20 + [1] * 20).get_support()
    array([ True, False])
    """

    _test = staticmethod(stats.welch_test)


@shared_docs
class ModeratedTSelector(CaseControlSelector):
    """Select by limma's moderated t: for a shift, in few samples.

    See :func:`~skbiomarker.stats.moderated_t_test`.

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
    >>> ModeratedTSelector().fit(X, [0] * 20 + [1] * 20).get_support()
    array([ True, False])
    """

    _test = staticmethod(stats.moderated_t_test)
