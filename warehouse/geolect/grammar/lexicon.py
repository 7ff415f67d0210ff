"""The three views of a token: its word (LEX), syntactic class (SYN) and semantic domain (SEM).

A type is a (word, class) pair, with the id word * class count + class. A unit is a value that a
slot can require. Unit ids cover the words, then the classes, then the domains. Word 0 represents
all rare and unknown words, and no slot can require it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from geolect.grammar.domains import cluster_types
from geolect.grammar.sentences import Sentences, filter_stream
from geolect.grammar.word_classes import induce_classes
from geolect.text.terms import lookup_indices

VIEWS = ("LEX", "SYN", "SEM")
RARE_WORD = "(rare)"
_MIN_COUNT = 2
_WORDS_PER_LABEL = 3  # a one-word label of a class or domain would be mistaken for that word


@dataclass(frozen=True)
class Lexicon:
    """The words, classes and domains of one language, with their counts in the training text."""

    words: pa.Array
    word_classes: np.ndarray  # empty if a tagger assigns the classes
    class_names: pa.Array
    types: np.ndarray  # sorted
    type_counts: np.ndarray
    type_domains: np.ndarray  # -1 for none
    naming_words: int = 1

    @cached_property
    def unit_counts(self) -> np.ndarray:
        """The number of units in each view."""
        return np.array([len(self.words), len(self.class_names), self.type_domains.max() + 1])

    def get_view_indices(self, units: np.ndarray) -> np.ndarray:
        """Return the index in `VIEWS` of each unit."""
        return np.asarray(np.searchsorted(np.cumsum(self.unit_counts), units, side="right"))

    def encode_types(self, sentences: Sentences, tags: np.ndarray | None) -> np.ndarray:
        """Return the stream of types. If `tags` is None, use the induced word classes."""
        words = np.maximum(lookup_indices(self.words, sentences.forms), 0).astype(np.int64)
        classes = self.word_classes[words] if tags is None else tags
        return sentences.build_stream(words * len(self.class_names) + classes)

    def get_units(self, types: np.ndarray) -> np.ndarray:
        """Return units of shape (types, 3), with -1 for separators and for missing units."""
        words, classes = np.divmod(types, len(self.class_names))
        domains = np.append(self.type_domains, -1)[self._lookup_type_rows(types)]
        units = np.column_stack([np.where(words > 0, words, -1), classes, domains])
        view_offsets = np.cumsum(self.unit_counts) - self.unit_counts
        return np.where((units < 0) | (types < 0)[:, None], -1, units + view_offsets).astype(
            np.int32
        )

    def compute_word_bits(self, types: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return -log2 P(word), and -log2 P(word | unit) of shape (types, 3).

        The latter is infinite if the word never had that unit in the training text.
        """
        units = self.get_units(self.types)
        counts = np.broadcast_to(self.type_counts[:, None], units.shape)
        totals = np.bincount(
            units[units >= 0], counts[units >= 0], minlength=self.unit_counts.sum()
        )
        slot_bits = np.where(units >= 0, np.log2(np.maximum(totals[units], 1) / counts), np.inf)
        slot_bits = np.vstack([slot_bits, [np.inf] * 3]).astype(np.float32)[
            self._lookup_type_rows(types)
        ]
        words = types // len(self.class_names)
        slot_bits[:, 0] = np.where(words > 0, 0, np.inf)
        word_counts = np.bincount(self.types // len(self.class_names), self.type_counts)
        unigram_bits = np.log2(word_counts.sum() / word_counts).astype(np.float32)
        return np.where(types < 0, np.float32(0), unigram_bits[words]), slot_bits

    @cached_property
    def labels(self) -> np.ndarray:
        """The label of each unit: "word", CLASS or <domain:most/frequent/words>."""
        words = np.array(self.words.to_pylist(), object)
        order = np.argsort(-self.type_counts, kind="stable")
        members = words[self.types[order] // len(self.class_names)]
        names = _label_groups(members, self.type_domains[order], self.naming_words)
        domain_labels = [f"<{domain + 1}:{name}>" for domain, name in names.items() if domain >= 0]
        return np.array(
            [*(f'"{word}"' for word in words), *self.class_names.to_pylist(), *domain_labels],
            object,
        )

    def _lookup_type_rows(self, types: np.ndarray) -> np.ndarray:
        return np.asarray(pd.Index(self.types).get_indexer(types))


def _label_groups(words: np.ndarray, groups: np.ndarray, word_count: int) -> pd.Series:
    """Join the first `word_count` words of each group with slashes, sorted by group."""
    members = pd.DataFrame({"word": words, "group": groups}).groupby("group").head(word_count)
    return members.groupby("group").word.agg("/".join)


def fit_lexicon(
    sentences: Sentences,
    is_training: np.ndarray,
    tags: np.ndarray | None,
    tag_names: pa.Array | None,
    *,
    dimensions: int,
    seed: int,
) -> Lexicon:
    """Fit the views to the stream tokens in `is_training`. Induce classes if `tags` is None."""
    value_counts = pc.value_counts(sentences.forms.filter(is_training))
    sorted_counts = pa.table(value_counts.flatten(), ["word", "count"]).sort_by(
        [("count", "descending"), ("word", "ascending")]
    )
    frequent_words = sorted_counts["word"].filter(
        pc.greater_equal(sorted_counts["count"], _MIN_COUNT)
    )
    words = pa.array([RARE_WORD, *frequent_words.to_pylist()])
    ids = np.maximum(lookup_indices(words, sentences.forms), 0).astype(np.int64)

    def build_training_stream(values: np.ndarray) -> np.ndarray:
        return filter_stream(
            sentences.build_stream(values), sentences.build_stream(is_training.astype(int)) > 0
        )

    word_classes: np.ndarray = np.empty(0, np.int32)
    if tags is None or tag_names is None:
        word_classes = np.unique(
            induce_classes(build_training_stream(ids), len(words)), return_inverse=True
        )[1]
        # Moving the rare word to the end leaves the words sorted by frequency.
        members = np.roll(np.array(words.to_pylist(), object), -1)
        names = _label_groups(members, np.roll(word_classes, -1), _WORDS_PER_LABEL)
        tags = word_classes[ids]
        tag_names = pa.array(
            [f"C{class_number}:{name}" for class_number, name in enumerate(names, 1)]
        )
    class_count = len(tag_names)
    stream = build_training_stream(ids * class_count + tags)
    # Add a type for the rare word, which held-out text can have in any class.
    types, counts = np.unique(
        np.append(
            stream[stream >= 0], word_classes[:1] if len(word_classes) else np.arange(class_count)
        ),
        return_counts=True,
    )
    embedded_types, clusters = cluster_types(
        stream[(stream < 0) | (stream >= class_count)], dimensions=dimensions, seed=seed
    )
    _, domain_indices, members = np.unique(
        clusters * class_count + embedded_types % class_count,
        return_inverse=True,
        return_counts=True,
    )
    is_domain = members > 1  # a one-word domain would duplicate its LEX unit
    domains = np.full(len(types), -1, np.int32)
    domain_ids = np.where(is_domain, np.cumsum(is_domain) - 1, -1)
    domains[np.searchsorted(types, embedded_types)] = domain_ids[domain_indices]
    return Lexicon(
        words, word_classes.astype(np.int32), tag_names, types, counts, domains, _WORDS_PER_LABEL
    )
