"""Spherical geometry in 3D Cartesian coordinates, which are continuous at the antimeridian."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

EARTH_RADIUS_KM = 6371.0088
KM_PER_DEGREE = EARTH_RADIUS_KM * np.pi / 180


def convert_to_cartesian(latitude: ArrayLike, longitude: ArrayLike) -> np.ndarray:
    """Return Cartesian points in km, shape (n, 3)."""
    latitude_radians, longitude_radians = (
        np.radians(np.asarray(latitude, float)),
        np.radians(np.asarray(longitude, float)),
    )
    components = (
        np.cos(latitude_radians) * np.cos(longitude_radians),
        np.cos(latitude_radians) * np.sin(longitude_radians),
        np.sin(latitude_radians),
    )
    return EARTH_RADIUS_KM * np.column_stack(components)


def convert_to_lat_lon(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the latitude and longitude of `points`, which need not lie on the surface."""
    x, y, z = np.atleast_2d(points).T
    return np.degrees(np.arctan2(z, np.hypot(x, y))), np.degrees(np.arctan2(y, x))


def convert_chord_to_arc(chord_km: ArrayLike) -> np.ndarray:
    """Return the great-circle distance in km for the straight-line distance `chord_km`."""
    half_angle_sine = np.minimum(np.asarray(chord_km) / (2 * EARTH_RADIUS_KM), 1)
    return np.asarray(2 * EARTH_RADIUS_KM * np.arcsin(half_angle_sine))


def compute_distance_km(points: np.ndarray, other_points: np.ndarray) -> np.ndarray:
    """Return great-circle distances in km, broadcast along all but the last axis."""
    return convert_chord_to_arc(np.linalg.norm(points - other_points, axis=-1))


def compute_place_points(places: pd.DataFrame) -> np.ndarray:
    """Return the Cartesian points of `places`, which has latitude and longitude columns."""
    return convert_to_cartesian(places.latitude, places.longitude)
