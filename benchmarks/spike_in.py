"""Power and FDP where the truth is known: human UPS1 proteins spiked into yeast.

The three highest amounts (nine runs) are screened against the three lowest, on log2
LFQ intensities at an FDR of 10%. The data are those of Ramus et al. (2016).
"""

import warnings

import pandas as pd

from benchmarks.timing import DATA
from skbiomarker.exceptions import SampleSizeWarning
from skbiomarker.feature_selection import METHODS
from skbiomarker.io import read_study

PATH = DATA / "raw" / "proteinGroups_ups1.txt.gz"
HIGHEST = "12500amol", "25000amol", "50000amol"
LOWEST = "50amol", "125amol", "250amol"


def recovery(method: str, X, is_case, is_human) -> dict[str, float]:
    hits = METHODS[method]().fit(X, is_case).get_support()
    rise = X[is_case].mean() - X[~is_case].mean()
    return {
        "hits": hits.sum(),
        "power": hits[is_human].mean(),
        "FDP": (hits & ~is_human).sum() / max(hits.sum(), 1),
        "median log2 rise, human hits": rise[hits & is_human].median(),
        "yeast hits": rise[hits & ~is_human].median(),
    }


def tabulate(below_detection: object) -> pd.DataFrame:
    study = read_study(PATH, below_detection=below_detection).transform(log=True)
    groups = study.compare("name_prefix", HIGHEST, LOWEST)
    X, is_case = groups.X, groups.y == groups.pos_label
    headers = pd.read_table(PATH, index_col="Majority protein IDs")["Fasta headers"]
    is_human = headers[X.columns].str.contains("HUMAN", na=False).to_numpy()
    rows = {method: recovery(method, X, is_case, is_human) for method in METHODS}
    means = X.groupby(study.annotations["name_prefix"]).mean()
    rows["moderated-t, runs averaged"] = recovery(
        "moderated-t", means, means.index.isin(HIGHEST), is_human
    )
    return pd.DataFrame(rows).T.rename_axis(f"{is_human.sum()} human proteins")


def main() -> None:
    warnings.simplefilter("ignore", SampleSizeWarning)
    for meaning, below_detection in (("missing", ()), ("below detection", 0)):
        print(f"\nZeros are {meaning}:")
        print(tabulate(below_detection).round(2).to_string())


if __name__ == "__main__":
    main()
