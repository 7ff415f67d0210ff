import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt
from geolect.corpus.duplicates import find_duplicate_keys


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    return find_duplicate_keys(dbt.ref("stg_rows"))
