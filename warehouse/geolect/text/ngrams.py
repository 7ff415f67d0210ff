"""Hashed character n-grams."""

import numpy as np
import pyarrow as pa
from scipy import sparse

from geolect.runtime.jit import HASH_MULTIPLIER, compile_kernel
from geolect.text.buffers import decode_code_point, get_utf8_buffers


def count_ngrams(
    texts: pa.Array | pa.ChunkedArray, *, min_length: int, max_length: int, hash_bits: int
) -> sparse.csr_array:
    """Count the hashed n-grams of each space-padded text; shape (texts, 2**`hash_bits`)."""
    columns, bounds = _hash_ngrams(*get_utf8_buffers(texts), min_length, max_length, hash_bits)
    counts = sparse.csr_array(
        (np.ones(len(columns), np.float32), columns, bounds), shape=(len(texts), 2**hash_bits)
    )
    counts.sum_duplicates()
    return counts


@compile_kernel
def _hash_ngrams(
    utf8_bytes: np.ndarray, offsets: np.ndarray, min_length: int, max_length: int, hash_bits: int
) -> tuple[np.ndarray, np.ndarray]:
    columns = np.empty(
        (len(utf8_bytes) + 2 * len(offsets)) * (max_length - min_length + 1), np.int32
    )
    bounds = np.zeros(len(offsets), np.int32)
    code_points = np.empty(len(utf8_bytes) + 2, np.uint64)
    count, shift = 0, np.uint64(64 - hash_bits)
    for text in range(len(offsets) - 1):
        position, size = offsets[text], 1
        code_points[0] = ord(" ")
        while position < offsets[text + 1]:
            code_points[size], position = decode_code_point(utf8_bytes, position)
            size += 1
        code_points[size] = ord(" ")
        for start in range(size if size > 1 else 0):
            hash_value = np.uint64(0)
            for length in range(1, min(max_length, size + 1 - start) + 1):
                hash_value = (
                    hash_value ^ (hash_value >> np.uint64(29)) ^ code_points[start + length - 1]
                ) * HASH_MULTIPLIER
                if length >= min_length:
                    columns[count] = hash_value >> shift
                    count += 1
        bounds[text + 1] = count
    return columns[:count], bounds
