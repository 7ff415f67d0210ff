"""Semantic domains: skip-gram vectors, clustered by x-means (Pelleg & Moore 2000)."""

from collections.abc import Sequence

import numpy as np
from gensim.models import Word2Vec
from sklearn.cluster import kmeans_plusplus
from sklearn.preprocessing import normalize

from geolect.stats.kmeans import compute_centroids, fit_kmeans

MIN_TYPE_COUNT = 5

_MIN_SPLIT_SIZE = 20
_MAX_CLUSTERS = 512


def train_skip_gram(sentences: Sequence[list[str]], *, dimensions: int, seed: int) -> Word2Vec:
    """Train gensim's skip-gram with default settings, and one worker for reproducibility."""
    return Word2Vec(
        sentences, sg=1, vector_size=dimensions, min_count=MIN_TYPE_COUNT, workers=1, seed=seed
    )


def cluster_types(
    types: np.ndarray, *, dimensions: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the frequent types and their semantic clusters.

    `types` is a stream of types, with -1 between sentences.
    """
    unique_types, inverse, counts = np.unique(types, return_inverse=True, return_counts=True)
    frequent_types = unique_types[(counts >= MIN_TYPE_COUNT) & (unique_types >= 0)]
    if len(frequent_types) < 2:
        return frequent_types, np.zeros(len(frequent_types), int)
    names = unique_types.astype(str).astype(object)[inverse]
    sentences = [list(segment[1:]) for segment in np.split(names, np.flatnonzero(types < 0))]
    vectors = train_skip_gram(sentences, dimensions=dimensions, seed=seed).wv[
        frequent_types.astype(str)
    ]
    return frequent_types, fit_x_means(normalize(vectors - vectors.mean(axis=0)), seed=seed)


def fit_x_means(vectors: np.ndarray, *, seed: int) -> np.ndarray:
    """Split clusters in two while that raises their BIC, and refit all centres after each round."""
    labels = np.zeros(len(vectors), int)
    while labels.max() < _MAX_CLUSTERS // 2:
        clusters = np.unique(labels)
        centres = np.vstack(
            [_split_cluster(vectors[labels == cluster], seed) for cluster in clusters]
        )
        if len(centres) == len(clusters):
            break
        labels = np.unique(fit_kmeans(vectors, centres, max_iterations=10), return_inverse=True)[1]
        if len(np.unique(labels)) <= len(clusters):
            break
    return labels


def _split_cluster(members: np.ndarray, seed: int) -> np.ndarray:
    """Return two centres if splitting the cluster raises its BIC, else its one centre."""
    centre = members.mean(axis=0, keepdims=True)
    if len(members) < _MIN_SPLIT_SIZE:
        return centre
    labels = fit_kmeans(
        members, kmeans_plusplus(members, 2, random_state=seed)[0], max_iterations=20
    )
    split_centres, dimensions = compute_centroids(members, labels), members.shape[1]
    unsplit_bic = _compute_bic(
        np.array([len(members)]), ((members - centre) ** 2).sum(), dimensions
    )
    split_bic = _compute_bic(
        np.bincount(labels), ((members - split_centres[labels]) ** 2).sum(), dimensions
    )
    return split_centres if split_bic > unsplit_bic else centre


def _compute_bic(sizes: np.ndarray, inertia: float, dimensions: int) -> float:
    """Compute the BIC of spherical Gaussians with a shared variance, up to a constant."""
    sample_count, cluster_count = sizes.sum(), len(sizes)
    variance = max(inertia, 1e-12) / (dimensions * (sample_count - cluster_count))
    log_likelihood = sizes @ np.log(
        np.maximum(sizes, 1) / sample_count
    ) - sample_count * dimensions / 2 * np.log(variance)
    log_likelihood -= dimensions * (sample_count - cluster_count) / 2
    return float(log_likelihood - cluster_count * (dimensions + 1) / 2 * np.log(sample_count))
