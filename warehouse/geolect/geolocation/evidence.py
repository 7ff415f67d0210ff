"""Term vectors that predict position, fitted in time linear in the corpus size.

A position is a low-dimensional vector: the coordinates on the leading axes of a distance kernel
over the anchors. Two linear models map a text to that space. One is a ridge regression on terms and
their character n-grams. The other is naive Bayes, with each term's counts smoothed spatially.
"""

from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from geolect.geolocation.ridge import fit_ridge
from geolect.text.ngrams import count_ngrams
from geolect.text.terms import (
    TermCounts,
    compute_idf,
    compute_sublinear_tf,
    drop_empty_columns,
    lookup_indices,
    reweight_rows,
    select_columns,
)

_MAX_AXES = 128
_TERM_FEATURE_WEIGHT = 0.5  # relative to the unit norm of the term's n-gram features
_SMOOTHING_WIDTH = 0.25  # the naive Bayes kernel's width, in bandwidths
_PSEUDO_COUNT = 0.25
_MAX_TERMS = 120_000
_MAX_NGRAMS = 150_000
_TERM_BLOCK_SIZE = 10_000
_QUANTISATION_LEVELS = 2  # per sign, multiplied by sqrt(feature frequency)


@dataclass(frozen=True)
class AnchorSpace:
    """The anchors' pairwise distances, priors and positions, and the kernel bandwidth."""

    distances_km: np.ndarray
    prior: np.ndarray
    positions: np.ndarray
    bandwidth_km: float
    projection: np.ndarray  # from a point's kernel values at the anchors to its position
    offset: np.ndarray

    @classmethod
    def from_distances(cls, distances_km: np.ndarray, prior: np.ndarray) -> "AnchorSpace":
        """Build the space from the anchors' pairwise distances and shares of the documents.

        The bandwidth is 0.4 times the geometric mean of the non-zero distances between documents.
        """
        pair_weights = np.outer(prior, prior) * (distances_km > 0)
        log_km = (pair_weights * np.log(np.maximum(distances_km, 1))).sum() / max(
            pair_weights.sum(), 1e-12
        )
        bandwidth = 0.4 * float(np.exp(log_km))
        targets = np.exp(-distances_km / bandwidth) * prior**0.25
        mean = prior @ targets
        _, singular_values, axes = np.linalg.svd(np.sqrt(prior)[:, None] * (targets - mean))
        axis_count = max(
            1, min(_MAX_AXES, int((singular_values > 1e-5 * singular_values[0]).sum()))
        )
        axes = axes[:axis_count].T / np.maximum(singular_values[:axis_count], 1e-6)
        positions = ((targets - mean) @ axes).astype(np.float32)
        return cls(
            distances_km, prior, positions, bandwidth, prior[:, None] ** 0.25 * axes, mean @ axes
        )

    def project_anchors(
        self, distances_km: np.ndarray, prior: np.ndarray, cross_distances_km: np.ndarray
    ) -> "AnchorSpace":
        """Return a space with the same axes and new anchors.

        `cross_distances_km` has shape (new anchors, current anchors).
        """
        positions = np.exp(-cross_distances_km / self.bandwidth_km) @ self.projection - self.offset
        return replace(
            self, distances_km=distances_km, prior=prior, positions=positions.astype(np.float32)
        )


