import pytest

from skbiomarker.datasets import make_screening_data
from skbiomarker.feature_selection import TTestSelector, TwoStageSelector
from skbiomarker.model_selection import optimize_two_stage, power_curve, two_stage_power

STUDY = {"n_features": 300, "n_markers": 15, "prevalence": 1, "random_state": 0}
T = TTestSelector()


def test_each_stage_has_its_own_prices():
    table = two_stage_power(
        T,
        [(10, 30), (40, 0)],
        n_candidates=[20, 999],
        cost_per_sample=(100, 50),
        cost_per_measurement=(1, 5),
        control_ratio=2,
        n_repeats=2,
        **STUDY,
    )
    assert table.n_candidates.tolist() == [20, 300, 0]
    assert table.n_measurements.tolist() == [30 * 300 + 90 * 20, 120 * 300, 120 * 300]
    first = 30 * (100 + 300)
    assert table.cost.tolist() == [
        first + 90 * (50 + 5 * 20),
        first + 90 * (50 + 5 * 300),
        120 * (100 + 300),
    ]


def test_designs_are_simulated_as_power_curve_would():
    joint = TwoStageSelector(T, T, analysis="joint", n_candidates=40)
    table = two_stage_power(joint, [(12, 28), (40, 0)], n_repeats=5, **STUDY)
    curve = power_curve([joint, T], [40], n_repeats=5, **STUDY)
    columns = ["power", "power_se", "fdr", "fdr_se"]
    assert table[columns].equals(curve[columns])


def test_the_published_power_of_two_stages():
    row = two_stage_power(T, [(40, 60)], prevalence=1, n_repeats=10, random_state=0)
    assert row.power.item() == pytest.approx(0.96, abs=0.08)
    assert row.fdr.item() <= 0.1 + 2.5 * row.fdr_se.item()


@pytest.mark.parametrize(("price", "n_stages"), [(0, 2), (10_000, 1)])
def test_the_cheapest_sufficient_design_wins(price, n_stages):
    plan = {
        "allocations": [(5, 15), (25, 75), (50, 100), (20, 0), (55, 0)],
        "n_candidates": [5, 50],
        "cost_per_sample": price,
        "n_repeats": 8,
    }
    best = optimize_two_stage(T, 0.7, **plan, **STUDY)
    everything = two_stage_power(T, **plan, **STUDY | {"random_state": 1})
    assert best.cost == everything.cost[everything.power >= 0.7].min()
    assert best.power >= 0.7
    assert 1 + (best.n_second > 0) == n_stages


def test_the_chosen_selector_measures_what_was_priced():
    best = optimize_two_stage(T, 0.6, control_ratio=1.5, n_repeats=4, **STUDY)
    n = best.n_first + best.n_second
    study = make_screening_data(n, round(1.5 * n), **STUDY)
    fitted = best.selector.fit(study.data, study.target)
    assert fitted.n_measurements_ == best.n_measurements
    assert (best.designs.power[best.designs.cost < best.cost] < 0.6).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"allocations": [(5, 5)]}, "the best design, 5 \\+ 5 cases"),
        ({"allocations": [(30, 1)]}, "Stage 2 of an allocation"),
        ({"allocations": (30, 70)}, "must list pairs"),
        ({"n_candidates": []}, "n_candidates is empty"),
        ({"cost_per_sample": -1}, "cost_per_sample"),
        ({"cost_per_measurement": (1, 2, 3)}, "one for each stage"),
    ],
)
def test_impossible_requests_name_the_limit(options, message):
    with pytest.raises(ValueError, match=message):
        optimize_two_stage(T, n_repeats=2, **options, **STUDY)
