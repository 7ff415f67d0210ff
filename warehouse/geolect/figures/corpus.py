"""Figures of a corpus's distribution over places and time."""

import altair as alt

from geolect.figures.basemap import MapFrame, create_point_layer
from geolect.figures.charts import encode_category_color
from geolect.figures.palette import CATEGORY_COLORS
from geolect.study.queries import Study

LOCATED_PLACES_QUERY = """
    select place_id, name, latitude, longitude, country_code, kind, token_count,
        if(exclusion_reason is null, 'enough text', 'left out of maps') as status
    from places where latitude is not null order by token_count desc, place_id
"""
MONTHLY_COUNTS_QUERY = """
    select date_trunc('month', posted_at) as month, count(*) as documents
    from documents where posted_at is not null group by all order by month
"""


def draw_coverage_map(study: Study) -> alt.LayerChart:
    """Draw each place as a circle whose size is its token count."""
    frame = MapFrame.fit_places(study.query_rows(LOCATED_PLACES_QUERY), study.style)
    places = frame.project_places(study.query_rows(LOCATED_PLACES_QUERY))
    max_size = max(
        15, min(700, 30_000 * places.token_count.max() / max(places.token_count.sum(), 1))
    )
    circles = (
        create_point_layer(places[["x", "y", "name", "token_count", "status"]])
        .mark_circle(opacity=0.65)
        .encode(
            size=alt.Size(
                "token_count:Q",
                title="Words",
                scale=alt.Scale(range=[4, max_size]),
                legend=alt.Legend(tickCount=4),
            ),
            color=encode_category_color("status:N", ["enough text", "left out of maps"]),
            tooltip=["name:N", alt.Tooltip("token_count:Q", title="words")],
        )
    )
    chart = frame.draw_map(
        marks=[circles, *frame.draw_city_labels(places)],
        rows=study.query_rows(LOCATED_PLACES_QUERY),
    )
    return chart.properties(title="Where the text is from")


def draw_timeline(study: Study) -> alt.Chart:
    """Draw the number of documents per month."""
    chart = alt.Chart(study.query_rows(MONTHLY_COUNTS_QUERY)).mark_bar(
        tooltip=True, color=CATEGORY_COLORS[0]
    )
    encoded_chart = chart.encode(
        alt.X("utcyearmonth(month):T", title=None), alt.Y("documents:Q", title="Documents")
    )
    return encoded_chart.properties(title="When it was written", width=700, height=180)
