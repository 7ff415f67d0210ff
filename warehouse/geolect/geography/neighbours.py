"""Spatial adjacency between places."""

import numpy as np
from scipy import sparse
from scipy.spatial import Delaunay, KDTree

from geolect.geography.sphere import EARTH_RADIUS_KM

_MAX_EDGE_FACTOR = 3  # times the distance to the third-nearest place, at the sparser end
_JITTER_KM = 0.01  # separates coincident or collinear places, which cannot be triangulated


def build_neighbour_graph(points: np.ndarray) -> sparse.csr_array:
    """Return a symmetric, connected 0/1 adjacency matrix of shape (n, n) for `points`.

    The edges are the Delaunay edges, except long ones that span a gap such as a sea. The minimum
    spanning tree is added, which connects islands by their shortest crossings.
    """
    point_count = len(points)
    shape = point_count, point_count
    if point_count <= 4:
        return sparse.csr_array(1 - np.eye(point_count))
    points = _add_jitter(points)
    indptr, targets = Delaunay(_project_stereographic(points)).vertex_neighbor_vertices
    sources = np.repeat(np.arange(point_count), np.diff(indptr))
    lengths = np.linalg.norm(points[sources] - points[targets], axis=1)
    third_nearest_km = KDTree(points).query(points, k=[4])[0][:, 0]
    is_short = lengths <= _MAX_EDGE_FACTOR * np.maximum(
        third_nearest_km[sources], third_nearest_km[targets]
    )
    tree = sparse.csgraph.minimum_spanning_tree(sparse.csr_array((lengths, targets, indptr), shape))
    adjacency = sparse.csr_array((is_short * 1.0, targets, indptr), shape) + tree
    return sparse.csr_array(adjacency + adjacency.T > 0).astype(float)


def find_neighbourhoods(points: np.ndarray) -> np.ndarray:
    """Return the indices of each point and its eight nearest neighbours.

    On a small map, a neighbourhood is limited to a fifth of the points, but at least two.
    """
    neighbourhood_size = int(np.clip(len(points) // 5, 2, 9))
    if len(points) < neighbourhood_size:
        return np.empty((len(points), 0), int)
    return np.asarray(
        KDTree(_add_jitter(points)).query(_add_jitter(points), k=neighbourhood_size)[1]
    )


def _add_jitter(points: np.ndarray) -> np.ndarray:
    return points + np.random.default_rng(0).normal(0, _JITTER_KM, points.shape)


def _project_stereographic(points: np.ndarray) -> np.ndarray:
    """Project `points` to a plane. Circles, and hence Delaunay triangles, are preserved."""
    axes = np.linalg.svd(points.mean(axis=0, keepdims=True))[2]
    height, *plane_coordinates = axes @ points.T / EARTH_RADIUS_KM
    return (
        np.column_stack(plane_coordinates)
        / np.maximum(1 + height * np.sign(height.sum()), 1e-6)[:, None]
    )
