"""The tokeniser shared by counts, models, concordances and inference on new text.

A word is a run of letters, marks and digits with at least one letter, and keeps its IPA diacritics
and tones. Between letters, an apostrophe, a middle dot or a non-joiner belongs to it; so does a
colon after a vowel, and a syllable dot in IPA. ICU segments scripts without spaces. Links, e-mail
addresses, @mentions and Reddit's u/names are single non-word tokens. Numbers, punctuation and emoji
are not words either. Annotations such as [laughs] yield no tokens.

A word's normalised form is lower-case, with s for the long s, a single apostrophe character and no
invisible characters. An `Alphabet` can add letters or preserve the case.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from geolect.errors import InputError
from geolect.text.alphabet import DEFAULT_ALPHABET, Alphabet
from geolect.text.annotations import mask_annotations
from geolect.text.bracket_content import build_word_table
from geolect.text.buffers import build_string_array, copy_spans, get_utf8_buffers
from geolect.text.characters import build_character_tables, has_unspaced_letters, normalise_texts
from geolect.text.scanning import WORD, join_forms, scan_tokens
from geolect.text.segmentation import segment_runs


@dataclass(frozen=True)
class Tokens:
    """The tokens of a batch of texts, as byte spans of `utf8_bytes`.

    Text i has the bytes `offsets[i]:offsets[i + 1]` and the tokens `bounds[i]:bounds[i + 1]`.
    `masked_bytes` is `utf8_bytes` with the annotations masked; the forms are computed from it.
    """

    utf8_bytes: np.ndarray
    masked_bytes: np.ndarray
    offsets: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    token_types: np.ndarray
    bounds: np.ndarray
    alphabet: Alphabet = DEFAULT_ALPHABET

    def filter_tokens(self, mask: np.ndarray) -> "Tokens":
        """Return the tokens for which `mask` is true."""
        indices = np.flatnonzero(mask)
        return replace(
            self,
            starts=self.starts[indices],
            ends=self.ends[indices],
            token_types=self.token_types[indices],
            bounds=np.searchsorted(indices, self.bounds),
        )

    def select_words(self) -> "Tokens":
        """Return the tokens of type `WORD`."""
        return self.filter_tokens(self.token_types == WORD)

    def iter_contexts(
        self, first_tokens: np.ndarray, end_tokens: np.ndarray, width: int
    ) -> Iterator[tuple[str, str, str]]:
        """Yield (left context, match, right context) for each token range.

        Range i is `first_tokens[i]:end_tokens[i]`. Each context has at most `width` characters.
        """
        text_indices = np.searchsorted(self.bounds, first_tokens, side="right") - 1
        starts, stops = self.starts[first_tokens], self.ends[end_tokens - 1]
        context_starts = np.maximum(starts - 4 * width, self.offsets[text_indices])
        context_stops = np.minimum(stops + 4 * width, self.offsets[text_indices + 1])
        utf8_bytes = self.utf8_bytes.tobytes().replace(b"\n", b" ")
        for context_start, start, stop, context_stop in np.column_stack(
            [context_starts, starts, stops, context_stops]
        ).tolist():
            yield (
                utf8_bytes[context_start:start].decode(errors="ignore")[-width:],
                utf8_bytes[start:stop].decode(errors="ignore"),
                utf8_bytes[stop:context_stop].decode(errors="ignore")[:width],
            )

    def extract_spans(self, first_tokens: np.ndarray, last_tokens: np.ndarray) -> pa.Array:
        """Return the source text from each of `first_tokens` to `last_tokens`, inclusive."""
        return build_string_array(
            *copy_spans(self.utf8_bytes, self.starts[first_tokens], self.ends[last_tokens])
        )

    def extract_spellings(self) -> pa.Array:
        """Return the source text of each token."""
        return build_string_array(*copy_spans(self.utf8_bytes, self.starts, self.ends))

    def compute_forms(self) -> pa.Array:
        """Return the normalised form of each token."""
        return self._join_forms(
            np.ones(len(self.token_types), bool), np.arange(len(self.token_types) + 1)
        )

    def join_words(self) -> pa.Array:
        """Return each text's word forms joined by spaces, as in `documents.words`."""
        return self._join_forms(self.token_types == WORD, self.bounds)

    def count_words(self) -> np.ndarray:
        """Return the number of words in each text."""
        non_word_bounds = np.searchsorted(np.flatnonzero(self.token_types != WORD), self.bounds)
        return np.diff(self.bounds - non_word_bounds)

    def _join_forms(self, mask: np.ndarray, bounds: np.ndarray) -> pa.Array:
        spans = self.masked_bytes, self.starts, self.ends
        return build_string_array(
            *join_forms(*spans, mask, bounds, *build_character_tables(self.alphabet))
        )


def tokenise(texts: pa.Array | pa.ChunkedArray, alphabet: Alphabet = DEFAULT_ALPHABET) -> Tokens:
    """Split normalised texts into tokens."""
    utf8_bytes, offsets = get_utf8_buffers(texts)
    classes, lowercase_map = build_character_tables(alphabet)
    masked_bytes = utf8_bytes
    if not alphabet.keeps_annotations:
        word_table = build_word_table()
        masked_bytes = mask_annotations(utf8_bytes, offsets, classes, lowercase_map, word_table)
        masked_bytes.flags.writeable = False  # the array type of `get_utf8_buffers`
    token_arrays = segment_runs(masked_bytes, scan_tokens(masked_bytes, offsets, classes))
    return Tokens(utf8_bytes, masked_bytes, offsets, *token_arrays, alphabet)


def tokenise_to_lists(
    texts: pa.Array | pa.ChunkedArray, alphabet: Alphabet = DEFAULT_ALPHABET
) -> pa.ListArray:
    """Return the list of word forms of each normalised text."""
    words = tokenise(texts, alphabet).select_words()
    return pa.ListArray.from_arrays(words.bounds, words.compute_forms())


def count_unspaced_words(texts: pa.Array) -> np.ndarray:
    """Return the number of words in each text that are in a script without spaces."""
    words = tokenise(normalise_texts(texts)).select_words()
    is_unspaced = has_unspaced_letters(words.extract_spellings())
    return np.diff(words.filter_tokens(is_unspaced).bounds)


def split_words(text: str, alphabet: Alphabet = DEFAULT_ALPHABET) -> list[str]:
    """Return the word forms of `text`."""
    return list(tokenise_to_lists(normalise_texts([text]), alphabet)[0].as_py())


def parse_word(user_input: str, alphabet: Alphabet = DEFAULT_ALPHABET) -> str:
    """Return the normalised form of `user_input`, which must be exactly one word."""
    words = split_words(user_input, alphabet)
    if len(words) != 1 or set(user_input) & set("*%|") - set(alphabet.letters):
        hint = (
            f" It is read as '{' '.join(words)}'." if len(words) > len(user_input.split()) else ""
        )
        raise InputError(
            f"'{user_input}' is not one word. Phrases and wildcards don't work here.{hint}"
        )
    return words[0]


def parse_phrase(user_input: str, alphabet: Alphabet = DEFAULT_ALPHABET) -> str:
    """Return the normalised forms of the words in `user_input`, joined by spaces."""
    words = split_words(user_input, alphabet)
    if not words or set(user_input) & set("*%|,") - set(alphabet.letters):
        raise InputError(
            f"'{user_input}' is not a word or phrase. Wildcards and lists don't work here."
        )
    return " ".join(words)
