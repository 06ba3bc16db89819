"""Rank all features on some samples, and confirm the best on the others."""

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import ClassifierTags, Tags
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import check_is_fitted

from .._estimators import declared_alternative, declared_pos_label
from .._validation import (
    Matrix,
    RandomState,
    check_count,
    check_covariates,
    check_labels,
    check_matrix,
    check_option,
    check_same_rows,
    check_strata,
    make_rng,
)
from ..stats import adjust_pvalues
from . import _joint
from ._base import BaseSelector, rank_features
from ._pipeline import (
    check_selector,
    selected_mask,
    trace_last,
)
from ._rank_selectors import PAUCSelector
from ._stage import Stage, per_feature
from ._stage_split import check_stage, draw_first_stage


class TwoStageSelector(BaseSelector):
    """Rank all features on some samples, and test the best on the others.

    The second stage measures only the candidates and corrects for only so many tests.

    Parameters
    ----------
    first_stage : estimator, optional
        Anything with ``scores_`` after fit, or a pipeline that ends in it. This
        library's selectors rank by p-value, then by score. `PAUCSelector` by default.
    second_stage : selector, optional
        Any selector, or a pipeline that ends in one. `PAUCSelector` by default. A
        stage left at its default takes the ``alternative`` of the other.
    n_candidates : int, default=750
        Features that stage 1 passes on, of those that it could test.
    first_stage_size : float or int, default=0.3
        The share, or the count, of each class that goes to stage 1.
    analysis : {"replication", "joint"}, default="replication"
        Replication applies the second stage's rule to the candidates, on its own
        samples only. Joint combines both stages' p-values by the weighted inverse
        normal and applies that rule to all features, the dropped ones counting as
        p = 1 (after Skol et al. 2006).
    pos_label : object, optional
        Label of the cases, unless a stage names it.
    random_state : int, Generator or RandomState, optional
        Decides the split.

    Attributes
    ----------
    candidates_ : ndarray of shape (n_candidates,)
        Their column numbers, ascending: the columns that `second_stage_` was fitted on.
    first_stage_, second_stage_ : estimator
    stage_ : ndarray of shape (n_samples,)
        1 or 2.
    n_measurements_ : int
        All features on the samples of stage 1, plus the candidates on the others.
    scores_, pvalues_, qvalues_ : ndarray of shape (n_features,)
        The second stage's, or the joint z with its p- and q-value. NaN for features
        that are no candidates, and where the second stage has none. The q-values of a
        selector from another library are Benjamini-Hochberg's.
    pos_label_ : object

    Examples
    --------
    >>> from skbiomarker.datasets import make_screening_data
    >>> study = make_screening_data(200, n_features=2000, random_state=0)
    >>> selector = TwoStageSelector(n_candidates=150, random_state=0)
    >>> selector.fit(study.data, study.target).n_measurements_
    282000
    >>> bool(selector.get_support()[study.support].mean() > 0.8)
    True
    """

    def __init__(
        self,
        first_stage: Any = None,
        second_stage: Any = None,
        *,
        n_candidates: int = 750,
        first_stage_size: float = 0.3,
        analysis: str = "replication",
        pos_label: object = None,
        random_state: RandomState = None,
    ) -> None:
        self.first_stage = first_stage
        self.second_stage = second_stage
        self.n_candidates = n_candidates
        self.first_stage_size = first_stage_size
        self.analysis = analysis
        self.pos_label = pos_label
        self.random_state = random_state

    def set_params(self, **params: Any) -> Self:
        """Set parameters, also the nested ones of a stage left at its default.

        Parameters
        ----------
        **params : dict

        Returns
        -------
        self
        """
        for name in ("first_stage", "second_stage"):
            is_default = params.get(name, getattr(self, name)) is None
            if is_default and any(path.startswith(f"{name}__") for path in params):
                params[name] = PAUCSelector()
        return super().set_params(**params)

    def get_metadata_routing(self) -> Any:
        """Request what `set_fit_request` names here or on either stage.

        Returns
        -------
        MetadataRequest
        """
        routing = get_routing_for_object(super().get_metadata_routing())
        for stage in map(get_routing_for_object, self._stages()):
            for name in stage.consumes("fit", ("covariates", "strata")):
                if routing.fit.requests[name] is None:
                    routing.fit.add_request(param=name, alias=True)
        return routing

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        covariates: ArrayLike | None = None,
        strata: ArrayLike | None = None,
        stage: ArrayLike | None = None,
    ) -> Self:
        """Run both stages.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
        covariates, strata : array-like with n_samples rows, optional
            Passed to the stages, and balanced between them. Matched sets (strata of
            up to 10 samples, or with a single case or control) stay together. The
            ranker of a replication analysis need not accept them.
        stage : array-like of shape (n_samples,), optional
            1 or 2, in place of a random split. If X is NaN throughout stage 2 for some
            features, the candidates are the others, whatever `n_candidates` is.

        Returns
        -------
        self
        """
        check_count("n_candidates", self.n_candidates)
        check_option("analysis", self.analysis, ("replication", "joint"))
        is_joint = self.analysis == "joint"
        ranker, confirmer = self._stages()
        matrix = check_matrix(X)
        named = declared_pos_label(self.pos_label, ranker, confirmer)
        is_case, pos_label = check_labels(y, named)
        given = {"covariates": covariates, "strata": strata}
        check_same_rows(X=X, y=y, stage=stage, **given)
        if matrix.shape[1] == 1:
            raise ValueError(
                "X has 1 feature(s), so stage 1 has nothing to choose from."
            )
        if stage is None:
            codes = check_strata(strata, is_case)
            design = check_covariates(covariates, is_case, codes)
            rng = make_rng(self.random_state)
            is_first = draw_first_stage(
                rng, self.first_stage_size, is_case, codes, design
            )
        else:
            is_first = check_stage(stage, is_case)
        given = {name: values for name, values in given.items() if values is not None}
        first, second = (
            Stage(matrix, is_case, given, np.flatnonzero(rows))
            for rows in (is_first, ~is_first)
        )

        with warnings.catch_warnings():
            # Only the second stage of a replication has to be significant on its own.
            warnings.filterwarnings("ignore", "No feature can reach significance")
            self.first_stage_ = first.fit(ranker, first.read(), must_adjust=is_joint)
            self.candidates_ = self._choose(first, second, is_given=stage is not None)
            measured = second.read(self.candidates_)
            if is_joint:
                self.second_stage_ = second.fit(confirmer, measured, must_adjust=True)
                self._analyse_jointly(first, second, measured)
        if not is_joint:
            self.second_stage_ = second.fit(confirmer, measured, must_adjust=True)
            self._replicate(matrix.shape[1])

        self._record_input(matrix)
        self.pos_label_, self.stage_ = pos_label, np.where(is_first, 1, 2)
        self.n_measurements_ = (
            len(first.rows) * matrix.shape[1] + len(second.rows) * measured.shape[1]
        )
        self._details = self._describe(matrix.shape[1])
        return self

    def _stages(self) -> list[Any]:
        """Return both stages; a default one looks in the direction of the other."""
        stages = [self.first_stage, self.second_stage]
        given = [stage for stage in stages if stage is not None]
        for stage in given:
            check_selector(stage)
        side = declared_alternative(*given, default="greater")
        return [PAUCSelector(alternative=side) if s is None else s for s in stages]

    def _choose(self, first: Stage, second: Stage, is_given: bool) -> NDArray[np.intp]:
        n_features = first.study.shape[1]
        if is_given and (first.measured() & ~(measured := second.measured())).any():
            candidates = np.flatnonzero(measured)
        else:
            scores = per_feature(self.first_stage_, n_features, "scores_")
            keys = -scores
            ranker = trace_last(self.first_stage_, n_features, "scores_")[0]
            if isinstance(ranker, BaseSelector):  # scores differ in scale if n does
                keys = per_feature(self.first_stage_, n_features, "pvalues_")
            best = rank_features(keys, scores)[: self.n_candidates]
            candidates = np.sort(best[~np.isnan(keys[best])])
        if not len(candidates):
            raise ValueError(
                "There is no candidate: every feature is constant or missing in stage "
                "1, or missing in stage 2. Check X and the split."
            )
        return candidates

    def _spread(self, values: Any, n_features: int, fill: Any = np.nan) -> NDArray[Any]:
        """Put the candidates' values in their places among all features."""
        full = np.full(n_features, fill)
        full[self.candidates_] = values
        return full

    def _replicate(self, n_features: int) -> None:
        selector, columns = trace_last(self.second_stage_, len(self.candidates_))
        results = np.full((3, n_features), np.nan)
        for row, name in zip(results, ("scores_", "pvalues_", "qvalues_"), strict=True):
            if getattr(selector, name, None) is not None:
                row[self.candidates_[columns]] = getattr(selector, name)
        self.scores_, self.pvalues_, self.qvalues_ = results
        if not hasattr(selector, "qvalues_"):
            self.qvalues_ = adjust_pvalues(self.pvalues_)
        selected = selected_mask(self.second_stage_, len(self.candidates_))
        self._support = self._spread(selected, n_features, False)

    def _analyse_jointly(self, first: Stage, second: Stage, measured: Matrix) -> None:
        n_features, n_candidates = first.study.shape[1], len(self.candidates_)
        rule = _joint.JointRule(trace_last(self.second_stage_, n_candidates)[0])
        in_play = ~np.isnan(_joint.stage_pvalues(self.first_stage_, n_features))
        fits = [(self.first_stage_, self.second_stage_)]
        # A rise in one stage and a fall in the other must not add up.
        sides = [[_joint.one_sided(e, s) for e in fits[0]] for s in ("greater", "less")]
        if all(estimator is not None for estimator in sides[0]):
            fits = [
                (
                    first.fit(ranker, first.read(), must_adjust=True),
                    second.fit(confirmer, measured, must_adjust=True),
                )
                for ranker, confirmer in sides
            ]
        share = first.information / (first.information + second.information)
        z_by_side = [
            _joint.joint_z(
                _joint.stage_pvalues(ranker, n_features)[self.candidates_],
                _joint.unweighted_pvalues(confirmer, n_candidates),
                share,
            )
            for ranker, confirmer in fits
        ]
        self.scores_, self.pvalues_ = (
            self._spread(values, n_features) for values in _joint.joint_test(z_by_side)
        )
        rule.fit(self.scores_, self.pvalues_, in_play)
        self.qvalues_, self._support = rule.qvalues_, rule.get_support()

    def _describe(self, n_features: int) -> dict[str, NDArray[Any]]:
        """Return the further columns of `summary`; effects are those of stage 2."""
        selector, columns = trace_last(self.second_stage_, len(self.candidates_))
        details = {}
        for name, values in getattr(selector, "_details", {}).items():
            if values.dtype.kind == "f":
                details[name] = np.full(n_features, np.nan)
            else:
                details[name] = np.zeros(n_features, dtype=values.dtype)
            details[name][self.candidates_[columns]] = values
        return details | {
            "candidate": self._spread(True, n_features, False),
            "first_stage_score": per_feature(self.first_stage_, n_features, "scores_"),
        }

    def summary(self) -> pd.DataFrame:
        """Tabulate every feature: the selected, the other candidates, then the rest.

        Returns
        -------
        DataFrame
            As from the second stage, with ``candidate`` and ``first_stage_score``.
        """
        keys = ["selected", "candidate"]
        return super().summary().sort_values(keys, ascending=False, kind="stable")

    @property
    def alpha(self) -> float:  # type: ignore[override]
        """The error rate of the fitted second stage; NaN if it has none."""
        selector = trace_last(self.second_stage_, len(self.candidates_))[0]
        return getattr(selector, "alpha", np.nan)

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self, "n_measurements_")
        return self._support.copy()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags = ClassifierTags(multi_class=False)
        return tags
