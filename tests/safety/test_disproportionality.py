import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from numpy.testing import assert_allclose
from scipy import sparse, stats
from scipy.special import xlogy

from skbiomarker.safety import count_reports, disproportionality

COUNTS = np.array([[12, 20, 8], [5, 90, 65], [3, 140, 157]])
START = (0.2, 0.1, 2, 4, 1 / 3)


def components(prior, a, e):
    """Return each gamma component's share of the likelihood."""
    parts = zip(prior[0:4:2], prior[1:4:2], (prior[4], 1 - prior[4]), strict=True)
    return np.array([w * stats.nbinom.pmf(a, k, b / (b + e)) for k, b, w in parts])


def test_first_cell_agrees_with_r():
    # chisq.test, dnbinom, pgamma and uniroot on matrix(c(12, 8, 28, 452), 2)
    row = disproportionality(COUNTS, prior=START, random_state=0).loc[0, 0]
    expected = {"expected": 1.6, "prr": 17.25, "prr_low": 7.4902, "prr_high": 39.7269}
    expected |= {"ror": 24.2143, "chi2": 69.3572, "llr": 15.3350}
    expected |= {"ebgm": 6.88096, "eb05": 4.15642, "signal": 1, "pvalue": 0.001}
    assert_allclose(
        row[list(expected)].astype(float), list(expected.values()), atol=1e-4
    )


def test_every_cell_agrees_with_scipy():
    counts = np.random.default_rng(0).poisson([[1, 3, 50, 900]] * 5) * [
        [0],
        [1],
        [1],
        [2],
        [9],
    ]
    counts[0, 0], counts[1, 1] = 4, 0
    for (i, j), row in disproportionality(
        counts, prior=START, n_resamples=0
    ).iterrows():
        a, drug, event = counts[i, j], counts[i].sum(), counts[:, j].sum()
        cells = np.array([[a, drug - a], [event - a, counts.sum() - drug - event + a]])
        assert_allclose(row.chi2, stats.chi2_contingency(cells).statistic, atol=1e-9)
        assert row.signal == (a > 3 and a / row.expected > 2 and row.chi2 > 4)
        cells = cells + 0.5 * (cells.min() == 0)
        risks = cells[:, 0] / cells.sum(axis=1)
        assert_allclose(row.prr, risks[0] / risks[1])
        assert_allclose(
            np.log(row.ror_high / row.ror), 1.959964 * np.sqrt(np.sum(1 / cells))
        )
        weights = components(START, a, row.expected)
        below = stats.gamma.cdf(
            row.eb05 * (row.expected + np.array([0.1, 4])), [a + 0.2, a + 2]
        )
        assert_allclose(np.average(below, weights=weights), 0.05)


def test_the_fitted_prior_is_a_maximum():
    rng = np.random.default_rng(1)
    ratios = np.where(
        rng.random((60, 60)) < 0.2,
        rng.gamma(0.5, 5, (60, 60)),
        rng.gamma(8, 1 / 8, (60, 60)),
    )
    table = disproportionality(rng.poisson(6 * ratios), n_resamples=0)
    prior = np.array(table.attrs["prior"])

    def loglik(prior):
        return np.log(
            components(prior, table["count"], table.expected).sum(axis=0)
        ).sum()

    nearby = prior * (1 + 0.01 * np.r_[np.eye(5), -np.eye(5)])
    assert loglik(prior) > max(map(loglik, nearby))


def test_pvalues_agree_with_enumeration():
    counts = np.array([[3, 1, 0, 0], [7, 9, 20, 40]])
    shares = counts.sum(axis=0) / 80
    draws = np.array([d for d in np.ndindex(5, 5, 5, 5) if sum(d) == 4])
    e = 4 * shares
    ratios = (xlogy(draws, draws / e) + xlogy(4 - draws, (4 - draws) / (4 - e))) * (
        draws > e
    )
    chance = stats.multinomial.pmf(draws, 4, shares)
    table = disproportionality(counts, n_resamples=50_000, random_state=0).loc[0]
    exact = [chance[ratios.max(axis=1) >= llr - 1e-9].sum() for llr in table.llr]
    assert_allclose(table.pvalue, exact, atol=0.005)


def test_likelihood_ratio_error_rate_and_power():
    rng = np.random.default_rng(2)
    means = np.outer(rng.uniform(0.5, 2, 1000), rng.lognormal(0, 1, 20))
    table = disproportionality(rng.poisson(means), random_state=0)
    assert np.mean(table.pvalue.groupby("drug").min() <= 0.05) <= 0.07
    assert (table.eb05 < 2).all()
    means[:30, 0] += 15
    table = disproportionality(
        rng.poisson(means), prior=START, n_resamples=99, random_state=0
    )
    assert np.mean(table.pvalue.xs(0, level="event")[:30] <= 0.05) > 0.9