@dataclass(frozen=True)
class Evidence:
    """Weights and vectors of terms, and of the n-grams that represent unknown terms."""

    terms: pa.Array
    term_weights: np.ndarray  # the last entry is for unknown terms
    term_vectors: np.ndarray  # ridge, then naive Bayes
    ngrams: np.ndarray
    ngram_weights: np.ndarray
    ngram_vectors: np.ndarray
    # Vectors are quantised to int8, with a scale per model. Studies from 0.2.0 store floats.
    term_scales: np.ndarray | None = field(default=None, kw_only=True)
    ngram_scales: np.ndarray | None = field(default=None, kw_only=True)

    def encode_texts(self, texts: TermCounts) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
        """Return each text's term weights, the terms' vectors, and each term's known share.

        The known share is 1 for a vocabulary term, and otherwise the share of its n-grams that the
        model has.
        """
        term_indices = lookup_indices(self.terms, texts.terms)
        unknown_terms = np.flatnonzero(term_indices < 0)
        vectors = self.term_vectors[term_indices].astype(np.float32)
        if self.term_scales is not None:
            vectors *= self.term_scales[term_indices].repeat(vectors.shape[1] // 2, axis=1)
        vectors[unknown_terms] = 0
        all_ngram_counts = _count_term_ngrams(texts.terms.take(unknown_terms))
        known_ngram_counts = select_columns(all_ngram_counts, self.ngrams)
        used_ngrams = np.unique(known_ngram_counts.indices)
        ngram_vectors = self.ngram_vectors[used_ngrams].astype(np.float32)
        if self.ngram_scales is not None:
            ngram_vectors *= self.ngram_scales[used_ngrams, None]
        fallback_vectors = (
            reweight_rows(known_ngram_counts, self.ngram_weights)[:, used_ngrams] @ ngram_vectors
        )
        vectors[unknown_terms, : fallback_vectors.shape[1]] = fallback_vectors
        known_share = np.ones(len(term_indices))
        known_share[unknown_terms] = known_ngram_counts.sum(axis=1) / np.maximum(
            all_ngram_counts.sum(axis=1), 1
        )
        return (
            reweight_rows(compute_sublinear_tf(texts.counts), self.term_weights[term_indices]),
            vectors,
            known_share,
        )


def fit_evidence(texts: TermCounts, anchor_indices: np.ndarray, space: AnchorSpace) -> Evidence:
    """Fit both models to `texts`, whose true anchors are `anchor_indices`."""
    document_counts = np.bincount(texts.counts.indices, minlength=len(texts.terms))
    term_weights = np.sqrt(compute_idf(np.append(document_counts, 0), len(anchor_indices)))
    weighted_rows = reweight_rows(compute_sublinear_tf(texts.counts), term_weights[:-1])

    ngrams, ngram_frequencies, ngram_weights, term_ngrams = _build_ngram_features(
        texts.terms, document_counts, len(anchor_indices)
    )
    targets = space.positions[anchor_indices]
    # A term that occurs in one text needs no vector: like an unknown term, it is the sum of its
    # n-grams.
    kept_terms = _select_most_frequent(document_counts, _MAX_TERMS, min_frequency=2)
    # Sorted terms share n-grams with their neighbours, which improves cache locality.
    order = pc.sort_indices(texts.terms).to_numpy()
    weighted_rows, term_ngrams = weighted_rows[:, order], term_ngrams[order]
    targets -= targets.mean(axis=0)
    ridge_vectors, ngram_vectors = _fit_ridge_vectors(
        weighted_rows, term_ngrams, targets, np.argsort(order)[kept_terms]
    )
    bayes_vectors = (
        _fit_naive_bayes(texts.counts[:, kept_terms], anchor_indices, space)
        / term_weights[kept_terms, None]
    )
    stacked_vectors = np.stack([ridge_vectors, bayes_vectors], axis=1)
    term_vectors, term_scales = _quantise_vectors(
        stacked_vectors, document_counts[kept_terms, None]
    )
    ngram_vectors, ngram_scales = _quantise_vectors(ngram_vectors, ngram_frequencies)
    return Evidence(
        terms=texts.terms.take(kept_terms),
        term_weights=term_weights[np.append(kept_terms, -1)],
        term_vectors=term_vectors.reshape(len(kept_terms), 2 * ridge_vectors.shape[1]),
        term_scales=term_scales,
        ngrams=ngrams,
        ngram_weights=ngram_weights,
        ngram_vectors=ngram_vectors,
        ngram_scales=ngram_scales,
    )


def _quantise_vectors(
    vectors: np.ndarray, frequencies: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Quantise `vectors` to int8 along the last axis, and return them with their scales.

    A feature with a low frequency has a noisy vector, so it gets fewer levels.
    """
    levels = np.minimum(np.ceil(_QUANTISATION_LEVELS * np.sqrt(frequencies)), 127)
    scales = np.maximum(np.maximum(vectors.max(axis=-1), -vectors.min(axis=-1)), 1e-12) / levels
    scaled_vectors = vectors / scales[..., None]
    return np.rint(scaled_vectors, out=scaled_vectors).astype(np.int8), scales.astype(np.float32)


def _build_ngram_features(
    terms: pa.Array, document_counts: np.ndarray, text_count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, sparse.csr_array]:
    """Return the most frequent n-grams, their frequencies and idf, and the term-n-gram matrix."""
    ngrams, counts = drop_empty_columns(_count_term_ngrams(terms))
    frequencies = counts.sign().T @ document_counts.astype(float)
    frequent_ngrams = _select_most_frequent(frequencies, _MAX_NGRAMS, min_frequency=2)
    weights = compute_idf(np.minimum(frequencies[frequent_ngrams], text_count), text_count)
    return (
        ngrams[frequent_ngrams],
        frequencies[frequent_ngrams],
        weights,
        reweight_rows(counts[:, frequent_ngrams], weights),
    )


def _select_most_frequent(
    frequencies: np.ndarray, max_count: int, *, min_frequency: int
) -> np.ndarray:
    top_indices = np.argsort(-frequencies, kind="stable")[:max_count]
    return np.sort(top_indices[frequencies[top_indices] >= min_frequency])


def _count_term_ngrams(terms: pa.Array) -> sparse.csr_array:
    return count_ngrams(terms, min_length=2, max_length=5, hash_bits=30)


def _fit_ridge_vectors(
    texts: sparse.csr_array, term_ngrams: sparse.csr_array, targets: np.ndarray, terms: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the ridge vectors of `terms` and of all n-grams.

    The design matrix `texts @ features` is never materialised: multiplying by its two factors is
    about twenty times cheaper. A term that occurs in only one text has no identity feature.
    """
    repeated_terms = np.flatnonzero(np.bincount(texts.indices, minlength=texts.shape[1]) > 1)
    identity_features = sparse.eye_array(texts.shape[1], dtype=np.float32, format="csr")[
        :, repeated_terms
    ]
    features = sparse.hstack([term_ngrams, identity_features * _TERM_FEATURE_WEIGHT], format="csr")
    weights = fit_ridge(texts, features, targets)
    return features[terms] @ weights, weights[: term_ngrams.shape[1]]


def _fit_naive_bayes(
    counts: sparse.csr_array, anchor_indices: np.ndarray, space: AnchorSpace
) -> np.ndarray:
    """Project each term's log ratio of smoothed to expected counts onto the axes of `space`."""
    membership = sparse.eye_array(len(space.prior), dtype=np.float32, format="csr")[anchor_indices]
    frequencies = sparse.csr_array(counts.sign().T @ membership)
    kernel = np.exp(-space.distances_km / (_SMOOTHING_WIDTH * space.bandwidth_km)).astype(
        np.float32
    )
    totals = frequencies.sum(axis=1)
    expected_share = frequencies.sum(axis=0) @ kernel / max(totals.sum(), 1)
    projection = (space.prior[:, None] * space.positions).astype(np.float32)
    vectors = np.zeros((len(totals), projection.shape[1]), np.float32)
    repeated_terms = np.flatnonzero(totals >= 2)
    for start in range(0, len(repeated_terms), _TERM_BLOCK_SIZE):
        rows = repeated_terms[start : start + _TERM_BLOCK_SIZE]
        ratio = (frequencies[rows] @ kernel + _PSEUDO_COUNT) / (
            np.outer(totals[rows], expected_share) + _PSEUDO_COUNT
        )
        vectors[rows] = np.log(ratio) @ projection
    return vectors
