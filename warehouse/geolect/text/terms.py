"""Sparse document-term matrices and operations on them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from geolect.text.alphabet import DEFAULT_ALPHABET, Alphabet
from geolect.text.scanning import LINK, WORD
from geolect.text.tokens import tokenise


@dataclass(frozen=True)
class TermCounts:
    """Counts of shape (texts, terms). The terms are the forms of all tokens except links."""

    counts: sparse.csr_array
    terms: pa.Array
    is_word: np.ndarray

    def select_rows(self, rows: np.ndarray) -> "TermCounts":
        """Return the counts of the texts at `rows`, without the terms that they lack."""
        used_columns, counts = drop_empty_columns(self.counts[rows])
        return TermCounts(counts, self.terms.take(used_columns), self.is_word[used_columns])


def count_terms(
    texts: pa.Array | pa.ChunkedArray, alphabet: Alphabet = DEFAULT_ALPHABET
) -> TermCounts:
    """Count the terms of normalised texts."""
    tokens = tokenise(texts, alphabet)
    tokens = tokens.filter_tokens(tokens.token_types != LINK)
    dictionary_array = tokens.compute_forms().dictionary_encode()
    ids = dictionary_array.indices.to_numpy().copy()
    is_word = np.zeros(len(dictionary_array.dictionary), bool)
    is_word[ids] = tokens.token_types == WORD
    ones = np.ones(len(ids), np.float32)
    counts = sparse.csr_array(
        (ones, ids, tokens.bounds.astype(np.int32)), shape=(len(texts), len(is_word))
    )
    counts.sum_duplicates()
    return TermCounts(counts, dictionary_array.dictionary, is_word)


def lookup_indices(vocabulary: pa.Array, terms: pa.Array) -> np.ndarray:
    """Return the index of each of `terms` in `vocabulary`, or -1."""
    return np.asarray(pc.index_in(terms, vocabulary).fill_null(-1))


def compute_idf(document_counts: np.ndarray, document_count: int) -> np.ndarray:
    """Compute the smoothed inverse document frequency, 1 + ln((1 + n) / (1 + df))."""
    return np.asarray(1 + np.log((1 + document_count) / (1 + document_counts)), np.float32)


def compute_sublinear_tf(counts: sparse.csr_array) -> sparse.csr_array:
    """Replace each non-zero count with 1 + ln(count)."""
    return sparse.csr_array((1 + np.log(counts.data), counts.indices, counts.indptr), counts.shape)


def select_columns(counts: sparse.csr_array, columns: np.ndarray) -> sparse.csr_array:
    """Return `counts[:, columns]` for a matrix that is too wide for SciPy's indexing."""
    column_indices = pd.Index(columns.astype(counts.indices.dtype)).get_indexer(counts.indices)
    selected_entries = np.flatnonzero(column_indices >= 0)
    bounds = np.searchsorted(selected_entries, counts.indptr)
    csr_arrays = (
        counts.data[selected_entries],
        column_indices[selected_entries].astype(np.int32),
        bounds.astype(np.int32),
    )
    return sparse.csr_array(csr_arrays, (counts.shape[0], len(columns)))


def drop_empty_columns(counts: sparse.csr_array) -> tuple[np.ndarray, sparse.csr_array]:
    """Return the sorted indices of the non-empty columns, and the matrix of those columns.

    The cost does not depend on the width of `counts`.
    """
    column_indices, used_columns = pd.factorize(counts.indices, sort=True)
    csr_arrays = counts.data, column_indices.astype(np.int32), counts.indptr.astype(np.int32)
    return used_columns, sparse.csr_array(csr_arrays, (counts.shape[0], len(used_columns)))


def compute_column_argmax(counts: sparse.sparray) -> np.ndarray:
    """Return the first row with each column's maximum, like SciPy's `argmax` but vectorised."""
    entries, row_count = sparse.coo_array(counts), counts.shape[0]
    max_keys = np.full(counts.shape[1], row_count)
    np.maximum.at(
        max_keys,
        entries.col,
        entries.data.astype(np.int64) * (row_count + 1) + row_count - entries.row,
    )
    return row_count - max_keys % (row_count + 1)


def square_entries(rows: sparse.csr_array) -> sparse.csr_array:
    """Square each entry. SciPy's `power` would first sort each row's indices."""
    return sparse.csr_array((np.square(rows.data), rows.indices, rows.indptr), rows.shape)


def normalise_rows(rows: sparse.csr_array) -> sparse.csr_array:
    """Scale each row to unit L2 norm."""
    norms = np.sqrt(square_entries(rows).sum(axis=1))
    values = rows.data / np.repeat(norms, np.diff(rows.indptr))
    return sparse.csr_array((values, rows.indices, rows.indptr), rows.shape)


def reweight_rows(rows: sparse.csr_array, column_weights: np.ndarray) -> sparse.csr_array:
    """Multiply the columns of `rows` by `column_weights`, and scale each row to unit L2 norm."""
    values = rows.data * column_weights[rows.indices]
    return normalise_rows(sparse.csr_array((values, rows.indices, rows.indptr), rows.shape))
