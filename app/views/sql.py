from functools import partial
from inspect import cleandoc
from typing import Any

import streamlit as st
from widgets import (
    format_truncation_note,
    persist_as,
    render_downloads,
    render_text_form,
    start_page,
)

from geolect.commands.console import MAX_ROWS, TIMEOUT_SECONDS, export_query_result, run_query
from geolect.errors import InputError

EXAMPLE_QUERIES = {
    "The largest places": """
        select name, country_code, token_count
        from places
        order by token_count desc
        limit 20
    """,
    "The places of each region": """
        select cluster, name, firmness
        from dialect_regions join places using (place_id)
        where k = 3
        order by cluster, token_count desc
    """,
    "The most regional words": """
        select word, morans_i, hot_place_count
        from word_autocorrelation
        order by morans_i desc
        limit 50
    """,
    "Texts that have a phrase": """
        select text
        from documents
        where contains(words, 'es hat')
        limit 50
    """,
    "Why rows were rejected": """
        select reason, count(*)
        from rejected_rows
        group by reason
    """,
}


def use_example() -> None:
    """Copy the selected example into the query editor."""
    if example := st.session_state["example"]:
        st.session_state["query"] = cleandoc(EXAMPLE_QUERIES[example]).strip()


study = start_page(
    "SQL",
    f"Query the study with DuckDB's SQL. It is read-only, shows {MAX_ROWS:,} rows at most "
    f"and stops after {TIMEOUT_SECONDS} seconds.",
)
console_column, reference_column = st.columns([3, 2])
with reference_column:
    query = """
        select table_name, comment from duckdb_tables() where schema_name = 'main'
        union all
        select view_name, comment from duckdb_views() where schema_name = 'main' and not internal
        order by table_name
    """
    table_comments = study.query_rows(query).set_index("table_name").comment
    table_name = st.selectbox(
        "Table", table_comments.index, table_comments.index.get_loc("places"), **persist_as("table")
    )
    st.text(table_comments.fillna("A table of your own.")[table_name])
    query = """
        select column_name, comment from duckdb_columns()
        where schema_name = 'main' and table_name = $1
    """
    for column, comment in study.query_rows(query, table_name).fillna("").to_numpy():
        st.text(f"{column}: {comment}")
with console_column:
    st.selectbox("Example", EXAMPLE_QUERIES, None, key="example", on_change=use_example)
    default_query = cleandoc(EXAMPLE_QUERIES["The largest places"]).strip()
    user_query = render_text_form("Query", default_query, "query", "Run", height=160)
    # Cache the result, so that other interactions do not rerun the query.
    cache_key = study.replace_style(), user_query
    if st.session_state.get("asked") != cache_key:
        try:
            result: Any = run_query(study.path, user_query)
        except InputError as error:
            result = str(error)
        st.session_state.update(asked=cache_key, answer=result)
    if isinstance(result := st.session_state["answer"], str):
        st.text(result)
    else:
        rows, total_count = result
        if rows.column_names == ["explain_key", "explain_value"]:
            st.code(rows["explain_value"][0].as_py(), language=None)
        else:
            st.dataframe(rows, hide_index=True, placeholder="–")
        files = {
            file_format: partial(export_query_result, study.path, user_query, file_format.lower())
            for file_format in ("CSV", "Parquet")
        }
        render_downloads("query", files, format_truncation_note(len(rows), total_count))
