"""A one-vs-rest linear SVM with warm starts.

It optimises the objective of scikit-learn's LinearSVC, with squared hinge loss, balanced class
weights and no intercept, by dual coordinate descent (Hsieh et al. 2008). One pass over a row
updates all classes.
"""

import numpy as np
from scipy import sparse

from geolect.runtime.jit import compile_kernel

SVM_C = 0.3

_TOLERANCE = 0.01
_MAX_EPOCHS = 200


class LinearSvm:
    """An SVM fitted to `rows` and `labels`. `weights` has shape (features, classes)."""

    def __init__(self, rows: sparse.csr_array, labels: np.ndarray, class_count: int) -> None:
        class_sizes = np.bincount(labels, minlength=class_count)
        self._is_positive = labels[:, None] == np.arange(class_count)
        class_weights = len(labels) / (np.count_nonzero(class_sizes) * np.maximum(class_sizes, 1))
        # Each row has the weight of its true class in every binary problem.
        self._diagonal_terms = 1 / (2 * SVM_C * class_weights[labels])
        self._rows = sparse.csr_array(rows, dtype=np.float32, copy=True)
        self._duals = np.zeros(self._is_positive.shape)
        self.weights = np.zeros((rows.shape[1], class_count), np.float32)
        self._solve_dual()

    def drop_features(self, features: np.ndarray) -> None:
        """Remove `features` and refit, starting from the current solution."""
        is_dropped = np.zeros(len(self.weights), bool)
        is_dropped[features] = True
        self._rows.data[is_dropped[self._rows.indices]] = 0
        self._rows.eliminate_zeros()
        self.weights[features] = 0
        self._solve_dual()

    def _solve_dual(self) -> None:
        csr_arrays = (
            self._rows.indptr.astype(np.int64),
            self._rows.indices.astype(np.int32, copy=False),
            self._rows.data,
        )
        _run_coordinate_descent(
            *csr_arrays, self._is_positive, self._diagonal_terms, self._duals, self.weights
        )


@compile_kernel
def _run_coordinate_descent(
    indptr: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    is_positive: np.ndarray,
    diagonal_terms: np.ndarray,
    duals: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Update `duals` and `weights` in place until convergence, or for `_MAX_EPOCHS` epochs."""
    row_count, class_count = is_positive.shape
    order, rng_state = np.arange(row_count), np.uint64(1)
    margins, updates = np.zeros(class_count, np.float32), np.zeros(class_count, np.float32)
    for _ in range(_MAX_EPOCHS):
        for index in range(row_count - 1, 0, -1):  # shuffle with a local RNG, for thread safety
            rng_state = rng_state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            swap_index = np.int64(rng_state >> np.uint64(33)) % (index + 1)
            order[index], order[swap_index] = order[swap_index], order[index]
        squared_gradient_sum = 0.0
        for row in order:
            margins[:], squared_norm, has_changed = 0, np.float32(0), False
            for index in range(indptr[row], indptr[row + 1]):
                value, column = values[index], np.uint32(columns[index])
                squared_norm += value * value
                for label in range(class_count):
                    margins[label] += value * weights[column, label]
            for label in range(class_count):
                sign = 1 if is_positive[row, label] else -1
                gradient = sign * margins[label] - 1 + diagonal_terms[row] * duals[row, label]
                step = max(-gradient / (squared_norm + diagonal_terms[row]), -duals[row, label])
                duals[row, label] += step
                updates[label] = sign * step
                squared_gradient_sum += (step * (squared_norm + diagonal_terms[row])) ** 2
                has_changed |= step != 0
            for index in range(indptr[row], indptr[row + 1] if has_changed else 0):
                value, column = values[index], np.uint32(columns[index])
                for label in range(class_count):
                    weights[column, label] += value * updates[label]
        if squared_gradient_sum <= _TOLERANCE**2 * row_count * class_count:
            break
