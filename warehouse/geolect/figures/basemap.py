"""A base map with country outlines, fitted to its data. It needs no tiles and no network."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd
import shapely
from numpy.typing import ArrayLike

from geolect.figures.frame import Plane
from geolect.figures.labels import compute_city_labels
from geolect.geography.sphere import KM_PER_DEGREE

LAND_COLOR, ZERO_COLOR = "#fcfcfa", "#dcdcdc"
_SEA_COLOR, _BORDER_COLOR = "#e4edf3", "#707070"

# The shape, fill and stroke of each legend symbol.
_LEGEND_SYMBOLS = {
    "blank": ("square", LAND_COLOR, _BORDER_COLOR),
    "grey": ("square", ZERO_COLOR, _BORDER_COLOR),
    "dot": ("M-.3,0a.3,.3 0 1,0 .6,0a.3,.3 0 1,0 -.6,0", "#555555", "transparent"),
    "ring": ("M-.6,0a.6,.6 0 1,0 1.2,0a.6,.6 0 1,0 -1.2,0", "white", "black"),
    "line": ("M-1,-.1h2v.2h-2z", "black", "black"),
    "cross": ("cross", "#d55e00", "transparent"),
    "circle": ("circle", "transparent", "#d55e00"),
}


class MapFrame(Plane):
    """A `Plane` that can be rendered as an Altair chart."""

    def draw_map(
        self,
        *,
        areas: Sequence[Any] = (),
        marks: Sequence[Any] = (),
        legend: Mapping[str, str] | None = None,
        rows: pd.DataFrame | None = None,
    ) -> alt.LayerChart:
        """Draw a map with `areas` on the land, below the country borders, and `marks` on top.

        `legend` maps keys of `_LEGEND_SYMBOLS` to labels, as in {"grey": "never used"}. `rows` is
        the plotted data. It becomes the chart's `data`, which the app offers as a download.
        """
        coordinates = pd.DataFrame(rows).reindex(columns=["latitude", "longitude"]).dropna()
        land, places = create_shape_layer(self.countries.outline), self.project_places(coordinates)
        outlines = alt.Chart(alt.NamedData(land.data.name))
        layers = [
            land.mark_geoshape(fill=LAND_COLOR, aria=False),
            *areas,
            outlines.mark_geoshape(fill=None, stroke=_BORDER_COLOR, strokeWidth=0.6, aria=False),
            *marks,
            *self._draw_scale_bar(places),
            *([_draw_legend(legend)] if legend else []),
        ]
        # `camera` is [zoom, centre x, centre y]. Only the app changes it.
        camera = [1, self.width / 2, self.south + self.height / 2]
        fit_expression = f"min(width / {self.width}, height / {self.height})"
        outside_count = int((~self.contains_places(places)).sum())
        notes = [f"Places outside the frame: {outside_count:,}."] * bool(outside_count)
        with alt.utils.schemapi.debug_mode(False):  # revalidating the layers takes a second
            return alt.LayerChart(
                data=alt.Undefined if rows is None else rows,
                layer=layers,
                params=[
                    alt.VariableParameter(name="camera", value=camera),
                    alt.VariableParameter(name="fit", expr=fit_expression),
                    alt.VariableParameter(name="magnified", expr="fit * camera[0]"),
                ],
                projection={
                    "type": "identity",
                    "reflectY": True,
                    "scale": {"expr": "magnified"},
                    "translate": {
                        "expr": "[width / 2 - magnified * camera[1], "
                        "height / 2 + magnified * camera[2]]"
                    },
                    "clipExtent": {"expr": "[[-4, -4], [width + 4, height + 4]]"},
                },
                view={"fill": _SEA_COLOR, "stroke": _BORDER_COLOR, "strokeWidth": 0.5},
                width=round(self.width / self.pixel_size),
                height=round(self.height / self.pixel_size),
                usermeta={"is_map": True, "notes": notes},
            )

    def draw_city_labels(
        self, places: pd.DataFrame, *, obstacles: pd.DataFrame | None = None
    ) -> list[Any]:
        """Draw labels for the largest cities among projected `places`, avoiding `obstacles`."""
        markers = create_point_layer(compute_city_labels(self, places, obstacles))
        offsets = {"dx": {"expr": "datum.dx"}, "dy": {"expr": "datum.dy"}}
        return [
            markers.mark_circle(size=16, color="black", stroke="white", strokeWidth=0.7, opacity=1),
            *draw_outlined_text(markers.encode(text="name:N"), fontSize=11, **offsets),
        ]

    def _draw_scale_bar(self, places: pd.DataFrame) -> list[Any]:
        """Draw a scale bar of up to 110 pixels in the bottom corner that has fewer places.

        Maps more than 50 degrees high get none, because their scale is not uniform.
        """
        if self.height > 50:
            return []
        max_km = f"(min(110, width / 4) * {KM_PER_DEGREE} / magnified)"
        power_of_ten = f"pow(10, floor(log({max_km}) / LN10))"
        length_km = (
            f"({power_of_ten} * ({max_km} / {power_of_ten} >= 5 ? 5 : "
            f"{max_km} / {power_of_ten} >= 2 ? 2 : 1))"
        )
        center_latitude = self.south + self.height / 2
        latitude_note = (
            f" at {abs(center_latitude):.0f}°{'NS'[center_latitude < 0]}" if self.height > 5 else ""
        )
        is_west, is_east = ((places.x < self.width / 3), (places.x > self.width * 2 / 3))
        is_south = places.y < self.south + self.height / 8
        is_right = (is_east & is_south).sum() < (is_west & is_south).sum()
        start, sign = ("width - 10", "-") if is_right else ("10", "+")
        x, end = (
            {"expr": start},
            {"expr": f"{start} {sign} {length_km} * magnified / {KM_PER_DEGREE}"},
        )
        top, bottom = {"expr": "height - 11"}, {"expr": "height - 8"}
        text = {"expr": f"format({length_km}, ',') + ' km{latitude_note}'"}
        base, align = alt.Chart(_create_inline_data("[{}]")), "right" if is_right else "left"
        return [
            base.mark_rect(x=x, x2=end, y=top, y2=bottom, color="black"),
            *draw_outlined_text(base, x=x, y=top, dy=-8, align=align, fontSize=10, text=text),
        ]


def draw_outlined_text(layer: alt.Chart, **style: Any) -> list[alt.Chart]:
    """Return text layers with a white outline, which is legible on any background."""
    halo: dict[str, Any] = {"stroke": "white", "strokeWidth": 3, "strokeJoin": "round"}
    return [
        layer.mark_text(**style, **halo, opacity=0.85, aria=False),
        layer.mark_text(**style, color="#111111"),
    ]


def _draw_legend(symbol_labels: Mapping[str, str]) -> alt.Chart:
    symbol_shapes, fills, strokes = map(
        list, zip(*map(_LEGEND_SYMBOLS.__getitem__, symbol_labels), strict=True)
    )
    scale = {"domain": list(symbol_labels.values()), "range": symbol_shapes}
    # An empty layer. Each legend entry takes its fill and stroke from the mark, by `datum.index`.
    color_expressions: dict[str, Any] = {
        "fill": {"expr": f"{fills}[datum.index]"},
        "stroke": {"expr": f"{strokes}[datum.index]"},
    }
    layer = alt.Chart(_create_inline_data("[]")).mark_point(
        **color_expressions, strokeWidth=0.8, opacity=1
    )
    return layer.encode(shape=alt.Shape("key:N", title=None, scale=scale))


def _create_inline_data(json_text: str) -> alt.InlineData:
    """Wrap `json_text` as named inline data. Streamlit would convert unnamed data to a table."""
    name = hashlib.sha256(json_text.encode()).hexdigest()[:16]
    return alt.InlineData(values=json_text, format={"type": "json"}, name=f"layer_{name}")


def create_point_layer(places: pd.DataFrame) -> alt.Chart:
    """Return a layer with one mark at the `x` and `y` of each row of `places`."""
    return alt.Chart(_create_inline_data(places.to_json(orient="records"))).encode(
        longitude="x:Q", latitude="y:Q"
    )


def create_shape_layer(outlines: ArrayLike, rows: pd.DataFrame | None = None) -> alt.Chart:
    """Return a layer of projected `outlines`, whose fields are the columns of `rows`."""
    rounded = shapely.transform(np.asarray(outlines, object), lambda xy: xy.round(4))
    geometries = shapely.to_geojson(shapely.orient_polygons(rounded, exterior_cw=True))
    fields = pd.DataFrame(index=range(len(rounded))) if rows is None else rows
    records = fields.assign(type="Feature").to_json(orient="records", lines=True).split("\n")
    features = (
        f'{record[:-1]},"geometry":{geometry}}}'
        for record, geometry in zip(records, geometries, strict=False)
    )
    return alt.Chart(_create_inline_data(f"[{','.join(features)}]"))
