"""Detection of duplicate and near-duplicate texts by MinHash over words and word bigrams."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from geolect.errors import InputError
from geolect.runtime.jit import HASH_MULTIPLIER, compile_kernel
from geolect.runtime.parallel import map_parallel
from geolect.text.buffers import get_utf8_buffers
from geolect.text.counting import hash_words

_HASH_COUNT = 32  # each is truncated to one byte
_BAND_SIZE = 4  # texts are compared if all hashes of one band are equal
_MIN_EQUAL_HASHES = 22  # a Jaccard similarity of about 0.7
_BAND_COUNT = _HASH_COUNT // _BAND_SIZE
SIGNATURE_TYPE = pa.binary(_HASH_COUNT)
_HASH_FACTORS = np.random.RandomState(0).randint(0, 2**31, _HASH_COUNT).astype(np.uint32) * 2 + 1

# Minimum lengths within a place and across places. Shorter texts can match by chance.
_MIN_WORDS_LOCAL, _MIN_WORDS_GLOBAL = 2, 8
# A corpus counts as elicited if more than this share of its distinct texts has a near-duplicate in
# another place.
_ELICITED_SHARE = 1 / 3

DUPLICATES_SCHEMA = pa.schema({"content_position": pa.int64(), "is_in_same_place": pa.bool_()})

_RECORD_DTYPE = np.dtype(
    [
        ("signature", np.uint8, _HASH_COUNT),
        ("content_position", np.int64),
        ("place_id", np.int32),
        ("token_count", np.int32),
    ]
)
_ROW_BITS = 32  # a sort key is a band's hash followed by this many bits of row index
_ROW_MASK = np.uint64(2**_ROW_BITS - 1)


def compute_signatures(joined_words: pa.Array) -> pa.Array:
    """Compute the MinHash signature of each text in `joined_words`."""
    signatures = _compute_minhashes(*get_utf8_buffers(joined_words), _HASH_FACTORS)
    return pa.Array.from_buffers(SIGNATURE_TYPE, len(signatures), [None, pa.py_buffer(signatures)])


def find_duplicates(
    texts: Iterable[pa.RecordBatch], temp_directory: Path, *, scheduler: str | None = None
) -> pa.Table:
    """Return the texts that duplicate an earlier text.

    `texts` has the columns content_position, place_id, token_count and signature, in any row order.
    It is written to `temp_directory`, and each band is searched by a separate task. In a corpus of
    elicited texts, such as translations of the same sentences, only exact duplicates within a place
    count.
    """
    path = temp_directory / "signatures"
    long_text_count = _write_records(texts, path)
    if not path.stat().st_size:
        return DUPLICATES_SCHEMA.empty_table()
    search_band = partial(_search_band, path=path)
    *band_results, (exact_duplicates, _, local_exact_duplicates) = map_parallel(
        search_band, range(_BAND_COUNT + 1), "Finding copies", scheduler=scheduler
    )
    duplicates, is_cross_place, local_duplicates = map(
        np.concatenate, zip(*band_results, strict=True)
    )
    duplicates, first_indices = np.unique(duplicates, return_index=True)
    cross_place_count = (
        is_cross_place[first_indices] & ~np.isin(duplicates, exact_duplicates)
    ).sum()
    is_elicited = cross_place_count > _ELICITED_SHARE * (long_text_count - len(exact_duplicates))
    local_duplicates = (
        local_exact_duplicates
        if is_elicited
        else np.append(local_duplicates, local_exact_duplicates)
    )
    duplicate_positions = np.unique(
        local_duplicates
        if is_elicited
        else np.concatenate([local_duplicates, duplicates, exact_duplicates])
    )
    return pa.table(
        [duplicate_positions, np.isin(duplicate_positions, local_duplicates)],
        schema=DUPLICATES_SCHEMA,
    )


def _write_records(texts: Iterable[pa.RecordBatch], path: Path) -> int:
    """Write `texts` to `path`, and return how many have at least `_MIN_WORDS_GLOBAL` words."""
    long_text_count = row_count = 0
    with path.open("wb") as stream:
        for batch in texts:
            records = np.empty(len(batch), _RECORD_DTYPE)
            records["signature"] = _convert_to_matrix(batch["signature"])
            for name in ("content_position", "place_id", "token_count"):
                records[name] = batch[name].fill_null(-1)
            stream.write(records.data)
            long_text_count += int((records["token_count"] >= _MIN_WORDS_GLOBAL).sum())
            if (row_count := row_count + len(batch)) > _ROW_MASK:
                raise InputError(
                    f"The search for copies has a limit of {_ROW_MASK:,} texts. To do without "
                    "it, use --set drop_duplicates=false."
                )
    return long_text_count


def _convert_to_matrix(signatures: pa.Array) -> np.ndarray:
    fixed_size_array = signatures.cast(SIGNATURE_TYPE)
    utf8_bytes = np.frombuffer(
        fixed_size_array.buffers()[1] or b"", np.uint8, offset=fixed_size_array.offset * _HASH_COUNT
    )
    return utf8_bytes[: len(fixed_size_array) * _HASH_COUNT].reshape(-1, _HASH_COUNT)


def _search_band(band: int, *, path: Path) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Run `_compare_buckets` for `band`. The value `_BAND_COUNT` selects the full signature."""
    texts = np.asarray(np.memmap(path, _RECORD_DTYPE, "r"))
    is_full_signature = band == _BAND_COUNT
    bands = texts.view(np.uint32).reshape(len(texts), -1)
    keys = _compute_sort_keys(bands, *((0, _BAND_COUNT) if is_full_signature else (band, band + 1)))
    keys.sort()
    duplicates, is_cross_place, local_duplicates = _compare_buckets(
        texts, keys, _HASH_COUNT if is_full_signature else _MIN_EQUAL_HASHES
    )
    return (
        np.array(duplicates, np.int64),
        np.array(is_cross_place, bool),
        np.array(local_duplicates, np.int64),
    )


