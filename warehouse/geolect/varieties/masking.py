"""Masking of names and foreign-language passages, which are not evidence of a variety."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from geolect.grammar.sentences import Sentences
from geolect.text.alphabet import DEFAULT_ALPHABET, Alphabet
from geolect.text.buffers import build_string_array
from geolect.text.terms import count_terms, lookup_indices

_NOUN_CAPITALISING_LANGUAGES = {"de", "bar", "frr", "gsw", "ksh", "lb", "nds", "pdc", "pfl", "stq"}
_FOREIGN_SHARE = 0.2  # text with this share of a language's words is in that language


def find_name_positions(sentences: Sentences, names: pa.Array, language: str) -> np.ndarray:
    """Where names stand in the stream: listed words, and words capitalised within a sentence.

    The second rule finds names that are also ordinary words, such as Peña Nieto. A capital that
    the alphabet keeps is a phonetic symbol, and marks no name.
    """
    is_name = lookup_indices(names, sentences.forms) >= 0
    if language not in _NOUN_CAPITALISING_LANGUAGES:
        spellings = sentences.tokens.extract_spellings().take(sentences.token_indices)
        is_capitalised = pc.and_(
            pc.utf8_is_title(spellings), pc.greater(pc.utf8_length(spellings), 1)
        )
        initials = (pc.utf8_slice_codeunits(words, 0, 1) for words in (spellings, sentences.forms))
        is_capitalised = pc.and_(is_capitalised, pc.not_equal(*initials))
        is_name |= np.array(is_capitalised, bool) & (
            np.diff(sentences.stream_positions, prepend=-1) == 1
        )
    return np.asarray(sentences.stream_positions[is_name])


def select_foreign_words(
    texts: pa.Array, foreign_table: pd.DataFrame, alphabet: Alphabet = DEFAULT_ALPHABET
) -> pa.Array:
    """Return the words of `foreign_table` (word, language) that are foreign to `texts`.

    A language whose words make up at least `_FOREIGN_SHARE` of `texts` is not foreign to them, even
    if it is foreign to the corpus.
    """
    terms = count_terms(texts, alphabet)
    word_counts = terms.counts.sum(axis=0) * terms.is_word
    term_indices = lookup_indices(terms.terms, pa.array(list(foreign_table.word), pa.string()))
    totals = (
        pd.Series(np.append(word_counts, 0)[term_indices], foreign_table.index)
        .groupby(foreign_table.language)
        .transform("sum")
    )
    return pa.array(
        list(foreign_table.word[totals < _FOREIGN_SHARE * word_counts.sum()]), pa.string()
    )


def mask_foreign_passages(
    texts: pa.Array, foreign_words: pa.Array, alphabet: Alphabet = DEFAULT_ALPHABET
) -> pa.Array:
    """Overwrite `foreign_words`, and sentences with a high share of them, with line breaks.

    `texts` must be normalised.
    """
    sentences = Sentences.from_texts(texts, alphabet)
    tokens, sentence_ids = sentences.tokens, sentences.sentence_ids[sentences.token_indices]
    is_foreign = lookup_indices(foreign_words, sentences.forms) >= 0
    counts, sizes = np.bincount(sentence_ids, is_foreign), np.bincount(sentence_ids)
    is_passage = counts >= np.maximum(_FOREIGN_SHARE * sizes, 2)
    masked_tokens = sentences.token_indices[is_foreign | is_passage[sentence_ids]]
    edges = np.zeros(len(tokens.utf8_bytes) + 1, np.int8)
    edges[tokens.starts[masked_tokens]] += 1
    edges[tokens.ends[masked_tokens]] -= 1
    is_masked = edges.cumsum(dtype=np.int8)[:-1] > 0
    return build_string_array(
        np.where(is_masked, np.uint8(ord("\n")), tokens.utf8_bytes), tokens.offsets
    )
