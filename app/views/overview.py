import streamlit as st
from widgets import persist_as, render_figure, render_query, start_page

from geolect.figures import corpus
from geolect.study.findings import (
    describe_unbuilt_areas,
    get_area_title,
    list_areas,
    list_data_warnings,
    summarize_area,
)

study = start_page(
    "Overview", "What the study found, where its text is from, and what was left out."
)
if reason := study.get_skip_reason("corpus"):
    st.text(reason)
    st.stop()

for message in list_data_warnings(study):
    st.container(border=True).text(f"Warning: {message}")
for area in list_areas(study):
    link_column, summary_column = st.columns([1, 4])
    title = get_area_title(area)
    if title in st.session_state["pages"]:
        link_column.page_link(st.session_state["pages"][title], label=f"**{title}** →")
    else:
        link_column.text(title)
    summary_column.text(summarize_area(study, area))
for sentence in describe_unbuilt_areas(study):
    st.text(sentence)
with st.expander("All that the build reported"):
    query = "select area, unnest(findings) from analysis_status order by position"
    st.text("\n".join(f"{area}: {finding}" for area, finding in study.query_rows(query).to_numpy()))

if len(study.query_rows(corpus.LOCATED_PLACES_QUERY)):
    render_figure(study, "corpus_places", corpus.draw_coverage_map(study))
if len(study.query_rows(corpus.MONTHLY_COUNTS_QUERY)):
    render_figure(study, "corpus_months", corpus.draw_timeline(study))

st.subheader("How the files were read")
st.caption(
    "Files that were read alike share a row. To change a role, build again with the row's setting."
)
render_query(
    study,
    "input_columns",
    """
    select
        input, kind, column_name, role, reason, setting,
        count(distinct file) as file_count, min(file) as first_file
    from input_columns
    group by input, kind, column_name, role, reason, setting
    order by input, first_file, min(position)
    """,
    empty_message="The study does not record this. Run geolect build on it to find out.",
)

st.subheader("What was left out")
# The query of each list, and the message for an empty result.
EXCLUSION_QUERIES = {
    "Places": (
        """
        select name, country_code, token_count, exclusion_reason, location_note from places
        where coalesce(exclusion_reason, location_note) is not null
        order by token_count desc, place_id
        """,
        "No place was left out of the maps, and none has a note on its location.",
    ),
    "Rejected rows": (
        "select reason, file, row_number, text from rejected_rows order by file, row_number",
        "No row was rejected.",
    ),
    "Web cleaning": ("from crawl_steps", "The corpus has no web archives to clean."),
}
exclusion_type = st.radio(
    "Show",
    EXCLUSION_QUERIES,
    horizontal=True,
    label_visibility="collapsed",
    **persist_as("left_out"),
)
render_query(
    study,
    f"left_out_{exclusion_type.lower()}",
    EXCLUSION_QUERIES[exclusion_type][0],
    empty_message=EXCLUSION_QUERIES[exclusion_type][1],
)
