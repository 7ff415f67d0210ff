import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt
from geolect.dialects.inputs import read_cluster_labels, read_places
from geolect.variables.borders import build_border_feature_table
from geolect.variables.choices import FormChoices
from geolect.variables.constructions import ConstructionUse


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    places = read_places(dbt.ref("int_variable_places"))
    border_constructions = dbt.ref("int_border_constructions")
    matches = (
        dbt.ref("int_construction_use").join(border_constructions, "construction_id", "semi").df()
    )
    usage = ConstructionUse.from_counts(matches, dbt.ref("int_construction_sizes").df(), places)
    choices = FormChoices.from_counts(
        dbt.ref("int_variable_use").order("variable_id, form, place_id").df(), places
    )
    pairs = dbt.ref("int_correspondence_pairs").order("correspondence_id, variable_id").df()
    return build_border_feature_table(
        choices, pairs, usage, places, read_cluster_labels(dbt.ref("int_recommended_clusters"))
    )
