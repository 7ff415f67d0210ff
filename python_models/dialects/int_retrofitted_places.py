import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt, read_settings
from geolect.dialects.inputs import read_embeddings, read_places
from geolect.dialects.retrofit import build_retrofitted_table


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    dbt.config(meta={"settings": ["retrofit_alpha"]})
    settings = read_settings(dbt.source("run", "settings"))
    embeddings = read_embeddings(dbt.ref("int_embedded_places"))
    places = read_places(dbt.ref("int_mapped_places"))
    return build_retrofitted_table(embeddings, places, alpha=settings.retrofit_alpha)
