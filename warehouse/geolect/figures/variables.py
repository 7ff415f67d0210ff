"""Maps of variables, correspondences and isoglosses."""

import json

import altair as alt
import pandas as pd
import shapely

from geolect.figures import dialects
from geolect.figures.basemap import ZERO_COLOR, create_shape_layer
from geolect.figures.palette import CATEGORY_COLORS
from geolect.figures.places import draw_place_map, get_mapped_places, join_edge_lines
from geolect.study.queries import Study

_MIN_BUNDLE_COUNT = 200
_OTHER_LABEL = "a tie, or a rarer form"


def draw_variable_map(study: Study, variable_id: int) -> alt.LayerChart:
    """Draw each place's most frequent form of a variable, with the variable's isoglosses."""
    query = "select form from variable_forms where variable_id = $1 order by use_count desc, form"
    all_forms = study.query_column(query, variable_id)
    query = """
        select place_id, if(max(use_count, 2)[1] = max(use_count, 2)[2], null, arg_max(form, use_count))
            as commonest, max(share) as share,
            string_agg(form || ' ' || use_count, ', ' order by use_count desc, form) as counts
        from variable_shares where variable_id = $1 and level = 'place' and use_count > 0
        group by place_id
    """
    rows = study.query_rows(query, variable_id)
    top_forms = set(
        rows.commonest.value_counts().index[: 4 if study.style.palette == "grey" else 8]
    )
    forms = [form for form in all_forms if form in top_forms] or all_forms[:1]
    query = "select label, kind = 'item' from variables where variable_id = $1"
    [(label, is_item)] = study.query_rows(query, variable_id).to_numpy()
    if is_item:
        rows = rows.rename(columns={"counts": "forms like"})
    scale = alt.Scale(domain=forms, range=CATEGORY_COLORS)
    color = alt.condition(
        alt.FieldOneOfPredicate(field="commonest", oneOf=forms),
        alt.Color("commonest:N", title="Forms like" if is_item else "Commonest", scale=scale),
        alt.value(ZERO_COLOR),
    )
    edges = join_edge_lines(
        study, study.query_rows("from isoglosses where variable_id = $1", variable_id)
    )
    lines = (
        [create_shape_layer(edges.line).mark_geoshape(fill=None, stroke="black", strokeWidth=1)]
        if len(edges)
        else []
    )
    legend = {"grey": _OTHER_LABEL, "blank": "none used, or no data"} | (
        {"line": "isogloss"} if lines else {}
    )
    return draw_place_map(study, rows, color, marks=lines, legend=legend).properties(title=label)


def draw_share_chart(study: Study, variable_id: int, k: int) -> alt.LayerChart:
    """Plot the shares of the most frequent forms in each region, with 95% intervals."""
    query = """
        select ($3::varchar[])[cluster] as region, form, shares.share, share_low, share_high
        from variable_shares as shares join variable_forms as forms using (variable_id, form)
        where variable_id = $1 and k = $2
        qualify dense_rank() over (order by forms.use_count desc, form) <= $4
        order by cluster, forms.use_count desc, form
    """
    rows = study.query_rows(
        query, variable_id, k, study.style.get_region_labels(k), len(CATEGORY_COLORS)
    )
    forms = list(dict.fromkeys(rows.form))
    base = alt.Chart(rows).encode(
        y=alt.Y("region:N", sort=None, title=None),
        yOffset=alt.YOffset("form:N", sort=forms),
        color=alt.Color("form:N", title=None, scale=alt.Scale(domain=forms, range=CATEGORY_COLORS)),
    )
    share = alt.X("share:Q", title="Share, with its 95% interval", axis=alt.Axis(format="%"))
    marks = [
        base.mark_circle(size=50, opacity=1).encode(x=share),
        base.mark_rule().encode(x="share_low:Q", x2="share_high:Q"),
    ]
    return alt.LayerChart(layer=marks).properties(
        title="Shares by region", width=520, height=max(120, 10 * len(rows))
    )


def draw_correspondence_map(study: Study, correspondence_id: int) -> alt.LayerChart:
    """Draw the share of a correspondence's left segment in each place."""
    [row] = study.query_rows(
        "from correspondences where correspondence_id = $1", correspondence_id
    ).itertuples()
    query = """
        select * exclude (correspondence_id) from correspondence_shares where correspondence_id = $1
    """
    color = alt.Color(
        "left_share:Q",
        title=f"Share of {row.left_segment or '∅'}",
        scale=alt.Scale(scheme="viridis", domain=[0, 1]),
        legend=alt.Legend(format="%"),
    )
    title = row.label if pd.isna(row.context) else f"{row.label}, {row.context}"
    chart = draw_place_map(
        study,
        study.query_rows(query, correspondence_id),
        color,
        legend={"blank": "none used, or no data"},
    )
    return chart.properties(
        title=alt.Title(title, subtitle=f"In {row.variable_count} words, such as {row.examples}")
    )


