"""Validation, beside a bare loop over the fits that it runs."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.timing import Timing, best_time
from skbiomarker.feature_selection import PAUCSelector
from skbiomarker.model_selection import (
    compare_validation,
    external_validation,
    noise_robustness,
    validate_signature,
)
from skbiomarker.preprocessing import EigenNormalizer

SELECTOR = PAUCSelector(min_features=10, max_features=10)
CLASSIFIER = make_pipeline(SimpleImputer(), LogisticRegression())


def study(n_samples, n_features):
    y = np.arange(n_samples) % 2
    X = np.random.default_rng(0).normal(size=(n_samples, n_features))
    X[:, :5] += y[:, None]
    return X, y


def fit_and_predict(model, X_train, y_train, X_test):
    model = clone(model).fit(X_train, y_train)
    return model.predict(X_test), model.decision_function(X_test)


def bare_fits(X, y, folds):
    values = np.asarray(X)
    for repeat in folds:
        for fold in range(repeat.max() + 1):
            train = repeat != fold
            panel = values[:, clone(SELECTOR).fit(X[train], y[train]).get_support()]
            fit_and_predict(CLASSIFIER, panel[train], y[train], panel[~train])


def run() -> Iterator[Timing]:
    options = {"random_state": 0, "progress": False}
    for n_samples, n_features, n_repeats in ((60, 200, 10), (200, 10_000, 2)):
        X, y = study(n_samples, n_features)
        size = f"{n_samples} x {n_features:,}"
        incomplete = np.where(np.abs(X) < 0.1, np.nan, X.round(1))
        for label, data, groups in (
            ("array", X, None),
            ("frame", pd.DataFrame(X).add_prefix("p"), None),
            ("tied and incomplete", incomplete, None),
            ("groups", X, np.arange(n_samples) // 4 * 2 + y),
        ):
            arguments = SELECTOR, CLASSIFIER, data, y
            validate = partial(
                validate_signature,
                *arguments,
                n_repeats=n_repeats,
                groups=groups,
                **options,
            )
            yield Timing(
                f"validate_signature, {size}, {label}",
                best_time(validate),
                "its fits alone",
                best_time(partial(bare_fits, data, y, validate().folds)),
                1.2,
            )
        compare = partial(
            compare_validation,
            SELECTOR,
            CLASSIFIER,
            X,
            y,
            n_repeats=n_repeats,
            **options,
        )
        yield Timing(f"compare_validation, {size}", best_time(compare))

        yield Timing(
            f"external_validation, {size}",
            best_time(partial(external_validation, CLASSIFIER, X, y, X, y)),
            "its fit alone",
            best_time(partial(fit_and_predict, CLASSIFIER, X, y, X)),
        )
        model = make_pipeline(SELECTOR, CLASSIFIER)
        robustness = partial(
            noise_robustness, clone(model).fit(X, y), X, y, scale="log"
        )
        yield Timing(
            f"noise_robustness, {size}, 10 draws",
            best_time(partial(robustness, n_iter=10, **options)),
        )
        yield Timing(
            f"EigenNormalizer.fit, {size}",
            best_time(partial(EigenNormalizer(2).fit, X)),
            "StandardScaler and PCA",
            best_time(partial(make_pipeline(StandardScaler(), PCA(2)).fit, X)),
        )
