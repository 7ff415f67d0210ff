"""Retrofitting and geographically constrained clustering of place vectors."""

from collections.abc import Callable
from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from geolect.api.validation import (
    align_rows,
    check_choice,
    check_integer,
    parse_coordinates,
    parse_matrix,
)
from geolect.dialects import clusters, retrofit
from geolect.errors import InputError
from geolect.geography.neighbours import build_neighbour_graph
from geolect.geography.sphere import compute_place_points

_ALGORITHMS: dict[str, Callable[..., clusters.LabelsByK]] = {
    "ward_refined": clusters.cluster_ward_refined,
    "ward_neighbours": clusters.cluster_ward,
}


def retrofit_vectors(
    vectors: ArrayLike, regions: ArrayLike, *, alpha: float = 0.5
) -> pd.DataFrame | np.ndarray:
    """Smooth each place's vector towards the other places of its region (Hovy & Purschke 2018).

    Ten times, each vector is set to `alpha * original + (1 - alpha) * mean of the others`.

    Parameters
    ----------
    vectors : DataFrame or array of shape (places, dimensions)
        A vector per place.
    regions : Series or array of shape (places,)
        Each place's region, such as its province. A Series is matched to a DataFrame by index.
        A place whose region is None or NaN, or has no other place, keeps its vector.
    alpha : float, default 0.5
        The weight of the original vector: above 0 and at most 1. At 1, nothing changes.

    Returns
    -------
    DataFrame or array of shape (places, dimensions)
        The new vectors, as a DataFrame if `vectors` is one.

    Examples
    --------
    >>> import geolect
    >>> geolect.retrofit_vectors([[0.0], [3.0], [9.0]], ["Tirol", "Tirol", "Wien"]).round(2)
    array([[1.],
           [2.],
           [9.]])
    """
    if not (isinstance(alpha, Real) and 0 < alpha <= 1):
        raise InputError(f"alpha must be a number above 0 and at most 1; got {alpha!r}.")
    matrix = parse_matrix("vectors", vectors)
    if np.ndim(regions) != 1:
        raise InputError(f"regions must have the shape (places,); got {np.shape(regions)}.")
    labels = pd.Series(align_rows("regions", regions, vectors))
    result = retrofit.retrofit_vectors(matrix.to_numpy(), labels, alpha=alpha)
    is_frame = isinstance(vectors, pd.DataFrame)
    return pd.DataFrame(result, matrix.index, matrix.columns) if is_frame else result


def cluster_places(
    vectors: ArrayLike, coordinates: ArrayLike, *, max_k: int = 20, algorithm: str = "ward_refined"
) -> pd.DataFrame:
    """Cluster places into dialect regions, for each number of regions k from 2 to `max_k`.

    Ward's method merges only clusters that are neighbours on the map. It returns regions for any
    input, including noise, and does not test them.

    Parameters
    ----------
    vectors : DataFrame or array of shape (places, dimensions)
        A vector per place, for at least 3 places. Distances between them are Euclidean.
    coordinates : DataFrame or array of shape (places, 2)
        Latitude and longitude in degrees. A DataFrame needs columns of those names, and is
        matched to a DataFrame of `vectors` by index.
    max_k : int, default 20
        The largest k, from 2 to 100. It is reduced to places - 1 if there are fewer places.
    algorithm : {"ward_refined", "ward_neighbours"}, default "ward_refined"
        "ward_neighbours" gives nested, contiguous regions. "ward_refined" then reassigns places
        to the region that they resemble, so a language island can join a distant region.

    Returns
    -------
    DataFrame of shape (places, values of k)
        Column k has each place's region, from 1 to k. A region keeps its number as k grows.

    Examples
    --------
    >>> import geolect
    >>> vectors = [[0.0], [0.1], [5.0], [5.2], [7.0]]
    >>> coordinates = [[54, 10], [53, 9], [50, 10], [49, 9], [48, 11]]
    >>> geolect.cluster_places(vectors, coordinates, max_k=3)
    k  2  3
    0  2  2
    1  2  2
    2  1  1
    3  1  1
    4  1  3
    """
    check_integer("max_k", max_k, 2, 100)
    check_choice("algorithm", algorithm, _ALGORITHMS)
    matrix = parse_matrix("vectors", vectors)
    if len(matrix) < 3:
        raise InputError(f"vectors must have at least 3 rows; got {len(matrix)}.")
    places = parse_coordinates("coordinates", align_rows("coordinates", coordinates, vectors))
    graph = build_neighbour_graph(compute_place_points(places))
    k_values = clusters.get_k_range(len(matrix), max_k)
    labels_by_k = _ALGORITHMS[algorithm](matrix.to_numpy(), k_values, graph)
    labels = pd.DataFrame(clusters.match_labels_across_k(labels_by_k), matrix.index)
    return labels.rename_axis(columns="k") + 1
