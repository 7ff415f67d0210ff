"""Basic chart types."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import pandas as pd

from geolect.figures.palette import CATEGORY_COLORS

Chart = alt.Chart | alt.LayerChart


def encode_category_color(
    field: str, order: Sequence[str] | None = None, **options: Any
) -> alt.Color:
    """Return a categorical colour channel with a colour-blind-safe palette."""
    scale = alt.Scale(range=CATEGORY_COLORS, domain=alt.Undefined if order is None else list(order))
    return alt.Color(field, scale=scale, title=None, **options)


def draw_line_chart(rows: pd.DataFrame, x: alt.X, y: alt.Y, color: alt.Color) -> alt.Chart:
    """Draw a line with point markers for each category of `color`."""
    chart = alt.Chart(rows).mark_line(point=alt.OverlayMarkDef(size=20), tooltip=True)
    return chart.encode(x, y, color).properties(width=560, height=320)


def draw_bar_chart(rows: pd.DataFrame, label_column: str, x: alt.X, **channels: Any) -> alt.Chart:
    """Draw a horizontal bar for each of `rows`, in their order."""
    y = alt.Y(f"{label_column}:N", sort=None, title=None)
    chart = alt.Chart(rows).mark_bar(tooltip=True, color=CATEGORY_COLORS[0])
    return chart.encode(x, y, **channels).properties(width=460, height=alt.Step(24))
