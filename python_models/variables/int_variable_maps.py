import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt, read_settings
from geolect.dialects.inputs import read_embeddings, read_places
from geolect.variables.maps import build_map_tables


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    dbt.config(meta={"settings": ["max_k", "retrofit_alpha", "seed"]})
    settings = read_settings(dbt.source("run", "settings"))
    return build_map_tables(
        read_embeddings(dbt.ref("int_listed_vectors")),
        read_places(dbt.ref("int_mapped_places")),
        alpha=settings.retrofit_alpha,
        max_k=settings.max_k,
        seed=settings.seed,
    )
