from functools import partial

import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt, read_settings
from geolect.dialects.continuum import build_continuum_tables
from geolect.dialects.inputs import read_embeddings, read_places
from geolect.surveys.results import METHOD
from geolect.surveys.stored_distances import read_pair_distances


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    dbt.config(meta={"settings": ["seed"]})
    settings = read_settings(dbt.source("run", "settings"))
    embeddings = read_embeddings(dbt.ref("int_embedded_places").filter("method != 'shuffled'"))
    places, item_parts = read_places(dbt.ref("int_mapped_places")), dbt.ref("int_items_embeddings")
    readers = {METHOD: partial(read_pair_distances, item_parts)}
    return build_continuum_tables(embeddings, places, seed=settings.seed, distance_readers=readers)
