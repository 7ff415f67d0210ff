"""Calibration of `diversity_changes`, on monthly counts without an event."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.calibration.model_runner import ModelRunner
from benchmarks.calibration.results import CalibrationResult, summarize_trials
from geolect.stats.fdr import compute_q_values

_TABLE = "diversity_changes"
_FAMILY_SIZE = 5  # countries in one family of q-values
_NOISE_DEVIATION = 0.01


@dataclass(frozen=True)
class Scenario:
    """`month_count` months up to August 2020. `trend` and `shock` are in units of the HHI.

    `trend` is per year. A sparse country has about 5 to 100 texts a month, and fewer in the event.
    """

    month_count: int
    autocorrelation: float
    trend: float = 0.0
    shock: float = 0.0
    is_sparse: bool = False

    @property
    def label(self) -> str:
        """The scenario in words."""
        traits = ", trend" * bool(self.trend) + ", sparse" * self.is_sparse
        return f"{self.month_count} months, lag 1 of {self.autocorrelation}{traits}"


def simulate_counts(scenario: Scenario, country_count: int, seed: int) -> pd.DataFrame:
    """Return rows of `int_country_counts`: two languages, seasons, and unequal volumes."""
    rng = np.random.default_rng(seed)
    months = pd.date_range(end="2020-08-01", periods=scenario.month_count, freq="MS")
    is_event, shape = months >= "2020-03-01", (country_count, len(months))
    noise = rng.normal(0, _NOISE_DEVIATION, shape)
    for index in range(1, len(months)):
        noise[:, index] *= np.sqrt(1 - scenario.autocorrelation**2)
        noise[:, index] += scenario.autocorrelation * noise[:, index - 1]
    seasons = rng.uniform(0, 0.02, (country_count, 1)) * np.sin(
        months.month.to_numpy() * np.pi / 6 + rng.uniform(0, 2 * np.pi, (country_count, 1))
    )
    years = np.arange(-len(months), 0) / 12
    hhi = 0.8 + noise + seasons + scenario.trend * years + scenario.shock * is_event
    min_exponent, max_exponent = (0.7, 2) if scenario.is_sparse else (4, 6)
    exponents = rng.uniform(min_exponent, max_exponent, (country_count, 1))
    volumes = 10**exponents * rng.lognormal(0, 0.3, shape) / (1 + 3 * scenario.is_sparse * is_event)
    totals = 2 + volumes.astype(int)
    majority = rng.binomial(totals, (1 + np.sqrt(2 * hhi.clip(0.5, 1) - 1)) / 2)
    keys = pd.MultiIndex.from_product(
        [["a", "b"], [f"C{index:05}" for index in range(country_count)], months],
        names=["language", "country_code", "month"],
    )
    return keys.to_frame(index=False).assign(count=np.append(majority, totals - majority))


def run_scenario(scenario: Scenario, country_count: int, seed: int = 0) -> pd.DataFrame:
    """Return `diversity_changes` for simulated countries."""
    counts = simulate_counts(scenario, country_count, seed)
    return ModelRunner().run_model(_TABLE, int_country_counts=counts)


def _find_false_discoveries(p_values: pd.Series) -> list[bool]:
    """Whether each family of `_FAMILY_SIZE` null countries has a q-value of 0.05 or less."""
    families = p_values.fillna(1).to_numpy().reshape(-1, _FAMILY_SIZE)
    return [compute_q_values(family).min() <= 0.05 for family in families]


def measure_calibration(is_quick: bool) -> Iterator[CalibrationResult]:
    """Yield error rates and coverage. The true difference in differences is 0 throughout."""
    scenarios = [Scenario(18, 0.8), Scenario(32, 0.8), Scenario(32, 0.5, trend=0.03)]
    if not is_quick:
        scenarios = [
            *(Scenario(length, lag) for length in (18, 24, 32, 60) for lag in (0, 0.5, 0.8)),
            *(Scenario(36, lag, trend=0.03) for lag in (0, 0.5, 0.8)),
            Scenario(32, 0.5, is_sparse=True),
        ]
    for seed, scenario in enumerate(scenarios):
        # The rates nearest to their limit need the most trials to be told from it.
        country_count = 3000 if scenario == Scenario(18, 0.8) else 600
        changes = run_scenario(scenario, 100 if is_quick else country_count, seed)
        error_flags = {}
        if not scenario.trend:  # under a trend the change from year to year is real
            error_flags["change_p_value"] = changes.change_p_value.dropna() <= 0.05
            error_flags["q_value"] = _find_false_discoveries(changes.change_p_value)
        if len(tested := changes.dropna(subset="did_p_value")):
            error_flags["did_p_value"] = tested.did_p_value <= 0.05
            error_flags["verdict"] = tested.verdict.isin(["new", "stronger than before"])
            is_covered = (tested.did_low <= 0) & (tested.did_high >= 0)
            yield summarize_trials(_TABLE, "did_low", scenario.label, is_covered, kind="coverage")
        for column, outcomes in error_flags.items():
            yield summarize_trials(_TABLE, column, scenario.label, outcomes)
