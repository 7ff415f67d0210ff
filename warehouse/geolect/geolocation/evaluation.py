"""Each geolocator's predictions for the held-out test texts."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from geolect.geography.sphere import compute_distance_km, compute_place_points
from geolect.geolocation import baselines
from geolect.geolocation.anchors import choose_anchors
from geolect.geolocation.geolocator import Geolocator
from geolect.geolocation.training import GeolocatorFit, train_geolocator
from geolect.runtime.tables import build_table, pack_tables
from geolect.stats.distributions import compute_positive_mean_p_value
from geolect.study.serialization import serialize_models
from geolect.text.alphabet import DEFAULT_ALPHABET, Alphabet
from geolect.text.familiarity import fit_familiarity
from geolect.text.terms import TermCounts, count_terms
from geolect.text.tokens import tokenise

# The cost of logistic regression grows with texts x classes. The paper uses 100 cities as classes.
_MAX_CLASSES = 400
_MAX_CELLS = 4_000_000
_MIN_CLASSES = 100

PREDICTIONS_SCHEMA = pa.schema(
    {
        "model": pa.string(),
        "document_id": pa.int64(),
        "predicted_place_id": pa.int32(),
        "error_km": pa.float64(),
        "radius_km": pa.float64(),
        "training_document_count": pa.int64(),
    }
)
CONTROL_SCHEMA = pa.schema(
    dict.fromkeys(["guess_accuracy", "guess_median_km", "p_value"], pa.float64())
)


def _build_prediction_columns(
    model_name: str, test: pd.DataFrame, predicted_anchors: pd.DataFrame, training_count: int
) -> dict:
    true_points, predicted_points = (
        compute_place_points(rows) for rows in (test, predicted_anchors)
    )
    return {
        "model": model_name,
        "document_id": test.document_id,
        "predicted_place_id": predicted_anchors.place_id,
        "error_km": compute_distance_km(true_points, predicted_points).round(3),
        "training_document_count": training_count,
    }


def build_geolocator_tables(
    documents: pa.Table, *, seed: int, alphabet: Alphabet = DEFAULT_ALPHABET
) -> pa.Table:
    """Return the recommended model's `predictions` and `control`, and its fit to all rows.

    `documents` has the rows of `int_geolocation_texts`, in random order. The serialized fit is the
    table `stored`.
    """
    if not len(documents):
        empty_tables = {
            "predictions": PREDICTIONS_SCHEMA.empty_table(),
            "control": CONTROL_SCHEMA.empty_table(),
        }
        return pack_tables(**empty_tables, stored=serialize_models())
    texts = count_terms(documents["text"], alphabet)
    rows = documents.drop_columns("text").to_pandas()
    train, test = (np.flatnonzero(rows.is_test.eq(is_test)) for is_test in (False, True))
    evaluation_fit = train_geolocator(
        texts.select_rows(train), rows.iloc[train], seed=seed, are_countries=rows.is_country.all()
    )
    predictions, control = _evaluate_geolocator(
        evaluation_fit, texts.select_rows(test), rows.iloc[test], len(train)
    )
    return pack_tables(
        predictions=build_table(PREDICTIONS_SCHEMA, [predictions]),
        control=build_table(CONTROL_SCHEMA, [control]),
        stored=serialize_models(
            geolocators={"recommended": evaluation_fit.refit_model(texts, rows, seed=seed)},
            familiarity={
                "recommended": fit_familiarity(documents["text"], rows.unit.to_numpy(), alphabet)
            },
            alphabets={"recommended": alphabet},
        ),
    )


def _evaluate_geolocator(
    evaluation_fit: GeolocatorFit, texts: TermCounts, test: pd.DataFrame, training_count: int
) -> tuple[dict, dict]:
    model = evaluation_fit.model
    weights, vectors, _ = model.encode_texts(texts)
    anchor_indices, radius = model.select_anchors(
        model.predict_probabilities(weights @ vectors, texts.counts.sum(axis=1))
    )
    anchors = pd.DataFrame(
        {"place_id": model.place_ids, "latitude": model.latitude, "longitude": model.longitude}
    )
    predictions = _build_prediction_columns(
        "recommended", test, anchors.iloc[anchor_indices], training_count
    )
    prior_anchor = model.select_anchors(evaluation_fit.space.prior[None])[0][0]
    control = {
        "guess_accuracy": (test.place_id == model.place_ids[prior_anchor]).mean(),
        "guess_median_km": np.median(
            compute_distance_km(compute_place_points(test), model.points[prior_anchor])
        ).round(3),
        "p_value": _compute_p_value(model, anchor_indices, test),
    }
    return predictions | {"radius_km": radius.astype(float).round(1)}, control


def _compute_p_value(model: Geolocator, anchor_indices: np.ndarray, test: pd.DataFrame) -> float:
    """Test whether predictions are closer to their own texts than to other texts.

    This is a one-sided t-test over units. Always predicting central places would beat the
    most-frequent baseline, but does not pass this test.
    """
    used_anchors, inverse, counts = np.unique(
        anchor_indices, return_inverse=True, return_counts=True
    )
    true_points = compute_place_points(test)
    errors = np.log1p(
        np.column_stack(
            [compute_distance_km(true_points, point) for point in model.points[used_anchors]]
        )
    )
    gains = errors @ (counts / len(test)) - errors[np.arange(len(test)), inverse]
    unit_gains = pd.Series(gains).groupby(test.unit.to_numpy()).mean()
    if len(unit_gains) < 2 or unit_gains.abs().max() < 1e-9:
        return 1.0
    return round(compute_positive_mean_p_value(unit_gains.to_numpy()), 9)


def predict_baselines(
    documents: pa.Table,
    *,
    doc2vec_words: int,
    place_names: Collection[str],
    seed: int,
    alphabet: Alphabet = DEFAULT_ALPHABET,
) -> pa.Table:
    """Return the predictions of the paper's models, for shuffled training and test rows."""
    blocks = (
        _iter_baseline_predictions(documents, doc2vec_words, place_names, seed, alphabet)
        if len(documents)
        else ()
    )
    return build_table(PREDICTIONS_SCHEMA, blocks)


