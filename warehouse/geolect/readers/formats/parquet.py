"""Parquet and GeoParquet files. Nested fields are flattened to dot-separated names."""

import io
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from geolect.errors import InputError
from geolect.readers.context import LEFT_OUT_ROLE, Decision, ReadContext
from geolect.readers.formats.points import convert_geometry_to_coordinates
from geolect.readers.layout import Layout
from geolect.readers.records import Block, Grid, format_cell
from geolect.readers.streams import open_bytes
from geolect.readers.table import convert_blocks
from geolect.runtime.batching import BATCH_CHARACTERS, BATCH_ROWS


def read_batches(context: ReadContext) -> Iterator[pa.Table]:
    """Yield the rows of a Parquet file."""
    return convert_blocks(context, _iter_blocks(context.path, context.layout))


def read_grids(path: Path, _layout: Layout) -> dict[str, Grid]:
    """Return the header and rows of `path` as one grid."""
    blocks = list(_iter_blocks(path))
    columns = ([cells.fill_null("").to_pylist() for cells in block.columns] for block in blocks)
    rows = (list(row) for block in columns for row in zip(*block, strict=True))
    return {"": [blocks[0].names, *rows]}


def _iter_blocks(path: Path, layout: Layout | None = None) -> Iterator[Block]:
    """The rows of a file, a few megabytes at a time.

    A binary value that is not UTF-8 is written in hexadecimal. That suits an id, so it is an error
    only in a column that has another role than `author` in `layout`.
    """
    with open_bytes(path) as stream:
        parquet_file = pq.ParquetFile(stream if stream.seekable() else io.BytesIO(stream.read()))
        metadata = parquet_file.metadata
        total_bytes = sum(
            metadata.row_group(index).total_byte_size for index in range(metadata.num_row_groups)
        )
        batch_size = min(
            BATCH_ROWS, BATCH_CHARACTERS * metadata.num_rows // max(total_bytes, 1) + 1
        )
        row_count = 0
        for batch in parquet_file.iter_batches(batch_size):
            rows = convert_geometry_to_coordinates(pa.table(batch), metadata.metadata or {}, path)
            decisions = _explain_geometry(batch.schema, rows)
            while any(map(pa.types.is_struct, rows.schema.types)):
                rows = rows.flatten()
            roles = layout.find_role_indices(rows.column_names) if layout else {}
            text_indices = {index for role, index in roles.items() if role != "author"}
            columns = [
                _decode_binary(cells, name, row_count, must_be_text=index in text_indices)
                if _is_binary(cells.type)
                else _cast_to_string(cells)
                for index, (name, cells) in enumerate(
                    zip(rows.column_names, rows.columns, strict=True)
                )
            ]
            yield Block(rows.column_names, columns, [None] * len(rows), decisions=decisions)
            row_count += len(rows)


def _explain_geometry(schema: pa.Schema, rows: pa.Table) -> list[tuple[str, Decision]]:
    """Return the decisions for the columns of `schema` that `rows` replaces with coordinates."""
    geometry_names = [
        field.name
        for field in schema
        if _is_binary(field.type) and field.name not in rows.column_names
    ]
    if not geometry_names:
        return []
    geometry = Decision(
        "column",
        ", ".join(geometry_names),
        "coordinates",
        "the centroid of the primary geometry",
        None,
    )
    replaced_columns = [
        (
            f"replaced {name}",
            Decision("column", name, LEFT_OUT_ROLE, "the geometry takes precedence", None),
        )
        for name in schema.names
        if name.lower() in ("latitude", "longitude")
    ]
    return [("latitude", geometry), ("longitude", geometry), *replaced_columns]


def _is_binary(data_type: pa.DataType) -> bool:
    value_type = data_type.value_type if pa.types.is_dictionary(data_type) else data_type
    storage_type = getattr(value_type, "storage_type", value_type)
    is_variable_size = storage_type in (pa.binary(), pa.large_binary(), pa.binary_view())
    return is_variable_size or pa.types.is_fixed_size_binary(storage_type)


def _decode_binary(
    cells: pa.ChunkedArray, column_name: str, row_offset: int, *, must_be_text: bool
) -> pa.Array:
    values = []
    for row_number, value in enumerate(cells.to_pylist(), row_offset + 1):
        try:
            values.append(value.decode() if isinstance(value, bytes) else format_cell(value))
        except UnicodeDecodeError:
            if must_be_text:
                raise InputError(
                    f"row {row_number:,} of the column '{column_name}' is not valid UTF-8."
                ) from None
            values.append(value.hex())
    return pa.array(values, pa.string())


def _cast_to_string(cells: pa.ChunkedArray) -> pa.Array:
    if pa.types.is_nested(cells.type) or pa.types.is_floating(cells.type):
        return pa.array(map(format_cell, cells.to_pylist()), pa.string())
    return cells.combine_chunks().cast(pa.string())
