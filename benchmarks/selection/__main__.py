"""Compare selectors by power and FDR, and print the tables of "Which selector?".

    python -m benchmarks.selection [PART ...] [--repeats 50] [--jobs 2]

With ``--results FOLDER`` each part's table is kept there as CSV, and read back by the
next run in place of being simulated. ``--figure FILE`` draws power against sample size.
"""

import argparse
import warnings
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

from skbiomarker.plot import PowerCurveDisplay

from ..tables import markdown
from . import parts


def wide(table, rows):
    return table.pivot_table("power", rows, "selector", sort=False)


def with_fdr(table, rows):
    """Add the adaptive selector's FDR, and its standard error, to the powers."""
    own = table[table.selector == "adaptive"].set_index(rows)
    return wide(table, rows).assign(**{"adaptive FDR": own.fdr, "SE": own.fdr_se})


def against_the_best(table):
    power = with_fdr(table, ["noise", "prevalence", "shift", "n"])
    ours = power[["adaptive", "adaptive FDR", "SE"]]
    best = power.drop(columns=ours.columns).max(axis=1)
    cells = ours.adaptive.map("{:.2f}".format) + best.map(" ({:.2f})".format)
    print(f"Least lead over the best of the eight: {(ours.adaptive - best).min():.3f}")
    return cells.unstack(["n", "shift"]).sort_index(axis=1)


SUMMARIES = {
    "simulated": lambda table: with_fdr(table, ["setting", "n"]),
    "grid": against_the_best,
    "planted": lambda table: with_fdr(table, ["data", "signal"]),
    "no_signal": lambda table: table.pivot_table("fdr", "data", "variant", sort=False),
    "rankers": lambda table: wide(table, ["setting"]).T,
    "replication": lambda table: table.set_index(["data", "selector"]),
}


def draw(table, path):
    figure, axes = plt.subplots(
        1, 2, figsize=(9, 3.4), sharey=True, layout="constrained"
    )
    titles = {"heterogeneous": "a fifth of the cases", "homogeneous": "every case"}
    shown = table[table.selector.isin(["adaptive", "pauc", "moderated-t", "t"])]
    for ax, (setting, title) in zip(axes, titles.items(), strict=True):
        PowerCurveDisplay(shown[shown.setting == setting]).plot(ax=ax)
        ax.set_title(f"Markers raised in {title}")
    axes[0].get_legend().remove()
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(SUMMARIES)}")
    parser.add_argument("--repeats", type=int, default=50)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--results", type=Path)
    parser.add_argument("--figure", type=Path)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for part in options.parts or SUMMARIES:
        kept = options.results and options.results / f"{part}.csv"
        if kept and kept.exists():
            table = pd.read_csv(kept)
        else:
            table = getattr(parts, part)(options.repeats, options.jobs)
            if kept:
                kept.parent.mkdir(parents=True, exist_ok=True)
                table.to_csv(kept, index=False)
        print(f"\n## {part}\n")
        if "fdr" in table and part != "rankers":
            own = table[table.selector == "adaptive"]
            over = (own.fdr > 0.1 + 2 * own.fdr_se).sum()
            print(f"Cells with an FDR two SEs above 0.1: {over} of {len(own)}")
        print(markdown(SUMMARIES[part](table).reset_index()), flush=True)
        if options.figure and part == "simulated":
            draw(table, options.figure)
