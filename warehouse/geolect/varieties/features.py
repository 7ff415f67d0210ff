"""Feature extraction and tf-idf weighting for samples."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
from scipy import sparse

from geolect.grammar.matching import find_matches
from geolect.grammar.parser import Parser
from geolect.runtime.parallel import map_parallel
from geolect.text.batches import iter_text_batches
from geolect.text.terms import compute_idf, compute_sublinear_tf, normalise_rows, select_columns
from geolect.varieties.masking import find_name_positions

FEATURE_TYPES = ("association", "frequency", "words", "word_pairs")
# The feature types of each feature set, with their weights.
FEATURE_SETS = {
    "association": {"association": 1.0},
    "frequency": {"frequency": 1.0},
    "function_words": {"words": 1.0},
    "unigrams": {"words": 1.0},
    "combined": {"words": 1.0, "word_pairs": 0.7, "association": 0.4},
}

_FUNCTION_WORD_COUNT = 300
_MAX_FEATURES = 200_000
_COLUMN_BITS = 29  # each feature type has 2**29 columns: construction indices or hashes


def count_features(
    texts: Iterable[str],
    parser: Parser,
    language: str,
    feature_types: Sequence[str] = FEATURE_TYPES,
    *,
    names: pa.Array | None = None,
    scheduler: str | None = None,
) -> sparse.csr_array:
    """Return counts of shape (texts, 2**31), with a column range for each of `FEATURE_TYPES`.

    If `names` is specified, features that contain a name are not counted.
    """
    count_batch = partial(
        _count_batch, parser=parser, language=language, feature_types=feature_types, names=names
    )
    return sparse.vstack(
        map_parallel(count_batch, iter_text_batches(texts), "Matching", scheduler=scheduler),
        format="csr",
    )


def _count_batch(
    texts: pa.Array,
    parser: Parser,
    language: str,
    feature_types: Sequence[str],
    names: pa.Array | None,
) -> sparse.csr_array:
    views = parser.views[language]
    sentences = views.split_sentences(texts)
    text_indices = sentences.build_stream(sentences.text_indices)
    dictionary_array = sentences.forms.dictionary_encode()
    hashes = np.fromiter(
        map(
            zlib.crc32, dictionary_array.dictionary.cast(pa.binary()).to_numpy(zero_copy_only=False)
        ),
        int,
    )
    words = sentences.build_stream(
        hashes[dictionary_array.indices.to_numpy()] >> (32 - _COLUMN_BITS)
    )
    types = views.encode_types(sentences)
    if names is not None:
        name_positions = find_name_positions(sentences, names, language)
        types[name_positions] = words[name_positions] = -1
    units = views.lexicon.get_units(types)
    rows, columns = [], []
    for feature_type in feature_types:
        if feature_type == "words":
            positions = np.flatnonzero(words >= 0)
            feature_ids = words[positions]
        elif feature_type == "word_pairs":
            positions = np.flatnonzero((words[:-1] >= 0) & (words[1:] >= 0))
            feature_ids = (words[positions] * 0x2545F491 + words[positions + 1]) % 2**_COLUMN_BITS
        else:
            matches = find_matches(parser.grammars[f"{language}/{feature_type}"].patterns, units)
            positions, feature_ids = matches.starts, matches.constructions
        rows.append(text_indices[positions])
        columns.append(feature_ids + (FEATURE_TYPES.index(feature_type) << _COLUMN_BITS))
    coordinates = np.concatenate(rows), np.concatenate(columns)
    return sparse.csr_array(
        (np.ones(len(coordinates[0]), np.float32), coordinates),
        (len(texts), len(FEATURE_TYPES) << _COLUMN_BITS),
    )


@dataclass(frozen=True)
class Features:
    """The sorted columns of a feature set, with their inverse document frequencies."""

    name: str
    columns: np.ndarray
    weights: np.ndarray

    @classmethod
    def from_counts(cls, name: str, counts: sparse.csr_array) -> "Features":
        """Select the features of each type with the highest document frequency, without labels.

        Function words are also selected by document frequency, because the words with the highest
        total counts would include country names.
        """
        is_included = np.isin(FEATURE_TYPES, list(FEATURE_SETS[name]))[
            counts.indices >> _COLUMN_BITS
        ]
        columns, document_counts = np.unique(counts.indices[is_included], return_counts=True)
        max_features, selections = (
            _FUNCTION_WORD_COUNT if name == "function_words" else _MAX_FEATURES,
            [],
        )
        for feature_type in FEATURE_SETS[name]:
            eligible_indices = np.flatnonzero(
                (columns >> _COLUMN_BITS == FEATURE_TYPES.index(feature_type))
                & (document_counts >= 2)
            )
            selections.append(
                eligible_indices[
                    np.argsort(-document_counts[eligible_indices], kind="stable")[:max_features]
                ]
            )
        order = np.sort(np.concatenate(selections))
        return cls(name, columns[order], compute_idf(document_counts[order], counts.shape[0]))

    @property
    def construction_ids(self) -> np.ndarray:
        """The construction_id of each column, if the features are constructions."""
        return self.columns % 2**_COLUMN_BITS + 1

    def transform_counts(self, counts: sparse.csr_array) -> sparse.csr_array:
        """Compute sublinear tf-idf, scale each feature type to its weight, and L2-normalise rows."""
        blocks = []
        for type_index, feature_type in enumerate(FEATURE_TYPES):
            if type_weight := FEATURE_SETS[self.name].get(feature_type):
                is_of_type, start = (
                    self.columns >> _COLUMN_BITS == type_index,
                    type_index << _COLUMN_BITS,
                )
                type_counts = counts[:, start : start + 2**_COLUMN_BITS]
                rows = compute_sublinear_tf(
                    select_columns(type_counts, self.columns[is_of_type] - start)
                )
                rows.data *= self.weights[is_of_type][rows.indices]
                blocks.append(type_weight * normalise_rows(rows))
        return normalise_rows(sparse.hstack(blocks, format="csr", dtype=np.float32))
