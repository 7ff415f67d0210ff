"""Classical multidimensional scaling (MDS)."""

import numpy as np

from geolect.dialects.axes import compute_leading_axes

_MAX_BASIS_PLACES = 1_000


def select_basis_places(answer_counts: np.ndarray) -> np.ndarray:
    """Return the indices of the places on which the axes are fitted.

    Above `_MAX_BASIS_PLACES`, this is an evenly spaced sample of the half with the most answers.
    """
    if len(answer_counts) <= _MAX_BASIS_PLACES:
        return np.arange(len(answer_counts))
    min_answer_count = np.sort(answer_counts)[-max(_MAX_BASIS_PLACES, len(answer_counts) // 2)]
    candidate_indices = np.flatnonzero(answer_counts >= min_answer_count)
    return candidate_indices[
        np.linspace(0, len(candidate_indices) - 1, _MAX_BASIS_PLACES).astype(int)
    ]


def compute_classical_mds(
    squared_distances: np.ndarray, basis: np.ndarray, dimensions: int
) -> np.ndarray:
    """Embed `squared_distances` of shape (places, basis). NaN entries contribute zero."""
    is_finite = np.isfinite(squared_distances)
    squared_distances = np.nan_to_num(squared_distances)
    column_means = squared_distances[basis].sum(axis=0) / np.maximum(
        is_finite[basis].sum(axis=0), 1
    )
    products = (column_means - squared_distances) * is_finite / 2
    products -= (products.sum(axis=1) / np.maximum(is_finite.sum(axis=1), 1))[:, None] * is_finite
    gram = (products[basis] + products[basis].T) / 2
    return np.asarray(
        products @ compute_leading_axes(gram.astype(np.float32), dimensions), np.float32
    )
