import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt, read_settings
from geolect.dialects.inputs import read_places
from geolect.dialects.regions import build_geography_table


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    dbt.config(meta={"settings": ["max_k"]})
    settings = read_settings(dbt.source("run", "settings"))
    return build_geography_table(read_places(dbt.ref("int_mapped_places")), max_k=settings.max_k)
