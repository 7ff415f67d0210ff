"""Moran's I and Getis-Ord Gi* of words, with equal weights on each place's nearest neighbours.

Both are computed on (count + 1) / (expected count + 1), whose mean under the null hypothesis is 1
regardless of the size of the place.

The view word_hotspots repeats the formulas of that ratio and of Gi*, so that a study need not store
them for every word and place. Reading them from the view would take 30 times as long as computing
them here. A test checks that both give the same Gi*.
"""

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from geolect.geography.neighbours import find_neighbourhoods
from geolect.geography.sphere import compute_place_points
from geolect.runtime.tables import VECTOR_TYPE, build_table, pack_tables
from geolect.stats.fdr import select_within_families
from geolect.stats.rates import compute_count_z_scores

SURFACES = pa.schema(
    {
        "word": pa.string(),
        "morans_i": pa.float64(),
        "q_value": pa.float64(),
        "hot_place_count": pa.int64(),
        **dict.fromkeys(["least_hot_z", "total", "mean_ratio", "ratio_deviation"], pa.float64()),
        "counts": VECTOR_TYPE,
        "z_scores": VECTOR_TYPE,
    }
)
PLACES = pa.schema(
    {"place_id": pa.int32(), "share": pa.float64(), "neighbourhood": pa.list_(pa.int32())}
)


def build_hotspot_tables(
    word_use: pd.DataFrame, words: pd.DataFrame, places: pd.DataFrame
) -> pa.Table:
    """Return the packed tables `words` (lists over places) and `places` (one-based indices).

    `word_use` has a row per word_id and place_id. The lists are mostly zeros and compress well. The
    view word_hotspots derives each place's ratio and Gi* from them.

    The normal p-value of Gi* is far too small for rare words, so a neighbourhood must also pass a
    likelihood-ratio test on its counts, with repeated uses by one user discounted. `z_scores` is
    the minimum of the two statistics. The false discovery rate is controlled first over words, then
    over each word's places.
    """
    if words.empty:
        return pack_tables(words=SURFACES.empty_table(), places=PLACES.empty_table())
    coordinates = (
        pd.Index(places.place_id).get_indexer(word_use.place_id),
        pd.Index(words.word_id).get_indexer(word_use.word_id),
    )
    counts, squares = (
        sparse.csr_array((word_use[name].to_numpy(float), coordinates), (len(places), len(words)))
        for name in ("word_count", "squared_count")
    )
    neighbour_indices = find_neighbourhoods(compute_place_points(places))
    place_count, neighbourhood_size = neighbour_indices.shape
    neighbourhood_matrix = sparse.csr_array(
        (
            np.ones(neighbour_indices.size),
            neighbour_indices.ravel(),
            neighbourhood_size * np.arange(place_count + 1),
        )
    )
    shares, totals = (
        (places.capped_token_count / places.capped_token_count.sum()).to_numpy(),
        counts.sum(axis=0),
    )
    ratios = (counts.toarray() + 1) / (np.outer(shares, totals) + 1)
    means, standard_deviations = ratios.mean(axis=0), np.maximum(ratios.std(axis=0), 1e-9)
    deviations = (ratios - means) / standard_deviations
    sums = neighbourhood_matrix @ deviations
    gi_stars = sums / np.sqrt(
        neighbourhood_size * (place_count - neighbourhood_size) / (place_count - 1)
    )
    z_scores = compute_count_z_scores(
        neighbourhood_matrix @ counts,
        neighbourhood_matrix @ squares,
        neighbourhood_matrix @ shares,
        totals,
    )
    # Stored as float32, rounded down so that no p-value decreases.
    z_scores = np.nextafter(np.minimum(z_scores, gi_stars).clip(0).astype(np.float32), 0)

    q_values, min_hotspot_z = select_within_families(z_scores)
    word_columns = {
        "word": words.word,
        "morans_i": (deviations * (sums - deviations)).mean(axis=0) / (neighbourhood_size - 1),
        "q_value": q_values,
        "hot_place_count": (z_scores >= min_hotspot_z).sum(axis=0),
        "least_hot_z": min_hotspot_z,
        "total": totals,
        "mean_ratio": means,
        "ratio_deviation": standard_deviations,
        "counts": counts.T.astype(np.float32).toarray(),
        "z_scores": z_scores.T,
    }
    place_columns = {
        "place_id": places.place_id,
        "share": shares,
        "neighbourhood": neighbour_indices + 1,
    }
    return pack_tables(
        words=build_table(SURFACES, [word_columns]), places=build_table(PLACES, [place_columns])
    )
