"""Benchmark the hand-written algorithms against scikit-learn's and SciPy's.

python -m benchmarks.libraries dialects STUDY       # constrained Ward
python -m benchmarks.libraries geolocation STUDY    # ridge and logistic regression
python -m benchmarks.libraries ward 20000           # constrained Ward on generated places
python -m benchmarks.libraries ridge 1500000        # ridge regression on generated words

The first two rerun an area's fits on a built study and record every call of each algorithm. Both
implementations are then timed on a random sample of those calls, scaled to their number.
"""

import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest import mock

import duckdb
import numpy as np
import typer
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from sklearn import config_context
from sklearn.cluster import ward_tree
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from benchmarks.corpora import generate_batches
from geolect.dialects import regions, stability, ward
from geolect.dialects.halves import read_halves
from geolect.dialects.inputs import read_cluster_labels, read_embeddings, read_places
from geolect.geography.neighbours import build_neighbour_graph
from geolect.geography.sphere import convert_to_cartesian
from geolect.geolocation import baselines, evaluation, evidence, logistic, ridge
from geolect.text.terms import count_terms, square_entries

cli = typer.Typer()

_SAMPLE_FRACTION = 0.05
_MIN_SAMPLE_SIZE = 3


def _compute_sklearn_merges(vectors: np.ndarray, endpoints: np.ndarray) -> np.ndarray:
    edges = endpoints.reshape(-1, 2).T
    graph = sparse.csr_array((np.ones(edges.shape[1]), edges), (len(vectors),) * 2)
    return ward_tree(vectors, connectivity=graph)[0]


