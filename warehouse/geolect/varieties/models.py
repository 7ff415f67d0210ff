"""Classifiers of varieties: fitting, cross-validation and unmasking."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import xlogy

from geolect.runtime.parallel import map_parallel
from geolect.text.terms import reweight_rows
from geolect.varieties.svm import LinearSvm

UNMASKING_ROUNDS = 100


def compute_g_test_weights(
    rows: sparse.csr_array, labels: np.ndarray, sources: np.ndarray
) -> np.ndarray:
    """Weight each feature by how unevenly its sources are distributed over the classes.

    The weight is the square root of the G statistic's excess over its degrees of freedom, per
    source that uses the feature. Counting sources instead of occurrences keeps one author from
    dominating.
    """
    pairs, pair_indices = np.unique(np.column_stack([sources, labels]), axis=0, return_inverse=True)
    occurrences = (
        sparse.eye_array(len(pairs), dtype=np.float32, format="csc")[:, pair_indices].tocsr() @ rows
    )
    occurrences.data[:] = 1
    counts = occurrences.T @ np.eye(labels.max() + 1)[pairs[:, 1]]
    source_counts = counts.sum(axis=1)
    expected = np.maximum(np.outer(source_counts, counts.sum(axis=0) / counts.sum()), 1e-12)
    excess = np.maximum(2 * xlogy(counts, counts / expected).sum(axis=1) - labels.max(), 0)
    return np.asarray(
        np.sqrt((excess + 0.5) / (source_counts + 10)) * (source_counts >= 2) + 1e-4, np.float32
    )


def fit_classifier(
    rows: sparse.csr_array, samples: pd.DataFrame, class_count: int, *, is_reweighted: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return the feature weights and SVM coefficients. `samples` has `label` and `source`."""
    labels, feature_weights = samples.label.to_numpy(), np.ones(rows.shape[1], np.float32)
    if is_reweighted and rows.nnz:
        feature_weights = compute_g_test_weights(rows, labels, samples.source.to_numpy())
    return feature_weights, LinearSvm(
        reweight_rows(rows, feature_weights), labels, class_count
    ).weights


def compute_held_out_margins(
    rows: sparse.csr_array, samples: pd.DataFrame, is_training: np.ndarray, *, is_reweighted: bool
) -> np.ndarray:
    """Return margins of shape (samples, classes), each from a fit to the other folds.

    Only the rows in `is_training` are used for fitting.
    """
    margins = np.zeros((len(samples), samples.label.max() + 1))
    for fold in samples.fold.unique():
        is_test = (samples.fold == fold).to_numpy()
        train_mask = is_training & ~is_test
        if train_mask.any():
            feature_weights, weights = fit_classifier(
                rows[train_mask], samples[train_mask], margins.shape[1], is_reweighted=is_reweighted
            )
            margins[is_test] = reweight_rows(rows[is_test], feature_weights) @ weights
    return margins


def compute_macro_f1(labels: np.ndarray, predictions: np.ndarray) -> float:
    """Compute the mean F1 of the classes that occur in `labels` or `predictions`."""
    sizes = np.bincount(np.append(labels, predictions))
    true_positives = np.bincount(labels[labels == predictions], minlength=len(sizes))
    return float((2 * true_positives[sizes > 0] / sizes[sizes > 0]).mean())


def find_strongest_features(weights: np.ndarray) -> np.ndarray:
    """Return each class's most positive and most negative feature."""
    features = np.union1d(weights.argmax(axis=0), weights.argmin(axis=0))
    return np.asarray(features[weights[features].any(axis=1)])


def run_unmasking(
    rows: sparse.csr_array,
    labels: np.ndarray,
    folds: np.ndarray,
    *,
    round_count: int = UNMASKING_ROUNDS,
) -> pd.DataFrame:
    """Return rows of round, macro_f1 and mean feature_count. Round 0 has all features.

    Each fold drops the strongest features of its own fit, so test samples do not leak.
    """

    def unmask_fold(fold: int) -> tuple[np.ndarray, np.ndarray]:
        model = LinearSvm(rows[folds != fold], labels[folds != fold], labels.max() + 1)
        test_rows = rows[folds == fold]
        predictions, dropped_counts = [], [0]
        for round_index in range(round_count + 1):
            if round_index:
                strongest_indices = (
                    find_strongest_features(model.weights)
                    if len(model.weights)
                    else np.empty(0, int)
                )
                dropped_counts.append(len(strongest_indices))
                model.drop_features(strongest_indices)
            predictions.append((test_rows @ model.weights).argmax(axis=1))
        return np.array(predictions), np.cumsum(dropped_counts)

    predictions, dropped_counts = zip(
        *map_parallel(unmask_fold, np.unique(folds), "Unmasking"), strict=True
    )
    fold_order = np.argsort(folds, kind="stable")
    scores = [
        compute_macro_f1(labels[fold_order], round_predictions)
        for round_predictions in np.hstack(predictions)
    ]
    remaining_counts = np.round(rows.shape[1] - np.mean(dropped_counts, axis=0)).astype(int)
    return pd.DataFrame(
        {"round": np.arange(round_count + 1), "macro_f1": scores, "feature_count": remaining_counts}
    )
