import itertools
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from scipy import stats
from sklearn.feature_selection import SelectFdr, SelectFromModel, SelectKBest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import ExtraTreeClassifier

from skbiomarker.feature_selection import (
    METHODS,
    PAUCSelector,
    TTestSelector,
    TwoStageSelector,
)
from skbiomarker.model_selection import (
    power_curve,
    recommend_design,
    required_sample_size,
)
from skbiomarker.stats import t_test

SHIFTED = {"n_features": 100, "n_markers": 50, "prevalence": 1, "random_state": 0}
UNCORRECTED = TTestSelector(alpha=0.05, correction=None)


def t_power(n_cases, n_controls, shift):
    df, centre = n_cases + n_controls - 2, shift / np.sqrt(1 / n_cases + 1 / n_controls)
    return stats.nct.sf(stats.t.isf(0.05, df), df, centre)


@pytest.mark.parametrize(
    ("controls", "n_controls"),
    [({}, [10, 30]), ({"control_ratio": 3}, [30, 90]), ({"n_controls": 8}, [8, 8])],
)
def test_power_and_its_error_are_those_of_the_noncentral_t(controls, n_controls):
    table = power_curve(
        {"t": UNCORRECTED}, [30, 10], n_repeats=100, shift=0.6, **controls, **SHIFTED
    )
    assert list(table) == ["selector", "n", "power", "power_se", "fdr", "fdr_se"]
    exact = t_power(np.array([10, 30]), np.array(n_controls), 0.6)
    error = np.sqrt(exact * (1 - exact) / 50 / 100)
    assert (abs(table.power - exact) < 3.5 * error).all()
    assert table.power_se.to_numpy() == pytest.approx(error, rel=0.25)
    assert table.fdr.to_numpy() == pytest.approx(0.05 / (0.05 + exact), abs=0.02)


@pytest.mark.parametrize(
    ("prevalence", "n", "published"),
    [
        (1, 50, {"t": 0.70}),
        (0.2, 100, {"pauc": 0.62, "moderated-t": 0.5, "sensitivity": 0.3, "t": 0.2}),
    ],
)
def test_the_published_powers(prevalence, n, published):
    selectors = {name: METHODS[name]() for name in published}
    table = power_curve(selectors, [n], prevalence=prevalence, random_state=0)
    assert table.power.tolist() == pytest.approx(list(published.values()), abs=0.08)
    assert (table.fdr <= 0.1 + 2.5 * table.fdr_se).all()


def test_any_selector_sees_the_same_data_sets():
    selectors = {
        "own": TTestSelector(),
        "named cases": TTestSelector(pos_label="case"),
        "cases are 0": TTestSelector(pos_label=0),
        "pipeline": make_pipeline(StandardScaler(), SelectFdr(t_test, alpha=0.1)),
    }
    table = power_curve(selectors, [15, 20], n_repeats=3, **SHIFTED)
    assert table.selector.tolist() == np.repeat(list(selectors), 2).tolist()
    alone = power_curve(TTestSelector(), [20], n_repeats=3, **SHIFTED)
    assert table.power[table.n == 20].tolist() == [alone.power.item()] * 4
    assert 0 < alone.power.item() < 1


def test_workers_change_nothing_even_for_random_selectors():
    selectors = [
        TwoStageSelector(TTestSelector(), TTestSelector(), n_candidates=60),
        SelectFromModel(ExtraTreeClassifier()),
    ]
    serial = power_curve(selectors, [40, 60], n_repeats=4, **SHIFTED)
    with parallel_config(backend="threading"):
        threaded = power_curve(selectors, [40, 60], n_repeats=4, n_jobs=2, **SHIFTED)
    pd.testing.assert_frame_equal(serial, threaded, check_exact=True)


def test_without_markers_there_is_no_power_but_an_error_rate():
    study = SHIFTED | {"n_markers": 0}
    table = power_curve([SelectKBest(k=1), TTestSelector(alpha=1e-9)], [10], **study)
    assert table.power.isna().all()
    assert table.fdr.tolist() == [1, 0]


