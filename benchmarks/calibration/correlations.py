"""Calibration of `bias_correlations`, on countries whose volume is unrelated to their figures."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.calibration.model_runner import ModelRunner
from benchmarks.calibration.results import CalibrationResult, summarize_trials

_REGION_COUNT = 16
_VOLUMES = ["adjusted_volume", "volume_per_head"]
_FACTORS = ["population", "internet_users", "gdp", "gdp_per_head", "internet_share"]


def simulate_countries(
    country_count: int, regional_share: float, rng: np.random.Generator
) -> pd.DataFrame:
    """Return rows of `production_bias` with independent log-normal columns.

    The world region explains `regional_share` of the variance of each column's logarithm.
    """
    regions = rng.choice(_REGION_COUNT, country_count, p=rng.dirichlet([3] * _REGION_COUNT))
    column_count = len(_VOLUMES + _FACTORS)
    logarithms = np.sqrt(regional_share) * rng.normal(size=(_REGION_COUNT, column_count))[regions]
    logarithms += np.sqrt(1 - regional_share) * rng.normal(size=logarithms.shape)
    return pd.DataFrame(np.exp(1.5 * logarithms), columns=_VOLUMES + _FACTORS).assign(
        country_code=[f"C{index}" for index in range(country_count)],
        world_region=regions.astype(str),
    )


def measure_calibration(is_quick: bool) -> Iterator[CalibrationResult]:
    """Yield the error rate of `p_value`. Each simulated world gives five correlations."""
    runner, rng = ModelRunner(), np.random.default_rng(0)
    scenarios = [(150, 0.6)] if is_quick else [(5, 0), (20, 0), (20, 0.6), (150, 0), (150, 0.6)]
    for country_count, regional_share in scenarios:
        p_values = [
            runner.run_model(
                "bias_correlations",
                production_bias=simulate_countries(country_count, regional_share, rng),
            )
            .query("is_without_outliers")
            .p_value
            for _ in range(20 if is_quick else 60)
        ]
        scenario = f"{country_count} skewed countries" + ", regions alike" * bool(regional_share)
        yield summarize_trials(
            "bias_correlations", "p_value", scenario, pd.concat(p_values) <= 0.05
        )
