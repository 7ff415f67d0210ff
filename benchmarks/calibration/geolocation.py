"""Calibration of the geolocator's test against guessing, and of its 80% radius."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks.calibration.results import CalibrationResult, summarize_trials
from geolect.geolocation.evaluation import _evaluate_geolocator
from geolect.geolocation.geolocator import COVERAGE
from geolect.geolocation.training import train_geolocator
from geolect.text.terms import TermCounts, count_terms

_PLACE_COUNT = 25
_WORDS = np.array(
    ["".join(row) for row in np.random.default_rng(0).choice([*"abcdefgh"], (200, 5))]
)


def simulate_texts(
    positions: np.ndarray, author_count: int, regional_strength: float, rng: np.random.Generator
) -> tuple[TermCounts, pd.DataFrame]:
    """Return texts and their rows, for places at `positions` in the unit square.

    Places and authors are of unequal size, and each author has an idiolect. The log rate of a word
    changes across the map by about `regional_strength`.
    """
    place_shares = 1 / np.arange(1, _PLACE_COUNT + 1)
    author_places = rng.choice(_PLACE_COUNT, author_count, p=place_shares / place_shares.sum())
    gradients = np.random.default_rng(0).normal(0, regional_strength, (2, len(_WORDS)))
    log_rates = (positions[author_places] - 0.5) @ gradients
    rates = np.exp(log_rates + rng.normal(size=log_rates.shape)) / np.arange(5, len(_WORDS) + 5)
    authors = np.arange(author_count).repeat(rng.zipf(2, author_count).clip(max=30))
    counts = rng.multinomial(
        rng.integers(5, 30, len(authors)), (rates / rates.sum(axis=1, keepdims=True))[authors]
    )
    places = author_places[authors]
    rows = pd.DataFrame(
        {
            "document_id": np.arange(len(authors)),
            "unit": authors,
            "place_id": places,
            "name": places.astype(str),
            "latitude": 46 + 4 * positions[places, 0],
            "longitude": 6 + 6 * positions[places, 1],
        }
    )
    return count_terms(pa.array([" ".join(_WORDS.repeat(row)) for row in counts])), rows


def evaluate_geolocators(
    regional_strength: float, model_count: int, test_set_count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return a p-value per model and test set, and per test text whether the radius holds it."""
    rng, p_values, is_covered = np.random.default_rng(0), [], []
    for seed in range(model_count):
        positions = rng.random((_PLACE_COUNT, 2))
        trained = train_geolocator(
            *simulate_texts(positions, 200, regional_strength, rng), seed=seed
        )
        for _ in range(test_set_count):
            answers, control = _evaluate_geolocator(
                trained, *simulate_texts(positions, 40, regional_strength, rng), 0
            )
            p_values.append(control["p_value"])
            is_covered.append(answers["error_km"] <= answers["radius_km"])
    return np.array(p_values), np.concatenate(is_covered)


def measure_calibration(is_quick: bool) -> Iterator[CalibrationResult]:
    """Yield the error rate of `p_value` on null text, and the coverage of `radius_km`."""
    for regional_strength, label in [(0, "no regional words"), (2, "regional words")]:
        p_values, is_covered = evaluate_geolocators(
            regional_strength, *((6, 5) if is_quick else (10, 5 if regional_strength else 30))
        )
        scenario = f"unequal authors and places, {label}"
        if not regional_strength:
            yield summarize_trials("geolocation_scores", "p_value", scenario, p_values <= 0.05)
        yield summarize_trials(
            "geolocation_predictions",
            "radius_km",
            scenario,
            is_covered,
            kind="coverage",
            nominal_level=COVERAGE,
        )
