"""A finished screen."""

import os
from dataclasses import dataclass, field
from html import escape
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..subgroups import Responders
from ._finding import Finding
from ._output import to_csv, write_files
from ._text import headline, render_text


@dataclass(frozen=True, eq=False, repr=False)
class ScreenResult:
    """The result of `screen`. It prints as text, and shows its report in a notebook.

    Attributes
    ----------
    title : str
    selectors : dict of str to selector
        Fitted, with 1 for the cases. The first one decides.
    groups : tuple of str
        The labels of the cases and of the controls.
    adjusted_for : tuple of str
        The names of the covariates and strata.
    checks : tuple of Finding
        Whether the result can be trusted.
    explanation : tuple of Finding
        Why there is no hit; empty if there is one.
    responders : Responders or None
        Who is positive for the 50 strongest hits; None without hits.
    samples : DataFrame
        Each sample's ``level`` and ``spread`` in robust SDs of the typical feature,
        its ``missing`` share, whether it is ``outlying``, and its place on the first
        principal components, ``pc1`` and ``pc2``.
    annotations : DataFrame
        Each annotation's ``status``, its ``label_pvalue``, and the ``n_affected`` of
        ``n_tested`` features that differ by it within the groups, at an FDR of 5%.
    notes : tuple of str
    settings : dict of str to str
    truth : bool ndarray of shape (n_features,) or None
        The true markers of a simulated study.

    Examples
    --------
    >>> from skbiomarker.report import screen
    >>> X = pd.DataFrame({"IL6": [7, 8, 9, 1, 2, 3], "CRP": [1, 5, 3, 4, 2, 6]})
    >>> screen(X, [1, 1, 1, 0, 0, 0], method="t").hits
    ['IL6']
    """

    title: str
    selectors: dict[str, Any]
    groups: tuple[str, str]
    adjusted_for: tuple[str, ...]
    checks: tuple[Finding, ...]
    explanation: tuple[Finding, ...]
    responders: Responders | None
    samples: pd.DataFrame
    annotations: pd.DataFrame
    notes: tuple[str, ...]
    settings: dict[str, str]
    _table: pd.DataFrame = field(kw_only=True)
    _top_values: NDArray[np.float64] = field(kw_only=True)
    _suspect: pd.Series | None = field(kw_only=True)
    truth: NDArray[np.bool_] | None = field(default=None, kw_only=True)

    @property
    def hits(self) -> list[str]:
        """The names of the selected features, the strongest first."""
        return self._table["feature"][self._table["selected"]].tolist()

    def to_frame(self) -> pd.DataFrame:
        """Tabulate every feature, the strongest first.

        Returns
        -------
        DataFrame
            The columns of ``results.csv``: the first method's ``feature``,
            ``statistic``, ``pvalue``, ``qvalue`` and ``selected``; ``direction``,
            ``auc``, ``sensitivity`` and ``cutoff`` at 95% specificity, ``n_cases``,
            ``n_controls`` and ``effect``; the method's own columns; and
            ``qvalue_<name>`` for each further method.
        """
        return self._table.reset_index(drop=True)

    def overlap(self) -> pd.DataFrame:
        """Count the hits that each two methods share.

        Returns
        -------
        DataFrame
            Methods by methods, with each one's own number of hits on the diagonal.
        """
        hits = pd.DataFrame({n: s.get_support() for n, s in self.selectors.items()})
        return hits.T.astype(int) @ hits.astype(int)

    def to_text(self) -> str:
        """Summarise the screen for a terminal.

        Returns
        -------
        str
        """
        return render_text(self)

    def to_html(self) -> str:
        """Render the report.

        Returns
        -------
        str
            A whole page that needs no network and no other file.
        """
        from ._html import render_html  # only now, for matplotlib and Jinja2

        return render_html(self)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write ``results.csv`` and ``report.html``, both whole or neither.

        Parameters
        ----------
        folder : path
            It is made if need be. Earlier files of these names are replaced.
        """
        texts = {"results.csv": to_csv(self._table), "report.html": self.to_html()}
        write_files(folder, texts)

    def __repr__(self) -> str:
        return f"<ScreenResult: {headline(self)}>"

    def __str__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        # A frame keeps the report's styles and script apart from the notebook's.
        return (
            '<iframe title="Screening report" sandbox="allow-scripts" '
            f'style="width:100%;height:720px;border:0" '
            f'srcdoc="{escape(self.to_html())}"></iframe>'
        )
