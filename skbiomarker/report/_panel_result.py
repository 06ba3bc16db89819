"""A validated panel, as text and as files."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ._output import to_csv, write_files

_SHOWN = 20


@dataclass(frozen=True, eq=False)
class PanelValidation:
    """The held-out performance of a way to choose a panel, and what it chooses."""

    notes: tuple[str, ...]
    performance: pd.DataFrame
    panel: pd.DataFrame

    def to_text(self) -> str:
        """Return the summary for a terminal."""
        chosen = self.panel[self.panel["in_panel"]].drop(columns="in_panel")
        table = chosen.head(_SHOWN).to_string(
            index=False,
            max_colwidth=40,
            formatters={"qvalue": "{:.2g}".format, "share_of_folds": "{:.0%}".format},
        )
        return "\n".join(
            [
                *self.notes,
                "",
                "On held-out samples (sd is over the splits, not a standard error):",
                self.performance.set_index("metric")
                .rename_axis(None)
                .to_string(float_format="%.3f", na_rep="-"),
                "",
                f"Features in the panel chosen from all samples: {len(chosen)}.",
                *([table] if len(chosen) else []),
            ]
        )

    def save(self, folder: Path) -> None:
        """Write performance.csv and panel.csv, both or neither."""
        tables = {"performance.csv": self.performance, "panel.csv": self.panel}
        write_files(folder, {k: to_csv(table) for k, table in tables.items()})
