"""Assignment of countries to coordinates, also near a border.

Time zone polygons follow national borders far more closely than the base map's outlines do, so a
location belongs to the country of the nearest town whose country uses the location's time zone.
"""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
import tzfpy

from geolect.geography.gazetteer import (
    find_nearest_towns,
    find_neighbouring_towns,
    load_towns,
    load_zone_countries,
    read_town_names,
)
from geolect.geography.sphere import KM_PER_DEGREE, compute_place_points
from geolect.text.names import fold_name

_CELL_KM = 5
_NEIGHBOUR_COUNT = 24
_BORDER_MARGIN_KM = 0.3  # the error to allow in coordinates and in the simplified polygons
_NAMESAKE_KM = 3


def infer_countries(locations: pd.DataFrame) -> pd.DataFrame:
    """Return country_code and location_note for `locations`, which have name and coordinates."""
    result = pd.DataFrame(None, locations.index, ["country_code", "location_note"], object)
    if locations.empty:
        return result
    points = compute_place_points(locations)
    town_countries = load_towns().country_code.to_numpy(object)
    countries = town_countries[find_nearest_towns(points)[0]]
    notes = np.full(len(points), None, object)
    latitudes, longitudes = locations.latitude.to_numpy(), locations.longitude.to_numpy()
    has_name, named_indices = locations.name.notna().to_numpy(), []
    for indices, cell_countries in _iter_border_cells(points, town_countries):
        for index in indices:
            neighbours = list(dict.fromkeys([countries[index], *cell_countries]))
            position = latitudes[index], longitudes[index]
            countries[index] = (_filter_by_time_zone(neighbours, *position) or neighbours)[0]
            if has_name[index]:
                named_indices.append(index)
                if others := _find_adjacent_countries(neighbours, *position) - {countries[index]}:
                    notes[index] = (
                        f"it lies at the border with {min(others)}, so its country is uncertain; "
                        "give its country"
                    )
    namesakes = _find_namesake_countries(
        list(locations.name.iloc[named_indices]), points[named_indices]
    )
    for index, namesake_countries in zip(named_indices, namesakes, strict=True):
        if countries[index] in namesake_countries:
            notes[index] = None
        elif namesake_countries:
            notes[index] = (
                f"taken to be the town of this name in {namesake_countries[0]}, although the "
                f"coordinates lie across the border in {countries[index]}"
            )
            countries[index] = namesake_countries[0]
    return result.assign(country_code=countries, location_note=notes)


def _iter_border_cells(
    points: np.ndarray, town_countries: np.ndarray
) -> Iterator[tuple[np.ndarray, list[str]]]:
    """Yield the indices of `points` and the nearby countries of each cell near several countries."""
    cells = np.round(points / _CELL_KM).astype(np.int64)
    cell_ids = pd.factorize(cells @ [1 << 32, 1 << 16, 1])[0]
    order, boundaries = np.argsort(cell_ids), np.r_[0, np.bincount(cell_ids).cumsum()]
    rows, _ = find_neighbouring_towns(cells[order[boundaries[:-1]]] * _CELL_KM, _NEIGHBOUR_COUNT)
    neighbours = town_countries[rows]
    for cell_id in np.flatnonzero((neighbours != neighbours[:, :1]).any(axis=1)):
        yield (
            order[boundaries[cell_id] : boundaries[cell_id + 1]],
            list(dict.fromkeys(neighbours[cell_id])),
        )


def _filter_by_time_zone(countries: list[str], latitude: float, longitude: float) -> list[str]:
    """Return the `countries` that use the time zone at `latitude` and `longitude`."""
    zone_countries = load_zone_countries().get(tzfpy.get_tz(longitude, latitude), set())
    return [country for country in countries if country in zone_countries]


def _find_adjacent_countries(countries: list[str], latitude: float, longitude: float) -> set[str]:
    """Return the `countries` found `_BORDER_MARGIN_KM` north, south, east or west of a point."""
    height = _BORDER_MARGIN_KM / KM_PER_DEGREE
    width = height / np.cos(np.radians(latitude))
    return {
        country
        for north, east in ((height, 0), (-height, 0), (0, width), (0, -width))
        for country in _filter_by_time_zone(countries, latitude + north, longitude + east)[:1]
    }


def _find_namesake_countries(names: list[str], points: np.ndarray) -> list[list[str]]:
    """Return, for each of `names`, the countries of its namesakes within `_NAMESAKE_KM`.

    A town's name must start the name or a bracketed part of it, as in "Wervik BeWv". Only the
    longest match counts, and a primary name precedes an alternate name.
    """
    if not names:
        return []
    rows, distances_km = find_neighbouring_towns(points, _NEIGHBOUR_COUNT)
    is_close = distances_km <= _NAMESAKE_KM
    close_rows = list(np.unique(rows[is_close]))
    town_names = dict(zip(close_rows, read_town_names(close_rows), strict=True))
    countries = []
    for name, town_rows, mask in zip(names, rows, is_close, strict=True):
        name_keys = [f"{fold_name(part)} " for part in re.split(r"[(/]", name)]
        ranks = {
            (len(key), position == 0, load_towns().country_code.iat[row])
            for row in town_rows[mask]
            for position, key in enumerate(map(fold_name, town_names[row]))
            if len(key) > 2 and any(name_key.startswith(f"{key} ") for name_key in name_keys)
        }
        countries.append(sorted(rank[2] for rank in ranks if rank[:2] == max(ranks)[:2]))
    return countries
