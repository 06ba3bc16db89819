"""A screen in words, for the terminal and for the top of the report."""

import re
import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING

import pandas as pd

from ..io._names import counted
from ._finding import Finding

if TYPE_CHECKING:
    from ._result import ScreenResult

_FORMATS = {
    "pvalue": ".2g",
    "qvalue": ".2g",
    "auc": ".2f",
    "sensitivity": ".0%",
    "cutoff": ".4g",
}
_SIDES = {"greater": "higher", "less": "lower", "two-sided": "higher or lower"}
_RATES = {
    "holm": "a family-wise error rate of {}",
    None: "p ≤ {}, with no correction for testing many",
}
_SHOWN = 10
OPTION = re.compile(r"((?<![^ (])--[a-z-]+(?: '[^']*'| [\w-]+)?)")


def styled(column: pd.Series, name: str) -> list[str]:
    """Round the column of that name for reading; a missing value is blank."""
    style = _FORMATS.get(name.partition("_")[0], "")
    cells = zip(column.tolist(), column.isna().tolist(), strict=True)
    return ["" if is_blank else format(value, style) for value, is_blank in cells]


def headline(result: "ScreenResult") -> str:
    """Return "3 hits among 100 features"."""
    n_hits = len(result.hits)
    hits = counted(n_hits, "hit") if n_hits else "No hits"
    return f"{hits} among {counted(len(result._table), 'feature')}"


def criterion(result: "ScreenResult") -> str:
    """Say what makes a hit."""
    name, selector = next(iter(result.selectors.items()))
    text = f"Method: {name}"
    if side := _SIDES.get(getattr(selector, "alternative", "")):
        text += f", looking for {side} values in cases"
    if hasattr(selector, "correction"):
        rate = _RATES.get(selector.correction, "a false discovery rate of {}")
        text += f", at {rate.format(f'{100 * selector.alpha:g}%')}"
    if result.adjusted_for:
        text += f", adjusted for {', '.join(result.adjusted_for)}"
    text += "."
    table = result._table
    if "significant" in table:
        n_passed = table["significant"].sum()
        text += f" {n_passed:,} passed; min_features or max_features set the hits."
    if 0 < (n_untested := table["pvalue"].isna().sum()) < len(table):
        text += f" Not tested: {counted(n_untested, 'feature')}."
    return text


def comparison(result: "ScreenResult") -> str:
    """Say who was compared with whom."""
    is_case = result.samples["is_case"]
    return (
        f"{counted(is_case.sum(), 'case')} ({result.groups[0]!r}) against "
        f"{counted((~is_case).sum(), 'control')} ({result.groups[1]!r})."
    )


def recovery(result: "ScreenResult") -> pd.DataFrame:
    """Count each method's true and false hits in a simulated study."""
    assert result.truth is not None
    hits = pd.DataFrame({n: s.get_support() for n, s in result.selectors.items()})
    return pd.DataFrame(
        {"true": hits[result.truth].sum(), "false": hits[~result.truth].sum()}
    )


def render_text(result: "ScreenResult") -> str:
    """Return the notes, the top of the table, and what the user should know."""
    paragraphs = [
        "\n".join(result.notes),
        f"{comparison(result)}\n{_wrap(criterion(result))}",
        f"{headline(result)}.{_top(result)}",
        _methods(result),
        _findings("Why there are no hits:", result.explanation),
        _findings("Before you trust this:", (c for c in result.checks if c.is_warning)),
    ]
    return "\n\n".join(filter(None, paragraphs))


def _top(result: "ScreenResult") -> str:
    table = result._table
    top = table[table["selected"]].head(_SHOWN)
    lead = "" if len(top) == len(result.hits) else f" The first {_SHOWN}:"
    if top.empty:
        top, lead = table.dropna(subset="pvalue").head(3), " The closest:"
    if top.empty:
        return ""
    columns = [
        "feature",
        "pvalue",
        "qvalue",
        "direction",
        "auc",
        "sensitivity",
        "cutoff",
    ]
    cells = pd.DataFrame({name: styled(top[name], name) for name in columns})
    return f"{lead}\n{cells.to_string(index=False, max_colwidth=32)}"


def _methods(result: "ScreenResult") -> str:
    width = max(map(len, result.selectors))
    if result.truth is not None:
        lines = [
            f"  {name:<{width}}  found {true:>2} of {result.truth.sum()} true markers, "
            f"with {counted(false, 'false hit')}"
            for name, true, false in recovery(result).itertuples()
        ]
        return "\n".join(["The truth is known here:", *lines])
    first, *others = result.selectors
    if not others or not result.hits:
        return ""
    shared = result.overlap()
    lines = [
        f"  {name:<{width}}  {counted(shared.loc[name, name], 'hit')}, "
        f"{shared.loc[name, first]:,} shared with {first}"
        for name in others
    ]
    return "\n".join(["Other methods:", *lines])


def _findings(heading: str, findings: Iterable[Finding]) -> str:
    items = [_wrap(f"- {finding.topic}: {finding.text}", "  ") for finding in findings]
    return "\n".join([heading, *items]) if items else ""


def _wrap(text: str, indent: str = "") -> str:
    """Wrap at 88 columns, keeping an option on one line with its value."""
    joined = OPTION.sub(
        lambda option: option[0].replace(" ", "\N{NO-BREAK SPACE}"), text
    )
    wrapped = textwrap.fill(
        joined,
        88,
        subsequent_indent=indent,
        break_on_hyphens=False,
        break_long_words=False,
    )
    return wrapped.replace("\N{NO-BREAK SPACE}", " ")