def test_unreported_drugs_and_events_change_nothing():
    expected = disproportionality(COUNTS, random_state=0)
    with parallel_config("threading"):
        padded = sparse.csr_array(np.pad(COUNTS, (0, 1)))
        table = disproportionality(padded, random_state=0, n_jobs=2)
    pd.testing.assert_frame_equal(table.loc[expected.index], expected)
    assert table.loc[3, ["prr", "ror", "chi2", "ebgm"]].isna().all(axis=None)
    assert (table.loc[3].pvalue == 1).all()
    shown = disproportionality(COUNTS, min_count=10, random_state=0)
    pd.testing.assert_frame_equal(
        shown, expected[expected["count"] >= 10], check_index_type=False
    )


def test_reports_count_once_per_pair():
    reports = pd.DataFrame(
        {"id": [1, 1, 1, 2, 3], "pill": list("AAAAB"), "event": list("xxyxy")}
    )
    assert count_reports(reports, drug="pill").loc["A", "x"] == 3
    table = disproportionality(reports.set_index("id"), drug="pill", report="id")
    assert table["count"].to_dict() == {
        ("A", "x"): 2,
        ("A", "y"): 1,
        ("B", "x"): 0,
        ("B", "y"): 1,
    }


def test_statins_signal_muscle_disorders(real_data):
    table = disproportionality(
        real_data("statin_faers").T, n_resamples=19, random_state=0
    )
    for drug in ("Atorvastatin", "Rosuvastatin", "Simvastatin"):
        top = table.loc[drug].nlargest(5, "llr").loc[["Myalgia", "Rhabdomyolysis"]]
        assert (top.signal & (top.eb05 > 2) & (top.pvalue == 0.05)).all()


def test_supplement_reports(real_data):
    reports = real_data("caers")
    table = disproportionality(
        reports, drug="product", report="sample", min_count=1, n_resamples=19
    )
    assert table["count"].sum() == len(
        reports.reset_index().drop_duplicates(["sample", "product", "event"])
    )
    assert np.isfinite(table.astype(float)).all(axis=None)
    assert table.llr.idxmax()[1] == "CHOKING"


REPORTS = pd.DataFrame({"drug": ["A", None], "event": ["x", "y"]})


@pytest.mark.parametrize(
    ("counts", "options", "message"),
    [
        (-COUNTS, {}, "negative"),
        (COUNTS / 2, {}, "whole numbers"),
        (COUNTS * np.nan, {}, "NaN"),
        (COUNTS * np.inf, {}, "infinite"),
        (COUNTS * 0, {}, "all zeros"),
        (COUNTS[:1], {}, "at least 2 drugs"),
        (COUNTS, {"prior": (1, 1, 1, 1, 1)}, "prior"),
        (COUNTS, {"prior": (1, 1)}, "prior"),
        (COUNTS, {"n_resamples": -1}, "n_resamples"),
        (REPORTS.add_prefix("my_"), {}, "count_reports"),
        (REPORTS, {"drug": "pill"}, "no column 'pill'"),
        (REPORTS, {"drug": "drug"}, "1 missing"),
    ],
)
def test_bad_input(counts, options, message):
    with pytest.raises(ValueError, match=message):
        disproportionality(counts, **options)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_lists_of_reports_plain_or_summed(library):
    frame = pytest.importorskip(library).DataFrame
    summed = {"drug": list("aabb"), "event": list("xyxy"), "N": [12, 3, 4, 50]}
    plain = {k: np.repeat(summed[k], summed["N"]).tolist() for k in ("drug", "event")}
    table = disproportionality(frame(plain), random_state=0)
    assert table["count"].tolist() == summed["N"]
    assert table.equals(disproportionality(frame(summed), count="N", random_state=0))
    with pytest.raises(ValueError, match="Pass count='N'"):
        disproportionality(frame(summed))
    with pytest.raises(ValueError, match="whole numbers"):
        disproportionality(frame(summed | {"N": [0.5] * 4}), count="N")
    with pytest.raises(ValueError, match="not both"):
        disproportionality(frame(summed), count="N", report="N")


def test_totals_are_not_taken_for_a_drug_or_an_event():
    counts = pd.crosstab([list("aabbc")], [list("xyxyx")], margins=True)
    with pytest.raises(ValueError, match="row 'All'"):
        disproportionality(counts)
    with pytest.raises(ValueError, match="column 'All'"):
        disproportionality(counts.drop("All"))
