import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt, read_settings
from geolect.dialects.inputs import read_places
from geolect.variables.constructions import ConstructionUse
from geolect.variables.maps import build_construction_vectors


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    dbt.config(meta={"settings": ["count_dimensions"]})
    settings = read_settings(dbt.source("run", "settings"))
    places = read_places(dbt.ref("int_variable_places"))
    matches = dbt.ref("int_construction_use").select("* exclude (language)").df()
    usage = ConstructionUse.from_counts(
        matches, dbt.ref("int_construction_sizes").select("* exclude (language)").df(), places
    )
    return build_construction_vectors(usage, places, dimensions=settings.count_dimensions)
