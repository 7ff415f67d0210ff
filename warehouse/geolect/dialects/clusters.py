"""Clusterings of place vectors, for each number of regions k."""

from operator import itemgetter

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import kmeans_plusplus

from geolect.dialects.ward import compute_ward_merges
from geolect.runtime.jit import compile_kernel
from geolect.stats.kmeans import compute_centroids, fit_kmeans

ALGORITHMS = ("kmeans", "ward", "ward_neighbours", "ward_refined")

_SMOOTHING_WEIGHT = 0.5  # reward if all neighbours agree, in mean squared distances
_ISLAND_COST = 0.3  # penalty for a region that contains no neighbour of the place
_MAX_SWEEPS = 20

LabelsByK = dict[int, np.ndarray]  # k -> zero-based cluster label of each place


def get_k_range(place_count: int, max_k: int) -> range:
    """Return the valid numbers of regions for `place_count` places, up to `max_k`."""
    return range(2, min(max_k, place_count - 1) + 1)


def cluster_kmeans(vectors: np.ndarray, k_values: range, *, seed: int) -> LabelsByK:
    """Run k-means once per k, initialised with the first k centres from k-means++."""
    seed_indices = kmeans_plusplus(vectors - vectors.mean(axis=0), k_values[-1], random_state=seed)[
        1
    ]
    return {k: fit_kmeans(vectors, vectors[seed_indices[:k]]) for k in k_values}


def cluster_ward(
    vectors: np.ndarray, k_values: range, graph: sparse.csr_array | None = None
) -> LabelsByK:
    """Cut one Ward tree at each k. If `graph` is given, only adjacent clusters merge."""
    place_count, children = len(vectors), compute_ward_merges(vectors, graph)
    ancestor = np.arange(2 * place_count - 1)
    for merge_index in reversed(range(place_count - k_values[-1])):
        ancestor[children[merge_index]] = ancestor[place_count + merge_index]
    nodes, labels_by_k = ancestor[:place_count], {}
    for k in reversed(k_values):
        labels_by_k[k] = np.unique(nodes, return_inverse=True)[1]
        nodes = np.where(np.isin(nodes, children[place_count - k]), 2 * place_count - k, nodes)
    return {k: labels_by_k[k] for k in k_values}


def refine_clusterings(
    vectors: np.ndarray, labels_by_k: LabelsByK, graph: sparse.csr_array
) -> LabelsByK:
    """Reassign each place to its lowest-cost region, which need not be adjacent.

    Ward never undoes a merge, so a place stays with the neighbour that it joined first. Here, the
    cost of a place in a region is its squared distance to the centroid, divided by the mean squared
    distance, minus a reward for the share of its neighbours in that region. A language island can
    therefore join the region that it resembles. Each k is also initialised from the result for k +
    1, and the result with the lower cost is returned.
    """
    vectors = np.asarray(vectors - vectors.mean(axis=0), np.float32)
    refined_labels: LabelsByK = {}
    for k in sorted(labels_by_k, reverse=True):
        initializations = [
            labels_by_k[k],
            *(
                [_merge_closest_regions(vectors, refined_labels[k + 1], graph)]
                if k + 1 in refined_labels
                else []
            ),
        ]
        results = [
            _refine_labels(vectors, initial_labels, graph) for initial_labels in initializations
        ]
        _, refined_labels[k] = min(results, key=itemgetter(0))
    return {k: refined_labels[k] for k in labels_by_k}


