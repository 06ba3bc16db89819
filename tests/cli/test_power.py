import re

import pytest

from skbiomarker import PAUCSelector, TTestSelector
from skbiomarker.model_selection import power_curve, required_sample_size

POWER = "power --n-features 200 --n-markers 10 --repeats 5"
STUDY = {"n_features": 200, "n_markers": 10, "n_repeats": 5, "random_state": 0}


def test_the_sample_size_is_the_librarys(run):
    printed = run(f"{POWER} --method t --prevalence 1 --power 0.9 --control-ratio 2")
    size = required_sample_size(
        TTestSelector(), 0.9, prevalence=1, control_ratio=2, **STUDY
    )
    assert f"t: {size.n} cases and {2 * size.n} controls" in printed.stdout


def test_the_power_at_given_sizes_is_the_librarys(run):
    printed = run(f"{POWER} --method pauc --alpha 0.2 --n-cases 80 --n-cases 40").stdout
    curve = power_curve(PAUCSelector(alpha=0.2), [40, 80], **STUDY)
    shown = [float(power) for power in re.findall(r"pauc +\d+ +(\S+)", printed)]
    assert shown == pytest.approx(curve["power"].tolist(), abs=5e-4)


@pytest.mark.parametrize(("prevalence", "classical"), [(0.2, "pauc"), (1, "t")])
def test_adaptive_is_shown_beside_the_classical_choice(prevalence, classical, run):
    printed = run(f"{POWER} --n-cases 150 --prevalence {prevalence}").stdout
    powers = dict(re.findall(r"^ *(\S+) +150 +(0\.\d+|1\.0+)", printed, re.MULTILINE))
    assert list(powers) == ["adaptive", classical]
    assert float(powers["adaptive"]) > 0.8


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--prevalence 0.1", "0.145"),
        ("--n-markers 300", "at most 200"),
        ("--shift 0.01", "out of reach: with 1000 cases"),
    ],
)
def test_an_impossible_request_names_the_limit(options, message, refusal):
    assert message in refusal(f"{POWER} --method t {options}")
