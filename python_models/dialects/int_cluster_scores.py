import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt, read_settings
from geolect.dialects.inputs import read_embeddings, read_places
from geolect.dialects.regions import build_score_table


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    dbt.config(meta={"settings": ["max_k", "seed"]})
    settings = read_settings(dbt.source("run", "settings"))
    return build_score_table(
        read_embeddings(dbt.ref("int_place_vectors")),
        read_places(dbt.ref("int_mapped_places")),
        max_k=settings.max_k,
        seed=settings.seed,
    )
