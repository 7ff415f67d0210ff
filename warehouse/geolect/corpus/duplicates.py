"""Find texts that occur more than once. Only their rows can be identical rows or duplicates.

Sorting the keys is ten times faster than the equivalent hash aggregation in SQL.
"""

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation

ROWS_PER_PARTITION = 50_000_000


def find_duplicate_keys(
    rows: DuckDBPyRelation, *, partition_rows: int = ROWS_PER_PARTITION
) -> pa.Table:
    """Return each text_key that occurs in several `rows`, sorting one hash partition at a time."""
    partition_count, duplicate_keys = len(rows) // partition_rows + 1, []
    for partition in range(partition_count):
        partition_keys = rows.select("text_key").filter(
            f"text_key % {partition_count} = {partition}"
        )
        keys = np.sort(partition_keys.fetchnumpy()["text_key"])
        duplicate_keys.append(np.unique(keys[1:][keys[1:] == keys[:-1]]))
    return pa.table({"text_key": pa.array(np.concatenate(duplicate_keys), pa.uint64())})
