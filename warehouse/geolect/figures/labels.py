"""Selection and placement of a map's city labels."""

from functools import cache, lru_cache

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from geolect.figures.frame import Plane
from geolect.geography.gazetteer import load_towns, read_town_names
from geolect.text.names import fold_name

_CHARACTER_WIDTH, _LINE_HEIGHT = 6.4, 13  # pixels
_MAX_PLACE_LABELS = 30


@cache
def _load_cities() -> pd.DataFrame:
    return load_towns()[load_towns().population > 15_000].sort_values("population", ascending=False)


@lru_cache(maxsize=8)
def _get_name_keys(row_indices: tuple[int, ...]) -> list[set[str]]:
    return [set(map(fold_name, names)) for names in read_town_names(row_indices)]


def _select_candidates(plane: Plane, places: pd.DataFrame) -> pd.DataFrame:
    """Return label candidates: the places themselves if they are few, else large nearby cities."""
    largest_places = places[plane.contains_places(places)].nlargest(
        _MAX_PLACE_LABELS, "token_count"
    )[["x", "y", "name"]]
    if len(places) <= _MAX_PLACE_LABELS or ("kind" in places and (places.kind == "country").all()):
        return largest_places
    cities = plane.project_places(_load_cities())
    if "country_code" in places:
        shares = places.country_code.value_counts(normalize=True)
        cities = cities[cities.country_code.isin(shares.index[shares >= 0.03])]
    cities = cities[plane.contains_places(cities)]
    distances, nearest_indices = KDTree(places[["x", "y"]]).query(cities[["x", "y"]])
    cities = cities.assign(place_name=places.name.iloc[nearest_indices].to_numpy())
    cities = cities[distances < max(plane.width, plane.height) / 8][:80]
    if len(cities) < 3:
        return pd.concat([cities[["x", "y", "name"]], largest_places])
    # keep the corpus's spelling: München, not Munich
    name_keys = _get_name_keys(tuple(cities.index))
    is_alternate_name = [
        not name.islower() and fold_name(name) in city_keys
        for name, city_keys in zip(cities.place_name, name_keys, strict=True)
    ]
    return cities.assign(name=cities.place_name.where(is_alternate_name, cities.name))[
        ["x", "y", "name"]
    ]


def compute_city_labels(
    plane: Plane, places: pd.DataFrame, obstacles: pd.DataFrame | None
) -> pd.DataFrame:
    """Return `x`, `y`, `name` and the pixel offsets `dx` and `dy` of non-overlapping labels.

    Labels also avoid the rows of `obstacles`, which have `x`, `y` and optionally a `label`.
    """
    boxes = np.empty((0, 4))  # centre and half size, in pixels
    for row in [] if obstacles is None else obstacles.itertuples():
        half_width = max(10, len(str(getattr(row, "label", ""))) * _CHARACTER_WIDTH * 0.6)
        boxes = np.vstack(
            [boxes, (row.x / plane.pixel_size, row.y / plane.pixel_size, half_width, 10)]
        )
    low, high = np.reshape(plane.box.bounds, (2, 2)) / plane.pixel_size
    max_labels = np.clip(np.prod(high - low) / 22_000, 6, 16)
    labels: list[tuple[float, float, str, float, float]] = []
    marker_positions = np.empty((0, 2))
    for x, y, name in _select_candidates(plane, places).to_numpy():
        position, half_size = (
            np.array([x, y]) / plane.pixel_size,
            np.array([len(name) * _CHARACTER_WIDTH, _LINE_HEIGHT]) / 2,
        )
        if (
            len(labels) >= max_labels
            or (np.linalg.norm(marker_positions - position, axis=1) < 32).any()
        ):
            continue
        for offset in (0, 10), (0, -11), (half_size[0] + 4, 0), (-half_size[0] - 4, 0):
            center = position + offset
            is_clear = (abs(boxes[:, :2] - center) >= boxes[:, 2:] + half_size).any(axis=1).all()
            if is_clear and (center - half_size > low).all() and (center + half_size < high).all():
                labels.append((x, y, name, offset[0], -offset[1]))
                boxes = np.vstack([boxes, (*center, *(half_size + 2)), (*position, 2, 2)])
                marker_positions = np.vstack([marker_positions, position])
                break
    return pd.DataFrame(labels, columns=["x", "y", "name", "dx", "dy"])
