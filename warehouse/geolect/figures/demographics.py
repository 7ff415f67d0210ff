"""Figures of a corpus's demographic representativeness."""

import altair as alt
import pandas as pd

from geolect.figures.basemap import MapFrame, create_shape_layer
from geolect.figures.charts import encode_category_color
from geolect.figures.palette import CATEGORY_COLORS
from geolect.figures.places import build_tooltip
from geolect.study.queries import Study

_VERDICT_COLORS = {"new": "#d55e00", "stronger than before": "#e69f00", "existing trend": "#0072b2"}
_VERDICT_COLORS |= {"no change": "#56b4e9", "can't tell": "#bbbbbb"}

# The title, query and colour scale of each world map.
WORLD_MAPS = {
    "volume": (
        "Amount of text",
        "select country_code, volume as value from production_bias where volume > 0",
        alt.Scale(type="log", scheme="viridis"),
    ),
    "bias": (
        "Share of the text over share of the world's people",
        "select country_code, population_ratio as value from production_bias where population_ratio > 0",
        alt.Scale(
            type="log",
            domain=[0.05, 1, 20],
            range=["#0072b2", "#e8e2d0", "#d55e00"],
            clamp=True,
            interpolate="rgb",
        ),
    ),
    "diversity": (
        "How far one language dominates (mean Herfindahl–Hirschman index)",
        "select country_code, avg(hhi) as value from language_diversity group by all",
        alt.Scale(scheme="viridis", domain=[0, 1]),
    ),
    "change": (
        "Change in diversity during the event",
        "select country_code, verdict as value from diversity_changes",
        alt.Scale(domain=list(_VERDICT_COLORS), range=list(_VERDICT_COLORS.values())),
    ),
}
FACTORS = {
    "population": ("volume", "Population"),
    "internet_users": ("volume", "Internet users"),
    "gdp": ("volume", "GDP"),
    "gdp_per_head": ("volume_per_head", "GDP per head"),
}


def draw_world_map(study: Study, measure: str) -> alt.LayerChart:
    """Draw the map `WORLD_MAPS[measure]`. Countries without data are blank."""
    title, query, scale = WORLD_MAPS[measure]
    rows = study.query_rows(
        f"select * from ({query}) join (select country_code, name from production_bias) "
        "using (country_code)"
    )
    frame = MapFrame.fit_world(study.style)
    countries = frame.countries.merge(rows, on="country_code")
    field = "value:N" if measure == "change" else "value:Q"
    layer = create_shape_layer(countries.outline, countries[["name", "value"]]).mark_geoshape()
    colored_layer = layer.encode(
        color=alt.Color(field, scale=scale, title=None),
        tooltip=build_tooltip(countries[["name", "value"]]),
    )
    chart = frame.draw_map(areas=[colored_layer], legend={"blank": "no data"}, rows=rows)
    return chart.properties(title=title)


def draw_factor_scatterplot(study: Study, factor: str) -> alt.LayerChart:
    """Plot each country's amount of text against `factor`, a key of `FACTORS`, on log scales."""
    measure, x_title = FACTORS[factor]
    y_expression = "volume_per_head * population" if measure == "volume" else measure
    rows = study.query_rows(
        f"select country_code, name, {factor} as x, {y_expression} as y from production_bias "
        "where x > 0 and y > 0"
    )
    y_title = "Text per head" if measure == "volume_per_head" else "Amount of text"
    axis = alt.Axis(format="~s", tickCount=5)
    base = alt.Chart(rows).encode(
        alt.X("x:Q", title=x_title, scale=alt.Scale(type="log"), axis=axis),
        alt.Y(
            "y:Q",
            title=y_title,
            scale=alt.Scale(type="log"),
            axis=alt.Axis(format="~g", tickCount=5) if measure != "volume" else axis,
        ),
        tooltip=["name:N"],
    )
    marks = [
        base.mark_circle(color=CATEGORY_COLORS[0]),
        base.mark_text(dy=-8, fontSize=9).encode(text="country_code:N"),
    ]
    return alt.LayerChart(layer=marks).properties(
        title=f"{y_title} against {x_title}", width=600, height=380
    )


def draw_monthly_diversity(study: Study, country_code: str) -> alt.LayerChart:
    """Plot a country's diversity by month, shading the event and its two comparison periods."""
    start, end = (pd.Timestamp(study.settings[key]) for key in ("event_start", "event_end"))
    query = """
        select month::timestamp as month, unbiased_hhi
        from language_diversity where country_code = $1 and month is not null
    """
    months, padding = study.query_rows(query, country_code), pd.Timedelta(days=14)
    spans = pd.DataFrame(
        {
            "month": start - pd.DateOffset(years=year_offset) - padding,
            "end": end - pd.DateOffset(years=year_offset) + padding,
            "period": name,
        }
        for year_offset, name in enumerate(["event", "comparison", "comparison"])
    )
    x = alt.X("month:T", title=None, scale=alt.Scale(type="utc"), axis=alt.Axis(format="%b %Y"))
    bands = (
        alt.Chart(spans)
        .mark_rect(opacity=0.25)
        .encode(x, x2="end", color=encode_category_color("period:N"))
    )
    y = alt.Y("unbiased_hhi:Q", title="HHI (higher is less diverse)", scale=alt.Scale(zero=False))
    line = (
        alt.Chart(months)
        .mark_line(point={"color": "black"}, color="black", tooltip=True)
        .encode(x, y)
    )
    return alt.LayerChart(layer=[bands, line]).properties(
        title=f"Diversity by month: {country_code}", width=640, height=280
    )