@compile_kernel
def _compute_minhashes(
    utf8_bytes: np.ndarray, offsets: np.ndarray, factors: np.ndarray
) -> np.ndarray:
    signatures = np.empty((len(offsets) - 1, _HASH_COUNT), np.uint8)
    max_token_count = np.diff(offsets).max() // 2 + 2 if len(signatures) else 0
    keys, ends = np.empty(max_token_count, np.uint64), np.empty(max_token_count, np.int64)
    min_hashes = np.empty(_HASH_COUNT, np.uint32)
    for text in range(len(signatures)):
        min_hashes[:], previous_key = 0xFFFFFFFF, np.uint64(1)
        for key in keys[: hash_words(utf8_bytes[offsets[text] : offsets[text + 1]], keys, ends)]:
            word_hash = np.uint32(key >> np.uint64(32))
            bigram_hash = np.uint32(
                ((key + previous_key * np.uint64(3)) * HASH_MULTIPLIER) >> np.uint64(32)
            )
            for index in range(_HASH_COUNT):
                min_hashes[index] = min(
                    min_hashes[index],
                    np.uint32(word_hash * factors[index]),
                    np.uint32(bigram_hash * factors[index]),
                )
            previous_key = key
        for index in range(_HASH_COUNT):
            signatures[text, index] = (np.uint64(min_hashes[index]) * HASH_MULTIPLIER) >> np.uint64(
                56
            )
    return signatures


@compile_kernel
def _compute_sort_keys(bands: np.ndarray, start_band: int, end_band: int) -> np.ndarray:
    """Return each row's hash of bands `start_band:end_band`, followed by its row index."""
    keys = np.empty(len(bands), np.uint64)
    for row in range(len(bands)):
        key = np.uint32(0)
        for band in range(start_band, end_band):
            key = np.uint32(key * np.uint32(0x9E3779B1) + bands[row, band])
        keys[row] = np.uint64(key) << np.uint64(_ROW_BITS) | np.uint64(row)
    return keys


@compile_kernel
def _count_equal_hashes(left: np.ndarray, right: np.ndarray) -> int:
    count = 0
    for index in range(_HASH_COUNT):
        count += left[index] == right[index]
    return count


@compile_kernel
def _compare_buckets(
    texts: np.ndarray, keys: np.ndarray, min_equal_hashes: int
) -> tuple[list, list, list]:
    """Compare each text with the earliest text in its hash bucket, globally and in its place.

    Two texts match if at least `min_equal_hashes` hashes are equal. Return the content positions of
    the global matches, whether each of those matched a text in another place, and the content
    positions of the matches within a place.
    """
    duplicates, is_cross_place, local_duplicates = [], [], []
    first_row_by_place, end = np.full(1, -1), 0  # index: place_id + 1
    while end < len(keys):
        start, end = end, end + 1
        while end < len(keys) and keys[end] ^ keys[start] <= _ROW_MASK:
            end += 1
        if end - start == 1:
            continue
        first_row = np.int64(-1)
        for index in range(start, end):
            row = np.int64(keys[index] & _ROW_MASK)
            text = texts[row]
            if text.place_id + 1 >= len(first_row_by_place):
                first_row_by_place = np.append(first_row_by_place, np.full(text.place_id + 2, -1))
            if text.token_count >= _MIN_WORDS_GLOBAL and _is_before(texts, row, first_row):
                first_row = row
            place_index = text.place_id + 1
            if text.token_count >= _MIN_WORDS_LOCAL and _is_before(
                texts, row, first_row_by_place[place_index]
            ):
                first_row_by_place[place_index] = row
        for index in range(start, end):
            row = np.int64(keys[index] & _ROW_MASK)
            text = texts[row]
            first_local_row = first_row_by_place[text.place_id + 1]
            if (
                text.token_count >= _MIN_WORDS_GLOBAL
                and row != first_row
                and _count_equal_hashes(text.signature, texts[first_row].signature)
                >= min_equal_hashes
            ):
                duplicates.append(text.content_position)
                is_cross_place.append(text.place_id != texts[first_row].place_id)
            if (
                text.token_count >= _MIN_WORDS_LOCAL
                and row != first_local_row
                and _count_equal_hashes(text.signature, texts[first_local_row].signature)
                >= min_equal_hashes
            ):
                local_duplicates.append(text.content_position)
        for index in range(start, end):
            first_row_by_place[texts[keys[index] & _ROW_MASK].place_id + 1] = -1
    return duplicates, is_cross_place, local_duplicates


@compile_kernel
def _is_before(texts: np.ndarray, row: int, other_row: int) -> bool:
    return other_row < 0 or bool(texts[row].content_position < texts[other_row].content_position)
