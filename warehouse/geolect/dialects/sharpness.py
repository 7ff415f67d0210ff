"""Whether language changes in steps at a map's borders, or in an even slope across them."""

import numpy as np
from scipy import sparse

from geolect.stats.kmeans import compute_centroids
from geolect.stats.vectors import normalise_vectors

# Two sides that are each narrower than about this share of their separation cannot show a slope.
# The ridge penalty then attributes their difference to a step.
_MIN_RELATIVE_SPREAD = 0.03


def measure_border_steps(
    labels: np.ndarray,
    training_vectors: np.ndarray,
    held_out_vectors: np.ndarray,
    graph: sparse.csr_array,
    points: np.ndarray,
) -> np.ndarray:
    """Return the weighted sums of the steps at the borders, and of the differences across them.

    Their ratio is the sharpness: 1 for steps, 0 for even slopes. Each edge of `graph` that crosses
    a border has a window: the places of its two regions within two edges of either end. There,
    `held_out_vectors` are projected on the difference of the regions' centroids in
    `training_vectors`, and regressed on the side and on `points`, of shape (places, 3) in km.

    The slope in km accounts for gaps between sampled places. The centroids average out what is
    peculiar to single places.
    """
    starts, ends = sparse.triu(graph).nonzero()
    crosses_border = labels[starts] != labels[ends]
    starts, ends = starts[crosses_border], ends[crosses_border]
    if not len(starts):
        return np.zeros(2)
    neighbours = graph + sparse.eye_array(len(labels), format="csr")
    edges, members = ((neighbours[starts] + neighbours[ends]) @ neighbours).nonzero()
    start_labels, end_labels = labels[starts][edges], labels[ends][edges]
    is_in_window = (labels[members] == start_labels) | (labels[members] == end_labels)
    edges, members, start_labels, end_labels = (
        column[is_in_window] for column in (edges, members, start_labels, end_labels)
    )
    window_starts = np.flatnonzero(np.diff(edges, prepend=-1))
    window_sizes = np.bincount(edges)

    def sum_windows(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, window_starts)

    centres = compute_centroids(np.asarray(training_vectors, np.float32), labels)
    products = held_out_vectors @ centres.T
    lengths = np.linalg.norm(centres[labels[starts]] - centres[labels[ends]], axis=1)
    scores = products[members, start_labels] - products[members, end_labels]
    scores = scores / np.maximum(lengths, 1e-12)[edges]

    sides = (labels[members] == start_labels).astype(float)
    sides -= (sum_windows(sides) / window_sizes)[edges]
    side_squares = sum_windows(sides**2)
    offsets = points[members] - (sum_windows(points[members]) / window_sizes[:, None])[edges]
    normals = normalise_vectors(points[starts])[edges]
    offsets -= (offsets * normals).sum(axis=1, keepdims=True) * normals

    # By the Frisch-Waugh theorem, the step is the regression on what the slope leaves of `sides`.
    cross_products = sum_windows(offsets * sides[:, None])
    separations = np.linalg.norm(cross_products, axis=1) / side_squares
    penalties = window_sizes * (_MIN_RELATIVE_SPREAD * separations) ** 2 + 1e-6
    gram = sum_windows(offsets[:, :, None] * offsets[:, None])
    gram += penalties[:, None, None] * np.eye(3)
    slopes = np.linalg.solve(gram, cross_products[..., None])[..., 0]
    residual_sides = sides - (offsets * slopes[edges]).sum(axis=1)
    differences = sum_windows(sides * scores) / side_squares
    return np.array([residual_sides @ scores, sum_windows(residual_sides * sides) @ differences])
