"""Signals in spontaneous reports of adverse events."""

from ._counts import count_reports
from ._disproportionality import disproportionality
from ._topics import AdverseEventTopics, adverse_event_topics

__all__ = [
    "AdverseEventTopics",
    "adverse_event_topics",
    "count_reports",
    "disproportionality",
]
