import json

import numpy as np
import pandas as pd
import pycountry
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod, Transformer
from scipy.sparse.csgraph import connected_components

from geocoding import resolve_locations
from geolect.errors import InputError
from geolect.geography.neighbours import build_neighbour_graph
from geolect.geography.polygons import read_areas
from geolect.geography.sphere import EARTH_RADIUS_KM, compute_distance_km, convert_to_cartesian

COORDINATES = st.tuples(st.floats(-90, 90), st.floats(-180, 180))


@given(COORDINATES, COORDINATES)
def test_distances_equal_pyprojs(origin, destination):
    expected = Geod(a=EARTH_RADIUS_KM, f=0).inv(*origin[::-1], *destination[::-1])[2]
    assert compute_distance_km(convert_to_cartesian(*origin), convert_to_cartesian(*destination))[
        0
    ] == pytest.approx(expected, abs=0.01)


def test_names_are_looked_up():
    names = ["München", "MUNICH", "muenchen", "Wien", "Portland, OR", "New Delhi"]
    places = resolve_locations(*[(name, None, None, None) for name in names])
    assert places.place_id[:3].nunique() == 1
    assert list(places.region_code[2:5]) == ["DE21", "AT13", "US-OR"]
    assert places.latitude[5] == pytest.approx(28.62, abs=0.03)


def test_a_state_disambiguates_a_town():
    names = ["Paris", "Moscow", "London", "Berlin", "Bonn", "Athens, Georgia", "Munich, Bavaria"]
    states = ["TX", "Idaho", "ON", "BE", "published", None, None]
    places = resolve_locations(*[(name, None, None, None) for name in names], states=states)
    assert list(places.region_code) == ["US-TX", "US-ID", "CA-08", "DE30", "DEA2", "US-GA", "DE21"]
    assert (
        resolve_locations(("Delaware", None, None, None), states=["OH"]).region_code[0] == "US-OH"
    )
    names = ["Windsor, Nova Scotia", "Perth, Tasmania", "Austin, TX, USA", "London, England, UK"]
    places = resolve_locations(*[(name, None, None, None) for name in names])
    assert list(places.region_code) == ["CA-07", "AU-06", "US-TX", "GB-ENG"]
    paris = [("Paris", 48.86, 2.35, None), ("Paris", None, None, None), ("Paris", None, None, None)]
    assert list(resolve_locations(*paris, states=[None, "TX", "?"]).place_id) == [1, 2, 1]


def test_the_other_towns_disambiguate_the_country():
    names = ["Leeds", "Sheffield", "Liverpool", "Nottingham", "Leicester", "Bristol", "Manchester"]
    places = resolve_locations(*[(name, None, None, None) for name in names])
    assert set(places.country_code) == {"GB"} and "taken to be" in places.location_note[5]
    places_with_foreign_city = resolve_locations(
        *[(name, None, None, None) for name in [*names, "Chicago"]]
    )
    assert "ambiguous" in places_with_foreign_city.location_note[5]


def test_an_ambiguous_or_unknown_name_is_reported():
    places = resolve_locations(
        ("Neustadt", None, None, "DE"), ("Xyzzy", None, None, None), ("Baden", None, None, "CH")
    )
    assert list(places.latitude.isna()) == [True, True, False]
    assert "ambiguous" in places.location_note[0]
    assert "not in the gazetteer" in places.location_note[1]


def test_towns_with_the_same_name_are_separated_and_one_town_is_not_split():
    places = resolve_locations(
        ("Neustadt", 49.35, 8.14, None),
        ("NEUSTADT", 49.36, 8.15, None),
        ("Neustadt", 54.1, 10.81, None),
        ("Oberdorf", 47.39, 7.75, None),
        ("oberdorf", None, None, None),
    )
    assert list(pd.factorize(places.place_id)[0]) == [0, 0, 1, 2, 2]


def test_coordinates_snap_to_towns_and_not_to_their_districts():
    places = resolve_locations(
        (None, 52.5, 13.42, None), (None, 48.21, 16.35, None), (None, 10, -140, None)
    )
    assert list(places.name[:2]) == ["Berlin", "Vienna"]
    assert places.kind[2] == "grid"


def test_a_place_across_the_180th_meridian():
    places = resolve_locations(("Taveuni", -16.8, 179.99, "FJ"), ("Taveuni", -16.8, -179.99, "FJ"))
    assert places.place_id.nunique() == 1
    assert abs(places.longitude[0]) == pytest.approx(180)


@pytest.mark.parametrize(
    ("unit", "expected_count"), [("town", 4), ("grid", 3), ("region", 2), ("country", 1)]
)
def test_units(unit, expected_count):
    coordinates = [(47.376, 8.541), (47.397, 8.618), (47.5, 8.724), (46.948, 7.447)]
    assert (
        resolve_locations(
            *[(None, *coordinate, None) for coordinate in coordinates], unit=unit
        ).place_id.nunique()
        == expected_count
    )


def test_a_country_alone_is_a_place():
    places = resolve_locations((None, None, None, "NA"), (None, None, None, "NO"))
    assert list(places.name) == ["Namibia", "Norway"]
    assert places.latitude[0] < -17 and places.latitude[1] > 58


