"""Ward's hierarchical clustering, with or without a connectivity constraint.

The constrained case is hand-written because scikit-learn's `ward_tree`, which gives the same tree,
takes 25 times as long on 20,000 places, and a build fits over a dozen trees. See
benchmarks/libraries.py.
"""

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import ward
from scipy.spatial.distance import squareform
from sklearn.metrics import euclidean_distances
from sklearn.neighbors import kneighbors_graph

from geolect.runtime.jit import compile_kernel

_MAX_UNCONSTRAINED_PLACES = 5_000  # unconstrained Ward needs O(n²) memory
_KNN_NEIGHBOUR_COUNT = 10


def compute_ward_merges(vectors: np.ndarray, graph: sparse.csr_array | None) -> np.ndarray:
    """Return the child nodes of each merge, shape (places - 1, 2).

    Merge i creates node `len(vectors) + i`. If `graph` is given, it must be connected, and only
    adjacent clusters merge.
    """
    vectors = vectors.astype(float) - vectors.mean(axis=0)
    if graph is None and len(vectors) <= _MAX_UNCONSTRAINED_PLACES:
        distances = squareform(euclidean_distances(vectors), checks=False)
        return np.asarray(ward(distances)[:, :2], int)
    if graph is None:
        graph = kneighbors_graph(vectors, _KNN_NEIGHBOUR_COUNT) + sparse.eye(len(vectors), k=1)
    edges = np.column_stack(sparse.triu(graph + graph.T, 1).nonzero()).astype(np.int32)
    return np.asarray(_merge_along_edges(np.ascontiguousarray(vectors), edges.ravel()))


@compile_kernel
def _compute_ward_cost(centroids: np.ndarray, sizes: np.ndarray, i: int, j: int) -> float:
    squared_distance = 0.0
    for axis in range(centroids.shape[1]):
        squared_distance += (centroids[i, axis] - centroids[j, axis]) ** 2
    return float(squared_distance / (1 / sizes[i] + 1 / sizes[j]))


@compile_kernel
def _update_edge_cost(min_tree: np.ndarray, costs: np.ndarray, edge: int, cost: float) -> None:
    """Set the cost of `edge` and update `min_tree`.

    `min_tree` is a tournament tree: each node stores the lowest-cost edge in its subtree.
    """
    costs[edge], node = cost, (len(costs) + edge) // 2
    while node:
        left, right = min_tree[2 * node], min_tree[2 * node + 1]
        min_tree[node] = right if costs[right] < costs[left] else left
        node //= 2


@compile_kernel
def _merge_along_edges(centroids: np.ndarray, endpoints: np.ndarray) -> np.ndarray:
    """Repeatedly contract the lowest-cost edge, and return the merges.

    Edge e joins `endpoints[2e]` and `endpoints[2e + 1]`. The endpoints of each cluster form a
    linked list that starts at `list_heads[cluster]`.
    """
    place_count, edge_count = len(centroids), len(endpoints) // 2
    sizes, nodes = np.ones(place_count), np.arange(place_count)
    last_visited_merge = np.full(place_count, -1)
    costs, merges = np.full(edge_count, np.inf), np.empty((place_count - 1, 2), np.int64)
    min_tree = np.arange(2 * edge_count) % edge_count
    list_heads, next_endpoints = np.full(place_count, -1), np.empty(len(endpoints), np.int64)
    for endpoint in range(len(endpoints)):
        next_endpoints[endpoint] = list_heads[endpoints[endpoint]]
        list_heads[endpoints[endpoint]] = endpoint
    for edge in range(edge_count):
        cost = _compute_ward_cost(centroids, sizes, endpoints[2 * edge], endpoints[2 * edge + 1])
        _update_edge_cost(min_tree, costs, edge, cost)
    for merge_index in range(place_count - 1):
        target, source = endpoints[2 * min_tree[1]], endpoints[2 * min_tree[1] + 1]
        merges[merge_index, 0], merges[merge_index, 1] = nodes[target], nodes[source]
        nodes[target] = place_count + merge_index
        sizes[target] += sizes[source]
        for axis in range(centroids.shape[1]):
            centroids[target, axis] += (
                (centroids[source, axis] - centroids[target, axis]) * sizes[source] / sizes[target]
            )
        last_visited_merge[target] = last_visited_merge[source] = merge_index
        old_heads, list_heads[target] = (list_heads[target], list_heads[source]), -1
        for cursor in old_heads:
            while cursor >= 0:
                endpoint, cursor = cursor, next_endpoints[cursor]
                neighbour = endpoints[endpoint ^ 1]
                if costs[endpoint // 2] == np.inf:
                    continue
                if last_visited_merge[neighbour] == merge_index:  # self-loop or duplicate edge
                    _update_edge_cost(min_tree, costs, endpoint // 2, np.inf)
                    continue
                last_visited_merge[neighbour], endpoints[endpoint] = merge_index, target
                next_endpoints[endpoint], list_heads[target] = list_heads[target], endpoint
                cost = _compute_ward_cost(centroids, sizes, target, neighbour)
                _update_edge_cost(min_tree, costs, endpoint // 2, cost)
    return merges
