"""Disjoint split halves of the data, which are re-clustered to measure stability."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyRelation
from scipy import sparse

from geolect.dialects.inputs import QUANTIZED_VECTOR, quantize_vectors
from geolect.runtime.tables import VECTOR_TYPE, build_table, convert_to_matrix
from geolect.text.counting import build_count_matrix, count_words_by_group

FOLD_COUNT = 8

HALVES = pa.schema(
    {
        "method": pa.string(),
        "half": pa.int32(),
        "place_id": pa.int32(),
        "vector": QUANTIZED_VECTOR,
        "has_data": pa.bool_(),
    }
)


class HalfEmbedding(NamedTuple):
    """Place vectors from one split half, and a mask of the places that have data in it.

    Halves 2i and 2i + 1 form one split.
    """

    vectors: np.ndarray
    has_data: np.ndarray


def build_half_table(method: str, place_ids: np.ndarray, halves: list[HalfEmbedding]) -> pa.Table:
    """Return the `halves` table of the embedding `method`."""
    key = {"method": method, "place_id": place_ids}
    blocks = (
        {
            **key,
            "half": half_index,
            "vector": quantize_vectors(half.vectors),
            "has_data": half.has_data,
        }
        for half_index, half in enumerate(halves)
    )
    return build_table(HALVES, blocks)


def read_halves(relation: DuckDBPyRelation) -> list[HalfEmbedding]:
    """Read the split halves from a relation written by `build_half_table`."""
    table = relation.order("half, place_id").to_arrow_table()
    vectors = table["vector"].cast(VECTOR_TYPE)
    return [
        HalfEmbedding(
            convert_to_matrix(vectors.take(rows)), table["has_data"].take(rows).to_numpy()
        )
        for rows in table.select(["half"]).to_pandas().groupby("half").indices.values()
    ]


def count_words_by_fold(
    documents: DuckDBPyRelation, places: pd.DataFrame, words: pa.Array
) -> sparse.csr_array:
    """Return word counts of shape (places * folds, words) from rows of place_id, fold, words."""
    count_batches = count_words_by_group(documents.select(f"place_id * {FOLD_COUNT} + fold, words"))
    group_ids = places.place_id.to_numpy()[:, None] * FOLD_COUNT + np.arange(FOLD_COUNT)
    return build_count_matrix(count_batches, group_ids.ravel(), words)


def split_into_halves(
    fold_matrix: sparse.csr_array, *, split_count: int, seed: int
) -> list[sparse.csr_array]:
    """Return a (places, words) count matrix per half, from the output of `count_words_by_fold`.

    Places that have all folds share the same split, so the answers to one question stay in one
    half. The folds of other places are split at random. A place with one speaker is in only one
    half.
    """
    rng = np.random.default_rng(seed)
    has_text = (fold_matrix.sum(axis=1) > 0).reshape(-1, FOLD_COUNT)
    fold_subsets = [
        [0, *remaining_folds]
        for remaining_folds in combinations(range(1, FOLD_COUNT), FOLD_COUNT // 2 - 1)
    ]
    place_indices = np.arange(len(has_text)).repeat(FOLD_COUNT)
    halves = []
    for fold_subset in rng.permutation(fold_subsets)[: split_count if len(has_text) else 0]:
        ranks = np.where(has_text, rng.random(has_text.shape), 1).argsort(axis=1).argsort(axis=1)
        half_indices = (ranks + rng.integers(2, size=(len(ranks), 1))) % 2
        half_indices[has_text.all(axis=1)] = np.isin(np.arange(FOLD_COUNT), fold_subset)
        for half_index in (0, 1):
            fold_mask = (half_indices.ravel() == half_index).astype(np.float32)
            halves.append(
                sparse.csr_array((fold_mask, (place_indices, np.arange(len(place_indices)))))
                @ fold_matrix
            )
    return halves
