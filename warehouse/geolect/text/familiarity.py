"""Out-of-distribution detection: whether a corpus's models apply to a new text.

A text's distance from the corpus grows with words and character n-grams that are rare in the
corpus, and with an identified language that is rare among the corpus's texts. Both vary more in
short texts, so thresholds are fitted for several lengths, on held-out texts truncated to those
lengths.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from geolect.text.alphabet import DEFAULT_ALPHABET, Alphabet
from geolect.text.identifier import predict_languages
from geolect.text.ngrams import count_ngrams
from geolect.text.terms import count_terms, lookup_indices
from geolect.text.tokens import Tokens, tokenise

_BIN_LENGTHS = np.array([2, 4, 8, 16, 32, 64])  # in words
_REJECTION_RATE = 0.015  # of held-out texts
_MAX_TEXTS = 50_000
_MAX_HELD_OUT_TEXTS = 4_000
_COMMON_RATE = 1e-3  # occurrences per corpus word from which a word or n-gram has rarity 0
_HASH_BITS = 18
_MIN_SPREAD = 0.5  # otherwise a repetitive corpus rejects a text for one unknown word
_MIN_THRESHOLD = 3.0
_LANGUAGE_WEIGHT = 0.4
_MIN_CONFIDENCE = 0.7  # dialect text is often misidentified, but rarely with this probability


@dataclass(frozen=True)
class Familiarity:
    """Word and n-gram rarities, with statistics of held-out texts for each length bin."""

    words: pa.Array
    word_rarities: np.ndarray  # the last entry is for unknown words
    ngram_rarities: np.ndarray
    languages: pa.Array
    surprisals: np.ndarray  # (lengths, languages + 1); the last column is for other languages
    medians: np.ndarray
    spreads: np.ndarray
    limits: np.ndarray

    def is_familiar(self, texts: pa.Array, alphabet: Alphabet = DEFAULT_ALPHABET) -> np.ndarray:
        """For each normalised text, whether it is like the corpus. `alphabet` is that of the fit."""
        words = tokenise(texts, alphabet).select_words()
        length_bin = np.abs(
            np.log(np.maximum(np.diff(words.bounds), 1)[:, None] / _BIN_LENGTHS)
        ).argmin(1)
        distances = self._compute_distances(
            self._compute_rarities(words), _identify_confident_languages(words), length_bin
        )
        return np.asarray(distances <= self.limits[length_bin])

    def _compute_rarities(self, words: Tokens) -> np.ndarray:
        """Return the mean rarity of each text's words."""
        forms, sizes = words.compute_forms().dictionary_encode(), np.diff(words.bounds)
        ngrams = _count_word_ngrams(forms.dictionary)
        form_rarities = self.word_rarities[lookup_indices(self.words, forms.dictionary)] + (
            ngrams @ self.ngram_rarities.astype(np.float32)
        ) / np.maximum(ngrams.sum(axis=1), 1)
        text_indices = np.repeat(np.arange(len(sizes)), sizes)
        totals = np.bincount(text_indices, form_rarities[forms.indices.to_numpy()], len(sizes))
        return np.asarray(totals / np.maximum(sizes, 1))

    def _compute_distances(
        self, rarities: np.ndarray, languages: pa.Array, length_bin: np.ndarray
    ) -> np.ndarray:
        surprisals = self.surprisals[length_bin, lookup_indices(self.languages, languages)]
        z_scores = (rarities - self.medians[length_bin]) / self.spreads[length_bin]
        return np.asarray(z_scores + _LANGUAGE_WEIGHT * surprisals)


