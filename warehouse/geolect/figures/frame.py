"""The map projection, and the land within its extent."""

from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import shapely

from geolect.study.style import DEFAULT_STYLE, PIXELS_PER_MM, Style

_LONG_SIDE_PIXELS = 720
_WORLD_EXTENT = -180, -58, 180, 80


@cache
def load_country_outlines() -> pd.DataFrame:
    """Return `country_code` and `outline` for each country, from Natural Earth."""
    table = pd.read_parquet(Path(__file__).with_name("outlines.parquet"))
    return table.assign(outline=shapely.from_wkb(table.outline))


def _unwrap_longitudes(longitudes: np.ndarray) -> np.ndarray:
    """Unwrap `longitudes` to increase eastwards from their widest gap, beyond 180 if necessary."""
    meridians = np.sort(longitudes)
    gaps = np.diff(meridians, append=meridians[0] + 360)
    west = meridians[(gaps.argmax() + 1) % len(gaps)]
    return np.asarray(west + (longitudes - west) % 360)


def _drop_outliers(coordinates: np.ndarray) -> np.ndarray:
    """Drop outliers from `coordinates` of shape (n, 2) if that shrinks the extent by over 15%."""
    if len(coordinates) < 20:
        return coordinates
    coordinates = np.column_stack([_unwrap_longitudes(coordinates[:, 0]), coordinates[:, 1]])
    low, high = np.quantile(coordinates, [0.05, 0.95], axis=0, method="nearest")
    scale = np.array([max(np.cos(np.radians(coordinates[:, 1].mean())), 0.2), 1])
    margin = max(0.25 * ((high - low) * scale).max(), 0.15) / scale
    inliers = coordinates[
        ((coordinates >= low - margin) & (coordinates <= high + margin)).all(axis=1)
    ]
    is_smaller = (np.ptp(inliers, axis=0) * scale).max() < 0.85 * (
        np.ptp(coordinates, axis=0) * scale
    ).max()
    return np.asarray(inliers if is_smaller else coordinates)


def _get_mainland_vertices(country_codes: pd.Series) -> np.ndarray:
    """Return the vertices of the countries' outlines, excluding small or distant islands."""
    outlines = load_country_outlines().outline[
        load_country_outlines().country_code.isin(country_codes)
    ]
    vertices = [np.empty((0, 2))]
    for polygons in map(shapely.get_parts, outlines):
        mainland = polygons[shapely.area(polygons).argmax()]
        is_near = (shapely.distance(polygons, mainland) < 3) & (
            shapely.area(polygons) > mainland.area / 200
        )
        vertices.append(shapely.get_coordinates(polygons[is_near]))
    return np.vstack(vertices)


