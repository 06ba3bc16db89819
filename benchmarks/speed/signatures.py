"""Classifiers, biclusters and safety signals, beside scikit-learn where it has them."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import f_classif
from sklearn.naive_bayes import GaussianNB

from benchmarks.timing import Timing, best_time
from skbiomarker.classification import (
    BalancedEnsembleClassifier,
    DiagonalLDA,
    make_classifier,
)
from skbiomarker.feature_selection import MDASelector
from skbiomarker.safety import adverse_event_topics, count_reports, disproportionality
from skbiomarker.stats import bw_ratio
from skbiomarker.subgroups import CompositeBiclusterClassifier, SVDBiclustering

quick = partial(best_time, budget=0.1)


def classifier_timings(rng) -> Iterator[Timing]:
    for shape in ((60, 200), (200, 10_000)):
        y, X = np.arange(shape[0]) % 4 == 0, rng.normal(size=shape)
        X[y, :5] += 1
        size = f"{shape[0]} x {shape[1]:,}"
        for name, ours, peer, theirs in (
            ("bw_ratio", bw_ratio, "f_classif", f_classif),
            ("DiagonalLDA.fit", DiagonalLDA().fit, "GaussianNB", GaussianNB().fit),
            (
                "MDASelector.fit, 50 trees",
                MDASelector(n_estimators=50, random_state=0).fit,
                "its forest alone",
                RandomForestClassifier(50, random_state=0).fit,
            ),
        ):
            seconds = [quick(partial(call, X, y)) for call in (ours, theirs)]
            yield Timing(f"{name}, {size}", seconds[0], peer, seconds[1])
        models = {
            f"make_classifier({name!r})": make_classifier(name)
            for name in ("dlda-bw", "nb-t", "svm-rfe")
        }
        models["BalancedEnsembleClassifier"] = BalancedEnsembleClassifier()
        for name, model in models.items():
            yield Timing(f"{name}.fit, {size}", quick(partial(model.fit, X, y)))


def bicluster_timings(rng) -> Iterator[Timing]:
    for n_samples, n_hits in ((100, 20), (2000, 500)):
        subtype = np.arange(n_samples)[:, None] % 8 == np.arange(n_hits) % 4
        positive = subtype ^ (rng.random(subtype.shape) < 0.03)
        for model in (SVDBiclustering(), CompositeBiclusterClassifier()):
            name = f"{type(model).__name__}.fit, {n_samples:,} x {n_hits}"
            yield Timing(name, quick(partial(model.fit, positive)))


def safety_timings(rng) -> Iterator[Timing]:
    for n_drugs, n_events in ((10, 50), (100, 500)):
        means = np.outer(rng.lognormal(0, 1, n_drugs), rng.lognormal(-2, 1, n_events))
        counts = rng.poisson(means * rng.gamma(4, 1 / 4, means.shape))
        cells = np.repeat(np.arange(counts.size), counts.ravel())
        reports = pd.DataFrame({"drug": cells // n_events, "event": cells % n_events})
        signals = partial(disproportionality, counts, random_state=0, progress=False)
        calls = {
            "count_reports": partial(count_reports, reports),
            "disproportionality": signals,
            "disproportionality, no resampling": partial(signals, n_resamples=0),
            "adverse_event_topics, 5 passes": partial(
                adverse_event_topics, counts, max_iter=5, random_state=0
            ),
        }
        for name, call in calls.items():
            yield Timing(f"{name}, {n_drugs} x {n_events:,}", quick(call))


def run() -> Iterator[Timing]:
    for timings in (classifier_timings, bicluster_timings, safety_timings):
        yield from timings(np.random.default_rng(0))
