import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt, get_memory_lock, read_settings
from geolect.grammar.parser import deserialize_views
from geolect.grammar.results import build_grammar_tables


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    dbt.config(meta={"settings": ["scheduler"]})
    settings = read_settings(dbt.source("run", "settings"))
    with get_memory_lock(dbt.source("run", "settings")):
        result = build_grammar_tables(
            dbt.ref("int_grammar_texts").order("draw").to_arrow_table(),
            deserialize_views(dbt.ref("int_lexicons").fetchall()),
            dbt.ref("int_unit_associations").to_arrow_table(),
            scheduler=settings.scheduler,
        )
    return result
