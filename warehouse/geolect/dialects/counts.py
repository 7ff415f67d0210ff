"""The `counts` embedding: a factorisation of place-by-feature counts.

The features are words and their character 2- to 4-grams. For a place with n feature tokens, of
which c are feature f, the residual is sqrt(c / n) - E[sqrt(C / n)], where C ~ Poisson(n * p_f) and
p_f is the baseline share of the feature.

The square root stabilises the variance. The expectation removes the bias towards zero in small
places, which would make them appear similar. Place vectors are the leading eigenvectors of the
residuals' Gram matrix with a zeroed diagonal. The diagonal contains each place's sampling noise,
which would otherwise give small places their own dimensions.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pyarrow as pa
from scipy import sparse, stats

from geolect.dialects.axes import MAX_BASIS_PLACES, compute_axis_scales, compute_leading_axes
from geolect.dialects.halves import HalfEmbedding, build_half_table
from geolect.dialects.inputs import PLACE_VECTORS, WORD_VECTORS, build_word_block
from geolect.runtime.jit import compile_kernel
from geolect.runtime.parallel import map_parallel
from geolect.runtime.tables import build_table, pack_tables
from geolect.text.ngrams import count_ngrams
from geolect.text.terms import drop_empty_columns

_MAX_FEATURES = 20_000  # per feature type, ranked by the number of places
_MIN_PLACE_COUNT = 3
_WORD_SHARE = 1 / 3  # of the total variance; n-grams get the remainder
_DENSE_SHARE = 0.12  # above this share of places, dense multiplication is faster
_BLOCK_CELLS = 4_000_000


def build_ngram_matrix(words: pa.Array) -> sparse.csr_array:
    """Return character n-gram counts of shape (words, n-grams), without empty columns."""
    return drop_empty_columns(count_ngrams(words, min_length=2, max_length=4, hash_bits=30))[1]


@cache
def _tabulate_sqrt_bias() -> tuple[np.ndarray, np.ndarray]:
    """Return a grid of log rates, and E[sqrt(C)] / sqrt(rate) for C ~ Poisson(rate)."""
    rates, counts = np.logspace(-8, 2.5, 500), np.arange(600)
    expected = stats.poisson.pmf(counts, rates[:, None]) @ np.sqrt(counts)
    return np.log(rates), expected / np.sqrt(rates)


class _Residuals:
    """The residuals of one feature type, stored as `sqrt_shares - size_indicators @ expected`.

    The dense matrix is never materialised. `sqrt_shares` is sparse. `size_indicators` is a one-hot
    encoding of each place's size bin, plus a final column of ones.
    """

    def __init__(self, counts: sparse.csr_array) -> None:
        totals = np.maximum(counts.sum(axis=1, dtype=float), 1)
        place_frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
        top_features = np.argsort(-place_frequencies, kind="stable")[:_MAX_FEATURES]
        self.features = top_features[place_frequencies[top_features] >= _MIN_PLACE_COUNT]
        self.dense_feature_count = int(
            (place_frequencies[self.features] > _DENSE_SHARE * len(totals)).sum()
        )
        shares = counts[:, self.features].astype(np.float32, copy=False)
        shares.data *= (1 / totals).astype(np.float32).repeat(np.diff(shares.indptr))
        baseline_shares = (np.sqrt(totals) / np.sqrt(totals).sum()) @ shares
        log_sizes, size_bin_indices = np.unique(np.log(totals).round(1), return_inverse=True)
        sqrt_bias = np.interp(log_sizes[:, None] + np.log(baseline_shares), *_tabulate_sqrt_bias())
        size_indicators = (
            np.eye(len(log_sizes))[size_bin_indices] * (np.diff(counts.indptr) > 0)[:, None]
        )
        expected = sqrt_bias * np.sqrt(baseline_shares)
        # SciPy's sparse `sqrt` would first sort the indices of each row.
        self.sqrt_shares = sparse.csr_array(
            (np.sqrt(shares.data), shares.indices, shares.indptr), shares.shape
        )
        means = (
            np.ones(len(size_indicators)) @ self.sqrt_shares
            - size_indicators.sum(axis=0) @ expected
        ) / len(size_indicators)
        self.size_indicators = np.column_stack(
            [size_indicators, np.ones(len(size_indicators))]
        ).astype(np.float32)
        self.expected = np.vstack([expected, means]).astype(np.float32)

    def compute_gram(self, rows: np.ndarray) -> np.ndarray:
        """Return the Gram matrix of the residuals of the places at `rows`."""
        sqrt_shares, size_indicators = self.sqrt_shares[rows].tocsc(), self.size_indicators[rows]
        sparse_block, expected = (
            sqrt_shares[:, self.dense_feature_count :],
            self.expected[:, self.dense_feature_count :],
        )
        half_gram = (
            size_indicators @ (expected @ expected.T) / 2 - sparse_block @ expected.T
        ) @ size_indicators.T
        _add_lower_products(
            *_get_sparse_arrays(sparse_block.tocsr()), *_get_sparse_arrays(sparse_block), half_gram
        )
        gram = half_gram + half_gram.T
        step = _BLOCK_CELLS // len(rows)
        for start in range(0, self.dense_feature_count, step):
            columns = slice(start, min(start + step, self.dense_feature_count))
            block = sqrt_shares[:, columns].toarray() - size_indicators @ self.expected[:, columns]
            gram += block @ block.T
        return np.asarray(gram)

    def compute_loadings(self, rows: np.ndarray, axes: np.ndarray) -> np.ndarray:
        """Return the feature vectors, given `axes` over the places at `rows`."""
        return np.asarray(
            self.sqrt_shares[rows].T @ axes
            - self.expected.T @ (self.size_indicators[rows].T @ axes)
        )

    def project_places(self, loadings: np.ndarray) -> np.ndarray:
        """Return the product of all places' residuals and `loadings`."""
        return np.asarray(
            self.sqrt_shares @ loadings - self.size_indicators @ (self.expected @ loadings)
        )