@dataclass(frozen=True)
class Plane:
    """A rectangle in an equirectangular projection that is true to scale at its centre.

    Longitudes increase from `west`, so the rectangle may cross the 180th meridian.
    """

    west: float
    south: float
    east: float
    north: float
    width_mm: float | None = None

    @classmethod
    def fit_world(cls, style: Style = DEFAULT_STYLE) -> Self:
        """Return the plane of the style's `extent`, or else of the inhabited world."""
        west, south, east, north = (
            style.extent if isinstance(style.extent, tuple) else _WORLD_EXTENT
        )
        return cls(west, south, east + 360 * (east < west), north, style.width_mm)

    @classmethod
    def fit_places(cls, places: pd.DataFrame, style: Style = DEFAULT_STYLE) -> Self:
        """Return the plane of the style's `extent`, or else one that fits `places` without
        outliers.

        `places` has `latitude` and `longitude`. If most are of kind `country`, their mainlands are
        included.
        """
        coordinates = places[["longitude", "latitude"]].to_numpy(float)
        if "kind" in places and (places.kind == "country").mean() > 0.5:
            coordinates = np.vstack([coordinates, _get_mainland_vertices(places.country_code)])
        elif style.extent != "all":
            coordinates = _drop_outliers(coordinates)
        longitudes = _unwrap_longitudes(coordinates[:, 0])
        west, span = longitudes.min(), np.ptp(longitudes)
        if span > 200 or isinstance(style.extent, tuple):
            return cls.fit_world(style)
        south, north = coordinates[:, 1].min(), coordinates[:, 1].max()
        longitude_scale = max(np.cos(np.radians((south + north) / 2)), 0.2)
        size = max(span * longitude_scale, north - south, 0.3)
        height = max(north - south, 0.45 * size) + 0.12 * size
        width = (max(span * longitude_scale, 0.8 * size) + 0.12 * size) / longitude_scale
        center_latitude, center_longitude = (south + north) / 2, (west + span / 2 + 180) % 360 - 180
        bounds = (
            center_longitude - width / 2,
            center_latitude - height / 2,
            center_longitude + width / 2,
            center_latitude + height / 2,
        )
        left, bottom, right, top = map(float, bounds)
        return cls(left, bottom, right, top, style.width_mm)

    @property
    def longitude_scale(self) -> float:
        """The length of a degree of longitude, in degrees of latitude."""
        return float(max(np.cos(np.radians((self.south + self.north) / 2)), 0.2))

    @property
    def width(self) -> float:
        """The width in degrees of latitude, the unit of all lengths on the plane."""
        return (self.east - self.west) * self.longitude_scale

    @property
    def height(self) -> float:
        """The height in degrees of latitude."""
        return self.north - self.south

    @property
    def box(self) -> shapely.Polygon:
        """The rectangle on the plane."""
        return shapely.box(0, self.south, self.width, self.north)

    @property
    def pixel_size(self) -> float:
        """The size of a pixel in degrees of latitude."""
        if self.width_mm:
            return self.width / (self.width_mm * PIXELS_PER_MM)
        return max(self.width, self.height) / _LONG_SIDE_PIXELS

    def project_places(self, places: pd.DataFrame) -> pd.DataFrame:
        """Return `places` with their projected coordinates in the columns `x` and `y`."""
        west_margin = 180 - (self.east - self.west) / 2
        x = (
            (places.longitude - self.west + west_margin) % 360 - west_margin
        ) * self.longitude_scale
        return places.assign(x=x.round(4), y=places.latitude.round(4))

    def contains_places(self, places: pd.DataFrame) -> pd.Series:
        """Return whether each row of projected `places` lies inside the rectangle."""
        return places.x.between(0, self.width) & places.y.between(self.south, self.north)

    def convert_to_degrees(self, shape: shapely.Geometry) -> shapely.Geometry:
        """Convert a projected `shape` to longitude and latitude, split at the 180th meridian."""
        copies = [
            shapely.transform(
                shape, lambda xy, west=self.west + shift: xy / [self.longitude_scale, 1] + [west, 0]
            )
            for shift in (-360, 0, 360)
        ]
        clipped = shapely.clip_by_rect(copies, -180, -90, 180, 90)
        union = shapely.union_all(shapely.make_valid(clipped, method="structure"))
        return shapely.orient_polygons(shapely.set_precision(union, 1e-4))

    @property
    def countries(self) -> pd.DataFrame:
        """`country_code` and projected `outline` of the countries in and around the rectangle."""
        return _clip_countries(Plane(self.west, self.south, self.east, self.north))[0]

    @property
    def land(self) -> shapely.Geometry:
        """The union of the outlines in `countries`."""
        return _clip_countries(Plane(self.west, self.south, self.east, self.north))[1]


@lru_cache(maxsize=8)
def _clip_countries(plane: Plane) -> tuple[pd.DataFrame, shapely.Geometry]:
    margin = max(plane.width, plane.height)
    longitude_margin = min(margin / plane.longitude_scale, 180 - (plane.east - plane.west) / 2)
    south, north = plane.south - margin, plane.north + margin
    shifted_tables = []
    for shift in (-360, 0, 360):
        west, east = plane.west + shift, plane.east + shift
        clipped = shapely.clip_by_rect(
            load_country_outlines().outline,
            west - longitude_margin,
            south,
            east + longitude_margin,
            north,
        )
        projected = shapely.transform(
            clipped, lambda xy, west=west: (xy - [west, 0]) * [plane.longitude_scale, 1]
        )
        shifted_tables.append(load_country_outlines().assign(outline=projected))
    visible_countries = pd.concat(shifted_tables, ignore_index=True)
    polygons, country_indices = shapely.get_parts(visible_countries.outline, return_index=True)
    is_visible = shapely.area(polygons) > plane.pixel_size**2 / 2
    # Simplify as one coverage, so that neighbouring countries keep a shared border.
    simplified = shapely.coverage_simplify(polygons[is_visible], plane.pixel_size * 0.9)
    digits = min(4, int(-np.log10(plane.pixel_size / 100)))
    rounded = shapely.transform(simplified, lambda xy: xy.round(digits))
    valid_polygons = shapely.make_valid(rounded, method="structure", keep_collapsed=False)
    codes = visible_countries.country_code.to_numpy()[country_indices[is_visible]]
    outlines = pd.Series(valid_polygons).groupby(codes, dropna=False).agg(shapely.union_all)
    countries = pd.DataFrame({"country_code": outlines.index, "outline": outlines.to_numpy()})
    land = shapely.union_all(valid_polygons)
    shapely.prepare(land)
    return countries, land
