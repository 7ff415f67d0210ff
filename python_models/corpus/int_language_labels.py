import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt, read_settings
from geolect.text.corpus_languages import build_language_table


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    dbt.config(meta={"settings": ["language_model"]})
    settings = read_settings(dbt.source("run", "settings"))
    sample = dbt.ref("int_language_sample").order("words").to_arrow_table()
    return build_language_table(sample["words"], settings.language_model)
