"""Warning classes, so that each kind can be silenced or raised on its own."""

__all__ = [
    "BiomarkerWarning",
    "DataWarning",
    "EmptySelectionWarning",
    "PositiveLabelWarning",
    "SampleSizeWarning",
]


class BiomarkerWarning(UserWarning):
    """Base class of this library's warnings.

    Examples
    --------
    >>> import warnings
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("ignore", BiomarkerWarning)
    """


class PositiveLabelWarning(BiomarkerWarning):
    """The larger of two numeric labels was taken for the cases.

    Examples
    --------
    >>> issubclass(PositiveLabelWarning, BiomarkerWarning)
    True
    """


class SampleSizeWarning(BiomarkerWarning):
    """There are too few samples for what was asked.

    Examples
    --------
    >>> issubclass(SampleSizeWarning, BiomarkerWarning)
    True
    """


class EmptySelectionWarning(BiomarkerWarning):
    """No feature was selected, so the next step has no input.

    Examples
    --------
    >>> issubclass(EmptySelectionWarning, BiomarkerWarning)
    True
    """


class DataWarning(BiomarkerWarning):
    """The data have a property that changes how the result should be read.

    Examples
    --------
    >>> issubclass(DataWarning, BiomarkerWarning)
    True
    """
