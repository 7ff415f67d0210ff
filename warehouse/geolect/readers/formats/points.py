"""Read KML, GeoJSON, GeoParquet, GeoPackage or shapefile features as rows with coordinates."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import shapely

from geolect.geography.polygons import read_features, transform_to_degrees
from geolect.readers.context import ReadContext
from geolect.readers.records import Record, iter_record_blocks
from geolect.readers.table import convert_blocks

_COORDINATE_COLUMNS = {"latitude", "longitude"}
_KML_DISPLAY_FIELDS = ["tessellate", "extrude", "visibility", "drawOrder", "altitudeMode", "icon"]


def read_batches(context: ReadContext) -> Iterator[pa.Table]:
    """Yield one row per feature."""
    return convert_blocks(context, iter_record_blocks(_iter_records(context.path), context.layout))


def _iter_records(path: Path) -> Iterator[Record]:
    """Yield one record per feature, across all layers and KML folders."""
    geometries, fields = read_features(path)
    fields = fields.drop(columns=_KML_DISPLAY_FIELDS, errors="ignore").astype(object)
    if len(geometries) and not shapely.is_missing(geometries).all():
        fields = fields.drop(
            columns=[name for name in fields if name.lower() in _COORDINATE_COLUMNS]
        )
        fields = fields.assign(**_compute_centroid_coordinates(geometries))
        fields = _merge_outlines_into_points(fields, geometries)
    yield from fields.where(fields.notna(), None).to_dict("records")


def _merge_outlines_into_points(fields: pd.DataFrame, geometries: np.ndarray) -> pd.DataFrame:
    """Drop the outlines of a site that also has a point, which inherits their other fields.

    Sites are matched by name. Features with a different text or country are distinct.
    """
    name_columns = [name for name in fields if name.lower() in ("name", "place", "site")]
    is_point = shapely.get_dimensions(geometries) == 0
    if not name_columns or is_point.all() or not is_point.any():
        return fields
    key_columns = [
        name_columns[0],
        *(name for name in fields if name.lower() in ("text", "country")),
    ]
    keys = fields[key_columns].fillna("").map(str.strip).agg("\t".join, axis=1)
    is_outline = ~is_point & fields[name_columns[0]].notna() & keys.isin(keys[is_point])
    outline_fields = fields[is_outline].groupby(keys[is_outline]).first().reindex(keys)
    return fields.where(fields.notna(), outline_fields.set_axis(fields.index))[~is_outline]


def convert_geometry_to_coordinates(
    rows: pa.Table, metadata: Mapping[bytes, bytes], path: Path
) -> pa.Table:
    """Return `rows` with GeoParquet geometry columns replaced by latitude and longitude."""
    geo_metadata = json.loads(metadata.get(b"geo", b"{}"))
    candidate_names = {*geo_metadata.get("columns", ()), "geometry", "geom"}
    geometry_columns = [
        field.name for field in rows.schema if field.name in candidate_names and _is_wkb(field.type)
    ]
    if not geometry_columns:
        return rows
    primary_column = (
        geo_metadata["primary_column"]
        if geo_metadata.get("primary_column") in geometry_columns
        else geometry_columns[0]
    )
    crs = geo_metadata.get("columns", {}).get(primary_column, {}).get("crs")
    geometries = shapely.from_wkb(
        np.array(rows[primary_column].to_pylist(), object), on_invalid="ignore"
    )
    rows = rows.drop_columns(
        [
            *geometry_columns,
            *(
                column_name
                for column_name in rows.column_names
                if column_name.lower() in _COORDINATE_COLUMNS
            ),
        ]
    )
    for axis, degrees in _compute_centroid_coordinates(
        transform_to_degrees(geometries, crs, path)
    ).items():
        rows = rows.append_column(axis, pa.array(degrees))
    return rows


def _is_wkb(data_type: pa.DataType) -> bool:
    return getattr(data_type, "storage_type", data_type) in (pa.binary(), pa.large_binary())


def _compute_centroid_coordinates(geometries: np.ndarray) -> dict[str, np.ndarray]:
    """Return the latitude and longitude of the centroid of each geometry."""
    bounds = shapely.bounds(shapely.centroid(geometries))
    return {"latitude": bounds[:, 1], "longitude": bounds[:, 0]}
