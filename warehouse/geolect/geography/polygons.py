"""Labels from a polygon file: a user's regions, or a dialect atlas."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely
from numpy.typing import ArrayLike
from pyproj import Transformer

from geolect.errors import InputError, format_suggestion
from geolect.geography.sphere import KM_PER_DEGREE

_DEFAULT_LABEL_FIELDS = (
    "nuts_id",
    "region_code",
    "region",
    "dialect",
    "label",
    "name",
    "code",
    "id",
)


@dataclass(frozen=True)
class LabelledPolygons:
    """Labelled polygons in file order, in degrees of longitude and latitude."""

    labels: np.ndarray
    shapes: np.ndarray

    def label_points(
        self, latitude: ArrayLike, longitude: ArrayLike, *, tolerance_km: float = 0
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the label of the first polygon containing each point, and an overlap mask.

        The mask is true if a polygon with a different label also contains the point. A point
        outside all polygons gets the nearest label within about `tolerance_km`, or None.
        """
        points = shapely.points(longitude, latitude)
        tree = shapely.STRtree(self.shapes)
        point_indices, shape_indices = tree.query(points, predicate="intersects")
        outside_indices = np.setdiff1d(np.arange(len(points)), point_indices)
        if tolerance_km:
            nearest_pairs = tree.query_nearest(
                points[outside_indices], max_distance=tolerance_km / KM_PER_DEGREE
            )
            point_indices, shape_indices = (
                np.append(point_indices, outside_indices[nearest_pairs[0]]),
                np.append(shape_indices, nearest_pairs[1]),
            )
        first_shape_indices = np.full(len(points), len(self.shapes))
        np.minimum.at(first_shape_indices, point_indices, shape_indices)
        labels = np.append(self.labels, [None])[first_shape_indices]
        return labels, np.isin(
            np.arange(len(points)),
            point_indices[self.labels[shape_indices] != labels[point_indices]],
        )


def read_features(path: Path) -> tuple[np.ndarray, pd.DataFrame]:
    """Read the shapes and string-typed fields of all layers in the vector file at `path`.

    The formats are GeoJSON, shapefile, GeoPackage and KML. Shapes are reprojected to degrees.
    """
    import pyogrio  # lazy import: loads GDAL, which few builds need

    try:
        names = [name for name, geometry in pyogrio.list_layers(path) if geometry]
        layers = [pyogrio.raw.read(path, layer=name, force_2d=True) for name in names]
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        raise InputError(f"{path}: it can't be read as a file of shapes: {error}") from None
    shapes, fields = [np.array([], object)], [pd.DataFrame()]
    for meta, _, geometry, values in layers:
        shapes.append(
            transform_to_degrees(shapely.from_wkb(geometry, on_invalid="fix"), meta["crs"], path)
        )
        columns = pd.DataFrame(dict(zip(meta["fields"], values, strict=True)), range(len(geometry)))
        fields.append(columns.convert_dtypes().astype("string").replace("", None))
    return np.concatenate(shapes), pd.concat(fields, ignore_index=True).dropna(axis=1, how="all")


def transform_to_degrees(shapes: np.ndarray, crs: Any, path: Path) -> np.ndarray:
    """Reproject `shapes` from `crs`, if the file declares one, to longitude and latitude."""
    if crs:
        transformer = Transformer.from_crs(crs, "EPSG:4326", always_xy=True)
        shapes = shapely.transform(shapes, transformer.transform, interleaved=False)
    if (np.abs(shapely.get_coordinates(shapes)) > [360, 90]).any():
        raise InputError(f"{path}: its coordinates are not degrees, and it names no projection.")
    return shapes


def read_areas(path: Path, field: str | None = None) -> LabelledPolygons:
    """Read the polygons at `path`, labelled by `field`.

    `field` defaults to the first of `_DEFAULT_LABEL_FIELDS` that exists, or else the file's first
    field.
    """
    shapes, table = read_features(path)
    is_area = shapely.get_dimensions(shapes) == 2
    if not is_area.any():
        raise InputError(f"{path}: it holds no polygons.")
    attributes = table[is_area].dropna(axis=1, how="all")
    fields = {str(name).lower(): column for name, column in attributes.items()}
    if field and field.lower() not in fields:
        raise InputError(
            f"{path}: it has no field '{field}'. {format_suggestion(field, fields or [''])}"
        )
    candidate_fields = [field.lower()] if field else [*_DEFAULT_LABEL_FIELDS, *fields]
    column = next(
        (fields[name] for name in candidate_fields if name in fields), np.flatnonzero(is_area)
    )
    labels = pd.Series(column).astype("string").fillna("unnamed").to_numpy(object)
    return LabelledPolygons(labels, shapely.make_valid(shapes[is_area]))
