import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt, get_memory_lock, read_settings
from geolect.dialects.counts import build_count_embedding_tables
from geolect.dialects.halves import count_words_by_fold, split_into_halves
from geolect.dialects.inputs import read_places, read_vocabulary_words
from geolect.text.counting import build_count_matrix, count_words_by_group


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    dbt.config(
        meta={"settings": ["count_dimensions", "embedding_methods", "seed", "stability_splits"]}
    )
    settings = read_settings(dbt.source("run", "settings"))
    with get_memory_lock(dbt.source("run", "settings")):
        places = read_places(dbt.ref("int_mapped_places").filter("token_count > 0"))
        place_ids = places.place_id.to_numpy()
        words = read_vocabulary_words(dbt.ref("int_dialect_vocabulary"))
        sample = dbt.ref("int_resampled_documents")
        shuffled_chunks = count_words_by_group(sample.select("shuffled_place_id, words"))
        counts, halves = {"shuffled": build_count_matrix(shuffled_chunks, place_ids, words)}, []
        if "counts" in settings.embedding_methods:
            chunks = dbt.ref("int_word_counts").to_arrow_reader()
            counts["counts"] = build_count_matrix(chunks, place_ids, words)
            redundant_chunks = count_words_by_group(dbt.ref("int_redundant_texts"))
            counts["counts"] -= build_count_matrix(redundant_chunks, place_ids, words)
            folds = count_words_by_fold(sample, places, words)
            halves = split_into_halves(
                folds, split_count=settings.stability_splits, seed=settings.seed
            )
        result = build_count_embedding_tables(
            counts, halves, place_ids, words, dimensions=settings.count_dimensions
        )
    return result
