"""Texts as one array of word ids, for algorithms that need each word's context."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse


@dataclass(frozen=True)
class WordStream:
    """Dictionary-encoded texts. Text i is `words[ids[bounds[i]:bounds[i + 1]]]`."""

    words: pa.Array
    ids: np.ndarray
    bounds: np.ndarray

    @classmethod
    def from_forms(cls, forms: pa.Array, bounds: np.ndarray) -> "WordStream":
        """Build a stream from the `forms` of all tokens and the `bounds` between texts."""
        dictionary_array = forms.dictionary_encode()
        return cls(
            dictionary_array.dictionary,
            dictionary_array.indices.to_numpy(),
            np.asarray(bounds, np.int64),
        )

    @classmethod
    def from_texts(cls, joined_words: pa.ChunkedArray) -> "WordStream":
        """Build a stream from non-empty texts in the format of `documents.words`."""
        word_lists = pc.split_pattern(joined_words, " ").combine_chunks()
        return cls.from_forms(word_lists.flatten(), word_lists.offsets.to_numpy())

    def count_words(self) -> np.ndarray:
        """Return the total count of each word."""
        return np.bincount(self.ids, minlength=len(self.words))

    def count_by_group(self, groups: np.ndarray, group_count: int) -> sparse.csr_array:
        """Return word counts of shape (`group_count`, words). `groups` has each text's group."""
        ones, text_indices = (
            np.ones(len(self.ids), np.float32),
            np.arange(len(groups), dtype=np.int32),
        )
        text_counts = sparse.csr_array(
            (ones, self.ids, self.bounds.astype(np.int32)), (len(text_indices), len(self.words))
        )
        membership = sparse.csr_array(
            (np.ones(len(text_indices), np.float32), (groups.astype(np.int32), text_indices)),
            (group_count, len(text_indices)),
        )
        # The product sums repeated words. The round trip through CSC sorts the indices in linear
        # time.
        return (membership @ text_counts).tocsc().tocsr()

    def split_passages(self, max_length: int) -> "WordStream":
        """Split each text evenly into passages of at most `max_length` words."""
        sizes = np.diff(self.bounds)
        passage_counts = -(-sizes // max_length)
        text_indices = np.arange(len(sizes)).repeat(passage_counts)
        passage_indices = (
            np.arange(len(text_indices))
            - (np.cumsum(passage_counts) - passage_counts)[text_indices]
        )
        starts = (
            self.bounds[text_indices]
            + passage_indices * sizes[text_indices] // passage_counts[text_indices]
        )
        return WordStream(self.words, self.ids, np.append(starts, len(self.ids)))

    def join_words(self) -> pa.Array:
        """Return each text's words joined by spaces; the inverse of `from_texts`."""
        return pc.binary_join(pa.ListArray.from_arrays(self.bounds, self.words.take(self.ids)), " ")
