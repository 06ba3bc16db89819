import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.exceptions import NotFittedError

from skbiomarker.assay import CalibrationCurve
from skbiomarker.exceptions import DataWarning

X = np.array([0.1, 0.3, 1, 3, 10, 30, 100, 300])
Y = np.array([0.21, 0.20, 0.29, 0.41, 0.80, 1.19, 1.41, 1.46])


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1, 1), (1e-12, 1e6), (1e9, -1e-9)])
def test_against_r_in_any_units_rising_or_falling(x_unit, y_unit):
    # nls(y ~ D + (A - D) / (1 + (x / C)^B))
    curve = CalibrationCurve().fit(X * x_unit, Y * y_unit)
    params = curve.params_ / [y_unit, y_unit, x_unit, 1]
    assert_allclose(params, [0.20312, 1.48795, 11.2264, 1.21847], rtol=1e-3)
    assert_allclose(curve.sigma_, 0.015665 * abs(y_unit), rtol=1e-3)
    read = curve.inverse(np.array([0.23, 0.8]) * y_unit)
    found = np.r_[curve.lloq_, curve.uloq_, read] / x_unit
    assert_allclose(found, [1.0505, 119.98, 0.47805, 9.9915], rtol=1e-3)
    assert_allclose(curve.precision(read), [0.4885, 0.04023], rtol=1e-3)
    responses = np.array([0.1, 0.23, 0.8, 1.46, 2]) * y_unit
    assert curve.flag(responses).tolist() == ["below", "below", "ok", "above", "above"]
    assert np.isnan(curve.inverse(responses[[0, -1]])).all()


def test_scalars_and_plates_keep_their_shape():
    curve = CalibrationCurve().fit(X, Y)
    assert curve.flag(0.8) == "ok"
    assert isinstance(curve.inverse(0.8), float)
    assert_allclose(curve.inverse(curve.predict(X.reshape(2, 4))), X.reshape(2, 4))


def test_precision_against_simulation():
    curve = CalibrationCurve().fit(X, Y)
    read = curve.inverse(
        np.random.default_rng(0).normal(curve.predict(5), curve.sigma_, 10**4)
    )
    assert_allclose(read.std() / read.mean(), curve.precision(5), rtol=0.03)


def test_exact_standards_with_a_blank_are_usable_throughout():
    x = np.r_[0, X]
    y = 2 - 1.9 / (1 + (x / 5) ** 0.8)
    curve = CalibrationCurve().fit(x, y)
    assert_allclose(curve.params_, [0.1, 2, 5, 0.8], rtol=1e-6)
    assert (curve.lloq_, curve.uloq_) == (0.1, 300)
    assert curve.flag(curve.predict(x)).tolist() == ["below"] + ["ok"] * 8
    assert curve.precision(0) == np.inf


def test_no_usable_range():
    with pytest.warns(DataWarning, match="best CV is 0.04"):
        curve = CalibrationCurve(max_cv=0.01).fit(X, Y)
    assert np.isnan([curve.lloq_, curve.uloq_]).all()
    assert curve.flag([0.5, 1.2]).tolist() == ["below", "above"]


@pytest.mark.parametrize(
    "y",
    [X, X**0.5, X > 5, [0, 1, 2, 3, 3, 2, 1, 0]],
    ids=["linear", "root", "step", "hook"],
)
def test_other_shapes_do_not_converge(y):
    with pytest.raises(RuntimeError, match="converge"):
        CalibrationCurve().fit(X, y)


def test_unfitted():
    with pytest.raises(NotFittedError):
        CalibrationCurve().inverse(1)


@pytest.mark.parametrize(
    ("x", "y", "max_cv", "message"),
    [
        (np.tile(X[:4], 2), Y, 0.2, "concentration has 4 distinct"),
        (X - 1, Y, 0.2, "concentration must not be negative"),
        (X, Y * 0, 0.2, "response is constant"),
        (X, Y * np.nan, 0.2, "response contains NaN"),
        (X, Y[1:], 0.2, "concentration and response"),
        (X, Y, -1, "max_cv"),
    ],
)
def test_bad_input(x, y, max_cv, message):
    with pytest.raises(ValueError, match=message):
        CalibrationCurve(max_cv).fit(x, y)