def _get_sparse_arrays(matrix: sparse.csr_array | sparse.csc_array) -> tuple[np.ndarray, ...]:
    return matrix.indptr.astype(np.uint64), matrix.indices.astype(np.uint32), matrix.data


@compile_kernel
def _add_lower_products(
    row_bounds: np.ndarray,
    columns: np.ndarray,
    row_values: np.ndarray,
    column_bounds: np.ndarray,
    rows: np.ndarray,
    column_values: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add the strict lower triangle and half the diagonal of the Gram matrix to `out`.

    The input matrix is passed in both CSR and CSC form.
    """
    column_cursors = column_bounds.copy()
    for row in range(len(out)):
        output_row = out[row]
        for row_entry in range(row_bounds[row], row_bounds[row + 1]):
            column, value = columns[row_entry], row_values[row_entry]
            for column_entry in range(column_bounds[column], column_cursors[column]):
                output_row[rows[column_entry]] += value * column_values[column_entry]
            output_row[row] += value * value / 2
            column_cursors[column] += 1


@dataclass(frozen=True)
class CountEmbedding:
    """Place vectors, and word vectors for `word_ids`.

    The dot product of a place vector and a word vector is the smoothed residual of the word in that
    place.
    """

    place_vectors: np.ndarray
    word_ids: np.ndarray
    word_vectors: np.ndarray


def embed_counts(
    counts: sparse.csr_array, ngram_matrix: sparse.csr_array | None, *, dimensions: int
) -> CountEmbedding:
    """Embed `counts` of shape (places, words). Coordinates are not used.

    If `ngram_matrix` is None, as for constructions, there are no n-gram features.
    """
    residual_sets = [
        _Residuals(counts),
        *([] if ngram_matrix is None else [_Residuals(counts @ ngram_matrix)]),
    ]
    basis = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[:MAX_BASIS_PLACES])
    gram = np.zeros((len(basis), len(basis)), np.float32)
    weights = []
    for residuals, share in zip(residual_sets, (_WORD_SHARE, 1 - _WORD_SHARE), strict=False):
        contribution = residuals.compute_gram(basis)
        weights.append(share * len(basis) / max(float(np.trace(contribution)), 1e-12))
        gram += weights[-1] * contribution
    diagonal = gram.diagonal().copy()
    np.fill_diagonal(gram, 0)
    axes = compute_leading_axes(gram, dimensions)

    place_vectors = np.zeros((counts.shape[0], axes.shape[1]), np.float32)
    place_vectors[basis] = -diagonal[:, None] * axes
    loadings = [residuals.compute_loadings(basis, axes) for residuals in residual_sets]
    for residuals, weight, contribution in zip(residual_sets, weights, loadings, strict=True):
        place_vectors += weight * residuals.project_places(contribution)
    scales = compute_axis_scales(place_vectors)
    return CountEmbedding(place_vectors * scales, residual_sets[0].features, loadings[0] / scales)


def build_count_embedding_tables(
    counts: Mapping[str, sparse.csr_array],
    halves: list[sparse.csr_array],
    place_ids: np.ndarray,
    words: pa.Array,
    *,
    dimensions: int,
) -> pa.Table:
    """Embed each matrix in `counts`, and return the packed tables `places`, `words`, `halves`."""
    embed = partial(embed_counts, ngram_matrix=build_ngram_matrix(words), dimensions=dimensions)
    embeddings = map_parallel(
        embed, [*counts.values(), *halves] if len(place_ids) else [], "Embedding"
    )
    place_blocks, word_blocks = [], []
    for method, embedding in zip(counts, embeddings, strict=False):
        key = {"method": method, "is_retrofitted": False}
        place_blocks.append({**key, "place_id": place_ids, "vector": embedding.place_vectors})
        if method != "shuffled":
            word_blocks.append(
                build_word_block(method, words.take(embedding.word_ids), embedding.word_vectors)
            )
    half_embeddings = [
        HalfEmbedding(embedding.place_vectors, half.sum(axis=1) > 0)
        for half, embedding in zip(halves, embeddings[len(counts) :], strict=False)
    ]
    return pack_tables(
        places=build_table(PLACE_VECTORS, place_blocks),
        words=build_table(WORD_VECTORS, word_blocks),
        halves=build_half_table("counts", place_ids, half_embeddings),
    )
