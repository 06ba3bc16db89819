"""Rerun "Biomarker Discovery for Heterogeneous Diseases" (Wallstrom et al.).

Prints the paper's numbers beside ours, as Markdown, and draws the figures:

    python -m benchmarks.paper [--repeats 20] [--jobs 2] [--figures docs/figures]

With ``--results FOLDER`` each part's table is kept there as CSV, and read back by the
next run in place of being simulated.
"""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from skbiomarker import TwoStageSelector
from skbiomarker.feature_selection import METHODS
from skbiomarker.model_selection import power_curve, two_stage_power
from skbiomarker.plot import PowerCurveDisplay, TwoStageCostDisplay

from .tables import markdown

TESTS = [
    "t",
    "welch",
    "moderated-t",
    "ks",
    "mann-whitney",
    "auc",
    "pauc",
    "sensitivity",
]
DISEASES = {"homogeneous": 1.0, "heterogeneous": 0.2}
CONFIRMER = {"homogeneous": "t", "heterogeneous": "pauc"}
MODERATED_UP_TO = {"homogeneous": 40, "heterogeneous": 10}
SIZES = [25, 50, 75, 100, 150, 200]
ALLOCATIONS = [(n, 100 - n) for n in range(10, 51, 10)] + [
    (n, 200 - n) for n in (10, 20, 30, 40, 50, 60, 80, 100, 120, 140)
]
TOLERANCE = 0.08

# Disease, noise, N, test and the paper's power: a value, or a bound after < or >.
ONE_STAGE = [
    *[
        ("homogeneous", "normal", 50, test, "> 0.60")
        for test in ("t", "welch", "moderated-t", "mann-whitney", "auc")
    ],
    ("homogeneous", "normal", 50, "best", "0.70"),
    ("homogeneous", "normal", 50, "ks", "< 0.40"),
    ("homogeneous", "normal", 50, "pauc", "< 0.10"),
    ("homogeneous", "normal", 50, "sensitivity", "< 0.10"),
    ("heterogeneous", "normal", 50, "moderated-t", "0.15"),
    ("heterogeneous", "normal", 100, "pauc", "0.62"),
    ("heterogeneous", "normal", 100, "moderated-t", "0.50"),
    ("heterogeneous", "normal", 100, "sensitivity", "0.30"),
    ("heterogeneous", "normal", 100, "t", "0.20"),
    *[
        ("heterogeneous", "normal", 100, test, "< 0.10")
        for test in ("mann-whitney", "auc", "ks")
    ],
    ("heterogeneous", "normal", 200, "pauc", "0.99"),
    ("homogeneous", "t3", 50, "best", "0.90"),
    ("heterogeneous", "t3", 50, "best", "0.05"),
]
TWO_STAGES = [
    ("homogeneous", 40, 60, "0.96"),
    ("homogeneous", 50, 150, "1.00"),
    ("heterogeneous", 30, 70, "0.51"),
    ("heterogeneous", 60, 140, "0.944"),
]
POWERS = [0.7, 0.8, 0.9, 0.95, 0.98]
SAMPLE_SIZES = {
    "homogeneous": [50, 60, 70, 77, 96],
    "heterogeneous": [113, 129, 145, 166, 192],
}


def one_stage(run):
    selectors = {
        f"{test} {alpha}": METHODS[test](alpha=alpha)
        for test in TESTS
        for alpha in (0.1, 0.5)
    }
    table = pd.concat(
        power_curve(selectors, SIZES, prevalence=prevalence, noise=noise, **run).assign(
            disease=disease, noise=noise
        )
        for disease, prevalence in DISEASES.items()
        for noise in ("normal", "t3")
    )
    table[["selector", "alpha"]] = table.selector.str.split(expand=True)
    return table.astype({"alpha": float})


def two_stages(run):
    tables = []
    for disease, prevalence in DISEASES.items():
        for noise in ("normal", "t3"):
            for alpha in (0.1, 0.5):
                confirmer = METHODS[CONFIRMER[disease]](alpha=alpha)
                small = [a for a in ALLOCATIONS if a[0] <= MODERATED_UP_TO[disease]]
                large = [a for a in ALLOCATIONS if a not in small]
                for ranker, allocations in (
                    (METHODS["moderated-t"](), small),
                    (confirmer, large),
                ):
                    selector = TwoStageSelector(ranker, confirmer)
                    table = two_stage_power(
                        selector, allocations, prevalence=prevalence, noise=noise, **run
                    )
                    tables.append(
                        table.assign(disease=disease, noise=noise, alpha=alpha)
                    )
    return pd.concat(tables)


def rankers(run):
    """Measure the share of the markers among the best 750 features."""
    selectors = {t: METHODS[t](min_features=750, max_features=750) for t in TESTS}
    return pd.concat(
        power_curve(
            selectors, [10, 20, 30, 40, 60], prevalence=prevalence, **run
        ).assign(disease=disease)
        for disease, prevalence in DISEASES.items()
    )


def unequal_variances(run):
    selectors = {test: METHODS[test]() for test in ("t", "moderated-t")}
    return pd.concat(
        power_curve(selectors, [100], variance_sd=sd, **run).assign(variance_sd=sd)
        for sd in (0.1, 0.3, 1, 3, 10)
    )


