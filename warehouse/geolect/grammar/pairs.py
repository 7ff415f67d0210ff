"""Bigram counts of units, for all nine pairs of views.

The result is Uᵀ P U, where P holds the counts of adjacent types and U maps types to units. SQL
takes several times as long to compute this product.
"""

from typing import Any

import duckdb
import jinja2
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geolect.runtime.paths import PROJECT_DIRECTORY
from geolect.runtime.tables import build_table, convert_to_matrix
from geolect.stats.contingency import count_coordinates

_ASSOCIATION_MODEL = PROJECT_DIRECTORY / "models/intermediate/grammar/int_unit_associations.sql"

UNIT_PAIRS = pa.schema(
    {
        "language": pa.string(),
        **dict.fromkeys(["left_id", "right_id"], pa.int32()),
        **dict.fromkeys(["pair_count", "left_total", "right_total", "total"], pa.int64()),
    }
)


def count_unit_pairs(sentences: pa.Table, types: pa.Table) -> pa.Table:
    """Count the unit bigrams in the tables `sentences` and `types` of `build_view_tables`.

    Pairs that occur once count in the totals but get no row, because their ΔP is mostly noise.
    """
    blocks = []
    for language in pc.unique(sentences["language"]).to_pylist():
        language_masks = (
            pc.equal(sentences["language"], language),
            pc.equal(types["language"], language),
        )
        type_ids = sentences["type_ids"].filter(language_masks[0]).combine_chunks()
        blocks.append(
            {"language": language} | count_language_pairs(type_ids, types.filter(language_masks[1]))
        )
    return build_table(UNIT_PAIRS, blocks)


def count_language_pairs(sentences: pa.ListArray, types: pa.Table) -> dict[str, Any]:
    """Return a block of `UNIT_PAIRS` rows for one language's lists of type ids."""
    if not len(types):
        return {"pair_count": []}
    ids, units = types["type_id"].to_numpy(), convert_to_matrix(types["unit_ids"])
    row_by_type_id = np.zeros(ids.max() + 1, np.int32)
    row_by_type_id[ids] = np.arange(len(ids))
    stream = row_by_type_id[sentences.flatten().to_numpy()]
    is_same_sentence = np.diff(sentences.value_parent_indices()) == 0
    type_bigrams = count_coordinates(
        stream[:-1][is_same_sentence], stream[1:][is_same_sentence], (len(ids), len(ids))
    )
    type_units = count_coordinates(
        np.nonzero(units >= 0)[0], units[units >= 0], (len(ids), units.max() + 2)
    )
    pairs = (type_units.T.tocsr() @ (type_bigrams @ type_units)).tocoo()
    left, right, count = (array[pairs.data >= 2] for array in (pairs.row, pairs.col, pairs.data))
    return {
        "left_id": left,
        "right_id": right,
        "pair_count": count,
        "left_total": (type_bigrams.sum(axis=1) @ type_units)[left],
        "right_total": (type_bigrams.sum(axis=0) @ type_units)[right],
        "total": int(is_same_sentence.sum()),
    }


def compute_associations(pairs: pa.Table) -> pa.Table:
    """Run the model int_unit_associations, which defines ΔP, on `pairs` without dbt."""
    template = jinja2.Template(_ASSOCIATION_MODEL.read_text("utf-8"))
    query = template.render(config=lambda **_: "", ref=lambda _: "pairs")
    with duckdb.connect() as connection:
        return connection.register("pairs", pairs).sql(query).to_arrow_table()
