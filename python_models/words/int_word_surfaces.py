import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt, get_memory_lock
from geolect.dialects.inputs import read_places
from geolect.words.hotspots import build_hotspot_tables


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    with get_memory_lock(dbt.source("run", "settings")):
        words = dbt.ref("int_tested_words").select("word_id, word")
        usage = dbt.ref("int_word_use").join(words.select("word_id"), "word_id").df()
        result = build_hotspot_tables(
            usage, words.order("word").df(), read_places(dbt.ref("int_place_sizes"))
        )
    return result
