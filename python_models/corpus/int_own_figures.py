import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt, hide_input_tracebacks, read_settings
from geolect.demographics.indicators import read_indicators


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    dbt.config(meta={"settings": ["demographics"]})
    settings = read_settings(dbt.source("run", "settings"))
    with hide_input_tracebacks():
        figures = read_indicators(settings.demographics)
    return figures
