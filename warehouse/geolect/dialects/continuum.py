"""The dialect continuum: place colours, and linguistic versus geographic distance."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.spatial.distance import pdist
from scipy.stats import rankdata
from sklearn.decomposition import NMF
from sklearn.preprocessing import minmax_scale, normalize

from geolect.dialects.inputs import Embedding
from geolect.geography.sphere import compute_place_points, convert_chord_to_arc
from geolect.runtime.tables import build_table, pack_tables

_CHANNELS = ("red", "green", "blue")
_MIN_PLACE_COUNT = 4
_MAX_PLACE_COUNT = 2_000  # larger countries are subsampled at a fixed stride
_DECAY_BINS = 20

# Maps ascending place indices to their pairs' distances, in `pdist` order and NaN where unknown.
DistanceReader = Callable[[np.ndarray], np.ndarray]

COLORS = pa.schema(
    {"method": pa.string(), "place_id": pa.int32(), **dict.fromkeys(_CHANNELS, pa.float64())}
)
_COUNTRY_FIELDS = {"method": pa.string(), "country_code": pa.string()}
CORRELATIONS = pa.schema({**_COUNTRY_FIELDS, "place_count": pa.int32(), "spearman": pa.float64()})
DECAY = pa.schema(
    {
        **_COUNTRY_FIELDS,
        "distance_km": pa.float64(),
        "cosine_distance": pa.float64(),
        "pair_count": pa.int64(),
    }
)


def compute_colors(vectors: np.ndarray, *, seed: int) -> np.ndarray:
    """Return RGB values in [0, 1]: three NMF components of the min-shifted `vectors`."""
    nonnegative_vectors = (vectors - vectors.min(axis=0)).astype(float) + 1e-9
    model = NMF(3, init="nndsvda", tol=1e-3, max_iter=5000, random_state=seed)
    return np.asarray(minmax_scale(model.fit_transform(nonnegative_vectors)).clip(0, 1))


def compute_cosine_distances(vectors: np.ndarray) -> np.ndarray:
    """Return the condensed matrix of cosine distances between all pairs of places."""
    return np.asarray(pdist(normalize(vectors.astype(float)), "sqeuclidean") / 2)


def _iter_country_samples(places: pd.DataFrame) -> Iterator[tuple[str, int, np.ndarray]]:
    for country, rows in places.groupby("country_code").indices.items():
        if len(rows) >= _MIN_PLACE_COUNT:
            yield country, len(rows), rows[:: -(-len(rows) // _MAX_PLACE_COUNT)]


def _measure_decay(km: np.ndarray, distances: np.ndarray) -> tuple[float | None, dict[str, list]]:
    """Return Spearman's correlation over pairs of places, and the columns of their bands."""
    band_count = min(_DECAY_BINS, len(km) // 3)
    bands = np.array_split(np.argsort(km), band_count) if band_count else []
    varies = band_count > 0 and np.ptp(distances) * np.ptp(km) > 0
    return np.corrcoef(rankdata(distances), rankdata(km))[0, 1] if varies else None, {
        "distance_km": [km[pairs].mean() for pairs in bands],
        "cosine_distance": [distances[pairs].mean() for pairs in bands],
        "pair_count": list(map(len, bands)),
    }


def build_continuum_tables(
    embeddings: list[Embedding],
    places: pd.DataFrame,
    *,
    seed: int,
    distance_readers: Mapping[str, DistanceReader] | None = None,
) -> pa.Table:
    """The parts `colors`, `correlations` and `decay`.

    `distance_readers` gives the distances of the methods that have their own. The other methods
    use the cosine distances of their vectors.
    """
    colors, correlations, decay = [], [], []
    for embedding in embeddings:
        channels = dict(zip(_CHANNELS, compute_colors(embedding.vectors, seed=seed).T, strict=True))
        colors.append({**embedding.key, "place_id": places.place_id, **channels})
    for country, place_count, rows in _iter_country_samples(places) if embeddings else ():
        distances_km = convert_chord_to_arc(pdist(compute_place_points(places)[rows]))
        for embedding in embeddings:
            key = {**embedding.key, "country_code": country}
            read_distances = (distance_readers or {}).get(embedding.method)
            distances = (
                read_distances(rows)
                if read_distances
                else compute_cosine_distances(embedding.vectors[rows])
            )
            is_known = np.isfinite(distances)
            spearman, bands = _measure_decay(distances_km[is_known], distances[is_known])
            correlations.append({**key, "place_count": place_count, "spearman": spearman})
            decay.append(key | bands)
    return pack_tables(
        colors=build_table(COLORS, colors),
        correlations=build_table(CORRELATIONS, correlations),
        decay=build_table(DECAY, decay),
    )
