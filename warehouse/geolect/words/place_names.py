"""Place-name words, which reveal a text's location but are not dialect features."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from geolect.geography.countries import lookup_country_code
from geolect.geography.divisions import find_divisions_by_name, is_area_name
from geolect.geography.gazetteer import (
    compute_population_centroid,
    find_nearest_towns,
    load_towns,
    read_town_names,
)
from geolect.geography.sphere import compute_place_points, convert_to_cartesian
from geolect.text.characters import normalise_texts
from geolect.text.tokens import tokenise_to_lists

_MIN_CITY_POPULATION = 20_000
_SAME_TOWN_KM = 3
_MIN_NAME_LENGTH = 4  # shorter alternate names are mostly airport codes, and often real words


def build_place_name_table(places: pd.DataFrame) -> pa.Table:
    """Return the single-word names of `places` and of their countries' cities.

    The columns are word and its Cartesian coordinates x, y and z.
    """
    rows, distances_km = find_nearest_towns(compute_place_points(places))
    is_city = load_towns().population >= _MIN_CITY_POPULATION
    cities = load_towns().index[
        is_city & load_towns().country_code.isin(places.country_code.unique())
    ]
    town_rows = np.union1d(rows[distances_km <= _SAME_TOWN_KM], cities).astype(int)
    names = [
        [name for name in town if len(name) >= _MIN_NAME_LENGTH]
        for town in read_town_names(town_rows)
    ]
    names += [[name.split("(")[0].split(",")[0]] for name in places.name]
    points = np.vstack(
        [compute_place_points(load_towns().loc[town_rows]), compute_place_points(places)]
    )
    points = points.repeat(np.array([len(name_list) for name_list in names], int), axis=0)
    words = tokenise_to_lists(normalise_texts([name for name_list in names for name in name_list]))
    is_single_word = np.asarray(pc.equal(pc.list_value_length(words), 1))
    name_points = _build_name_frame(
        words.filter(is_single_word).flatten().to_pylist(), points[is_single_word]
    )
    return pa.Table.from_pandas(name_points.drop_duplicates(), preserve_index=False)


def find_area_name_words(words: list[str], countries: set[str]) -> pd.DataFrame:
    """Return the `words` that name one of `countries` or a division of one.

    The columns are those of `build_place_name_table`.
    """
    areas = [
        (word, country, admin1 or "")
        for word in words
        if len(word.encode()) >= _MIN_NAME_LENGTH and is_area_name(word)
        for country, admin1 in [
            *find_divisions_by_name(word, None),
            (lookup_country_code(word), ""),
        ]
        if country in countries
    ]
    centres = np.reshape([compute_population_centroid(*area[1:]) for area in areas], (-1, 2))
    return _build_name_frame([area[0] for area in areas], convert_to_cartesian(*centres.T)).dropna()


def _build_name_frame(words: list[str], points: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(points, columns=["x", "y", "z"]).assign(word=pd.array(words, "string"))
