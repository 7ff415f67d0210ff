import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt, hide_input_tracebacks, read_settings
from geolect.runtime.spill import create_temp_directory
from geolect.text.duplicates import find_duplicates


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    dbt.config(meta={"settings": ["drop_duplicates", "scheduler"]})
    settings = read_settings(dbt.source("run", "settings"))
    rejected_rows = dbt.ref("int_rejections").select("content_position")
    rows = dbt.ref("int_placed_rows").filter("signature is not null")
    # With an anti join, DuckDB may hold all the signatures in memory.
    accepted_rows = rows.filter(f"content_position not in ({rejected_rows.sql_query()})")
    texts = accepted_rows.select("content_position, place_id, token_count, signature")
    # first: any query would invalidate the reader
    temp_directory = create_temp_directory(session, "copies")
    batches = texts.to_arrow_reader(100_000) if settings.drop_duplicates else []
    with hide_input_tracebacks():
        duplicates = find_duplicates(batches, temp_directory, scheduler=settings.scheduler)
    return duplicates
