"""Inference under autocorrelation, and the tests of the area demographics that use it."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from benchmarks.calibration.correlations import simulate_countries
from benchmarks.calibration.diversity import Scenario, run_scenario, simulate_counts
from benchmarks.calibration.model_runner import ModelRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from geolect.stats import time_series
from geolect.stats.time_series import fit_error_model

TIMES = np.delete(np.arange(32), [3, 4])
DESIGN = np.column_stack([np.ones(30), TIMES, TIMES >= 26])


def test_a_known_autocorrelation_gives_statsmodels_gls(monkeypatch):
    monkeypatch.setattr(time_series, "_AUTOCORRELATIONS", np.array([0.6]))
    monkeypatch.setattr(time_series, "_NOISE_SHARES", np.array([0.0]))
    values = np.random.default_rng(0).normal(size=30)
    correlations = 0.6 ** np.abs(TIMES[:, None] - TIMES)
    expected = sm.GLS(values, DESIGN, sigma=correlations).fit()
    weighted_design = np.linalg.solve(correlations, DESIGN)
    contrast = np.linalg.solve(DESIGN.T @ weighted_design, weighted_design.T)[2]
    result = fit_error_model(values, DESIGN, TIMES, np.ones(30)).evaluate_contrast(contrast, values)
    assert result.p_value == pytest.approx(expected.pvalues[2])
    assert result.margin == pytest.approx(expected.conf_int()[2, 1] - expected.params[2])


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.floats(0.001, 100), st.floats(-1, 1))
def test_the_p_value_does_not_depend_on_units_or_trend(seed, scale, slope):
    values, contrast = np.random.default_rng(seed).normal(size=30), np.linalg.pinv(DESIGN)[2]
    original, transformed = (
        fit_error_model(series, DESIGN, TIMES, TIMES + 1).evaluate_contrast(contrast, series)
        for series in (values, scale * values + slope * TIMES)
    )
    assert transformed.p_value == pytest.approx(original.p_value)
    assert transformed.margin == pytest.approx(scale * original.margin)


def test_a_saturated_design_has_no_error_model():
    assert fit_error_model(np.ones(3), np.eye(3), np.arange(3), np.ones(3)) is None


@pytest.mark.parametrize("autocorrelation", [0, 0.5, 0.8])
def test_a_shock_of_six_standard_deviations_is_mostly_found(autocorrelation):
    changes = run_scenario(Scenario(32, autocorrelation, shock=0.06), 40)
    assert (changes.verdict == "new").mean() >= 0.6
    assert ((changes.did_low <= 0.06) & (changes.did_high >= 0.06)).mean() >= 0.9


def test_a_shock_on_top_of_a_trend_is_stronger_than_before():
    changes = run_scenario(Scenario(32, 0, trend=0.06, shock=0.1), 30)
    assert (changes.verdict == "stronger than before").mean() >= 0.8


def test_a_shock_in_a_short_series_is_not_called_new():
    changes = run_scenario(Scenario(18, 0.5, shock=0.15), 30)
    assert set(changes.verdict) == {"can't tell"} and changes.did_low.isna().all()
    assert list(changes.q_value) == pytest.approx(
        list(stats.false_discovery_control(changes.change_p_value))
    )


@pytest.mark.parametrize(
    "row_filter", ["count < 0", "month < '2019-01-01'", "month > '2020-01-01'"]
)
def test_counts_without_the_compared_months_give_no_test(row_filter):
    counts = simulate_counts(Scenario(32, 0), 2, seed=0).query(row_filter)
    counts = counts.astype({"country_code": "string", "language": "string"})
    changes = ModelRunner().run_model("diversity_changes", int_country_counts=counts)
    assert changes.q_value.isna().all() and set(changes.verdict) <= {"can't tell"}


def test_a_correlation_across_regions_of_one_country_has_scipys_p_value():
    countries = simulate_countries(40, 0, np.random.default_rng(0)).assign(world_region=pd.NA)
    countries = countries.astype({"world_region": "string"})
    result = ModelRunner().run_model("bias_correlations", production_bias=countries)
    for row in result.query("bias == 'production'").itertuples():
        columns = countries[row.factor], countries.adjusted_volume
        expected = max(stats.pearsonr(*columns).pvalue, stats.spearmanr(*columns).pvalue)
        assert row.p_value == pytest.approx(expected)


def test_a_moderate_correlation_is_found_although_regions_are_alike():
    countries = simulate_countries(150, 0.6, np.random.default_rng(0))
    countries["adjusted_volume"] = np.sqrt(countries.adjusted_volume * countries.gdp)
    result = ModelRunner().run_model("bias_correlations", production_bias=countries)
    assert result.query("factor == 'gdp'").p_value.max() < 0.05
