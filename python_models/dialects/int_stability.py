import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt, get_memory_lock, read_settings
from geolect.dialects.halves import read_halves
from geolect.dialects.inputs import read_cluster_labels, read_embeddings, read_places
from geolect.dialects.stability import build_stability_tables


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    dbt.config(meta={"settings": ["seed"]})
    settings = read_settings(dbt.source("run", "settings"))
    with get_memory_lock(dbt.source("run", "settings")):
        regions = dbt.ref("int_recommended_clusters")
        method = regions.select("method").distinct()
        embeddings = read_embeddings(dbt.ref("int_embedded_places").join(method, "method"))
        result = build_stability_tables(
            [embedding.vectors for embedding in embeddings],
            read_halves(dbt.ref("int_embedded_halves").join(method, "method")),
            read_places(dbt.ref("int_mapped_places")),
            read_cluster_labels(regions),
            seed=settings.seed,
        )
    return result
