"""Results as the Markdown tables that the manual shows."""

import pandas as pd


def markdown(table: pd.DataFrame, digits: int = 2) -> str:
    def text(cell: object) -> str:
        if isinstance(cell, tuple):
            return ", ".join(str(part) for part in cell if part != "")
        return f"{cell:.{digits}f}" if isinstance(cell, float) else str(cell)

    rows = [table.columns, ["---"] * table.shape[1], *table.itertuples(index=False)]
    return "\n".join(f"| {' | '.join(map(text, row))} |" for row in rows)
