"""Calibration of `dialect_pattern`: regions on a continuum, and any pattern on null data."""

from collections.abc import Iterator
from itertools import cycle, islice, product

import pandas as pd

from benchmarks.calibration.dialect_surveys import CONTINUUM_SHAPES, LAYOUTS, simulate_survey
from benchmarks.calibration.model_runner import ModelRunner
from benchmarks.calibration.results import CalibrationResult, summarize_trials
from geolect.dialects.clusters import cluster_ward_refined
from geolect.dialects.stability import build_stability_tables
from geolect.geography.neighbours import build_neighbour_graph
from geolect.geography.sphere import compute_place_points

_MAX_K = 5


def classify_pattern(
    runner: ModelRunner,
    shape: str,
    layout: str,
    *,
    seed: int,
    place_count: int = 60,
    local_deviation: float = 0.1,
) -> str:
    """Return `dialect_pattern.pattern` for a survey from `simulate_survey`."""
    places, vectors, halves = simulate_survey(
        shape, layout, place_count=place_count, local_deviation=local_deviation, seed=seed
    )
    regions = cluster_ward_refined(
        vectors, range(2, _MAX_K + 1), build_neighbour_graph(compute_place_points(places))
    )
    pattern = runner.run_model(
        "dialect_pattern",
        int_stability=build_stability_tables([vectors], halves, places, regions, seed=seed),
        int_mapped_places=places,
        int_recommended_clusters=places.assign(method="items", k=2, cluster=regions[2] + 1),
        int_document_facts=pd.DataFrame({"place_id": [0], "language": "en", "token_count": 1}),
    )
    return str(pattern.pattern[0])


def measure_calibration(is_quick: bool) -> Iterator[CalibrationResult]:
    """Yield the share of continua that are called regions, and of null surveys with a pattern."""
    runner = ModelRunner()
    scenarios = [
        ("continua with gaps, called regions", CONTINUUM_SHAPES, {"regions"}),
        ("null surveys, given any pattern", ["none"], {"regions", "continuum"}),
    ]
    for label, shapes, false_patterns in scenarios:
        designs = islice(cycle(product(shapes, LAYOUTS)), len(shapes) * (4 if is_quick else 40))
        outcomes = [
            classify_pattern(runner, shape, layout, seed=seed) in false_patterns
            for seed, (shape, layout) in enumerate(designs, 1000)
        ]
        yield summarize_trials("dialect_pattern", "pattern", label, outcomes)
