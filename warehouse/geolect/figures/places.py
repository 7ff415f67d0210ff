"""Choropleth maps of the mapped places."""

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import Any

import altair as alt
import pandas as pd
import shapely

from geolect.figures.basemap import MapFrame, create_point_layer, create_shape_layer
from geolect.figures.cells import compute_cells, compute_edges
from geolect.study.queries import Study

MAX_CELLS = 4_000  # more places than this are drawn as squares
_MAX_DOTS = 500
_PLACES_QUERY = """
    select place_id, name, latitude, longitude, token_count, kind, country_code
    from places where exclusion_reason is null order by place_id
"""


def get_mapped_places(study: Study) -> tuple[MapFrame, pd.DataFrame]:
    """Return the map frame, and the mapped places with the columns `x`, `y` and `cell`."""
    frame = MapFrame.fit_places(study.query_rows(_PLACES_QUERY), study.style)
    return frame, _compute_place_cells(study.replace_style(), frame)


@lru_cache(maxsize=4)
def _compute_place_cells(study: Study, frame: MapFrame) -> pd.DataFrame:
    places = frame.project_places(study.query_rows(_PLACES_QUERY))
    return places.assign(cell=compute_cells(frame, places))


@lru_cache(maxsize=4)
def _compute_place_edges(study: Study, frame: MapFrame) -> pd.DataFrame:
    return compute_edges(frame, _compute_place_cells(study, frame))


def join_edge_lines(study: Study, pairs: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `pairs` whose cells are adjacent, with their shared edge as `line`.

    `pairs` has `place_id` and `other_place_id`.
    """
    cell_edges = _compute_place_edges(study.replace_style(), get_mapped_places(study)[0])
    reversed_edges = cell_edges.rename(
        columns={"place_id": "other_place_id", "other_place_id": "place_id"}
    )
    return pairs.merge(pd.concat([cell_edges, reversed_edges]))


def compute_border_lines(study: Study, labels: pd.Series) -> pd.DataFrame:
    """Return the border `line` between each pair of labels, in the columns `one` and `other`.

    `labels` is indexed by `place_id`, and `one` is the smaller label. Unlabelled places have no
    borders.
    """
    cell_edges = _compute_place_edges(study.replace_style(), get_mapped_places(study)[0])
    cell_edges = cell_edges[
        cell_edges.place_id.isin(labels.index) & cell_edges.other_place_id.isin(labels.index)
    ]
    left, right = cell_edges.place_id.map(labels), cell_edges.other_place_id.map(labels)
    labelled_edges = cell_edges.assign(
        one=left.where(left < right, right), other=right.where(left < right, left)
    )
    lines = [
        (label, other_label, shapely.line_merge(shapely.multilinestrings(segments.to_numpy())))
        for (label, other_label), segments in labelled_edges[left != right]
        .groupby(["one", "other"])
        .line
    ]
    return pd.DataFrame(lines, columns=["one", "other", "line"])


def build_tooltip(fields: pd.DataFrame) -> list[alt.Tooltip]:
    """Return a tooltip entry for each column of `fields`, except those used only for rendering."""
    return [
        alt.Tooltip(f"{name}:Q", format=",.4~r") if dtype.kind == "f" else alt.Tooltip(f"{name}:N")
        for name, dtype in fields.dtypes.items()
        if name not in ("place_id", "color", "x", "y")
    ]


def draw_place_map(
    study: Study,
    values: pd.DataFrame,
    color: Any,
    *,
    marks: Sequence[Any] = (),
    legend: Mapping[str, str] | None = None,
    obstacles: pd.DataFrame | None = None,
    ring_place_ids: Collection[int] = (),
    **channels: Any,
) -> alt.LayerChart:
    """Draw a map that colours each place by its row of `values`, whose fields form the tooltip.

    Places without a row are blank, a colour that no scale uses. `ring_place_ids` are marked with a
    ring, and `marks` are additional layers. `legend` is as for `MapFrame.draw_map`, such as
    {"ring": "hot spot"}.
    """
    frame, places = get_mapped_places(study)
    rows = places.merge(values, on="place_id", how="inner")
    fields = rows[["name", *values.columns]]
    if len(rows) <= MAX_CELLS:
        layer = create_shape_layer(rows.cell, fields).mark_geoshape()
    else:
        size = {"expr": f"max(6, pow(magnified, 2) * {frame.box.area / len(rows) * 0.8})"}
        layer = create_point_layer(fields.assign(x=rows.x, y=rows.y)).mark_square(
            size=size, opacity=1
        )
    layer = layer.encode(color=color, tooltip=build_tooltip(fields), **channels)
    symbol_labels, marks = {"blank": "no data", **(legend or {})}, list(marks)
    if len(places) <= _MAX_DOTS and not (places.kind == "country").all():
        symbol_labels.setdefault("dot", "place")
        marks.insert(
            0,
            create_point_layer(places[["x", "y"]]).mark_circle(size=6, color="black", opacity=0.5),
        )
    if len(ring_place_ids):
        ring_size = (12 if len(places) > _MAX_DOTS else 50) if len(ring_place_ids) > 1 else 160
        rings = create_point_layer(places.loc[places.place_id.isin(ring_place_ids), ["x", "y"]])
        marks.append(
            rings.mark_point(
                size=ring_size, stroke="black", fill="white", strokeWidth=0.8, opacity=1
            )
        )
    else:
        symbol_labels.pop("ring", None)
    location_columns = ["place_id", "name", "latitude", "longitude"]
    return frame.draw_map(
        areas=[layer.properties(name="places")],
        marks=[*marks, *frame.draw_city_labels(places, obstacles=obstacles)],
        legend=symbol_labels,
        rows=rows[list(dict.fromkeys([*location_columns, *values.columns]))],
    )
