"""Cleaning and conversion of string columns."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# Missing-value markers of R, pandas, spreadsheets, databases and Reddit.
_MISSING_VALUE_MARKERS = r"NA <NA> N/A n/a #N/A #NV NaN nan NULL \N [deleted]"


def map_distinct(
    cells: pa.Array | pa.ChunkedArray, convert: Callable[[str], Any], data_type: pa.DataType
) -> pa.Array:
    """Map `convert` over `cells`, calling it once per distinct value. Nulls are preserved."""
    distinct_values = pc.unique(cells).drop_null()
    converted_values = pa.array(
        [convert(value) for value in distinct_values.to_pylist()], data_type
    )
    result = converted_values.take(pc.index_in(cells, distinct_values))
    return result.combine_chunks() if isinstance(result, pa.ChunkedArray) else result


def keep_where(condition: pa.Array | np.ndarray | bool, value: str | pa.Array) -> pa.Array:
    """Return `value` where `condition` is true, and null elsewhere."""
    return pc.if_else(condition, value, pa.scalar(None, pa.string()))


def clean_labels(labels: pa.Array) -> pa.Array:
    """Return `labels` with Unicode normalisation applied and whitespace collapsed."""
    from geolect.text.characters import normalise_texts  # deferred: it imports Numba

    cleaned_labels = normalise_texts(pc.binary_join(pc.utf8_split_whitespace(labels), " "))
    return keep_where(labels.is_valid(), cleaned_labels)


def mask_missing_values(labels: pa.Array) -> pa.Array:
    """Replace markers such as NA with null, so that they do not count as an author or place."""
    return keep_where(pc.invert(pc.is_in(labels, pa.array(_MISSING_VALUE_MARKERS.split()))), labels)
