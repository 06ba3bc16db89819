"""The record of what was read and what was left out."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import pandas as pd

from .._validation import warn
from ..exceptions import DataWarning
from ._names import counted, listed


@dataclass
class Log:
    """Sentences for the user, and one (kind, name, reason) per thing left out."""

    notes: list[str] = field(default_factory=list)
    dropped: list[tuple[str, str, str]] = field(default_factory=list)

    def note(self, sentence: str, *, alarming: bool = False) -> None:
        """Record a sentence, and warn with it if it is `alarming`."""
        self.notes.append(sentence)
        if alarming:
            warn(sentence, DataWarning)

    def drop(
        self, kind: str, names: Iterable[object], reason: str, *, alarming: bool = False
    ) -> None:
        """Record rows, columns, samples or features as left out, if there are any."""
        texts = [str(name) for name in names]
        if texts:
            self.dropped += [(kind, name, reason) for name in texts]
            self.note(
                f"Left out {counted(len(texts), kind)} {reason}: {listed(texts, 4)}.",
                alarming=alarming,
            )

    def frame(self) -> pd.DataFrame:
        """Tabulate what was left out."""
        return pd.DataFrame(self.dropped, columns=["kind", "name", "reason"])
