import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt, get_memory_lock, read_settings
from geolect.dialects.inputs import read_places
from geolect.text.alphabet import Alphabet
from geolect.words.categories import build_word_category_table


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    dbt.config(
        meta={"settings": ["extra_letters", "keep_annotations", "keep_case", "language_model"]}
    )
    settings = read_settings(dbt.source("run", "settings"))
    with get_memory_lock(dbt.source("run", "settings")):
        result = build_word_category_table(
            dbt.ref("int_word_sample")
            .order("content_position")
            .select("* exclude (words)")
            .to_arrow_table(),
            read_places(dbt.ref("int_places").filter("exclusion_reason is null")),
            dbt.ref("int_place_name_words").df(),
            Alphabet(
                "".join(settings.extra_letters), settings.keep_case, settings.keep_annotations
            ),
            settings.language_model,
        )
    return result