def fit_familiarity(
    texts: pa.Array | pa.ChunkedArray, units: np.ndarray, alphabet: Alphabet = DEFAULT_ALPHABET
) -> Familiarity:
    """Fit to shuffled, normalised `texts`. A fifth of `units` is held out for the thresholds."""
    texts, codes = texts[:_MAX_TEXTS], pd.factorize(units[:_MAX_TEXTS])[0]
    is_held_out = (codes if codes.max() >= 50 else np.arange(len(codes))) % 5 == 0
    model = _fit_rarities(texts.filter(~is_held_out), alphabet)
    words = _sample_passages(
        tokenise(texts.filter(is_held_out)[:_MAX_HELD_OUT_TEXTS], alphabet).select_words()
    )
    word_positions = np.arange(len(words.token_types)) - np.repeat(
        words.bounds[:-1], np.diff(words.bounds)
    )
    prefixes = [words.filter_tokens(word_positions < length) for length in _BIN_LENGTHS]
    rarities = np.stack([model._compute_rarities(prefix) for prefix in prefixes])
    bin_languages = [_identify_confident_languages(prefix) for prefix in prefixes]

    languages = pa.concat_arrays(bin_languages).unique()
    language_indices = [lookup_indices(languages, bin_values) for bin_values in bin_languages]
    counts = np.stack(
        [np.bincount(bin_values, minlength=len(languages) + 1) for bin_values in language_indices]
    )
    shares = np.maximum(counts, 1) / counts.max(axis=1, keepdims=True)
    medians, upper_quantiles = np.quantile(rarities, [0.5, 0.84], axis=1)
    model = replace(
        model,
        languages=languages,
        surprisals=-np.log(shares),
        medians=medians,
        spreads=np.maximum(upper_quantiles - medians, _MIN_SPREAD),
    )
    distances = [
        model._compute_distances(
            rarities[length_bin], bin_languages[length_bin], np.full(rarities.shape[1], length_bin)
        )
        for length_bin in range(len(_BIN_LENGTHS))
    ]
    thresholds = np.quantile(distances, 1 - _REJECTION_RATE, axis=1)
    return replace(model, limits=np.maximum(thresholds, _MIN_THRESHOLD))


def _sample_passages(words: Tokens) -> Tokens:
    """Split long texts into passages, so that few texts suffice, and sample those evenly."""
    passage_length = _BIN_LENGTHS[-1]
    starts = np.concatenate(
        [
            np.arange(start, max(end - passage_length, start) + 1, passage_length)
            for start, end in pairwise(words.bounds)
        ]
    )
    ends = np.append(starts[1:], len(words.token_types))
    sample_indices = np.unique(np.linspace(0, len(starts) - 1, _MAX_HELD_OUT_TEXTS).astype(int))
    passages = replace(words, bounds=np.append(starts[sample_indices], len(words.token_types)))
    return passages.filter_tokens(
        np.arange(len(words.token_types))
        < np.repeat(ends[sample_indices], np.diff(passages.bounds))
    )


def _fit_rarities(texts: pa.Array | pa.ChunkedArray, alphabet: Alphabet) -> Familiarity:
    """Return a model with only the rarities set. They are in nats, and 0 for common items."""
    terms = count_terms(texts, alphabet)
    words, word_counts = terms.terms.filter(terms.is_word), terms.counts.sum(axis=0)[terms.is_word]
    common_count = max(_COMMON_RATE * word_counts.sum(), 10)

    def compute_rarities(counts: np.ndarray) -> np.ndarray:
        return np.asarray(np.log(common_count / np.minimum(counts + 0.5, common_count)), np.float16)

    placeholder = np.empty(0)
    ngram_totals = _count_word_ngrams(words).T @ word_counts
    return Familiarity(
        words,
        compute_rarities(np.append(word_counts, 0)),
        compute_rarities(ngram_totals),
        words[:0],
        *[placeholder] * 4,
    )


def _count_word_ngrams(words: pa.Array) -> sparse.csr_array:
    return count_ngrams(words, min_length=3, max_length=4, hash_bits=_HASH_BITS)


def _identify_confident_languages(words: Tokens) -> pa.Array:
    languages, probabilities = predict_languages(words.join_words())
    return pc.if_else(probabilities >= _MIN_CONFIDENCE, languages, "und")
