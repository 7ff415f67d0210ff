"""Multinomial logistic regression, by dual coordinate ascent (Shalev-Shwartz & Zhang 2016).

It optimises the objective of scikit-learn's LogisticRegression without an intercept. That takes 8
times as long on the Wenker corpus, which would add about half to the geolocators' fitting time. See
benchmarks/libraries.py.
"""

import numpy as np
from scipy import sparse

from geolect.runtime.jit import compile_kernel

LOGISTIC_C = 10.0  # scikit-learn's C, for L2-normalised rows

_TOLERANCE = 0.01  # the mean distance between a row's probabilities and its dual variables


def fit_logistic(rows: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    """Return weights of shape (features, classes).

    The loss is strongly convex, so the loop terminates.
    """
    duals = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    weights = np.zeros((rows.shape[1], duals.shape[1]), np.float32)
    csr_arrays = (
        rows.indptr.astype(np.int64),
        rows.indices.astype(np.uint32),
        rows.data.astype("f4"),
    )
    rng, distance = np.random.default_rng(0), np.inf
    while distance > _TOLERANCE:
        distance = _run_epoch(*csr_arrays, rng.permutation(len(labels)), duals, weights)
    return weights


@compile_kernel
def _run_epoch(
    indptr: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    order: np.ndarray,
    duals: np.ndarray,
    weights: np.ndarray,
) -> float:
    """Move each row's dual variables towards its probabilities, and return their mean distance."""
    class_count, total_distance = duals.shape[1], 0.0
    update = np.empty(class_count, np.float32)
    for row in order:
        update[:], squared_norm = 0, 0.0
        for index in range(indptr[row], indptr[row + 1]):
            value, feature_weights = values[index], weights[columns[index]]
            squared_norm += value * value
            for label in range(class_count):
                update[label] += value * feature_weights[label]
        max_logit, normaliser = update[0], np.float32(0)
        for label in range(class_count):
            max_logit = max(max_logit, update[label])
        for label in range(class_count):
            update[label] = np.exp(update[label] - max_logit)
            normaliser += update[label]
        distance = squared_distance = np.float32(0)
        for label in range(class_count):
            update[label] = update[label] / normaliser - duals[row, label]
            distance += abs(update[label])
            squared_distance += update[label] * update[label]
        total_distance += float(distance)
        step = np.float32(
            distance**2 / (distance**2 + LOGISTIC_C * squared_norm * squared_distance + 1e-30)
        )
        for label in range(class_count):
            duals[row, label] += step * update[label]
        for index in range(indptr[row], indptr[row + 1]):
            value, feature_weights = (
                np.float32(LOGISTIC_C) * step * values[index],
                weights[columns[index]],
            )
            for label in range(class_count):
                feature_weights[label] -= value * update[label]
    return total_distance / len(order)
