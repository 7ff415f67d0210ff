import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt
from geolect.dialects.inputs import read_cluster_labels, read_places
from geolect.variables.constructions import ConstructionUse, build_regional_construction_table


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    places = read_places(dbt.ref("int_variable_places"))
    matches = dbt.ref("int_construction_use").select("* exclude (language)").df()
    usage = ConstructionUse.from_counts(
        matches, dbt.ref("int_construction_sizes").select("* exclude (language)").df(), places
    )
    return build_regional_construction_table(
        usage, places, read_cluster_labels(dbt.ref("int_recommended_clusters"))
    )
