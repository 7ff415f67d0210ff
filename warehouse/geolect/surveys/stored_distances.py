"""Reads the places' distances back from the table of `build_item_embedding_tables`."""

import numpy as np
from duckdb import DuckDBPyRelation


def read_pair_distances(item_parts: DuckDBPyRelation, indices: np.ndarray) -> np.ndarray:
    """Return the distances among the mapped places at ascending `indices`, in `pdist` order.

    A pair that has no item in common is NaN.
    """
    stored = item_parts.filter("distances is not null").select("unnest(distances)")
    selected = stored.filter(f"position in ({', '.join(map(str, indices))})")
    table = selected.order("position").to_arrow_table()
    # The row of the place at `index` lists its distances to the places after it.
    rows = [
        row.values.to_numpy(zero_copy_only=False)[indices[indices > index] - index - 1] / divisor
        for index, row, divisor in zip(
            indices, table["distances"], table["divisor"].to_pylist(), strict=True
        )
    ]
    return np.concatenate(rows)
