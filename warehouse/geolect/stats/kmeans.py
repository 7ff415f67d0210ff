"""k-means from given centres, and the centroids of a clustering."""

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans


def fit_kmeans(
    vectors: np.ndarray, centres: np.ndarray, *, max_iterations: int = 100
) -> np.ndarray:
    """Return cluster labels of shape (n,) for `vectors` of shape (n, d).

    `centres` holds the initial centroids, with shape (k, d). `max_iterations` counts assignment
    steps, of which scikit-learn runs one more than its `max_iter`.
    """
    model = KMeans(len(centres), init=centres, max_iter=max_iterations - 1, tol=0, copy_x=False)
    return np.asarray(model.fit_predict(vectors.astype(float)), int)


def compute_centroids(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return the mean vector of each cluster, with shape (labels.max() + 1, d)."""
    membership = sparse.csc_array((np.ones(len(labels)), labels, np.arange(len(labels) + 1)))
    sums = membership @ np.asarray(vectors, np.float32)
    return np.asarray(sums / np.maximum(np.bincount(labels), 1)[:, None], np.float32)
