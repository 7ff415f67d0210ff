"""Conversions for the Arrow tables passed between dbt models and the library."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

VECTOR_TYPE = pa.list_(pa.float32())


def build_table(schema: pa.Schema, blocks: Iterable[Mapping[str, Any]]) -> pa.Table:
    """Concatenate `blocks` of columns into a table with `schema`, which may be empty.

    A block maps column names to equal-length arrays or to scalars, which are broadcast. Missing
    columns and NaN values become null.
    """
    tables = [schema.empty_table()]
    for block in blocks:
        array_names = {name for name, value in block.items() if hasattr(value, "__len__")}
        array_names -= {name for name, value in block.items() if isinstance(value, str | bytes)}
        row_count = len(block[next(iter(array_names))]) if array_names else 1
        columns = [
            _convert_to_array(block[field.name], field.type)
            if field.name in array_names
            else pa.repeat(_convert_to_array([block.get(field.name)], field.type)[0], row_count)
            for field in schema
        ]
        tables.append(pa.table(columns, schema=schema))
    return pa.concat_tables(tables)


def _convert_to_array(values: Any, data_type: pa.DataType) -> pa.Array:
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values.cast(data_type)
    if isinstance(values, np.ndarray) and values.ndim == 2:
        offsets = np.arange(len(values) + 1) * values.shape[1]
        return pa.ListArray.from_arrays(offsets, values.ravel()).cast(data_type)
    return pa.array(values, data_type, from_pandas=True)


def pack_tables(**tables: pa.Table) -> pa.Table:
    """Pack several result tables into one, since a dbt model returns a single table.

    Each input becomes a struct column that is null in the rows of the other inputs. The macro
    `part` extracts one table.
    """
    struct_tables = [pa.table({name: _convert_to_structs(table)}) for name, table in tables.items()]
    return pa.concat_tables(struct_tables, promote_options="default")


def _convert_to_structs(table: pa.Table) -> pa.ChunkedArray:
    """Return `table.to_struct_array()`, working around its failure on empty tables in pyarrow 19."""
    batches = [batch.to_struct_array() for batch in table.to_batches()]
    return pa.chunked_array(batches, pa.struct(list(table.schema)))


def unpack_table(table: pa.Table, name: str) -> pa.Table:
    """Extract the table `name` from the output of `pack_tables`."""
    return pa.Table.from_struct_array(table[name].drop_null().combine_chunks())


def convert_to_matrix(column: pa.ChunkedArray) -> np.ndarray:
    """Convert a column of equal-length lists to an array of shape (rows, length)."""
    return column.combine_chunks().flatten().to_numpy().reshape(len(column), -1)
