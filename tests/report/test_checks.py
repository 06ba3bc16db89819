import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from skbiomarker import screen
from skbiomarker.report._no_hits import cases_needed, detectable_shift
from skbiomarker.report._regression import added_effect
from tests.report.conftest import make_study


def warned(X, y, **options):
    checks = screen(X, y, method="t", **options).checks
    return {check.topic: check.text for check in checks if check.is_warning}


def one_line(result):
    return " ".join(result.to_text().split())


def test_clean_studies_are_rarely_warned_of_and_confounded_ones_always():
    false_alarms = detections = 0
    for seed in range(30):
        X, y = make_study(seed=seed)
        rng = np.random.default_rng([seed, 1])
        harmless = {"sex": rng.choice([*"fm"], 60), "age": rng.normal(60, 9, 60)}
        false_alarms += bool(warned(X, y, annotations=harmless))
        site = rng.random(60) < 0.3 + 0.4 * y
        found = warned(X + site[:, None], y, annotations={"site": site})
        detections += "--strata site" in found.get("Annotation 'site'", "")
    assert false_alarms <= 2
    assert detections >= 29


def test_annotations_of_every_kind():
    X, y = make_study(120)
    rng = np.random.default_rng(1)
    age, plate = 50 + 10 * y + rng.normal(0, 5, 120), np.arange(120) // 30
    X += 0.3 * age[:, None] + 3 * (plate == 2)[:, None]
    annotations = {
        "id": [f"s{i}" for i in range(120)],
        "constant": 1,
        "age": age,
        "plate": plate,
        "day": pd.to_datetime(y, unit="D"),
        "stage": np.where(y, rng.integers(1, 5, 120), np.nan),
    }
    annotations = pd.DataFrame(annotations)
    result = screen(X, y, method="t", annotations=annotations)
    assert result.annotations.set_index("annotation")["status"].to_dict() == {
        "age": "confounder",
        "plate": "moves the features",
        "day": "determines the label",
        "stage": "known in one group only",
    }
    assert "--covariate age" in result.to_text()
    assert "--strata plate" in result.to_text()
    adjusted = screen(
        X, y, method="t", annotations=annotations, covariates=age, strata=plate
    )
    assert adjusted.annotations["status"][:2].tolist() == ["adjusted for"] * 2


def test_the_f_test_equals_the_analysis_of_variance():
    X, _ = make_study(30, 3)
    level = np.arange(30) % 3
    dummies = np.array([level == 1, level == 2], dtype=float)
    pvalues = added_effect(X.T, np.empty((0, 30)), np.zeros(30, np.int64), dummies)
    assert pvalues == pytest.approx(
        stats.f_oneway(*(X[level == k] for k in range(3)))[1]
    )


def test_raw_scale():
    X, y = make_study()
    levels = np.linspace(5, 15, 100)
    assert "--log" in warned(np.exp(X), y)["Scale"]
    assert "Scale" in warned(2 ** (0.1 * X + levels), y)
    assert "Scale" not in warned(X + levels, y)
    assert "Scale" not in warned(X > 1.5, y)


def test_outlying_and_repeated_samples_are_named():
    X, y = make_study()
    X[3] += 3
    X[4] *= 4
    X[5, 30:] = np.nan
    X[11] = X[9]
    found = warned(pd.DataFrame(X).rename(index="S{}".format), y)
    assert ": 'S3', 'S4', 'S5'." in found["Samples"]
    assert ": 'S9', 'S11'." in found["Repeated samples"]


def test_a_difference_in_loading():
    X, y = make_study()
    found = warned(X + y[:, None], y)
    assert "--normalize median" in found["Overall level"]
    assert "P-values" in found


def test_a_feature_seen_only_in_cases_is_named_although_it_is_not_tested():
    X, y = make_study()
    X[::11, 20:40] = np.nan
    assert "Missing values" not in warned(X, y)
    X[y == 0, 50] = np.nan
    assert "in one group: 'x50'." in warned(X, y)["Missing values"]


def test_no_hits_points_to_the_other_direction():
    X, y = make_study()
    result = screen(X, 1 - y, method="t", alpha=0.01)
    assert result.responders is None
    assert "lower values in cases gives 8 hits" in one_line(result)
    assert f"It is {result.to_frame()['qvalue'].min():.2g}" in one_line(result)
    assert screen(X, y, method="t").explanation == ()


@pytest.mark.parametrize("value", [1.0, np.nan])
def test_nothing_to_test(value):
    result = screen(np.full((8, 30), value), [0, 1] * 4, method="t")
    assert "Nothing was tested" in result.to_text()
    assert "Nothing was tested" in result.to_html()


@pytest.mark.parametrize(("n1", "n0"), [(5, 5), (62, 30), (300, 300)])
def test_the_detectable_shift_has_the_stated_power(n1, n0):
    df, shift = n1 + n0 - 2, detectable_shift(n1, n0, 1e-5)
    power = stats.nct.sf(stats.t.isf(1e-5, df), df, shift / math.sqrt(1 / n1 + 1 / n0))
    assert power == pytest.approx(0.8, abs=0.01)


def test_cases_needed_is_the_first_count_that_is_rare_enough():
    k = cases_needed(62, 30, 1e-4)
    chance = [math.comb(62, r) / math.comb(92, r) for r in (k - 1, k)]
    assert chance[1] <= 1e-4 < chance[0]
    assert cases_needed(3, 3, 0.01) is None


def test_alzheimer_without_strata_tells_of_the_site(real_data):
    X = real_data("alzheimer_csf")
    y = X.pop("status")
    about = pd.concat(map(X.pop, ["clinical_diagnosis", "site", "sex", "age"]), axis=1)
    options = {"method": "t", "pos_label": "AD", "annotations": about}
    result = screen(X, y, **options)
    assert result.checks[0].topic == "Annotation 'site'"
    assert "--strata site" in result.to_text()
    assert "--strata site" in result.to_html().partition("</header>")[0]
    assert "'site'" not in screen(X, y, strata=about["site"], **options).to_text()


@pytest.mark.parametrize("method", ["pauc", "t"])
def test_ra_explains_an_empty_result(real_data, method):
    X = real_data("ra_autoantibody").drop(columns=["group", "cdai"])
    y = X.pop("status")
    result = screen(X, y, method=method, pos_label="RA")
    assert result.hits == []
    for text in (one_line(result), result.to_html()):
        for part in ("best q-value", "other direction", "62 cases and 30 controls"):
            assert part in text
