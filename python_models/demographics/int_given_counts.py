import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt, hide_input_tracebacks, read_settings
from geolect.demographics.counts import read_language_counts


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    dbt.config(meta={"settings": ["count_columns", "date_order", "language_counts"]})
    settings = read_settings(dbt.source("run", "settings"))
    with hide_input_tracebacks():
        counts = read_language_counts(
            settings.language_counts, columns=settings.count_columns, date_order=settings.date_order
        )
    return counts
