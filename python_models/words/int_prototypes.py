import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt, get_memory_lock
from geolect.dialects.inputs import read_cluster_labels, read_embeddings, read_places
from geolect.words.prototypes import build_prototype_tables


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    with get_memory_lock(dbt.source("run", "settings")):
        places = read_places(dbt.ref("int_mapped_places"))
        result = build_prototype_tables(
            read_embeddings(dbt.ref("int_embedded_places").filter("method != 'shuffled'")),
            dbt.ref("int_prototype_candidates").order("method, word").to_arrow_table(),
            places.place_id,
            read_cluster_labels(dbt.ref("int_recommended_clusters")),
        )
    return result
