"""What a check of the data has to say."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """The outcome of one check.

    Attributes
    ----------
    topic : str
    text : str
        What was seen and, for a warning, what to do.
    is_warning : bool
        Whether it should change how the hits are read.

    Examples
    --------
    >>> Finding("Missing values", "No value is missing.").is_warning
    False
    """

    topic: str
    text: str
    is_warning: bool = False


def percent(share: float) -> str:
    """Round to a whole percentage, but never to 0% or 100% unless it is."""
    if 0 < share < 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"
