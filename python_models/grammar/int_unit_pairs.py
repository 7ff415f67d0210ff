import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt
from geolect.grammar.pairs import count_unit_pairs
from geolect.runtime.tables import unpack_table


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    views = dbt.ref("int_grammar_views").select("sentences, types").to_arrow_table()
    return count_unit_pairs(unpack_table(views, "sentences"), unpack_table(views, "types"))
