import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt, get_memory_lock, read_settings
from geolect.geolocation.evaluation import predict_baselines
from geolect.text.alphabet import Alphabet


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    dbt.config(
        meta={
            "settings": [
                "extra_letters",
                "keep_annotations",
                "keep_case",
                "doc2vec_geolocator",
                "doc2vec_words",
                "seed",
            ]
        }
    )
    settings = read_settings(dbt.source("run", "settings"))
    with get_memory_lock(dbt.source("run", "settings")):
        names = dbt.ref("int_place_name_words").df()
        result = predict_baselines(
            dbt.ref("int_geolocation_texts")
            .filter("is_test is not null")
            .order("draw")
            .to_arrow_table(),
            doc2vec_words=settings.doc2vec_words if settings.doc2vec_geolocator else 0,
            place_names=names.word,
            seed=settings.seed,
            alphabet=Alphabet(
                "".join(settings.extra_letters), settings.keep_case, settings.keep_annotations
            ),
        )
    return result
