import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt
from geolect.dialects.inputs import read_places
from geolect.variables.patterns import build_pattern_tables
from geolect.variables.spelling import build_lookup_aligner, find_spelling_differences


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    usage = dbt.ref("int_variable_use").order("variable_id, form, place_id").df()
    input_type, forms = dbt.ref("int_input_kind"), dbt.ref("int_item_forms")
    aligned_differences = forms.filter("differences is not null").select("unnest(differences)")
    return build_pattern_tables(
        usage,
        read_places(dbt.ref("int_variable_places")),
        build_lookup_aligner(aligned_differences.fetchall())
        if len(input_type.filter("is_survey"))
        else find_spelling_differences,
    )
