"""Tests of the change in each country's diversity that allow for autocorrelated months."""

from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from geolect.runtime.tables import build_table
from geolect.stats.time_series import fit_error_model

_MAX_MONTH_COUNT = 60  # a trend is taken as linear over at most this many months

CHANGE_TESTS = pa.schema(
    {
        "country_code": pa.string(),
        **dict.fromkeys(
            ["change_p_value", "baseline_change_p_value", "did_p_value", "did_margin"], pa.float64()
        ),
    }
)


def compute_change_tests(
    diversity: pd.DataFrame, compared_months: pd.Series, *, event_start: date, event_end: date
) -> pa.Table:
    """Return a row of CHANGE_TESTS for each country. A test that lacks a month is null.

    `diversity` has country_code, month, unbiased_hhi and count, without nulls and in order of
    month. `compared_months` are the event's months that are compared with earlier years. Months
    after `event_end` are not used, since the event's effect may or may not last.
    """
    start_index, end_index = _to_month_indices(pd.Series([event_start, event_end]))
    compared_indices = np.unique(_to_month_indices(compared_months))
    series = diversity.assign(month_index=_to_month_indices(diversity.month))
    series = series[series.month_index.between(end_index - _MAX_MONTH_COUNT + 1, end_index)]
    rows = [
        {"country_code": country_code} | _test_country(months, compared_indices, start_index)
        for country_code, months in series.groupby("country_code")
    ]
    columns = pd.DataFrame(rows, columns=CHANGE_TESTS.names).to_dict("list")
    return build_table(CHANGE_TESTS, [columns])


def _to_month_indices(months: pd.Series) -> np.ndarray:
    return pd.to_datetime(months).to_numpy().astype("datetime64[M]").astype(int)


def _test_country(
    months: pd.DataFrame, compared_indices: np.ndarray, start_index: int
) -> dict[str, Any]:
    times, values = months.month_index.to_numpy(), months.unbiased_hhi.to_numpy()
    event, previous, earliest = (np.isin(times, compared_indices - lag) for lag in (0, 12, 24))
    month_count = len(compared_indices)
    if month_count < 2 or min(event.sum(), previous.sum()) < month_count:
        return {}
    # A level for each calendar month, a linear trend, and a shift during the event.
    design = np.column_stack([np.eye(12)[times % 12], times - start_index, times >= start_index])
    errors = fit_error_model(values, design, times, months["count"].to_numpy(float))
    if errors is None:
        return {}
    change = (event.astype(float) - previous) / month_count
    result = {"change_p_value": errors.evaluate_contrast(change, values).p_value}
    if earliest.sum() == month_count:
        baseline_change = (previous.astype(float) - earliest) / month_count
        difference = errors.evaluate_contrast(change - baseline_change, values)
        result |= {
            "baseline_change_p_value": errors.evaluate_contrast(baseline_change, values).p_value,
            "did_p_value": difference.p_value,
            "did_margin": difference.margin,
        }
    return result
