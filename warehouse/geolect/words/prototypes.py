"""The paper's nearest-neighbour analyses of an embedding."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.preprocessing import normalize

from geolect.dialects.clusters import LabelsByK
from geolect.dialects.inputs import Embedding
from geolect.runtime.tables import VECTOR_TYPE, build_table, convert_to_matrix, pack_tables
from geolect.stats.kmeans import compute_centroids
from geolect.stats.vectors import find_nearest_rows, normalise_vectors

NEIGHBOUR_COUNT = 10

_RANK_FIELDS = {"method": pa.string(), "rank": pa.int32(), "similarity": pa.float32()}
PLACE_WORDS = pa.schema(
    {
        **_RANK_FIELDS,
        "place_id": pa.int32(),
        "word": pa.string(),
        "x": pa.float32(),
        "y": pa.float32(),
    }
)
CLUSTER_WORDS = pa.schema(
    {**_RANK_FIELDS, "k": pa.int32(), "cluster": pa.int32(), "word": pa.string()}
)
NEAR_PLACES = pa.schema({**_RANK_FIELDS, "place_id": pa.int32(), "other_place_id": pa.int32()})


def project_to_plane(place_vectors: np.ndarray, word_vectors: np.ndarray) -> np.ndarray:
    """Project `word_vectors` of shape (places, words, d) onto one plane per place.

    The axes are the first two principal components of the normalised vectors of the place and its
    words. The place is at the origin.
    """
    group = normalise_vectors(np.concatenate([place_vectors[:, None], word_vectors], axis=1))
    group -= group.mean(axis=1, keepdims=True)
    eigenvalues, axes = np.linalg.eigh((group @ group.transpose(0, 2, 1)).astype(float))
    coordinates = axes[:, :, :-3:-1] * np.sqrt(eigenvalues[:, None, :-3:-1].clip(0))
    return np.asarray(coordinates[:, 1:] - coordinates[:, :1], np.float32)


def _build_rank_columns(method: str, similarity: np.ndarray) -> dict:
    ranks = np.tile(np.arange(1, similarity.shape[1] + 1), len(similarity))
    return {"method": method, "rank": ranks, "similarity": similarity.ravel()}


def build_prototype_tables(
    embeddings: list[Embedding], word_vectors: pa.Table, place_ids: pd.Series, regions: LabelsByK
) -> pa.Table:
    """Return the packed tables `place_words`, `cluster_words` and `near_places`.

    `cluster_words` describes the recommended regions.
    """
    place_words, cluster_words, near_places = [], [], []
    for method, vectors, words, word_matrix in _iter_embeddings_with_words(
        embeddings, word_vectors
    ):
        directions = normalize(vectors)
        neighbour_indices, similarity = find_nearest_rows(directions, NEIGHBOUR_COUNT)
        id_columns = {
            "place_id": place_ids.repeat(neighbour_indices.shape[1]),
            "other_place_id": place_ids.iloc[neighbour_indices.ravel()],
        }
        near_places.append(_build_rank_columns(method, similarity) | id_columns)
        if not len(words):
            continue
        word_directions = normalize(word_matrix)
        word_indices, similarity = find_nearest_rows(directions, NEIGHBOUR_COUNT, word_directions)
        x, y = project_to_plane(vectors, word_matrix[word_indices]).reshape(-1, 2).T
        columns = {
            "place_id": place_ids.repeat(word_indices.shape[1]),
            "word": words.take(word_indices.ravel()),
        }
        place_words.append(_build_rank_columns(method, similarity) | columns | {"x": x, "y": y})
        for k, labels in regions.items():
            word_indices, similarity = find_nearest_rows(
                normalize(compute_centroids(vectors, labels)), NEIGHBOUR_COUNT, word_directions
            )
            clusters = np.repeat(np.arange(1, len(word_indices) + 1), word_indices.shape[1])
            columns = {"k": k, "cluster": clusters, "word": words.take(word_indices.ravel())}
            cluster_words.append(_build_rank_columns(method, similarity) | columns)
    return pack_tables(
        place_words=build_table(PLACE_WORDS, place_words),
        cluster_words=build_table(CLUSTER_WORDS, cluster_words),
        near_places=build_table(NEAR_PLACES, near_places),
    )


def _iter_embeddings_with_words(
    embeddings: list[Embedding], word_vectors: pa.Table
) -> Iterator[tuple[str, np.ndarray, pa.Array, np.ndarray]]:
    for embedding in embeddings:
        method_rows = word_vectors.filter(np.array(word_vectors["method"]) == embedding.method)
        word_matrix = (
            convert_to_matrix(method_rows["vector"].cast(VECTOR_TYPE))
            if len(method_rows)
            else embedding.vectors[:0]
        )
        yield embedding.method, embedding.vectors, method_rows["word"], word_matrix
