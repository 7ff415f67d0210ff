import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt, read_settings
from geolect.dialects.doc2vec import build_doc2vec_tables


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    dbt.config(meta={"settings": ["seed"]})
    settings = read_settings(dbt.source("run", "settings"))
    documents = dbt.ref("int_doc2vec_sample").order("draw").df()
    dropped_words = dbt.ref("int_dropped_words").df()
    return build_doc2vec_tables(documents, place_names=dropped_words.word, seed=settings.seed)
