"""Principal axes of the Gram matrix of the places."""

import numpy as np
from scipy.sparse.linalg import eigsh

MAX_BASIS_PLACES = 2_500  # used to fit the axes; all places are projected


def compute_leading_axes(gram: np.ndarray, dimensions: int) -> np.ndarray:
    """Return the leading eigenvectors of `gram`, each divided by sqrt(eigenvalue).

    An axis whose eigenvalue is not positive is zero. `gram @ axes` gives the place vectors.
    """
    place_count = len(gram)
    axis_count = min(dimensions, place_count - 1)
    if place_count > 20 * axis_count and gram.any():
        initial_vector = np.random.default_rng(0).normal(size=place_count).astype(gram.dtype)
        eigenvalues, eigenvectors = eigsh(gram, axis_count, which="LA", v0=initial_vector, tol=1e-5)
    else:
        eigenvalues, eigenvectors = np.linalg.eigh(gram)
    eigenvalues, eigenvectors = (
        eigenvalues[::-1][:axis_count],
        eigenvectors[:, ::-1][:, :axis_count],
    )
    signs = np.sign(eigenvectors[np.abs(eigenvectors).argmax(axis=0), np.arange(axis_count)])
    is_positive = eigenvalues > 1e-4 * max(eigenvalues[0], 1e-6)
    return np.asarray(
        eigenvectors * signs * is_positive / np.sqrt(np.where(is_positive, eigenvalues, 1)),
        np.float32,
    )


def compute_axis_scales(vectors: np.ndarray) -> np.ndarray:
    """Return a scale factor per axis that slightly upweights low-variance axes.

    Without it, the first axis dominates the others.
    """
    standard_deviations = vectors.std(axis=0)
    return np.asarray(
        (
            standard_deviations.max() / np.where(standard_deviations > 0, standard_deviations, 1)
            + (standard_deviations == 0)
        )
        ** 0.25
    )


def compute_principal_vectors(features: np.ndarray, dimensions: int) -> np.ndarray:
    """Embed `features` of shape (places, features) on their principal axes.

    The diagonal of the Gram matrix is zeroed, which excludes variance that no two places share.
    """
    features = features - features.mean(axis=0)
    step = -(-len(features) // MAX_BASIS_PLACES)
    basis = features[::step]
    gram = basis @ basis.T
    diagonal = gram.diagonal().copy()
    np.fill_diagonal(gram, 0)
    axes = compute_leading_axes(gram, dimensions)
    vectors = features @ (basis.T @ axes)
    vectors[::step] -= diagonal[:, None] * axes
    return np.asarray(vectors * compute_axis_scales(vectors), np.float32)
