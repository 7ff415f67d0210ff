import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt
from geolect.dialects.inputs import read_cluster_labels, read_places
from geolect.dialects.regions import build_map_score_table


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    maps = read_cluster_labels(dbt.ref("int_recommended_clusters"))
    return build_map_score_table(
        maps,
        read_cluster_labels(dbt.ref("int_geography_clusters")),
        read_places(dbt.ref("int_mapped_places")),
    )
