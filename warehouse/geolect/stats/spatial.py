"""A permutation test of spatial autocorrelation."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

_PERMUTATION_COUNT = 100


def compute_spatial_autocorrelation(
    vectors: np.ndarray, graph: sparse.csr_array, *, seed: int
) -> dict[str, float]:
    """Return Moran's I of the normalised `vectors` over `graph`, and its permutation z-score."""
    directions = normalize(vectors.astype(float))
    directions -= directions.mean(axis=0)
    scale = len(vectors) / graph.sum() / max((directions**2).sum(), 1e-12)
    rng = np.random.default_rng(seed)
    samples = [directions, *(rng.permutation(directions) for _ in range(_PERMUTATION_COUNT))]
    observed, *null_values = (scale * np.vdot(sample, graph @ sample) for sample in samples)
    return {
        "morans_i": observed,
        "z_score": (observed - np.mean(null_values)) / max(np.std(null_values), 1e-9),
    }
