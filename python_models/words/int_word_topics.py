import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt, get_memory_lock, read_settings
from geolect.words.topics import build_topic_table


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    dbt.config(meta={"settings": ["seed"]})
    settings = read_settings(dbt.source("run", "settings"))
    with get_memory_lock(dbt.source("run", "settings")):
        words = (
            dbt.ref("int_distinctive_words")
            .select("word")
            .distinct()
            .order("word")
            .to_arrow_table()
        )
        sample = (
            dbt.ref("int_word_sample").order("content_position").select("words").to_arrow_table()
        )
        result = build_topic_table(
            sample["words"], words["word"].combine_chunks(), seed=settings.seed
        )
    return result