def test_polygons_in_a_projection_with_an_overlap(tmp_path):
    to_metres = Transformer.from_crs(4326, 3857, always_xy=True).transform
    features = [
        {
            "type": "Feature",
            "properties": {"size": 1, "Name": name},
            "geometry": shapely.transform(box, to_metres, interleaved=False).__geo_interface__,
        }
        for name, box in [("west", shapely.box(7, 46, 9, 48)), ("east", shapely.box(8, 46, 10, 48))]
    ]
    crs = {"type": "name", "properties": {"name": "EPSG:3857"}}
    path = tmp_path / "areas.geojson"
    path.write_text(json.dumps({"type": "FeatureCollection", "crs": crs, "features": features}))
    labels, overlaps = read_areas(path).label_points([47] * 4, [7.5, 8.5, 9.5, 11])
    assert list(labels) == ["west", "west", "east", None]
    assert list(overlaps) == [False, True, False, False]
    with pytest.raises(InputError, match="Did you mean 'name'"):
        read_areas(path, "nmae")


@given(st.lists(COORDINATES, min_size=2, max_size=30))
def test_the_neighbour_graph_is_symmetric_and_connected(coordinates):
    graph = build_neighbour_graph(convert_to_cartesian(*np.transpose(coordinates)))
    assert (graph != graph.T).nnz == 0
    assert connected_components(graph)[0] == 1


def test_an_island_joins_by_one_crossing_and_the_meridian_is_no_gap():
    latitude, longitude = np.mgrid[0:4, 178.5:182].reshape(2, -1)
    graph = build_neighbour_graph(
        convert_to_cartesian([*latitude, *latitude], [*longitude, *longitude + 40])
    )
    assert graph[:16, 16:].sum() == 1
    assert graph[1, 2] == 1


def test_a_state_is_not_resolved_to_a_village_of_the_same_name():
    names = ["Sachsen", "Tirol", "Texas", "Wales", "Schweiz", "Bern", "Schwyz", "Toscana"]
    places = resolve_locations(*[(name, None, None, None) for name in names])
    assert list(places.country_code[:7]) == ["DE", "AT", "US", "GB", "CH", "CH", "CH"]
    assert list(places.kind[:7]) == [*["division"] * 4, "country", "named", "named"]
    assert places.region_code[0].startswith("DED")
    assert (places.kind[7], places.region_code[7]) == ("division", "IT-16")


def test_uncertain_places_get_a_note():
    places = resolve_locations(
        ("home", None, None, None), ("Kiel", 10.13, 54.32, None), ("Kiel", 54.32, 10.13, None)
    )
    assert list(places.location_note.notna()) == [True, True, False]


def test_every_us_state_by_its_name():
    states = [
        state for state in pycountry.subdivisions.get(country_code="US") if state.type == "State"
    ]
    places = resolve_locations(*[(f"{state.name}, USA", None, None, None) for state in states])
    assert set(places.kind) == {"division"}
    assert places.place_id.nunique() == 50
    names = ["Missouri, USA", "Virginia", "Wales, UK", "Berlin, Germany", "Wyoming, MI", "New York"]
    places = resolve_locations(*[(name, None, None, None) for name in names])
    assert list(places.region_code) == ["US-MO", "US-VA", "GB-WLS", "DE30", "US-MI", "US-NY"]
    assert list(places.kind) == ["division"] * 3 + ["named"] * 3


def test_a_small_town_abroad_does_not_take_a_states_name():
    places = resolve_locations(("Florida", None, None, None), ("Mexico", None, None, None))
    assert list(zip(places.country_code, places.kind, strict=True)) == [
        ("US", "division"),
        ("MX", "country"),
    ]


def test_a_village_far_from_all_other_places_is_not_located():
    places = resolve_locations(
        *[(name, None, None, "DE") for name in ("Gelting", "Wolfratshausen", "Geretsried")]
    )
    assert list(places.latitude.isna()) == [True, False, False]
    assert "namesake" in places.location_note[0]


def test_among_villages_neither_population_nor_an_alternate_name_resolves_a_place():
    villages = ["Egling", "Münsing", "Icking", "Bichl", "Eurasburg", "Dietramszell"]
    ambiguous_names, unknown_names = ["Alfeld", "Els"], [f"Xyzzy {number}" for number in range(5)]
    places = resolve_locations(
        *[
            (name, None, None, None)
            for name in [*ambiguous_names, "München", *villages, *unknown_names]
        ]
    )
    assert list(places.latitude.isna()[:3]) == [True, True, False]
    assert "villages" in places.location_note[0] and "namesake" in places.location_note[1]
    assert places.country_code[:2].isna().all()


def test_among_cities_a_distant_city_is_found_by_an_alternate_name():
    names = ["Moskau", "Alfeld", "Hannover", "Hildesheim", "Göttingen", "Kassel", "Bielefeld"]
    unknown_names = [f"Xyzzy {number}" for number in range(5)]
    places = resolve_locations(*[(name, None, None, None) for name in names + unknown_names])
    assert places.latitude[: len(names)].notna().all()
