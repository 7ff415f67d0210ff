import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt, get_memory_lock, read_settings
from geolect.dialects.inputs import read_embeddings, read_places
from geolect.dialects.regions import build_cluster_tables


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    dbt.config(meta={"settings": ["max_k", "seed"]})
    settings = read_settings(dbt.source("run", "settings"))
    with get_memory_lock(dbt.source("run", "settings")):
        result = build_cluster_tables(
            read_embeddings(dbt.ref("int_place_vectors").filter("method != 'shuffled'")),
            read_places(dbt.ref("int_mapped_places")),
            max_k=settings.max_k,
            seed=settings.seed,
        )
    return result
