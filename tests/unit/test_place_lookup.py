from pathlib import Path

import pandas as pd
import pycountry
import pytest

from geocoding import resolve_locations
from geolect.geography.divisions import DIVISION_NAMES_PATH
from geolect.text.names import fold_name

CASES = Path(__file__).parents[1] / "cases"

CHINESE_PROVINCES = (
    "上海 云南 北京 吉林 四川 安徽 山东 山西 广东 广西 新疆 江苏 江西 河北 河南 浙江 海南 湖北 湖南 "
    "甘肃 福建 贵州 辽宁 陕西 青海 黑龙江"
)


def resolve_names(*names):
    return resolve_locations(*[(name, None, None, None) for name in names])


def test_chinese_provinces_are_in_china():
    places = resolve_names(*CHINESE_PROVINCES.split())
    assert set(places.country_code) == {"CN"} and set(places.kind) == {"division"}
    assert places.region_code.nunique() == 26


@pytest.mark.parametrize(
    ("names", "expected_region"),
    [
        (["湖南", "湖南省", "Hunan", "Hunan Province"], "CN-11"),
        (["Московская область", "Московская обл.", "Moscow Oblast", "Moscow Region"], "RU-47"),
        (["大阪府", "Osaka Prefecture"], "JP-32"),
        (["Estado de São Paulo", "São Paulo State"], "BR-27"),
        (["จังหวัดเชียงใหม่", "Chiang Mai Province"], "TH-02"),
        (["محافظة أسوان", "Aswan Governorate"], "EG-16"),
        (["தமிழ்நாடு", "Tamil Nadu"], "IN-25"),
        (["Cataluña", "Catalunya", "Catalonia"], "ES-56"),
        (["استان فارس", "Fars Province"], "IR-07"),
    ],
)
def test_a_division_is_found_in_each_spelling(names, expected_region):
    for name in names:
        place = resolve_names(name).iloc[0]
        assert (place.kind, place.region_code) == ("division", expected_region), name


@pytest.mark.parametrize("country", ["BR", "EG", "IN", "JP", "TR"])
def test_a_list_of_divisions_has_no_town(country):
    names = [division.name for division in pycountry.subdivisions.get(country_code=country)]
    places = resolve_names(*names)
    assert set(places.kind) == {"division"} and set(places.country_code) == {country}
    assert places.region_code.nunique() == len(names)


def test_the_other_names_decide_between_town_and_division():
    cities = ["São Paulo", "Madrid", "Zürich", "New York", "Chicago", "Munich", "Campinas"]
    places = resolve_names(*cities)
    assert set(places.kind) == {"named"} and places.latitude.notna().all()
    places = resolve_names("São Paulo", "Minas Gerais", "Paraná", "Ceará")
    assert set(places.kind) == {"division"} and set(places.country_code) == {"BR"}
    assert "not the town" in places.location_note[0] and pd.isna(places.location_note[1])
    assert "not the region" in resolve_names("Salzburg").location_note[0]


def test_the_other_names_decide_between_countries():
    assert resolve_names("Punjab", "Kerala", "Gujarat").country_code[0] == "IN"
    assert resolve_names("Punjab", "Sindh").country_code[0] == "PK"
    assert "several regions" in resolve_names("Punjab").location_note[0]
    assert resolve_names("Santander", "Bilbao", "Gijón").country_code[0] == "ES"


def test_a_county_is_not_the_state_of_its_name():
    assert resolve_names("Washington County").kind[0] != "division"


def test_a_division_is_located_outside_its_enclave():
    assert resolve_names("Niederösterreich").region_code[0] == "AT12"


def test_the_stored_keys_are_folded():
    keys = pd.read_parquet(DIVISION_NAMES_PATH).key
    assert [key for key in keys if not key.isupper() and fold_name(key) != key] == []


def test_states_with_their_country():
    places = resolve_names(*pd.read_csv(CASES / "state_and_country.csv").location)
    expected = ["GB-WLS", "US-MO", "US-NJ", "US-IN", "US-CA", "US-MI", "GB-WLS", "US-MO"]
    assert list(places.region_code) == expected and set(places.kind) == {"division"}


def test_a_location_near_a_border_gets_its_own_country():
    places = resolve_locations(
        ("Site 1", 52.647, 7.029, None),  # the nearest town is in Germany
        ("Site 2", 46.506, 8.304, None),  # the nearest town is in Italy
        ("Vaals", 50.776, 6.022, None),
        (None, 49.553, 6.404, None),  # the nearest town is in Luxembourg
        ("Site 3", 42.66, 21.16, None),  # Kosovo shares Serbia's time zone
    )
    assert list(places.country_code) == ["NL", "CH", "NL", "DE", "XK"]
    assert places.location_note.isna().all()


def test_an_uncertain_country_gets_a_note():
    places = resolve_locations(
        ("Wervik BeWv", 50.77, 3.077, None),
        ("Lucelle", 47.421, 7.246, None),
        ("Wervik", 50.77, 3.077, "FR"),
    )
    assert list(places.country_code) == ["BE", "FR", "FR"]
    assert list(places.location_note.str.contains("border", na=False)) == [True, True, False]


def test_among_villages_a_remote_division_is_not_located():
    villages = ["Egling", "Münsing", "Icking", "Bichl", "Eurasburg", "Dietramszell"]
    places = resolve_names("Heiligkreuz", *villages, *(f"Xyzzy {number}" for number in range(5)))
    assert pd.isna(places.latitude[0]) and "namesake" in places.location_note[0]


def test_a_foreign_division_among_towns_is_not_located_silently():
    names = ["Marken", "Utrecht", "Zwolle", "Leiden", "Passau", "Graz", "Bregenz", "Villach"]
    places = resolve_locations(*((name, None, None, None) for name in names))
    assert places.location_note.notna()[0]
