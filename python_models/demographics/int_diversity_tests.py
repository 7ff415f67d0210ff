import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt, read_settings
from geolect.demographics.changes import compute_change_tests


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    dbt.config(meta={"settings": ["event_end", "event_start"]})
    settings = read_settings(dbt.source("run", "settings"))
    diversity, event_months = dbt.ref("int_language_diversity"), dbt.ref("int_event_months")
    dated = diversity.filter("country_code is not null and month is not null")
    return compute_change_tests(
        dated.filter("unbiased_hhi is not null").order("country_code, month").df(),
        event_months.df().month,
        event_start=settings.event_start,
        event_end=settings.event_end,
    )
