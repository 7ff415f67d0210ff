"""The quick part of the calibration benchmark, and its harness."""

import re
from functools import cache

import pandas as pd
import pytest
import yaml
from benchmarks.calibration.cases import find_case_modules
from benchmarks.calibration.model_runner import ModelRunner
from benchmarks.calibration.results import summarize_trials
from scipy import stats

from geolect.runtime.paths import PROJECT_DIRECTORY


@cache
def run_quick_case(name):
    return list(find_case_modules()[name].measure_calibration(True))


@pytest.mark.parametrize("name", find_case_modules())
def test_rates_are_within_their_limits(name):
    results = run_quick_case(name)
    assert results
    assert not [result for result in results if not result.is_consistent_with_limit]


@pytest.mark.parametrize(
    ("kind", "event_count", "trial_count", "is_within", "is_consistent"),
    [
        ("error rate", 70, 1000, True, True),
        ("error rate", 71, 1000, False, False),
        ("error rate", 2, 20, False, True),
        ("error rate", 6, 20, False, False),
        ("coverage", 900, 1000, True, True),
        ("coverage", 899, 1000, False, False),
    ],
)
def test_limits(kind, event_count, trial_count, is_within, is_consistent):
    outcomes = [index < event_count for index in range(trial_count)]
    result = summarize_trials("table", "column", "scenario", outcomes, kind=kind)
    assert (result.is_within_limit, result.is_consistent_with_limit) == (is_within, is_consistent)


def test_the_runner_builds_parents_and_rebuilds_them_for_new_tables():
    runner = ModelRunner()
    for counts, expected_hhi in [([1, 1], 0.5), ([3, 1], 0.625)]:
        table = pd.DataFrame(
            {"country_code": "AT", "month": None, "language": ["de", "en"], "count": counts}
        )
        diversity = runner.run_model("language_diversity", int_country_counts=table)
        assert diversity.hhi.tolist() == [expected_hhi]
    p_value = runner.connection.sql("select student_p_value(2, 5)").fetchone()[0]
    assert p_value == pytest.approx(2 * stats.t.sf(2, 5))


def test_every_p_value_q_value_and_interval_has_a_case_or_is_descriptive():
    inferential_columns = {
        (model["name"], column["name"])
        for path in PROJECT_DIRECTORY.glob("models/marts/**/*.yml")
        for model in yaml.safe_load(path.read_text("utf-8")).get("models", [])
        for column in model["columns"]
        if re.search(r"(^|_)([pq]_value|low|radius_km)$", column["name"])
        and not column["description"].startswith("Descriptive")
    }
    measured_columns = {
        (result.table, result.column)
        for name in find_case_modules()
        for result in run_quick_case(name)
    }
    assert len(inferential_columns) > 10
    assert not inferential_columns - measured_columns
