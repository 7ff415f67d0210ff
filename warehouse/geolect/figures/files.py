"""Rendering figures to image files, and extracting their data."""

import json
import re
from functools import lru_cache
from typing import Any

import pandas as pd
import regex
import vl_convert

from geolect.figures.charts import Chart
from geolect.figures.styling import Spec
from geolect.text.escaping import escape_control_characters

IMAGE_FORMATS = ("svg", "png", "pdf")
_PRINT_DPI = 300
_SVG_SIZE_PATTERN = re.compile(r'width="([\d.]+)" height="([\d.]+)"')


def sanitize_file_stem(name: str) -> str:
    """Replace non-word characters in `name` with underscores, and truncate it to 80 characters."""
    return str(regex.sub(r"\W", "_", name)[:80])


def get_chart_data(chart: Chart) -> pd.DataFrame | None:
    """Return the DataFrame of `chart`, or else that of its first layer that has one."""
    charts = [chart, *getattr(chart, "layer", [])]
    return next(
        (candidate.data for candidate in charts if isinstance(candidate.data, pd.DataFrame)), None
    )


def _sanitize_strings(node: Any) -> Any:
    if isinstance(node, dict):
        return {key: _sanitize_strings(value) for key, value in node.items()}
    if isinstance(node, list):
        return list(map(_sanitize_strings, node))
    return escape_control_characters(node) if isinstance(node, str) else node


@lru_cache(maxsize=1)
def _render_svg(spec_json: str) -> str:
    return vl_convert.vegalite_to_svg(spec_json, allowed_base_urls=[])


def render_image(spec: Spec, image_format: str, width_mm: float | None = None) -> bytes:
    """Render `spec` in one of `IMAGE_FORMATS`. With `width_mm`, it prints at exactly that width."""
    svg, dpi = _render_svg(json.dumps(_sanitize_strings(spec))), 2 * 72
    if width_mm:
        width, height = map(float, _SVG_SIZE_PATTERN.findall(svg)[0])
        # SVG sizes are in millimetres. The PDF and PNG converters use 72 units per inch.
        unit, factor = ("mm", 1) if image_format == "svg" else ("", 72 / 25.4)
        dimensions = width_mm * factor, width_mm * factor * height / width
        size_attributes = f'width="{dimensions[0]:.3f}{unit}" height="{dimensions[1]:.3f}{unit}"'
        svg, dpi = _SVG_SIZE_PATTERN.sub(size_attributes, svg, count=1), _PRINT_DPI
    if image_format == "svg":
        return svg.encode()
    return (
        vl_convert.svg_to_pdf(svg) if image_format == "pdf" else vl_convert.svg_to_png(svg, ppi=dpi)
    )