def draw_bundle_map(study: Study, k: int) -> alt.LayerChart:
    """Draw isogloss bundles over the `k` regions, with line width by isogloss count.

    On a large map most pairs of neighbours have an isogloss, so only the top 10% are drawn.
    """
    clustering = dialects.get_recommended_clustering(study)
    counts = study.query_column("select isogloss_count from isogloss_bundles order by all desc")
    bundle_count = max(len(counts) // 10, _MIN_BUNDLE_COUNT)
    min_count = max([1, *counts[bundle_count : bundle_count + 1]])
    edges = join_edge_lines(
        study, study.query_rows("from isogloss_bundles where isogloss_count >= $1", min_count)
    )
    width = alt.StrokeWidth(
        "isogloss_count:Q",
        title="Isoglosses" if min_count == 1 else f"Isoglosses, ≥ {min_count}",
        scale=alt.Scale(range=[0.5, 3.5], zero=False, nice=False),
        legend=alt.Legend(symbolType="stroke", tickCount=3),
    )
    lines = create_shape_layer(edges.line, edges[["isogloss_count"]]).mark_geoshape(
        fill=None, stroke="black", strokeCap="round"
    )
    regions = dialects.get_place_regions(study, clustering, k).rename("region").reset_index()
    color = dialects.encode_region_color(study, clustering, k)
    marks = [lines.encode(strokeWidth=width)] if len(edges) else []
    chart = draw_place_map(study, regions, color, marks=marks, opacity=alt.value(0.45))
    return chart.properties(
        title=alt.Title(
            f"Isogloss bundles over {k} regions",
            subtitle=dialects.describe_stability(study, clustering, k),
        )
    )


def draw_group_map(study: Study, group: str, k: int) -> alt.LayerChart:
    """Draw the `k` regions from the text of `group`, in the colours of the study's regions."""
    query = "select place_id, cluster as region from group_regions where group_name = $1 and k = $2"
    color = dialects.encode_region_color(study, dialects.get_recommended_clustering(study), k)
    title = alt.Title(
        f"{k} dialect regions: {group}", subtitle="Not tested: only the whole study's map is."
    )
    return draw_place_map(study, study.query_rows(query, group, k), color).properties(title=title)


def build_isogloss_geojson(study: Study, variable_id: int | None = None) -> str:
    """Return the isoglosses of `variable_id`, or of all variables if it is None, as GeoJSON.

    There is one feature for each pair of adjacent forms.
    """
    query = """
        select variable_id, label, place_id, other_place_id,
            least(form, other_form) as form, greatest(form, other_form) as other_form
        from isoglosses join variables using (variable_id) where $1::int is null or variable_id = $1
    """
    return _build_line_geojson(
        study, study.query_rows(query, variable_id), ["variable_id", "label", "form", "other_form"]
    )


def build_bundle_geojson(study: Study) -> str:
    """Return the bundles as GeoJSON: one line per pair of neighbours, with its isogloss count."""
    rows = study.query_rows("from isogloss_bundles where isogloss_count > 0")
    return _build_line_geojson(study, rows, list(rows.columns))


def _build_line_geojson(study: Study, pairs: pd.DataFrame, properties: list[str]) -> str:
    unstyled_study, is_demo = study.replace_style(), study.is_demo
    frame, edges = (
        get_mapped_places(unstyled_study)[0],
        join_edge_lines(unstyled_study, pairs).sort_values(properties),
    )
    group_indices, keys = (
        edges.groupby(properties).ngroup().to_numpy(),
        edges[properties].drop_duplicates(),
    )
    lines = (
        shapely.line_merge(shapely.multilinestrings(edges.line.to_numpy(), indices=group_indices))
        if len(edges)
        else []
    )
    features = [
        {"type": "Feature", "properties": key | {"is_synthetic": is_demo}, "geometry": geometry}
        for key, line in zip(keys.to_dict("records"), lines, strict=True)
        for geometry in [shapely.geometry.mapping(frame.convert_to_degrees(line))]
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}, ensure_ascii=False)