def _refine_labels(
    vectors: np.ndarray, labels: np.ndarray, graph: sparse.csr_array
) -> tuple[float, np.ndarray]:
    """Reassign places until convergence, and return the final cost and labels."""
    adjacency = graph.indptr.astype(np.int64), graph.indices.astype(np.int64)
    labels, total_sum_of_squares = (
        labels.astype(np.int64),
        float(np.square(vectors).sum(dtype=float)),
    )
    for _ in range(_MAX_SWEEPS):
        cluster_centroids = compute_centroids(vectors, labels)
        squared_norms = np.square(cluster_centroids).sum(axis=1)
        mean_squared_distance = max(
            total_sum_of_squares - np.bincount(labels) @ squared_norms,
            1e-6 * total_sum_of_squares,
            1e-12,
        ) / len(labels)
        # The squared norm of the place is constant across regions, so it is omitted.
        costs = vectors @ (
            cluster_centroids.T * np.float32(-2 / mean_squared_distance)
        ) + squared_norms / np.float32(mean_squared_distance)
        if not _reassign_places(labels, costs, *adjacency):
            break
    is_same_cluster = labels.repeat(np.diff(graph.indptr)) == labels[graph.indices]
    return float(
        np.log(mean_squared_distance) - _SMOOTHING_WEIGHT / 2 * is_same_cluster.mean()
    ), labels


def _merge_closest_regions(
    vectors: np.ndarray, labels: np.ndarray, graph: sparse.csr_array
) -> np.ndarray:
    """Return `labels` after merging the two adjacent regions with the lowest Ward cost."""
    cluster_centroids, sizes = compute_centroids(vectors, labels), np.bincount(labels)
    sources, targets = labels.repeat(np.diff(graph.indptr)), labels[graph.indices]
    sources, targets = sources[sources < targets], targets[sources < targets]
    costs = ((cluster_centroids[sources] - cluster_centroids[targets]) ** 2).sum(1) / (
        1 / sizes[sources] + 1 / sizes[targets]
    )
    surviving_label, merged_label = sources[costs.argmin()], targets[costs.argmin()]
    return np.asarray(
        np.unique(np.where(labels == merged_label, surviving_label, labels), return_inverse=True)[1]
    )


def cluster_ward_refined(
    vectors: np.ndarray, k_values: range, graph: sparse.csr_array
) -> LabelsByK:
    """Return the labels for each k from the recommended algorithm, `ward_refined`."""
    return refine_clusterings(vectors, cluster_ward(vectors, k_values, graph), graph)


def match_labels(labels: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Renumber the clusters in `labels` to maximise their overlap with `reference`."""
    overlap = np.zeros((max(labels.max(), reference.max()) + 1,) * 2)
    np.add.at(overlap, (labels, reference), 1)
    return np.asarray(linear_sum_assignment(overlap, maximize=True)[1][labels])


def match_labels_across_k(labels_by_k: LabelsByK) -> LabelsByK:
    """Renumber so that a region keeps its label as k grows, and the new region gets k - 1."""
    matched_labels: LabelsByK = {}
    for k, labels in labels_by_k.items():
        matched_labels[k] = match_labels(labels, matched_labels.get(k - 1, np.zeros_like(labels)))
    return matched_labels


@compile_kernel
def _reassign_places(
    labels: np.ndarray, costs: np.ndarray, indptr: np.ndarray, neighbours: np.ndarray
) -> int:
    """Run one reassignment sweep, updating `labels` in place, and return the move count.

    A move that would empty a region is skipped.
    """
    sizes, move_count = np.bincount(labels), 0
    region_costs = np.empty(len(sizes))
    for place in range(len(labels)):
        place_neighbours, current_label = (
            neighbours[indptr[place] : indptr[place + 1]],
            labels[place],
        )
        for region in range(len(region_costs)):
            region_costs[region] = costs[place, region] + _ISLAND_COST
        for neighbour in place_neighbours:
            region_costs[labels[neighbour]] = costs[place, labels[neighbour]]
        for neighbour in place_neighbours:
            region_costs[labels[neighbour]] -= _SMOOTHING_WEIGHT / len(place_neighbours)
        best_label = region_costs.argmin()
        if (
            sizes[current_label] > 1
            and region_costs[best_label] < region_costs[current_label] - 1e-12
        ):
            labels[place] = best_label
            sizes[current_label] -= 1
            sizes[best_label] += 1
            move_count += 1
    return move_count
