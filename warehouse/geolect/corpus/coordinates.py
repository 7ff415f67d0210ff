"""Detect swapped axes and ambiguous hemisphere letters by comparing coordinates to the gazetteer."""

import numpy as np
import pandas as pd
import pyarrow as pa

from geolect.errors import InputError
from geolect.geography.gazetteer import find_nearest_towns, load_towns
from geolect.geography.sphere import convert_to_cartesian
from geolect.readers.numbers import parse_degrees
from geolect.text.names import fold_name

_SAMPLE_ROWS = 500
_MAX_TOWN_DISTANCE_KM = 150


def are_valid_coordinates(latitude: np.ndarray, longitude: np.ndarray) -> np.ndarray:
    """Return a mask of coordinates that are in range and not (0, 0), a common null value."""
    is_in_range = (np.abs(latitude) <= 90) & (np.abs(longitude) <= 180)
    return np.asarray(is_in_range & ((latitude != 0) | (longitude != 0)))


def detect_swapped_files(
    latitude: np.ndarray, longitude: np.ndarray, labels: pd.DataFrame
) -> pd.Series:
    """Return, per file, whether latitude and longitude are swapped.

    `labels` has each row's `file`, `country` and `place`. A file is swapped if most coordinates are
    out of range or far from their country, and almost none are after swapping. Without countries,
    it also suffices that many rows match the nearest town's name after swapping and none did
    before.
    """
    file_keys, has_country = labels.file.to_numpy(), labels.country.notna().to_numpy()
    is_usable = are_valid_coordinates(latitude, longitude) | are_valid_coordinates(
        longitude, latitude
    )
    is_usable &= has_country | ~np.isin(file_keys, np.unique(file_keys[is_usable & has_country]))
    usable_by_file = np.split(is_usable, file_offsets := np.flatnonzero(np.diff(file_keys)) + 1)
    sample_indices = np.concatenate(
        [
            _sample_indices(file_mask) + offset
            for file_mask, offset in zip(usable_by_file, [0, *file_offsets], strict=True)
        ]
    )
    sample_labels, coordinates = (
        labels.iloc[sample_indices],
        (latitude[sample_indices], longitude[sample_indices]),
    )
    names = sample_labels.place.where(~has_country[sample_indices])
    match_rates = (
        pd.DataFrame(
            {
                "plausible": _is_plausible_location(*coordinates, sample_labels.country),
                "plausible_exchanged": _is_plausible_location(
                    *coordinates[::-1], sample_labels.country
                ),
                "at_namesake": _has_nearest_town_name(*coordinates, names),
                "at_namesake_exchanged": _has_nearest_town_name(*coordinates[::-1], names),
            }
        )
        .groupby(pd.Series(file_keys[sample_indices]))
        .mean()
    )
    is_swapped_by_name = (match_rates.at_namesake == 0) & (match_rates.at_namesake_exchanged > 0.3)
    return is_swapped_by_name.where(
        match_rates.plausible > 0.5, match_rates.plausible_exchanged > 0.9
    )


def is_o_west(latitude: np.ndarray, cells: pa.Array, countries: pd.Series) -> bool | None:
    """Return whether O in the longitudes `cells` means west (ouest, oeste) or east (Ost).

    The hemisphere whose points are much closer to towns is chosen. Return None if no longitude has
    an O.
    """
    east, west = (parse_degrees(cells, is_o_west=hemisphere) for hemisphere in (False, True))
    sample_indices = _sample_indices(are_valid_coordinates(latitude, east) & (east > west))
    if not len(sample_indices):
        return None
    east_km, west_km = (
        find_nearest_towns(
            convert_to_cartesian(latitude[sample_indices], hemisphere[sample_indices]),
            countries.iloc[sample_indices],
        )[1].mean()
        + 3
        for hemisphere in (east, west)
    )
    if max(east_km, west_km) < 4 * min(east_km, west_km):
        raise InputError(
            f"the O of the longitude '{cells[sample_indices[0]]}' may be east or west. "
            "Write E or W instead."
        )
    return bool(west_km < east_km)


def _sample_indices(is_usable: np.ndarray) -> np.ndarray:
    indices = np.flatnonzero(is_usable)
    return indices[:: len(indices) // _SAMPLE_ROWS + 1]


def _is_plausible_location(
    latitude: np.ndarray, longitude: np.ndarray, countries: pd.Series
) -> np.ndarray:
    is_plausible, has_country = (
        are_valid_coordinates(latitude, longitude),
        countries.notna().to_numpy(),
    )
    if has_country.any():
        points = convert_to_cartesian(latitude, longitude)[has_country]
        is_plausible[has_country] &= (
            find_nearest_towns(points, countries[has_country])[1] < _MAX_TOWN_DISTANCE_KM
        )
    return is_plausible


def _has_nearest_town_name(
    latitude: np.ndarray, longitude: np.ndarray, names: pd.Series
) -> np.ndarray:
    is_match = names.notna().to_numpy(copy=True)
    if is_match.any():
        nearest_names = load_towns().name.iloc[
            find_nearest_towns(convert_to_cartesian(latitude, longitude)[is_match])[0]
        ]
        is_match[is_match] = (
            nearest_names.map(fold_name).to_numpy() == names.dropna().map(fold_name).to_numpy()
        )
    return is_match
