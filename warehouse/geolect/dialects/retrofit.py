"""Retrofitting: smoothing each place vector towards the others in its region."""

import numpy as np
import pandas as pd
import pyarrow as pa

from geolect.dialects.inputs import PLACE_VECTORS, Embedding
from geolect.runtime.tables import build_table

RETROFIT_ITERATIONS = 10


def retrofit_vectors(vectors: np.ndarray, regions: pd.Series, *, alpha: float) -> np.ndarray:
    """Iterate `alpha * original + (1 - alpha) * mean of the region's other current vectors`.

    The vector of a place with no region, or with no other place in its region, is unchanged.
    """
    region_indices = pd.factorize(regions)[0] + 1
    peer_counts = ((np.bincount(region_indices) - 1)[region_indices] * (region_indices > 0))[
        :, None
    ]
    current_vectors = vectors
    for _ in range(RETROFIT_ITERATIONS):
        sums = np.zeros((region_indices.max() + 1, vectors.shape[1]))
        np.add.at(sums, region_indices, current_vectors)
        peer_means = (sums[region_indices] - current_vectors) / np.maximum(peer_counts, 1)
        current_vectors = np.where(
            peer_counts > 0, alpha * vectors + (1 - alpha) * peer_means, vectors
        )
    return current_vectors


def retrofit_embedding(embedding: Embedding, places: pd.DataFrame, *, alpha: float) -> Embedding:
    """Return `embedding` retrofitted to the region_code of `places`."""
    vectors = retrofit_vectors(embedding.vectors, places.region_code, alpha=alpha)
    return Embedding(embedding.method, True, vectors)


def build_retrofitted_table(
    embeddings: list[Embedding], places: pd.DataFrame, *, alpha: float
) -> pa.Table:
    """Return `PLACE_VECTORS` rows with the retrofitted vectors of each embedding."""
    results = (retrofit_embedding(embedding, places, alpha=alpha) for embedding in embeddings)
    return build_table(PLACE_VECTORS, (result.build_block(places.place_id) for result in results))
