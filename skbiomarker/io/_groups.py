"""Which samples are compared with which."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ._log import Log
from ._names import counted, find_column, fold, listed
from ._numbers import EMPTY, is_number
from ._vocabulary import names_samples, names_subjects


@dataclass(frozen=True, eq=False)
class Comparison:
    """The cases and controls of a `Study`, ready for a selector or a screen.

    Attributes
    ----------
    X : DataFrame of shape (n_samples, n_features)
    y : Series
        The name of each sample's side, out of two.
    pos_label : str
        The name of the cases' side.
    covariates : DataFrame or None
    strata, subjects : Series or None
    annotations : DataFrame
        Every sample column but the label.
    notes : tuple of str
        The study's notes, and who was left out.

    Examples
    --------
    >>> from skbiomarker.io import Study
    >>> data = pd.DataFrame({"IL6": [8.0, 16.0, 1.0, 2.0, 5.0]})
    >>> groups = pd.DataFrame({"class": ["GC", "GC", "HE", "HE", "QC"]})
    >>> study = Study(data, groups, np.zeros((5, 1), bool), pd.DataFrame(), ())
    >>> study.compare("class", "GC", "HE").y.tolist()
    ['GC', 'GC', 'HE', 'HE']
    """

    X: pd.DataFrame = field(repr=False)
    y: pd.Series = field(repr=False)
    pos_label: str
    covariates: pd.DataFrame | None = field(repr=False)
    strata: pd.Series | None = field(repr=False)
    subjects: pd.Series | None = field(repr=False)
    annotations: pd.DataFrame = field(repr=False)
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Design:
    """The arguments of `Study.compare`."""

    label: str
    case: tuple[str, ...]
    control: tuple[str, ...]
    covariates: tuple[str, ...]
    strata: str | None
    subject: str | None


def compare(
    data: pd.DataFrame, annotations: pd.DataFrame, log: Log, design: Design
) -> Comparison:
    """Keep the samples of two sides that have everything the analysis needs."""
    names = list(annotations.columns)

    def column(name: str | None, option: str) -> pd.Series | None:
        return (
            None
            if name is None
            else annotations.iloc[:, find_column(name, names, option)]
        )

    label = find_column(design.label, names, "label")
    y, sides = _sides(annotations.iloc[:, label], design, log)
    adjusted = sorted(
        {find_column(name, names, "covariates") for name in design.covariates}
    )
    covariates = annotations.iloc[:, adjusted]
    strata, subjects = (
        column(design.strata, "strata"),
        column(design.subject, "subject"),
    )
    kept = y.notna().to_numpy(copy=True)
    needed = [c for _, c in covariates.items()] + [
        c for c in (strata, subjects) if c is not None
    ]
    absences = {f"with no {c.name!r}": c.isna().to_numpy() for c in needed}
    absences["with no measurements"] = np.isnan(data.to_numpy()).all(axis=1)
    for reason, absent in absences.items():
        log.drop("sample", data.index[kept & absent], reason)
        kept &= ~absent
    y = y[kept]
    for side in sides:
        if (count := int((y == side).sum())) < 2:
            problem = (
                f"Group {side!r} has {counted(count, 'sample')}, and needs at least 2."
            )
            causes = [note for note in log.notes if note.startswith("Left out")]
            raise ValueError(" ".join([problem, *causes]))
    for _, covariate in covariates[kept].items():
        _note_covariate(covariate, log)
    others = annotations.iloc[kept, np.arange(len(names)) != label]
    strata = None if strata is None else strata[kept]
    if subjects is None:
        _check_repeats(y, strata, log)
        subjects = _find_subjects(others, strata, log)
    else:
        subjects = subjects[kept]
    return Comparison(
        data if kept.all() else data[kept],
        y,
        sides[0],
        covariates[kept] if adjusted else None,
        strata,
        subjects,
        others,
        tuple(log.notes),
    )


def _sides(labels: pd.Series, design: Design, log: Log) -> tuple[pd.Series, list[str]]:
    """Name each sample's side, or NaN; and return the names, the cases' first."""
    named = set(map(fold, design.case + design.control))
    text = labels.map(lambda v: "" if pd.isna(v) else str(v).removesuffix(".0")).astype(
        object
    )
    keys = text.map(fold)
    unlabelled = keys.isin(EMPTY - named).to_numpy()
    counts = keys[~unlabelled].value_counts()
    spelling = dict(zip(keys[::-1], text[::-1], strict=True))
    if counts.empty:
        raise ValueError(
            f"Column {labels.name!r} is empty, so it cannot be the `label`."
        )

    def tally(groups: pd.Index) -> str:
        shown = ", ".join(f"{spelling[key]!r} ({counts[key]})" for key in groups[:12])
        return shown + (f" and {len(groups) - 12:,} more" if len(groups) > 12 else "")

    groups = f"Column {labels.name!r} has {tally(counts.index)}."
    for option, values in (("case", design.case), ("control", design.control)):
        for value in values:
            if fold(value) not in counts:
                raise ValueError(
                    f"No sample is {value!r}, given as `{option}`. {groups}"
                )
    cases, controls = (
        list(dict.fromkeys(map(fold, v))) for v in (design.case, design.control)
    )
    if not cases:
        raise ValueError(f"{groups} Say which are the cases with `case`.")
    if both := [spelling[key] for key in cases if key in controls]:
        raise ValueError(f"{listed(both)} is given both as `case` and as `control`.")
    if not controls:
        controls = [key for key in counts.index if key not in cases]
        if not controls:
            raise ValueError(f"{groups} That leaves no controls.")
        if len(controls) > 1:
            raise ValueError(f"{groups} Say which are the controls with `control`.")
    sides = [" + ".join(spelling[key] for key in side) for side in (cases, controls)]
    log.drop("sample", labels.index[unlabelled], f"with no {labels.name!r}")
    if len(others := counts.index.difference(cases + controls, sort=False)):
        left_out = counted(counts[others].sum(), "sample")
        log.note(f"Left out {left_out} of other groups: {tally(others)}.")
    side_of = dict.fromkeys(cases, sides[0]) | dict.fromkeys(controls, sides[1])
    return keys.map(side_of), sides


def _note_covariate(covariate: pd.Series, log: Log) -> None:
    if covariate.dtype.kind in "iuf":
        log.note(f"Covariate {covariate.name!r} is taken as a number.")
        return
    levels = covariate.astype(str).unique()
    words = [level for level in levels if not is_number(level)]
    if words and len(levels) > 3 * len(words) + 2:
        raise ValueError(
            f"Covariate {covariate.name!r} has {listed(words)} among its numbers. "
            "Correct that, or declare it with `missing`."
        )
    log.note(f"Covariate {covariate.name!r} is taken as categories: {listed(levels)}.")


def _check_repeats(y: pd.Series, strata: pd.Series | None, log: Log) -> None:
    """Refuse a sample that would be counted twice."""
    ids = y.index
    twice = pd.MultiIndex.from_arrays([ids, y]).duplicated()
    if twice.any():
        raise ValueError(
            f"Sample IDs repeat within a group: {listed(ids[twice].unique())}. Counted "
            "twice, a sample overstates the evidence: give each one row, with the "
            "features side by side. If they are different samples, set `id_column` to "
            "a column that tells them apart, or `drop` the one of the IDs."
        )
    if ids.has_duplicates and strata is None:
        log.note(
            f"Some IDs are in both groups: {listed(ids[ids.duplicated()])}. If they "
            "are pairs, give their column as `strata`.",
            alarming=True,
        )


def _find_subjects(
    annotations: pd.DataFrame, strata: pd.Series | None, log: Log
) -> pd.Series | None:
    for name, column in annotations.items():
        repeats = column[column.duplicated() & column.notna()].unique()
        if (
            len(repeats)
            and column.nunique() > 3
            and (names_subjects(name) or names_samples(name))
        ):
            if strata is None or strata.name != name:
                log.note(
                    f"Some values of {name!r} have several samples: {listed(repeats)}. "
                    "The tests take samples to be independent, so keep one of each, or "
                    "give the column as `strata` if each has both groups.",
                    alarming=True,
                )
            own = [f"sample {i}" for i in range(len(column))]
            return column.astype(object).where(column.notna(), own)
    index = annotations.index
    return pd.Series(index, index, name=index.name) if index.has_duplicates else None
