import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt, read_settings
from geolect.dialects.inputs import read_places
from geolect.variables.choices import FormChoices
from geolect.variables.maps import build_variable_vectors


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    dbt.config(meta={"settings": ["count_dimensions"]})
    settings = read_settings(dbt.source("run", "settings"))
    places = read_places(dbt.ref("int_variable_places"))
    discovered_forms = dbt.ref("int_found_forms").select("variable_id, form")
    usage = (
        dbt.ref("int_form_use")
        .join(discovered_forms, "form")
        .order("variable_id, form, place_id")
        .df()
    )
    return build_variable_vectors(
        FormChoices.from_counts(usage, places), places, dimensions=settings.count_dimensions
    )
