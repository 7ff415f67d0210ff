"""Detection of proper names.

Capitalisation identifies most names. In uncased text and among German nouns, the gazetteer and the
adjacent words are used instead.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from geolect.text.alphabet import Alphabet
from geolect.text.names import fold_name
from geolect.text.scanning import NUMBER, WORD
from geolect.text.stream import WordStream
from geolect.text.terms import compute_column_argmax
from geolect.text.tokens import tokenise

_MIN_CAPITALISED_SHARE = 0.6  # of a word's mid-sentence tokens
_TOP_WORD_COUNT = 30  # the most frequent words are not names, even English "I" and "I'm"
_MIN_STEM_LENGTH = 3
_MAX_SUFFIX_LENGTH = 6


@dataclass(frozen=True)
class CasedWords:
    """A word stream with per-token flags: is it capitalised, and is its case informative."""

    stream: WordStream
    is_capital: np.ndarray
    is_informative: np.ndarray

    @classmethod
    def from_texts(cls, texts: pa.Array | pa.ChunkedArray, alphabet: Alphabet) -> "CasedWords":
        """Tokenise `texts`. Case is uninformative at a sentence start or in an all-caps run."""
        tokens = tokenise(texts, alphabet)
        spellings, is_word = tokens.extract_spellings(), tokens.token_types == WORD
        is_capital = np.asarray(pc.utf8_is_upper(pc.utf8_slice_codeunits(spellings, 0, 1)))
        is_uppercase = np.asarray(pc.utf8_is_upper(spellings))
        continues_sentence = (
            is_word | (tokens.token_types == NUMBER) | np.asarray(pc.equal(spellings, ","))
        )
        is_informative = np.roll(continues_sentence & ~is_uppercase, 1) & ~(
            is_uppercase & np.roll(is_uppercase, -1)
        )
        is_informative &= tokens.utf8_bytes[np.maximum(tokens.starts - 1, 0)] != ord("\n")
        is_informative[tokens.bounds[tokens.bounds < len(is_word)]] = False
        words = tokens.select_words()
        stream = WordStream.from_forms(words.compute_forms(), words.bounds)
        return cls(stream, is_capital[is_word], is_informative[is_word])

    def sum_by_word(self, values: np.ndarray, ids: np.ndarray | None = None) -> np.ndarray:
        """Sum `values` over the informative tokens of each word."""
        ids, word_count = self.stream.ids if ids is None else ids, len(self.stream.words)
        if values.dtype == bool:
            return np.bincount(ids[values & self.is_informative], minlength=word_count)
        return np.bincount(ids, values * self.is_informative, word_count)

    @cached_property
    def informative_counts(self) -> np.ndarray:
        """The number of informative tokens of each word."""
        return self.sum_by_word(self.is_informative)

    @cached_property
    def capitalised_counts(self) -> np.ndarray:
        """The number of capitalised informative tokens of each word."""
        return self.sum_by_word(self.is_capital)


def detect_capitalised_words(cased_words: CasedWords, text_place_indices: np.ndarray) -> np.ndarray:
    """Return a mask of the words that are mostly capitalised in mid-sentence.

    It is sufficient if this holds in the place that uses the word most, as for Buenos in Argentina.
    """
    stream = cased_words.stream
    is_capitalised = (
        cased_words.capitalised_counts
        >= _MIN_CAPITALISED_SHARE * cased_words.informative_counts + 1
    )
    place_indices = np.unique(text_place_indices, return_inverse=True)[1]
    informative_offsets = np.append(0, np.cumsum(cased_words.is_informative))
    informative_stream = WordStream(
        stream.words, stream.ids[cased_words.is_informative], informative_offsets[stream.bounds]
    )
    place_counts = informative_stream.count_by_group(
        place_indices, place_indices.max(initial=0) + 1
    )
    is_in_top_place = (
        place_indices.repeat(np.diff(stream.bounds))
        == compute_column_argmax(place_counts)[stream.ids]
    )
    top_place_counts = cased_words.sum_by_word(is_in_top_place)
    is_capitalised |= (
        cased_words.sum_by_word(is_in_top_place & cased_words.is_capital)
        >= _MIN_CAPITALISED_SHARE * top_place_counts
    ) & (top_place_counts >= 20)
    top_word_ids = np.argsort(-stream.count_words(), kind="stable")[:_TOP_WORD_COUNT]
    pronouns = stream.words.take(top_word_ids[is_capitalised[top_word_ids]])
    stems = pc.replace_substring_regex(stream.words, "'.*", "")
    return np.asarray(is_capitalised & ~np.asarray(pc.is_in(stems, pronouns)))


def detect_common_nouns(cased_words: CasedWords) -> np.ndarray:
    """Return a mask of possible common nouns, for languages that capitalise nouns.

    Articles and adjectives are detected as lower-case words that usually precede a capitalised
    word. Common nouns often follow them, and names rarely do. A noun with a nearly constant
    position in its texts belongs to an elicited sentence, so it provides no evidence and is
    included.
    """
    stream, use_counts = cased_words.stream, cased_words.informative_counts
    previous_ids = np.roll(stream.ids, 1)
    is_attribute = cased_words.sum_by_word(
        cased_words.is_capital, previous_ids
    ) >= 0.5 * cased_words.sum_by_word(cased_words.is_informative, previous_ids)
    is_attribute &= cased_words.capitalised_counts < 0.5 * use_counts
    position = np.arange(len(previous_ids), dtype=float) - stream.bounds[:-1].repeat(
        np.diff(stream.bounds)
    )
    mean_position, mean_squared_position = (
        cased_words.sum_by_word(position**power) / np.maximum(use_counts, 1) for power in (1, 2)
    )
    return np.asarray(
        (cased_words.sum_by_word(is_attribute[previous_ids]) + 1 > 0.15 * use_counts)
        | (mean_squared_position - mean_position**2 < 9)
    )


def detect_local_names(
    stream: WordStream, text_place_indices: np.ndarray, points: np.ndarray, gazetteer: pd.DataFrame
) -> np.ndarray:
    """Return a mask of gazetteer names whose use is concentrated near the named place.

    `text_place_indices` is -1 for a text without a place. `gazetteer` has the columns word, x, y
    and z. A name that is also an evenly distributed word, such as Essen, is excluded.
    """
    counts = stream.count_by_group(text_place_indices % (len(points) + 1), len(points) + 1)[:-1]
    sizes, counts_by_word = counts.sum(axis=1), counts.tocsc()
    word_ids = (
        pc.index_in(pa.array(gazetteer.word, pa.string()), stream.words).fill_null(-1).to_numpy()
    )
    is_name = np.zeros(len(stream.words), bool)
    for word_id, point in zip(
        word_ids[word_ids >= 0], gazetteer[["x", "y", "z"]].to_numpy()[word_ids >= 0], strict=True
    ):
        order = np.argsort(np.linalg.norm(points - point, axis=1))
        cumulative_counts = np.cumsum(counts_by_word[:, [word_id]].toarray()[order, 0])
        cumulative_shares = np.maximum(np.cumsum(sizes[order]), 1) / max(sizes.sum(), 1)
        # Test the nearest place, then the nearest places that hold 5% of the text.
        for cutoff in (0, np.searchsorted(cumulative_shares, 0.05)):
            expected = cumulative_shares[cutoff] * cumulative_counts[-1]
            odds = (
                (cumulative_counts[cutoff] - 1)
                * (1 - cumulative_shares[cutoff])
                / (cumulative_counts[-1] - cumulative_counts[cutoff] + 1)
                / cumulative_shares[cutoff]
            )
            is_name[word_id] |= odds >= 4 and cumulative_counts[cutoff] >= expected + 2
    return is_name


def detect_name_derivatives(stream: WordStream, is_name: np.ndarray) -> np.ndarray:
    """Return a mask of the words that are a name plus a suffix, such as peronismo or chileno.

    Such a word shares a prefix with a frequent name and co-occurs with it more often than chance.
    """
    totals = stream.count_words()
    ids = np.flatnonzero(totals >= 5)
    keys = dict(zip(ids.tolist(), map(fold_name, stream.words.take(ids).to_pylist()), strict=True))
    stems: dict[str, int] = {}
    for word in sorted(ids[is_name[ids]], key=totals.__getitem__):
        key = keys[word]
        min_length = min(len(key) - (key[-1:] in "aeiou"), max(5, len(key) - 3))
        stems |= {key[:length]: word for length in range(min_length, len(key) + 1)}
    pairs = [
        (word, stems[key[:length]])
        for word, key in keys.items()
        for length in range(max(_MIN_STEM_LENGTH, len(key) - _MAX_SUFFIX_LENGTH), len(key))
        if not is_name[word] and key[:length] in stems
    ]
    word_ids, name_ids = np.array(pairs, int).reshape(-1, 2).T
    text_count = len(stream.bounds) - 1
    occurrence_matrix = sparse.csc_array(
        stream.count_by_group(np.arange(text_count), text_count) > 0
    )
    lengths = np.diff(stream.bounds).astype(float)
    cooccurrence_counts = (
        occurrence_matrix[:, word_ids].multiply(occurrence_matrix[:, name_ids]).sum(axis=0)
    )
    texts_with_word = occurrence_matrix[:, word_ids].sum(axis=0)
    # The probability that a word occurs in a text is proportional to the text's length.
    expected = texts_with_word * (lengths @ occurrence_matrix[:, name_ids]) / max(lengths.sum(), 1)
    is_associated = cooccurrence_counts >= np.maximum(3 * expected + 2, 0.2 * texts_with_word)
    return np.isin(
        np.arange(len(totals)), word_ids[is_associated & (4 * totals[name_ids] >= totals[word_ids])]
    )
