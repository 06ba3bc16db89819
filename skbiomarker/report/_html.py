"""The report as one page."""

import json
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ..io._names import counted
from . import _text as text
from ._figures import draw
from ._result import ScreenResult

_PAGE = 15
_TABLE_BYTES = 7_000_000  # which, with the plots, keeps the file under 10 MB
_LISTED_CASES = 500
_LISTED_HITS = 8
_COLUMNS = {
    "qvalue": ("q-value", "The lowest false discovery rate at which this is a hit"),
    "pvalue": ("p-value", "Before the correction for testing many features"),
    "direction": ("In cases", "Whether the feature is higher or lower in cases"),
    "pattern": ("Pattern", "A shift in all cases, or extreme values in a subset"),
    "auc": ("AUC", "The area under the ROC curve, for the side that was tested"),
    "sensitivity": ("Sensitivity", "The cases beyond the cut-off"),
    "cutoff": ("Cut-off", "At most 5% of the controls lie beyond it"),
    "n_cases": ("Cases", "Cases with a value"),
    "n_controls": ("Controls", "Controls with a value"),
}


def render_html(result: ScreenResult) -> str:
    """Return the page. Text from the user is escaped, in the markup and in the data."""
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {
        "counted": counted,
        "styled": text.styled,
        "with_options": _with_options,
    }
    return environment.get_template("report.html").render(
        result=result,
        headline=text.headline(result),
        comparison=text.comparison(result),
        criterion=text.criterion(result),
        recovery=None if result.truth is None else text.recovery(result),
        warnings=[check for check in result.checks if check.is_warning],
        table=_table(result),
        pictures=draw(result),
        cases=_positive_cases(result),
    )


def _with_options(sentence: str) -> Markup:
    """Escape a finding, and set the command-line options in it as code."""
    parts = text.OPTION.split(sentence)
    return Markup().join(
        Markup("<code>%s</code>") % part if k % 2 else part
        for k, part in enumerate(parts)
    )


def _table(result: ScreenResult) -> dict[str, Any]:
    """Return the columns as the page shows them, for as many rows as fit."""
    table, (first, *others) = result._table, result.selectors
    is_complete = not result.samples["missing"].any()
    specs = []
    for name, (title, hint) in _COLUMNS.items():
        if name == "qvalue":
            specs.append((name, f"q {first}" if others else title, hint, first))
            specs += [(f"qvalue_{m}", f"q {m}", hint, m) for m in others]
        elif name in table and not (is_complete and name.startswith("n_")):
            specs.append((name, title, hint, ""))
    names = table["feature"].tolist()
    cells = [text.styled(table[name], name) for name, *_ in specs]
    # A name's escapes take up to six bytes for each character.
    sizes = [len(json.dumps(n)) + 5 * sum(map(n.count, "<>&'")) for n in names]
    per_row = (
        sum(len("".join(c)) / len(c) + 1 for c in cells) + len(result.selectors) + 2
    )
    n_rows = int(np.searchsorted(np.cumsum(np.add(sizes, per_row)), _TABLE_BYTES))
    order = table.index.to_numpy()[:n_rows]
    flags = {
        name: "".join(np.where(selector.get_support()[order], "1", "0").tolist())
        for name, selector in result.selectors.items()
    }
    return {
        "names": names[:n_rows],
        "n_features": len(table),
        "page": _PAGE,
        "hits": flags[first],
        "columns": [
            {
                "title": title,
                "hint": hint,
                "is_text": not pd.api.types.is_numeric_dtype(table[name]),
                "largest_first": name in ("auc", "sensitivity"),
                "cells": "|".join(column[:n_rows]),
                "hits": flags.get(method, ""),
            }
            for (name, title, hint, method), column in zip(specs, cells, strict=True)
        ],
    }


def _positive_cases(result: ScreenResult) -> list[tuple[str, int, str]]:
    """List the cases with the most positive hits, and name the strongest of these."""
    if (found := result.responders) is None:
        return []
    counts = found.positive.sum(axis=1) * found.is_case
    rows = np.argsort(-counts, stable=True)[
        : min(np.count_nonzero(counts), _LISTED_CASES)
    ]
    return [
        (
            result.samples.index[i],
            counts[i],
            ", ".join(
                n[:24] for n in found.hits.index[found.positive[i]][:_LISTED_HITS]
            )
            + (", …" if counts[i] > _LISTED_HITS else ""),
        )
        for i in rows
    ]
