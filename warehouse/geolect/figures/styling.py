"""Conversion of a chart to its final Vega-Lite specification: title, size, palette and notes."""

import re
import textwrap
from collections.abc import Iterator
from typing import Any

import altair as alt

from geolect.figures.charts import Chart
from geolect.figures.palette import convert_to_grey, get_category_colors, interpolate_ramp
from geolect.study.queries import Study
from geolect.study.style import PIXELS_PER_MM, Style

Spec = dict[str, Any]
_MIN_SIDE_LEGEND_WIDTH_MM = 140  # narrower figures have their legends at the bottom
_DASH_PATTERNS = [[1, 0], [6, 3], [2, 2], [8, 3, 2, 3], [12, 4], [2, 6]]


def is_map(chart: Chart | Spec) -> bool:
    """Return whether `chart` was created by `MapFrame.draw_map`."""
    metadata = chart.get("usermeta") if isinstance(chart, dict) else chart.usermeta
    return isinstance(metadata, dict) and bool(metadata.get("is_map"))


def iter_layers(spec: Spec) -> Iterator[Spec]:
    """Yield each nested specification that has a mark."""
    if "mark" in spec:
        yield spec
    for key in ("layer", "hconcat", "vconcat", "concat"):
        for child in spec.get(key, []):
            yield from iter_layers(child)
    if "spec" in spec:
        yield from iter_layers(spec["spec"])


def build_spec(chart: Chart, study: Study) -> Spec:
    """Return the Vega-Lite spec of `chart` in the study's style. Demo data is marked synthetic."""
    if is_map(chart):
        chart = chart.copy(deep=False)
        chart.data = alt.Undefined  # each layer has inline data
    spec, style = chart.to_dict(validate=False), study.style
    for layer in iter_layers(spec):
        layer.setdefault("encoding", {})
        if is_map(spec):
            layer["mark"]["clip"] = True
        _mark_clamped_ends(layer)
        if style.palette != "standard":
            _recolor_layer(layer, style)
    if style.palette == "grey" and "view" in spec:
        spec["view"]["fill"] = "#f1f1f1"  # the sea
    spec["config"] = spec.get("config", {}) | {"legend": {"labelLimit": 240, "titleLimit": 240}}
    spec["autosize"] = {"type": "pad"}
    if "mark" in spec or "layer" in spec:
        _resize_spec(spec, style)
    return spec | {"title": _build_title(spec, study)}


def _build_title(spec: Spec, study: Study) -> Spec:
    title = spec.get("title", "")
    title = title if isinstance(title, dict) else {"text": title}
    subtitle = title.get("subtitle", [])
    notes = [subtitle] if isinstance(subtitle, str) else list(subtitle)
    notes += spec.get("usermeta", {}).get("notes", []) + ["Synthetic demo data"] * study.is_demo
    width = spec["width"] if isinstance(spec.get("width"), int | float) else 560
    font_size = 13 if width < 400 else 15
    return {
        "text": textwrap.wrap(study.style.title or title["text"], int(width / (0.6 * font_size)))
        or "",
        "subtitle": [line for note in notes for line in textwrap.wrap(note, int(width / 5.7))],
        "anchor": "start",
        "fontSize": font_size,
        "subtitleFontSize": 11,
    }


def _resize_spec(spec: Spec, style: Style) -> None:
    """Resize `spec` in place so that the figure, with title and legends, has the style's size."""
    if style.width_mm:
        spec["width"] = round(style.width_mm * PIXELS_PER_MM)
        spec["autosize"] = {"type": "fit-x", "contains": "padding"}
        if isinstance(spec.get("height"), int) and not is_map(spec):
            spec["height"] = min(spec["height"], round(0.7 * spec["width"]))
        if style.width_mm < _MIN_SIDE_LEGEND_WIDTH_MM or is_map(spec):
            spec["config"]["legend"] |= {
                "orient": "bottom",
                "direction": "vertical",
                "gradientDirection": "horizontal",
                "gradientLength": min(200, spec["width"] * 0.42),
                "labelLimit": spec["width"] * 0.45,
                "offset": 8,
            }
            for channel in (
                color_channel
                for layer in iter_layers(spec)
                for color_channel in _iter_color_channels(layer)
            ):
                if channel.get("legend", {}) is not None:
                    category_count = len((channel.get("scale") or {}).get("domain", []))
                    is_quantitative = channel.get("type") == "quantitative"
                    legend = channel.setdefault("legend", {})
                    if is_quantitative:
                        legend["direction"] = "horizontal"
                    else:
                        legend["columns"] = 1 + (category_count > 5)
    if style.height_mm:
        spec["height"] = round(style.height_mm * PIXELS_PER_MM)
        spec["autosize"] = {"type": "fit" if style.width_mm else "fit-y", "contains": "padding"}


def _iter_color_channels(layer: Spec) -> Iterator[Spec]:
    """Yield the colour channels of `layer` that map a field through a scale."""
    color = layer.get("encoding", {}).get("color", {})
    for channel in color, color.get("condition", {}):
        if "field" in channel and channel.get("scale", {}) is not None:
            yield channel


def _mark_clamped_ends(layer: Spec) -> None:
    """Prefix the end labels of a clamped scale's legend with ≤ and ≥."""
    for channel in _iter_color_channels(layer):
        scale = channel.get("scale", {})
        if scale.get("clamp") and channel.get("legend", {}) is not None:
            low, *midpoints, high = scale["domain"]
            lower_expression = f"datum.value <= {low} ? '≤ ' : " if low else ""
            channel["legend"] = {"format": ",~r"} | channel.get("legend", {})
            channel["legend"] |= {
                "values": [low, *(midpoints or [(low + high) / 2]), high],
                "labelExpr": f"(datum.value >= {high} ? '≥ ' : {lower_expression}'') + datum.label",
            }


def _recolor_layer(layer: Spec, style: Style) -> None:
    encoding = layer.get("encoding", {})
    for channel in _iter_color_channels(layer):
        scale = channel.setdefault("scale", {})
        if channel.get("type") == "quantitative":
            stop_count = len(scale.get("domain", []))
            scale.pop("scheme", None)
            scale |= {
                "range": interpolate_ramp(style, stop_count if stop_count > 2 else None),
                "reverse": False,
            }
        elif channel["field"] != "region" or "range" not in scale:  # regions are already coloured
            scale["range"] = get_category_colors(style, len(scale.get("domain", [])))
            if style.palette == "grey" and layer["mark"]["type"] == "line":
                dashes = {
                    "scale": scale | {"range": _DASH_PATTERNS},
                    "legend": {"symbolType": "stroke"},
                }
                encoding["strokeDash"] = channel | dashes
                layer["mark"].pop("point", None)
    if style.palette == "grey":
        layer["mark"] = _convert_spec_to_grey(layer["mark"])
        if "color" in encoding:  # a translucent grey would look like another category
            encoding.pop("opacity", None)
        layer["encoding"] = _convert_spec_to_grey(encoding)


def _convert_spec_to_grey(node: Any) -> Any:
    if isinstance(node, dict):
        return {
            key: value if key == "domain" else _convert_spec_to_grey(value)
            for key, value in node.items()
        }
    if isinstance(node, list):
        return list(map(_convert_spec_to_grey, node))
    if isinstance(node, str):
        return re.sub("#[0-9a-fA-F]{6}", lambda color: convert_to_grey(color[0]), node)
    return node
