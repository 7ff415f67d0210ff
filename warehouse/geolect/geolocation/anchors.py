"""The candidate locations, called anchors, that a geolocator chooses between."""

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

from geolect.geography.sphere import compute_place_points, convert_to_lat_lon


def choose_anchors(
    documents: pd.DataFrame, max_anchors: int, seed: int
) -> tuple[pd.DataFrame, np.ndarray]:
    """Return the anchors (place_id, name, latitude, longitude) and each document's anchor.

    Each place is an anchor at the mean position of its documents. If there are more than
    `max_anchors` places, they are clustered by k-means, and the place nearest to each centroid
    represents its cluster.
    """
    _, first_rows, place_indices = np.unique(
        documents.place_id, return_index=True, return_inverse=True
    )
    sizes = np.bincount(place_indices)
    points = pd.DataFrame(compute_place_points(documents))
    centres = points.groupby(place_indices).mean().to_numpy()
    representatives = np.arange(len(centres))
    if len(centres) > max_anchors:
        kmeans = KMeans(max_anchors, n_init=1, random_state=seed).fit(centres, sample_weight=sizes)
        distances = np.linalg.norm(centres - kmeans.cluster_centers_[kmeans.labels_], axis=1)
        representatives = (
            pd.Series(distances).groupby(kmeans.labels_).transform("idxmin").to_numpy()
        )
    anchor_places, anchor_indices = np.unique(representatives, return_inverse=True)
    latitude, longitude = np.round(convert_to_lat_lon(centres[anchor_places]), 6)
    anchors = documents.iloc[first_rows[anchor_places]][["place_id", "name"]].reset_index(drop=True)
    return anchors.assign(latitude=latitude, longitude=longitude), anchor_indices[place_indices]
