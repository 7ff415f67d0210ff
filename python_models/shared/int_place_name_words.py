import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt
from geolect.dialects.inputs import read_places
from geolect.words.place_names import build_place_name_table


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    return build_place_name_table(
        read_places(dbt.ref("int_places").filter("exclusion_reason is null"))
    )
