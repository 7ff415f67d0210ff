"""Features of the text between two brackets, from which `annotations` classifies it."""

from functools import cache
from typing import NamedTuple

import numpy as np

from geolect.runtime.jit import compile_kernel
from geolect.text import annotation_words
from geolect.text.buffers import decode_code_point
from geolect.text.characters import LETTER, MARK, MODIFIER, UNSPACED

EVENT, NOTE, SPEECH, MISSING_TEXT = 1, 2, 4, 8  # bit flags of the word lists
_HASH_BASE, _HASH_MASK = 1_000_003, 2**43 - 1  # their product fits in an int64


class Content(NamedTuple):
    """Features of a span. Each `*_flags` is a union of the flags of the word lists."""

    word_count: int
    letter_count: int
    unspaced_count: int  # letters of scripts without spaces
    first_flags: int  # of the first word
    last_flags: int
    any_flags: int
    has_ipa: bool
    is_word_part: bool  # only letters, diacritics and ? / ' -


@cache
def build_word_table() -> np.ndarray:
    """Return the sorted hashes of the word lists' entries in row 0, and their flags in row 1."""
    flags_by_hash: dict[int, int] = {}
    for flag, entries in {
        EVENT: annotation_words.EVENT_WORDS.split(),
        NOTE: annotation_words.NOTE_WORDS.split(),
        SPEECH: annotation_words.SPEECH_WORDS.split(),
        MISSING_TEXT: annotation_words.MISSING_TEXT_NOTES,
    }.items():
        for entry in entries:
            key = 0
            for letter in filter(str.isalpha, entry):
                key = _update_hash(key, ord(letter))
            flags_by_hash[key] = flags_by_hash.get(key, 0) | flag
    return np.ascontiguousarray(np.array(sorted(flags_by_hash.items())).T)


@compile_kernel
def _update_hash(key: int, letter: int) -> int:
    """Add `letter` to the hash `key`, without bits 5 and 6: the case in Latin-1 and Cyrillic."""
    folded_letter = letter | 0x60 if letter < 0x500 else letter
    return (key * _HASH_BASE + folded_letter) & _HASH_MASK


@compile_kernel
def _lookup_flags(key: int, word_table: np.ndarray) -> int:
    low, high = 0, word_table.shape[1] - 1
    while low < high:
        middle = (low + high) // 2
        if word_table[0, middle] < key:
            low = middle + 1
        else:
            high = middle
    return int(word_table[1, low]) if word_table[0, low] == key else 0


@compile_kernel
def is_missing_text_note(
    utf8_bytes: np.ndarray, position: int, end: int, classes: np.ndarray, word_table: np.ndarray
) -> bool:
    """Return whether the letters of the span `position:end` spell one of `MISSING_TEXT_NOTES`."""
    key = 0
    while position < end:
        character, position = decode_code_point(utf8_bytes, position)
        if classes[character] == LETTER or classes[character] == UNSPACED:
            key = _update_hash(key, character)
    return _lookup_flags(key, word_table) & MISSING_TEXT > 0


@compile_kernel
def describe_content(
    utf8_bytes: np.ndarray, position: int, end: int, classes: np.ndarray, word_table: np.ndarray
) -> Content:
    """Return the features of the span `position:end`, which a closing bracket follows."""
    word_count = letter_count = unspaced_count = first_flags = last_flags = any_flags = key = 0
    has_ipa, is_word_part = False, True
    while position <= end:
        is_content = position < end
        character, position = decode_code_point(utf8_bytes, position)
        character_class = classes[character]
        has_ipa |= 0x250 <= character <= 0x36F and character != 0x2BC
        if character_class == LETTER or character_class == UNSPACED:  # noqa: SIM109 (slow in Numba)
            key = _update_hash(key, character)
            letter_count += 1
            unspaced_count += character_class == UNSPACED
        elif not MARK <= character_class <= MODIFIER:
            if is_content and character not in (ord("?"), ord("/"), ord("'"), ord("-"), ord("’")):
                is_word_part = False
            if key:
                last_flags, key = _lookup_flags(key, word_table), 0
                first_flags = first_flags if word_count else last_flags
                any_flags |= last_flags
                word_count += 1
    return Content(
        word_count,
        letter_count,
        unspaced_count,
        first_flags,
        last_flags,
        any_flags,
        has_ipa,
        is_word_part and not unspaced_count,
    )
