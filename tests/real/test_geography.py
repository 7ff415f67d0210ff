import pandas as pd
import pytest
from sklearn.metrics import homogeneity_completeness_v_measure

from geolect.geography.polygons import read_areas
from geolect.geography.regions import RegionLabeller
from support import read_seed


@pytest.mark.parametrize(("source", "tolerance"), [("polygons", 0.005), ("seeds", 0.02)])
def test_the_papers_baseline(data_directory, source, tolerance):
    cities = pd.read_csv(data_directory / "geo/jodel_cities.csv").query(
        "country == 'DE' and threads >= 200"
    )
    cities = cities.assign(country_code="DE")
    areas = [
        read_areas(data_directory / "geo" / name) for name in ("nuts2_2021.geojson", "Lameli.shp")
    ]
    labeller = RegionLabeller(
        read_seed("german_towns"), read_seed("nuts2_divisions"), *areas * (source == "polygons")
    )
    gold, regions = labeller.get_atlas_areas(cities)[0], labeller.get_region_codes(cities)
    scores = homogeneity_completeness_v_measure(gold[pd.notna(gold)], regions[pd.notna(gold)])
    assert len(cities) == 333
    assert scores == pytest.approx((0.93, 0.62, 0.74), abs=tolerance)
