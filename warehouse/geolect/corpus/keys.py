"""64-bit row hashes. Sampling is based on them, so samples are identical on every machine."""

import numpy as np
import pyarrow as pa

from geolect.runtime.jit import HASH_MULTIPLIER, compile_kernel
from geolect.text.buffers import get_utf8_buffers

_LOCATION_COLUMNS = ["place", "state", "country_code", "latitude", "longitude"]
_LABEL_COLUMNS = ["author", "posted_at", "language", "variety", "register", "split", "item", "url"]
_LABEL_COLUMNS += ["tags", "kind", "problem"]

KEY_COLUMNS = dict.fromkeys(["text_key", "location_key", "row_key"], pa.uint64())


def add_hash_keys(rows: pa.Table) -> pa.Table:
    """Append `text_key`, `location_key` and `row_key`, the hash of all role columns, to `rows`."""
    text_keys, location_keys = _hash_columns(rows, ["text"]), _hash_columns(rows, _LOCATION_COLUMNS)
    keys = (
        text_keys,
        location_keys,
        _hash_columns(rows, _LABEL_COLUMNS, text_keys * HASH_MULTIPLIER + location_keys),
    )
    for name, key in zip(KEY_COLUMNS, keys, strict=True):
        rows = rows.append_column(name, pa.array(key))
    return rows


def _hash_columns(
    rows: pa.Table, names: list[str], initial_keys: np.ndarray | None = None
) -> np.ndarray:
    keys = np.zeros(len(rows), np.uint64) if initial_keys is None else initial_keys.copy()
    for name in names:
        _hash_strings(keys, *_get_column_bytes(rows[name]))
    return keys


def _get_column_bytes(column: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
    if pa.types.is_string(column.type):
        return get_utf8_buffers(column)
    byte_buffer = column.to_numpy().view(np.uint8)  # null is NaN or NaT
    byte_buffer.flags.writeable = False
    return byte_buffer, np.arange(len(column) + 1) * 8


@compile_kernel
def _mix_hash(key: np.uint64) -> np.uint64:
    key = (key ^ (key >> np.uint64(32))) * HASH_MULTIPLIER
    return (key ^ (key >> np.uint64(29))) * HASH_MULTIPLIER


@compile_kernel
def _hash_strings(keys: np.ndarray, byte_buffer: np.ndarray, offsets: np.ndarray) -> None:
    """Update `keys` in place with the hash of each string, eight bytes at a time."""
    for row in range(len(keys)):
        start, end = offsets[row], offsets[row + 1]
        key, tail_start = _mix_hash(keys[row] + np.uint64(end - start + 1)), end - (end - start) % 8
        for offset in range(start, tail_start, 8):
            word64 = np.uint64(0)
            for byte_index in range(8):
                word64 |= np.uint64(byte_buffer[np.uint64(offset + byte_index)]) << np.uint64(
                    8 * byte_index
                )
            key = _mix_hash(key ^ word64)
        for offset in range(tail_start, end):
            key = _mix_hash(key ^ np.uint64(byte_buffer[offset]))
        keys[row] = key
