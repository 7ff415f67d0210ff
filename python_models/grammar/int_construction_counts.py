from functools import partial

import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt, get_memory_lock, group_parts_by_file, read_settings
from geolect.corpus.partitions import create_partitions, map_partitions
from geolect.grammar.frequencies import build_frequency_tables, count_partition_matches
from geolect.grammar.parser import Parser
from geolect.runtime.spill import create_temp_directory


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    dbt.config(meta={"settings": ["scheduler"]})
    settings = read_settings(dbt.source("run", "settings"))
    with get_memory_lock(dbt.source("run", "settings")):
        parser = Parser.from_rows(dbt.ref("grammars").fetchall())
        names = dbt.ref("int_word_kinds").filter("kind = 'name'").select("word").to_arrow_table()
        [(place_count,)] = dbt.ref("int_places").aggregate("coalesce(max(place_id), 0)").fetchall()
        languages = session.from_arrow(pa.table({"language": pa.array(parser.views, pa.string())}))
        documents = dbt.ref("int_parsed_documents").join(languages, "language", "semi")
        parquet_paths = group_parts_by_file(session, dbt.ref("stg_stored_rows"))
        temp_directory = create_temp_directory(session, "constructions")
        partitions = create_partitions(
            session, documents, dbt.ref("int_text_blocks"), parquet_paths, temp_directory
        )
        count_matches = partial(
            count_partition_matches,
            parser=parser,
            names=names["word"].combine_chunks(),
            place_count=place_count,
        )
        partition_counts = map_partitions(
            session,
            count_matches,
            partitions,
            "Matching",
            columns="text, tags",
            scheduler=settings.scheduler,
        )
        result = build_frequency_tables(partition_counts, place_count)
    return result