def _iter_baseline_predictions(
    documents: pa.Table,
    doc2vec_words: int,
    place_names: Collection[str],
    seed: int,
    alphabet: Alphabet,
) -> Iterator[dict]:
    is_test = documents["is_test"].to_numpy()
    documents = documents.filter(is_test | ((~is_test).cumsum() <= _MAX_CELLS // _MIN_CLASSES))
    rows = documents.drop_columns("text").to_pandas()
    rows = rows.assign(words=tokenise(documents["text"], alphabet).join_words().to_pandas())
    train, test = rows[~rows.is_test], rows[rows.is_test]
    anchors, labels = choose_anchors(train, min(_MAX_CLASSES, _MAX_CELLS // len(train)), seed)
    yield _build_prediction_columns(
        "most_frequent",
        test,
        anchors.iloc[baselines.predict_most_frequent(labels, len(test))],
        len(train),
    )
    texts = count_terms(documents["text"], alphabet)
    anchor_indices = baselines.predict_bag_of_words(texts, train.index, labels, test.index)
    yield _build_prediction_columns("bag_of_words", test, anchors.iloc[anchor_indices], len(train))
    doc2vec_count = int((train.token_count.cumsum() - train.token_count < doc2vec_words).sum())
    if doc2vec_count:
        # `place_names` are in lower case, but `alphabet` may keep the capitals of terms.
        lowercase_names = set(place_names)
        place_names = [term for term in texts.terms.to_pylist() if term.lower() in lowercase_names]
        doc2vec_indices = baselines.predict_doc2vec(
            train[:doc2vec_count], labels[:doc2vec_count], test, place_names=place_names, seed=seed
        )
        if doc2vec_indices is not None:
            yield _build_prediction_columns(
                "doc2vec", test, anchors.iloc[doc2vec_indices], doc2vec_count
            )
