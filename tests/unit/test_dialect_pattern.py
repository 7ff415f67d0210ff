"""Regions against a continuum, and a survey's decay with distance."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from benchmarks.calibration.dialect_surveys import LAYOUTS
from benchmarks.calibration.dialects import classify_pattern
from benchmarks.calibration.model_runner import ModelRunner
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr

from geolect.dialects.sharpness import measure_border_steps
from geolect.geography.neighbours import build_neighbour_graph
from geolect.geography.sphere import compute_place_points
from geolect.runtime.tables import unpack_table
from geolect.surveys.results import SurveyPlan, build_item_embedding_tables


@pytest.fixture(scope="module")
def runner():
    return ModelRunner()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_step_gives_regions_although_places_have_local_traits(runner, layout):
    assert classify_pattern(runner, "step", layout, seed=0, local_deviation=0.15) == "regions"


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("seed", [0, 1])
def test_a_slope_is_a_continuum_across_gaps(runner, layout, seed):
    assert classify_pattern(runner, "linear", layout, seed=seed, local_deviation=0) == "continuum"


@pytest.mark.parametrize(("slope", "step", "expected"), [(1, 0, 0), (0, 1, 1)])
@pytest.mark.parametrize("gap_degrees", [0, 1])
def test_the_sharpness_of_an_exact_slope_and_step(slope, step, expected, gap_degrees):
    rng = np.random.default_rng(0)
    latitude, longitude = rng.uniform(-2, 2, (2, 80))
    labels = (longitude > 0).astype(int)
    longitude = longitude + gap_degrees * labels
    points = compute_place_points(pd.DataFrame({"latitude": latitude, "longitude": longitude}))
    vectors = (slope * longitude + step * labels)[:, None]
    steps, differences = measure_border_steps(
        labels, vectors, vectors, build_neighbour_graph(points), points
    )
    assert steps / differences == pytest.approx(expected, abs=0.05)


def test_the_decay_of_a_survey_uses_its_own_distances(runner):
    rng = np.random.default_rng(0)
    places = pd.DataFrame(rng.random((14, 2)), columns=["latitude", "longitude"]).assign(
        place_id=np.arange(14) * 2, country_code=["NL", "BE"] * 7
    )
    distances = squareform(pdist(places[["latitude", "longitude"]]) + rng.random(91))
    distances[0, 2] = distances[2, 0] = np.nan
    rows, columns = np.nonzero(distances > 0)
    answers = {
        "place_id": rows * 2,
        "segments": rows.astype(str),
        "item": columns.astype(str),
        "form": distances[rows, columns].astype(str),
    }
    plan = SurveyPlan(True, "given", None)
    item_parts = build_item_embedding_tables(
        pa.table(answers), places.place_id.to_numpy(), plan, dimensions=3, split_count=0, seed=0
    )
    correlations = runner.run_model(
        "distance_correlations",
        int_items_embeddings=item_parts,
        int_embedded_places=unpack_table(item_parts, "places"),
        int_mapped_places=places,
        int_variable_maps=pd.DataFrame({"unused": [0]}),
        analysis_status=pd.DataFrame({"unused": [0]}),
    ).set_index("country_code")
    decay = runner.read_model("distance_decay")
    for country_code, country in places.groupby("country_code"):
        expected = squareform(distances[np.ix_(country.index, country.index)], checks=False)
        spearman = spearmanr(
            expected, pdist(compute_place_points(country)), nan_policy="omit"
        ).statistic
        assert correlations.spearman[country_code] == pytest.approx(spearman)
        bands = decay[decay.country_code == country_code]
        assert bands.cosine_distance @ bands.pair_count == pytest.approx(np.nansum(expected))
