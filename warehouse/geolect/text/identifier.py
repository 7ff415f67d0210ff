"""Inference for fastText's language identifier lid.176, in NumPy and Numba.

A text's vector is the mean of the vectors of its in-vocabulary words and of its words' hashed
character n-grams. A hierarchical softmax over a Huffman tree maps it to a language. fastText's
implementation gives the same predictions, but takes longer than all other steps of reading a corpus
together.
"""

from functools import cache

import numpy as np
import pyarrow as pa

from geolect.runtime.jit import compile_kernel
from geolect.text.buffers import decode_code_point, get_utf8_buffers
from geolect.text.identifier_model import (
    BUCKET_COUNT,
    MAX_NGRAM_LENGTH,
    MIN_NGRAM_LENGTH,
    read_model,
)
from geolect.text.user_identifier import predict_with_user_model

_MAX_CHARACTERS = 200
_MIN_PROBABILITY = 0.3
_EPSILON = 1e-5  # fastText adds this to every probability
# fastText names languages after their Wikipedias. ISO gives `als` to Tosk Albanian.
_WIKIPEDIA_CODES = {"als": "gsw"}

# A text with this share of phonetic letters is a transcription, which fastText misidentifies as
# Azerbaijani.
_PHONETIC_SHARE = 0.05

_FNV_OFFSET_BASIS, _FNV_PRIME = 2166136261, 16777619
_SLOT_COUNT = 2**16


def identify_languages(words: pa.Array, language_model: str | None = None) -> pa.Array:
    """Return the language of each text in `words`, or null if none is probable enough.

    `language_model` is the path of a fastText model to use in place of lid.176.
    """
    return predict_languages(words, language_model)[0]


def list_builtin_languages() -> set[str]:
    """Return the codes of the languages that lid.176 identifies."""
    return set(_load_model()[0].to_pylist())


def predict_languages(
    words: pa.Array, language_model: str | None = None
) -> tuple[pa.Array, np.ndarray]:
    """Return the result of `identify_languages` and its probabilities, which are 0 for null."""
    if language_model:
        return predict_with_user_model(
            words, language_model, max_characters=_MAX_CHARACTERS, min_probability=_MIN_PROBABILITY
        )
    codes, model = _load_model()
    label_indices, probabilities = _predict_labels(*get_utf8_buffers(words), *model)
    return codes.take(pa.array(label_indices, mask=label_indices < 0)), probabilities


@cache
def _load_model() -> tuple[pa.Array, tuple[np.ndarray, ...]]:
    model = read_model()
    codes = pa.array([_WIKIPEDIA_CODES.get(label, label) for label in model.labels])
    slots = _build_hash_table(*get_utf8_buffers(pa.array(model.words)))
    return codes, (model.vectors, slots, model.ngram_rows, model.node_weights, model.children)


@compile_kernel
def _update_hash(hash_value: int, byte: int) -> int:
    """Apply one FNV-1a step to a signed byte. fastText uses the low 32 bits."""
    return (hash_value ^ int(np.int8(byte))) * _FNV_PRIME


@compile_kernel
def _find_slot(word: np.ndarray, slots: np.ndarray) -> tuple[int, int]:
    key = _FNV_OFFSET_BASIS
    for byte in word:
        key = _update_hash(key, byte)
    slot = (key >> 16) & (_SLOT_COUNT - 1)
    while slots[slot, 0] and slots[slot, 0] != key:
        slot = (slot + 1) & (_SLOT_COUNT - 1)
    return slot, key


