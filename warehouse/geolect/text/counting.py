"""Word counts per group of texts, such as a place.

The equivalent SQL takes several times as long to split and group the strings.
"""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation
from scipy import sparse

from geolect.runtime.batching import iter_batches
from geolect.runtime.jit import HASH_MULTIPLIER, compile_kernel
from geolect.runtime.parallel import iter_parallel
from geolect.runtime.tables import build_table
from geolect.text.buffers import build_string_array, copy_spans, get_utf8_buffers
from geolect.text.terms import lookup_indices

WORD_COUNTS = pa.schema(
    {
        "word": pa.string(),
        "word_count": pa.int64(),
        "group_ids": pa.list_(pa.int32()),
        "counts": pa.list_(pa.int32()),
    }
)

TEXT_BATCH_SIZE = 256  # small enough that a batch of books fits in one Arrow array
_CHUNK_BYTES = 128_000_000


def count_words_by_group(texts: DuckDBPyRelation) -> Iterator[pa.Table]:
    """Count the words in `texts`, rows of (group id, words), in chunks of bounded size.

    Each chunk has a row per distinct word, with its total count and its non-zero counts by group.
    """
    batches = ((batch, batch.nbytes) for batch in texts.to_arrow_reader(TEXT_BATCH_SIZE))
    return iter_parallel(_count_batches, iter_batches(batches, max_size=_CHUNK_BYTES))


def build_count_matrix(
    chunks: Iterable[pa.Table | pa.RecordBatch], group_ids: np.ndarray, words: pa.Array
) -> sparse.csr_array:
    """Sum `chunks` of `WORD_COUNTS` into a matrix of shape (`group_ids`, `words`).

    Other groups and words are ignored.
    """
    total = sparse.csr_array((len(group_ids), len(words)), dtype=np.float32)
    for counts in iter_parallel(partial(_convert_chunk, group_ids=group_ids, words=words), chunks):
        total += counts
    return total


def _convert_chunk(
    chunk: pa.Table | pa.RecordBatch, group_ids: np.ndarray, words: pa.Array
) -> sparse.csr_array:
    columns = lookup_indices(words, chunk["word"])
    vocabulary_rows = np.flatnonzero(columns >= 0)
    order = vocabulary_rows[np.argsort(columns[vocabulary_rows])]  # yields sorted column indices
    sorted_rows = pa.table(chunk).select(["group_ids", "counts"]).take(order)
    groups, counts = (column.combine_chunks() for column in sorted_rows.columns)
    ids = groups.flatten().to_numpy()
    coordinates = ids, columns[order].repeat(groups.value_lengths())
    shape = max(ids.max(initial=0), group_ids.max(initial=0)) + 1, len(words)
    return sparse.csr_array((counts.flatten(), coordinates), shape, np.float32)[group_ids]


def _count_batches(batches: list[pa.RecordBatch]) -> pa.Table:
    ids, texts = pa.Table.from_batches(batches).columns
    utf8_bytes, offsets = get_utf8_buffers(texts)
    groups, group_indices = np.unique(ids.to_numpy(), return_inverse=True)
    order = np.argsort(group_indices, kind="stable")
    bounds = np.searchsorted(group_indices[order], np.arange(len(groups) + 1))
    slot_count = 2 ** (len(utf8_bytes) // 48 + 1000).bit_length()
    while not (
        result := _count_in_hash_table(
            utf8_bytes, offsets, order, bounds, np.zeros((slot_count, 2), np.int64)
        )
    ):
        slot_count *= 4
    starts, ends, *csr_arrays = result
    counts = sparse.csr_array(tuple(csr_arrays), (len(groups), len(starts))).tocsc()
    columns = {
        "word": build_string_array(*copy_spans(utf8_bytes, starts, ends)),
        "word_count": np.ones(len(groups), np.int32) @ counts,
        "group_ids": pa.ListArray.from_arrays(counts.indptr, groups[counts.indices]),
        "counts": pa.ListArray.from_arrays(counts.indptr, counts.data),
    }
    return build_table(WORD_COUNTS, [columns])


@compile_kernel
def hash_words(text: np.ndarray, keys: np.ndarray, ends: np.ndarray) -> int:
    """Fill `keys` and `ends` with each word's 64-bit hash and end; return the word count.

    The loop is branchless.
    """
    count, key = 0, np.uint64(0)
    for position in range(len(text)):
        keys[count], ends[count] = key, position
        is_space = text[position] == ord(" ")
        key = ((key >> np.uint64(32)) ^ key ^ np.uint64(text[position])) * HASH_MULTIPLIER
        key *= np.uint64(not is_space)
        count += is_space
    keys[count], ends[count] = key, len(text)
    return count + (len(text) > 0)


@compile_kernel
def _count_in_hash_table(
    utf8_bytes: np.ndarray,
    offsets: np.ndarray,
    order: np.ndarray,
    bounds: np.ndarray,
    slots: np.ndarray,
) -> tuple[np.ndarray, ...] | None:
    """Return each word's first byte span, and its counts by group as three CSR arrays.

    Group i has the texts `order[bounds[i]:bounds[i + 1]]`. Each of `slots` holds a word's hash, and
    its index packed with 1 + its latest cell. Return None if `slots` is too small.
    """
    starts, stops = np.empty(len(slots), np.int64), np.empty(len(slots), np.int64)
    capacity = (len(utf8_bytes) + len(offsets)) // 2 + 1
    cell_words, cell_counts = np.empty(capacity, np.int32), np.empty(capacity, np.int32)
    indptr = np.zeros(len(bounds), np.int32)
    max_token_count = np.diff(offsets).max() // 2 + 2
    keys, ends = np.empty(max_token_count, np.uint64), np.empty(max_token_count, np.int64)
    prefetched_slots = np.empty(max_token_count, np.int64)
    word_count = cell_count = 0
    for group in range(len(bounds) - 1):
        for text in order[bounds[group] : bounds[group + 1]]:
            token_count = hash_words(utf8_bytes[offsets[text] : offsets[text + 1]], keys, ends)
            # This branchless loop prefetches all of the text's slots.
            for token in range(token_count):
                prefetched_slots[token] = slots[(np.int64(keys[token]) >> 32) & (len(slots) - 1), 1]
            for token in range(token_count):
                key = np.int64(keys[token])
                slot = (key >> 32) & (len(slots) - 1)
                while slots[slot, 0] != key and slots[slot, 1]:
                    slot = (slot + 1) & (len(slots) - 1)
                word, cell = slots[slot, 1] >> 32, (slots[slot, 1] & 0xFFFFFFFF) - 1
                if cell >= indptr[group]:
                    cell_counts[cell] += 1
                    continue
                if cell < 0:
                    if 4 * word_count > 3 * len(slots):
                        return None
                    word, word_count = word_count, word_count + 1
                    starts[word] = offsets[text] + (ends[token - 1] + 1 if token else 0)
                    stops[word] = offsets[text] + ends[token]
                cell_words[cell_count], cell_counts[cell_count] = word, 1
                cell_count += 1
                slots[slot, 0], slots[slot, 1] = key, word << 32 | cell_count
        indptr[group + 1] = cell_count
    return (
        starts[:word_count],
        stops[:word_count],
        cell_counts[:cell_count],
        cell_words[:cell_count],
        indptr,
    )