def test_memory_stays_at_a_few_data_sets():
    study = SHIFTED | {"n_features": 2000}
    power_curve(PAUCSelector(), [100], n_repeats=1, **study)
    tracemalloc.start()
    power_curve(PAUCSelector(), [100], n_repeats=30, **study)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * 200 * 2000 * 8


@pytest.mark.parametrize(("shift", "ratio"), [(1.2, 1), (0.5, 2), (0.25, 1)])
def test_sample_size_is_that_of_the_noncentral_t(shift, ratio):
    exact = next(n for n in range(3, 500) if t_power(n, ratio * n, shift) >= 0.8)
    size = required_sample_size(
        UNCORRECTED, shift=shift, control_ratio=ratio, confidence_level=0.99, **SHIFTED
    )
    assert size.interval[0] <= exact <= size.interval[1] < 1.4 * exact
    assert size.n == pytest.approx(exact, rel=0.1)
    assert size.n_controls == ratio * size.n


@pytest.mark.parametrize("progress", [True, False])
def test_one_bar_counts_the_data_sets_of_a_whole_search(progress, monkeypatch, capsys):
    clock = itertools.count()
    monkeypatch.setattr("tqdm.std.time", lambda: next(clock))
    size = required_sample_size(UNCORRECTED, n_repeats=2, progress=progress, **SHIFTED)
    last_count = f"Searching: {2 * len(size.curve)}it"
    assert (last_count in capsys.readouterr().err) == progress


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_range": (5, 12)}, "with 12 cases, the end of n_range, the power is 0."),
        ({"n_controls": 2, "n_range": (5, 200)}, "with 200 cases"),
        (
            {"background": np.random.default_rng(0).normal(size=(21, 100))},
            "with 10 cases, all that the rows of background allow",
        ),
        ({"power": 80}, r"power must be a number in \(0, 1\)"),
        ({"n_markers": 0}, "no power"),
        ({"n_range": 100}, "fewest, most"),
        ({"prevalence": 0.1}, r"below 0\.145"),
    ],
)
def test_a_power_out_of_reach_names_the_limit(options, message):
    with pytest.raises(ValueError, match=message):
        required_sample_size(TTestSelector(), n_repeats=3, **SHIFTED | options)


@pytest.mark.parametrize(
    ("selectors", "sizes", "options", "message"),
    [
        ({}, [10], {}, "selectors is empty"),
        (TTestSelector, [10], {}, "Expected a selector"),
        ([TTestSelector(), UNCORRECTED], [10], {}, "need names"),
        (StandardScaler(), [10], {}, "no get_support"),
        (UNCORRECTED, [], {}, "sample_sizes is empty"),
        (UNCORRECTED, [1], {}, "at least 2"),
        (UNCORRECTED, [10], {"prevalance": 1}, "'prevalance' is no setting"),
        (UNCORRECTED, [10], {"n_controls": 9, "control_ratio": 2}, "not both"),
        (UNCORRECTED, [5, 60], {"background": np.eye(100)}, "only 100 rows"),
    ],
)
def test_bad_requests_name_the_cause(selectors, sizes, options, message):
    with pytest.raises(ValueError, match=message):
        power_curve(selectors, sizes, **SHIFTED | options)


@pytest.mark.parametrize(
    ("sizes", "heterogeneous", "first", "n_stages"),
    [
        ((74, 500), False, "t", 1),
        ((75, 75), False, "t", 2),
        ((200, 24), True, "t", 1),
        ((25, 25), True, "pauc", 1),
        ((99, 100), True, "pauc", 1),
        ((100, 100), True, "pauc", 2),
    ],
)
def test_the_smaller_group_decides_the_advice(sizes, heterogeneous, first, n_stages):
    advice = recommend_design(*sizes, heterogeneous)
    assert (advice.methods[0], advice.n_stages) == (first, n_stages)
    assert set(advice.methods) <= set(METHODS)


def test_sizes_may_come_from_linspace():
    table = power_curve(UNCORRECTED, np.linspace(10, 20, 3), n_repeats=1, **SHIFTED)
    assert table.n.tolist() == [10, 15, 20]
    with pytest.raises(ValueError, match=r"must be an integer .* 12\.5"):
        power_curve(UNCORRECTED, [12.5], **SHIFTED)
