"""Removal of leading principal components, after Price et al. (2006)."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betainc
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from .._typing import Floats
from .._validation import check_count, check_same_rows
from .._validation._categories import encode_groups

_AUTO_CANDIDATES = 10
_AUTO_ALPHA = 0.001


class EigenNormalizer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Remove a batch shift by projecting out principal components.

    The components are those of the standardised features, and the output is back in
    the original units. Biology that lies along a removed component is removed with
    it, so check `batch_r2_`. Constant features pass through.

    Parameters
    ----------
    n_components : int or "auto", default=1
        How many leading components to remove. "auto" needs `batch`, and removes those
        of the first 10 that differ between batches (ANOVA p < 0.001), perhaps none.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        The removed directions, in standardised units.
    n_components_ : int
    batch_r2_ : ndarray of shape (n_components,) or None
        The share of each removed component's variance that lies between batches.
    mean_, scale_ : ndarray of shape (n_features,)
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (n_features,)

    Examples
    --------
    >>> batch = np.repeat([0, 1], 20)
    >>> X = np.random.default_rng(0).normal(size=(40, 200)) + 2 * batch[:, None]
    >>> normalizer = EigenNormalizer("auto").fit(X, batch=batch)
    >>> normalizer.n_components_, normalizer.batch_r2_.round(1)
    (1, array([1.]))
    """

    def __init__(self, n_components: int | str = 1) -> None:
        self.n_components = n_components

    def fit(
        self, X: ArrayLike, y: object = None, batch: ArrayLike | None = None
    ) -> Self:
        """Find the components to remove.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : ignored
        batch : array-like of shape (n_samples,), optional

        Returns
        -------
        self
        """
        values = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        check_same_rows(X=X, batch=batch)
        codes = None if batch is None else _batch_codes(batch)
        span = np.ptp(values, axis=0)
        varies = span > 0
        count = self._count_candidates(
            len(values), int(varies.sum()), batch is not None
        )

        self.mean_ = values.mean(axis=0)
        unit = np.where(varies, span, 1)  # squares of the raw values may overflow
        z = values - self.mean_
        z *= varies / unit
        sd = np.where(varies, np.sqrt(np.einsum("ij,ij->j", z, z) / (len(z) - 1)), 1)
        z /= sd
        self.scale_ = unit * sd

        components, self.batch_r2_ = _leading_components(z, count), None
        if codes is not None:
            r2, pvalue = _batch_anova(z @ components.T, codes)
            removed = (pvalue < _AUTO_ALPHA) | (self.n_components != "auto")
            components, self.batch_r2_ = components[removed], r2[removed]
        self.components_, self.n_components_ = components, len(components)
        return self

    def _count_candidates(self, n_samples: int, n_varying: int, has_batch: bool) -> int:
        rank = min(n_samples - 1, n_varying)
        if self.n_components == "auto":
            if not has_batch:
                raise ValueError("n_components='auto' needs batch: fit(X, batch=...).")
            count = max(min(_AUTO_CANDIDATES, rank - 1), 1)
        else:
            count = check_count("n_components", self.n_components, 0)
        if count >= rank:
            raise ValueError(
                f"n_components={self.n_components!r} would remove all variation from "
                f"{n_samples} samples of {n_varying} feature(s) that vary. It must be "
                f"below {rank}."
            )
        return count

    def transform(self, X: ArrayLike) -> Any:
        """Remove the fitted components.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_features)
        """
        check_is_fitted(self, "components_")
        values = validate_data(self, X, dtype=np.float64, reset=False)
        scores = (values - self.mean_) @ (self.components_ / self.scale_).T
        return values - scores @ (self.components_ * self.scale_)


def _batch_codes(batch: ArrayLike) -> NDArray[np.intp]:
    codes = encode_groups("batch", batch)
    if not 1 < (count := codes.max() + 1) < len(codes):
        raise ValueError(
            f"batch has {count} level(s) for {len(codes)} samples; it needs at "
            "least 2, and samples that share one."
        )
    return codes


def _leading_components(z: Floats, count: int) -> Floats:
    """Return up to `count` right singular vectors of `z`, as rows.

    They come from the smaller Gram matrix. On wide data scikit-learn's ``PCA`` is
    either approximate and random, or many times slower.
    """
    wide = z.shape[0] < z.shape[1]
    variance, vectors = np.linalg.eigh(z @ z.T if wide else z.T @ z)
    real = variance > 1e-12 * variance[-1]
    leading = vectors[:, real][:, ::-1][:, :count].T
    components = leading @ z if wide else leading * z.any(axis=0)
    return components / np.linalg.norm(components, axis=1, keepdims=True)


def _batch_anova(scores: Floats, codes: NDArray[np.intp]) -> tuple[Floats, Floats]:
    """Return the R squared and the F test's p-value of each centred column."""
    sizes = np.bincount(codes)
    totals = np.zeros((len(sizes), scores.shape[1]))
    np.add.at(totals, codes, scores)
    r2 = np.minimum((1 / sizes) @ totals**2 / (scores**2).sum(axis=0), 1)
    return r2, betainc((len(codes) - len(sizes)) / 2, (len(sizes) - 1) / 2, 1 - r2)