@compile_kernel
def _build_hash_table(utf8_bytes: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Build an open-addressing table of each vocabulary word's hash and row."""
    slots = np.zeros((_SLOT_COUNT, 2), np.int64)
    for row in range(len(offsets) - 1):
        slot, key = _find_slot(utf8_bytes[offsets[row] : offsets[row + 1]], slots)
        slots[slot] = key, row
    return slots


@compile_kernel
def _append_word_rows(
    padded_word: np.ndarray, slots: np.ndarray, ngram_rows: np.ndarray, rows: np.ndarray, count: int
) -> int:
    """Write the vector rows of `padded_word` to `rows[count:]`, and return the new count.

    `padded_word` is enclosed in < and >.
    """
    rows[count] = slots[_find_slot(padded_word[1:-1], slots)[0], 1]
    count += rows[count] > 0
    for start in range(len(padded_word)):
        hash_value, length = _FNV_OFFSET_BASIS, 0
        for position in range(start, len(padded_word) if padded_word[start] & 0xC0 != 0x80 else 0):
            hash_value = _update_hash(hash_value, padded_word[position])
            if position + 1 == len(padded_word) or padded_word[position + 1] & 0xC0 != 0x80:
                length += 1
                if length >= MIN_NGRAM_LENGTH:
                    rows[count] = ngram_rows[np.uint32(hash_value) % np.uint32(BUCKET_COUNT)]
                    count += rows[count] > 0
                if length == MAX_NGRAM_LENGTH:
                    break
    return count


@compile_kernel
def _predict_label(
    vector: np.ndarray, node_weights: np.ndarray, children: np.ndarray
) -> tuple[int, float]:
    leaf_count = len(children) + 1
    probabilities = np.zeros(2 * leaf_count - 1)
    probabilities[-1] = 1
    for node in range(leaf_count - 2, -1, -1):
        probability = probabilities[leaf_count + node]
        if probability >= _MIN_PROBABILITY:
            right_probability = 1 / (1 + np.exp(-(node_weights[node] * vector).sum()))
            probabilities[children[node, 0]] = probability * (1 - right_probability + _EPSILON)
            probabilities[children[node, 1]] = probability * (right_probability + _EPSILON)
    best_label = int(probabilities[:leaf_count].argmax())
    is_likely = probabilities[best_label] >= _MIN_PROBABILITY + _EPSILON
    return (best_label, probabilities[best_label]) if is_likely else (-1, 0.0)


@compile_kernel
def _predict_labels(
    utf8_bytes: np.ndarray,
    offsets: np.ndarray,
    vectors: np.ndarray,
    slots: np.ndarray,
    ngram_rows: np.ndarray,
    node_weights: np.ndarray,
    children: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    label_indices, probabilities = (
        np.full(len(offsets) - 1, -1),
        np.zeros(len(offsets) - 1, np.float32),
    )
    padded_word = np.full(4 * _MAX_CHARACTERS + 2, ord("<"), np.uint8)
    rows, vector_sum = (
        np.zeros(8 * _MAX_CHARACTERS, np.int64),
        np.zeros(vectors.shape[1], np.float32),
    )
    for text in range(len(label_indices)):
        end, length, phonetic_count = offsets[text], 0, 0
        while length < _MAX_CHARACTERS and end < offsets[text + 1]:
            character, end = decode_code_point(utf8_bytes, end)
            length += 1
            # IPA-specific letters and the length mark, except schwa, which Azerbaijani uses.
            phonetic_count += (
                0x250 <= character <= 0x2B0 and character != 0x259
            ) or character == 0x2D0
        size = count = 1  # skip the < and row 0, the end-of-text token
        for position in range(offsets[text], end + 1):
            if position < end and utf8_bytes[position] != ord(" "):
                padded_word[size] = utf8_bytes[position]
                size += 1
            elif size > 1:
                padded_word[size] = ord(">")
                size, count = (
                    1,
                    _append_word_rows(padded_word[: size + 1], slots, ngram_rows, rows, count),
                )
        vector_sum[:] = 0
        for row in rows[:count]:
            for axis in range(len(vector_sum)):
                vector_sum[axis] += vectors[row, axis]
        if phonetic_count < _PHONETIC_SHARE * length:
            label_indices[text], probabilities[text] = _predict_label(
                vector_sum / count, node_weights, children
            )
    return label_indices, probabilities
