"""Conversion between Arrow string arrays and the flat UTF-8 buffers that kernels use."""

import numpy as np
import pyarrow as pa

from geolect.runtime.jit import compile_kernel


def get_utf8_buffers(texts: pa.Array | pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
    """Return the concatenated bytes of `texts` and their n + 1 offsets. Nulls count as empty."""
    texts = texts.cast(pa.large_string()).fill_null("")
    if isinstance(texts, pa.ChunkedArray):
        texts = texts.combine_chunks()
    _, offsets, utf8_bytes = texts.buffers()
    bounds = np.frombuffer(offsets, np.int64)[texts.offset : texts.offset + len(texts) + 1].copy()
    content = np.frombuffer(utf8_bytes or b"", np.uint8)[bounds[0] : bounds[-1]]
    content.flags.writeable = False  # a single array type avoids compiling each kernel twice
    return content, bounds - bounds[0]


def build_string_array(utf8_bytes: np.ndarray, offsets: np.ndarray) -> pa.Array:
    """Build an Arrow string array; the inverse of `get_utf8_buffers`."""
    buffers = pa.py_buffer(offsets), pa.py_buffer(utf8_bytes)
    return pa.LargeStringArray.from_buffers(len(offsets) - 1, *buffers).cast(pa.string())


@compile_kernel
def decode_code_point(utf8_bytes: np.ndarray, position: int) -> tuple[int, int]:
    """Return the code point that starts at byte `position`, and the position of the next."""
    lead_byte = int(np.int64(utf8_bytes[position]))
    if lead_byte < 0x80:
        return lead_byte, position + 1
    width = 2 if lead_byte < 0xE0 else 3 if lead_byte < 0xF0 else 4
    code = lead_byte & (0x7F >> width)
    for byte_index in range(1, width):
        code = (code << 6) | (utf8_bytes[position + byte_index] & 0x3F)
    return code, position + width


@compile_kernel
def copy_spans(
    utf8_bytes: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Copy the spans `starts[i]:ends[i]` of `utf8_bytes`, and return the new bytes and offsets."""
    offsets = np.zeros(len(starts) + 1, np.int64)
    offsets[1:] = np.cumsum(ends - starts)
    output = np.empty(offsets[-1], np.uint8)
    for span in range(len(starts)):
        for index in range(ends[span] - starts[span]):
            output[offsets[span] + index] = utf8_bytes[starts[span] + index]
    return output, offsets