def error_rates(run):
    """Every test in one stage and in both analyses of two, at N = 100."""
    selectors = {}
    for test in METHODS:
        selectors[f"{test} one"] = METHODS[test]()
        for analysis in ("replication", "joint"):
            selectors[f"{test} {analysis}"] = TwoStageSelector(
                METHODS[test](), METHODS[test](), analysis=analysis
            )
    table = power_curve(selectors, [100], **run)
    table[["selector", "design"]] = table.selector.str.split(expand=True)
    return table


def run_or_read(part, run, folder):
    if folder is None:
        return part(run)
    path = folder / f"{part.__name__}_{run['n_repeats']}.csv"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        part(run).to_csv(path, index=False)
    return pd.read_csv(path)


def rows_of(table, **values):
    return table[(table[list(values)] == pd.Series(values)).all(axis=1)]


def with_error(row, column="power"):
    return f"{row[column]:.2f} ± {row[f'{column}_se']:.2f}"


def fdr_and_power(row):
    return f"{row.fdr:.3f} ± {row.fdr_se:.3f} ({row.power:.2f})"


def compare(row, paper):
    gap = row.power - float(paper.lstrip("<> "))
    gap = {"<": gap, ">": -gap}.get(paper[0], abs(gap))
    return paper, with_error(row), "yes" if gap <= TOLERANCE else "**no**"


def print_table(header, rows):
    table = pd.DataFrame(rows, columns=list(map(str, header)))
    print(markdown(table), end="\n\n", flush=True)


def print_comparison(one, two):
    verdict = ["Paper", "Ours", f"Within {TOLERANCE}"]
    rows = []
    for disease, noise, n, test, paper in ONE_STAGE:
        cell = rows_of(one, disease=disease, noise=noise, n=n, alpha=0.1)
        cell = cell if test == "best" else rows_of(cell, selector=test)
        best = cell.iloc[cell.power.argmax()]
        name = f"best ({best.selector})" if test == "best" else test
        rows.append([disease, noise, n, name, *compare(best, paper)])
    print_table(["Disease", "Noise", "N", "Test", *verdict], rows)

    rows = []
    for disease, first, second, paper in TWO_STAGES:
        cell = rows_of(two, disease=disease, noise="normal", alpha=0.1)
        row = rows_of(cell, n_first=first, n_second=second).iloc[0]
        rows.append([disease, f"{first}:{second}", *compare(row, paper)])
    print_table(["Disease", "Allocation", *verdict], rows)

    rows = []
    for disease, published in SAMPLE_SIZES.items():
        test = CONFIRMER[disease]
        curve = rows_of(one, disease=disease, noise="normal", alpha=0.1, selector=test)
        ours = np.interp(POWERS, curve.power.cummax(), curve.n, right=np.nan)
        cells = [
            f"{a} / {b:.0f} ({b / a - 1:+.0%})"
            for a, b in zip(published, ours, strict=True)
        ]
        rows.append([f"{disease}, {test}", *cells])
    print_table(["Paper / ours", *[f"{p:.0%}" for p in POWERS]], rows)


def print_grid(table, index, columns, cell):
    cells = table.assign(cell=[cell(row) for _, row in table.iterrows()])
    grid = cells.pivot(index=index, columns=columns, values="cell")
    grid = grid.loc[table[index].unique(), table[columns].unique()]
    print_table([index, *grid.columns], grid.reset_index().to_numpy())


def draw(display, table, panels, path):
    """Draw a row of both diseases for each selection of rows in `panels`."""
    figure, axes = plt.subplots(
        len(panels),
        2,
        figsize=(9, 3.2 * len(panels)),
        squeeze=False,
        layout="constrained",
    )
    for row, (title, values) in zip(axes, panels.items(), strict=True):
        for ax, disease in zip(row, DISEASES, strict=True):
            display(rows_of(table, disease=disease, **values)).plot(ax)
            ax.set_title(f"{disease}, {title}", fontsize="medium")
            if ax is not axes[0, 0]:
                ax.get_legend().remove()
    figure.savefig(path, dpi=80)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=20)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--figures", type=Path, default=Path("docs/figures"))
    parser.add_argument("--results", type=Path)
    args = parser.parse_args()
    args.figures.mkdir(parents=True, exist_ok=True)
    run = {"n_repeats": args.repeats, "n_jobs": args.jobs, "random_state": 0}

    one, two, top, variances = (
        run_or_read(part, run, args.results)
        for part in (one_stage, two_stages, rankers, unequal_variances)
    )
    print_comparison(one, two)
    cells = pd.concat([one, two])
    excess = (cells.fdr - cells.alpha) / cells.fdr_se
    print(
        f"Of {len(cells)} cells, {(excess > 2).sum()} have an FDR more than 2 standard "
        f"errors above alpha, and {(excess > 3).sum()} more than 3.\n"
    )
    print_grid(variances, "selector", "variance_sd", with_error)
    rates = run_or_read(
        error_rates, run | {"n_repeats": 5 * args.repeats}, args.results
    )
    print_grid(rates, "selector", "design", fdr_and_power)

    panels = {
        f"{noise} noise, {alpha:.0%} FDR": {"noise": noise, "alpha": alpha}
        for noise in ("normal", "t3")
        for alpha in (0.1, 0.5)
    }
    draw(PowerCurveDisplay, one, panels, args.figures / "paper_one_stage.png")
    draw(TwoStageCostDisplay, two, panels, args.figures / "paper_two_stages.png")
    panels = {"markers among the top 750": {}}
    draw(PowerCurveDisplay, top, panels, args.figures / "paper_rankers.png")


if __name__ == "__main__":
    main()
