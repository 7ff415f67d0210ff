import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt, get_memory_lock, read_settings
from geolect.geolocation.evaluation import build_geolocator_tables
from geolect.text.alphabet import Alphabet


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    dbt.config(meta={"settings": ["extra_letters", "keep_annotations", "keep_case", "seed"]})
    settings = read_settings(dbt.source("run", "settings"))
    with get_memory_lock(dbt.source("run", "settings")):
        documents = dbt.ref("int_geolocation_texts").order("draw").to_arrow_table()
        result = build_geolocator_tables(
            documents,
            seed=settings.seed,
            alphabet=Alphabet(
                "".join(settings.extra_letters), settings.keep_case, settings.keep_annotations
            ),
        )
    return result
