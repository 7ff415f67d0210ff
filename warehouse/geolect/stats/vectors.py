"""Normalisation of dense vectors, and their nearest neighbours by cosine."""

import numpy as np

_BLOCK_ROWS = 500


def normalise_vectors(vectors: np.ndarray) -> np.ndarray:
    """Scale `vectors` to unit length along the last axis. The array may be empty."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))


def find_nearest_rows(
    queries: np.ndarray, neighbour_count: int, items: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices and cosines of the `items` nearest to each query, nearest first.

    All rows must have unit length. Without `items`, the other queries are searched. Both results
    have shape (queries, at most `neighbour_count`).
    """
    candidates, index_blocks = queries if items is None else items, []
    neighbour_count = min(neighbour_count, len(candidates) - (items is None))
    for start in range(0, len(queries), _BLOCK_ROWS):
        distances = -(queries[start : start + _BLOCK_ROWS] @ candidates.T)
        if items is None:
            np.fill_diagonal(distances[:, start:], np.inf)
        top_indices = np.argpartition(distances, neighbour_count - 1, axis=1)[:, :neighbour_count]
        order = np.take_along_axis(distances, top_indices, 1).argsort(1)
        index_blocks.append(np.take_along_axis(top_indices, order, 1))
    indices = np.vstack(index_blocks)
    return indices, np.einsum("qd,qnd->qn", queries, candidates[indices])