def _fit_sklearn_logistic(rows: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    return LogisticRegression(C=logistic.LOGISTIC_C, fit_intercept=False).fit(rows, labels).coef_


def _fit_scipy_ridge(
    texts: sparse.csr_array, features: sparse.csr_array, targets: np.ndarray
) -> np.ndarray:
    """Run SciPy's conjugate gradients with the preconditioner and iterations of `fit_ridge`."""
    diagonal = ridge._ALPHA + square_entries(features).T @ square_entries(texts).sum(axis=0)
    right_side = features.T @ (texts.T @ targets)

    def wrap_operator(function: Callable[[np.ndarray], np.ndarray]) -> LinearOperator:
        return LinearOperator(
            (right_side.size,) * 2,
            lambda vector: function(vector.reshape(right_side.shape)).ravel(),
            dtype=np.float32,
        )

    gram = wrap_operator(
        lambda weights: (
            features.T @ (texts.T @ (texts @ (features @ weights))) + ridge._ALPHA * weights
        )
    )
    preconditioner = wrap_operator(lambda weights: weights / diagonal[:, None])
    return cg(gram, right_side.ravel(), M=preconditioner, maxiter=ridge._MAX_ITERATIONS)[0]


def _copy_arrays(arguments: tuple) -> list[Any]:
    return [value.copy() if isinstance(value, np.ndarray) else value for value in arguments]


def _time_calls(function: Callable[..., Any], calls: list[tuple]) -> float:
    """Return the mean CPU-seconds of a call, without scikit-learn's optional validation."""
    copies = list(map(_copy_arrays, calls))  # the Ward kernel overwrites its arguments
    with config_context(assume_finite=True, skip_parameter_validation=True):
        start = time.process_time()
        for arguments in copies:
            function(*arguments)
        return (time.process_time() - start) / len(calls)


def compare_calls(workload: Callable[[], Any], peers: dict[tuple[Any, str], Callable]) -> None:
    """Run `workload`, then time each (module, function name) in `peers` against its value."""
    calls: dict[tuple[Any, str], list[tuple]] = {target: [] for target in peers}

    def record_calls(target: tuple[Any, str]) -> Callable[..., Any]:
        function = getattr(*target)

        def call_function(*arguments: Any) -> Any:
            calls[target].append(arguments)
            return function(*(_copy_arrays(arguments) if target[0] is ward else arguments))

        return call_function

    with threadpool_limits(1):
        with ExitStack() as patches:
            for target in peers:
                patches.enter_context(mock.patch.object(*target, record_calls(target)))
            workload()
        for target, peer in peers.items():
            if not (call_count := len(calls[target])):
                continue
            sample_size = max(_MIN_SAMPLE_SIZE, int(_SAMPLE_FRACTION * call_count))
            indices = np.random.default_rng(0).permutation(call_count)[:sample_size]
            sample = [calls[target][index] for index in indices]
            seconds, peer_seconds = (
                call_count * _time_calls(function, sample) for function in (getattr(*target), peer)
            )
            print(
                f"{target[1]}: {call_count:,} calls, {seconds:.2f} CPU-seconds, "
                f"library {peer_seconds:.2f}, ratio {peer_seconds / seconds:.1f}"
            )


def _open_study(study: Path) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(study, read_only=True)
    return connection.execute("set search_path = 'intermediate,main'")


@cli.command("dialects")
def compare_dialects(study: Path, max_k: int = 20) -> None:
    """Compare on the clusterings, atlas scores and split halves of the `dialects` area."""
    read_table = _open_study(study).table
    embeddings = read_embeddings(read_table("int_place_vectors"))
    places = read_places(read_table("int_mapped_places"))
    recommended = read_table("int_recommended_clusters")
    halves = read_halves(
        read_table("int_embedded_halves").join(recommended.select("method").distinct(), "method")
    )

    def fit_area() -> None:
        mapped = [embedding for embedding in embeddings if embedding.method != "shuffled"]
        regions.build_cluster_tables(mapped, places, max_k=max_k, seed=0)
        regions.build_score_table(embeddings, places, max_k=max_k, seed=0)
        stability.build_stability_tables(
            [], halves, places, read_cluster_labels(recommended), seed=0
        )

    compare_calls(
        fit_area,
        {(ward, "_merge_along_edges"): _compute_sklearn_merges},
    )


@cli.command("geolocation")
def compare_geolocation(study: Path) -> None:
    """Compare on the recommended geolocator and the bag-of-words baseline."""
    documents = _open_study(study).table("int_geolocation_texts").order("draw").to_arrow_table()

    def fit_area() -> None:
        evaluation.build_geolocator_tables(documents, seed=0)
        split_documents = documents.filter(documents["is_test"].is_valid())
        evaluation.predict_baselines(split_documents, doc2vec_words=0, place_names=[], seed=0)

    compare_calls(
        fit_area,
        {
            (evidence, "fit_ridge"): _fit_scipy_ridge,
            (baselines, "fit_logistic"): _fit_sklearn_logistic,
        },
    )


@cli.command("ward")
def compare_ward(place_count: int) -> None:
    """Compare on one tree of `place_count` generated places with a noisy gradient."""
    rng = np.random.default_rng(0)
    coordinates = rng.uniform(0, 10, (place_count, 2))
    vectors = coordinates @ rng.normal(size=(2, 50)) + rng.normal(0, 3, (place_count, 50))
    graph = build_neighbour_graph(convert_to_cartesian(*coordinates.T))
    compare_calls(
        lambda: ward.compute_ward_merges(vectors, graph),
        {(ward, "_merge_along_edges"): _compute_sklearn_merges},
    )


@cli.command("ridge")
def compare_ridge(word_count: int) -> None:
    """Compare on one fit to `word_count` generated words, with 65 equidistant anchors."""
    [posts] = generate_batches(word_count, batch_words=word_count, seed=0)
    texts, anchor_count = count_terms(posts["text"]), 65
    space = evidence.AnchorSpace.from_distances(
        100 * (1 - np.eye(anchor_count)), np.full(anchor_count, 1 / anchor_count)
    )
    compare_calls(
        lambda: evidence.fit_evidence(texts, np.arange(len(posts)) % anchor_count, space),
        {(evidence, "fit_ridge"): _fit_scipy_ridge},
    )


if __name__ == "__main__":
    cli()
