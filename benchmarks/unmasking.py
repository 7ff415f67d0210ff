"""Benchmark unmasking against scikit-learn's LinearSVC, refitted without a warm start in each round.

python -m benchmarks.unmasking STUDY    # a study with varieties of one language
"""

from pathlib import Path

import numpy as np
import typer
from scipy import sparse
from sklearn.metrics import f1_score
from sklearn.svm import LinearSVC

from benchmarks.measure import measure_call
from geolect.grammar.parser import load_parser
from geolect.study.reader import open_study
from geolect.varieties.features import Features, count_features
from geolect.varieties.models import UNMASKING_ROUNDS, find_strongest_features, run_unmasking
from geolect.varieties.samples import draw_samples
from geolect.varieties.svm import SVM_C


def fit_linear_svc(rows: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    """Return LinearSVC's weights, of shape (features, classes), for the same problem as geolect's."""
    rows = sparse.csr_array(
        (rows.data, rows.indices.astype(np.int32), rows.indptr.astype(np.int32)), rows.shape
    )
    class_sizes = np.bincount(labels)
    model = LinearSVC(C=SVM_C, fit_intercept=False, random_state=0)
    weights = model.fit(
        rows, labels, sample_weight=len(labels) / (len(class_sizes) * class_sizes[labels])
    ).coef_.T
    return np.asarray(weights if len(class_sizes) > 2 else np.hstack([-weights, weights]))


def _compute_baseline_curve(
    rows: sparse.csr_array, labels: np.ndarray, folds: np.ndarray
) -> list[float]:
    predictions = np.zeros((UNMASKING_ROUNDS + 1, len(labels)), int)
    for fold in np.unique(folds):
        train, test, active_features = (
            rows[folds != fold],
            rows[folds == fold],
            np.arange(rows.shape[1]),
        )
        for round_predictions in predictions:
            weights = fit_linear_svc(train[:, active_features], labels[folds != fold])
            round_predictions[folds == fold] = (test[:, active_features] @ weights).argmax(axis=1)
            active_features = np.delete(active_features, find_strongest_features(weights))
    return [
        f1_score(labels, round_predictions, average="macro") for round_predictions in predictions
    ]


def main(study: Path) -> None:
    """Print the benchmark results."""
    with open_study(study) as connection:
        documents = connection.sql(
            "from intermediate.int_variety_texts order by content_position"
        ).df()
    samples = draw_samples(documents, seed=0)
    counts = count_features(
        samples.text, load_parser(study), documents.language[0], ["association"]
    )
    problem = (
        Features.from_counts("association", counts).transform_counts(counts),
        samples.variety.factorize(sort=True)[0],
        samples.fold.to_numpy(),
    )
    run_unmasking(*problem, round_count=1)  # compiles the kernel
    geolect_cost, baseline_cost = (
        measure_call(lambda: run_unmasking(*problem)),
        measure_call(lambda: _compute_baseline_curve(*problem)),
    )
    print(
        f"unmasking {len(samples):,} samples: {geolect_cost.cpu_seconds:.0f} CPU-seconds, LinearSVC "
        f"{baseline_cost.cpu_seconds:.0f}, "
        f"ratio {baseline_cost.cpu_seconds / geolect_cost.cpu_seconds:.1f}; the curves "
        f"differ by at most {np.abs(geolect_cost.result.macro_f1 - baseline_cost.result).max():.3f}"
    )


if __name__ == "__main__":
    typer.run(main)
