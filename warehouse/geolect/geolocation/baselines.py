"""The paper's geolocators. Each predicts the anchor of every test text."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from gensim.models.doc2vec import Doc2Vec
from gensim.models.doc2vec_inner import train_document_dbow
from scipy import sparse
from sklearn.preprocessing import StandardScaler

from geolect.dialects.doc2vec import train_doc2vec
from geolect.geolocation.logistic import fit_logistic
from geolect.text.terms import TermCounts, compute_idf, compute_sublinear_tf, reweight_rows

_MAX_WORDS = 50_000
_INTERCEPT = 0.2  # the value of a constant feature
_MAX_DOCUMENT_WORDS = 10_000  # gensim truncates longer documents


def _predict_logistic(train: Any, labels: np.ndarray, test: Any) -> np.ndarray:
    train_features, test_features = (
        sparse.hstack(
            [sparse.csr_array(rows), np.full((rows.shape[0], 1), _INTERCEPT)], "csr", "f4"
        )
        for rows in (train, test)
    )
    return np.asarray((test_features @ fit_logistic(train_features, labels)).argmax(axis=1))


def predict_most_frequent(labels: np.ndarray, test_size: int) -> np.ndarray:
    """Predict the anchor with the most training texts for every test text."""
    return np.full(test_size, np.bincount(labels).argmax())


def predict_bag_of_words(
    texts: TermCounts, train: np.ndarray, labels: np.ndarray, test: np.ndarray
) -> np.ndarray:
    """Predict by logistic regression on sublinear tf-idf of words in 2 or more training texts."""
    document_counts = texts.counts[train].sign().sum(axis=0) * texts.is_word
    words = np.argsort(-document_counts, kind="stable")[:_MAX_WORDS]
    words = words[document_counts[words] >= 2]
    idf = compute_idf(document_counts[words], len(train))
    rows = reweight_rows(compute_sublinear_tf(texts.counts[:, words]), idf)
    return _predict_logistic(rows[train], labels, rows[test])


def predict_doc2vec(
    train: pd.DataFrame,
    labels: np.ndarray,
    test: pd.DataFrame,
    *,
    place_names: Collection[str],
    seed: int,
) -> np.ndarray | None:
    """Predict by logistic regression on vectors inferred by a Doc2Vec model of `train` only."""
    model, preprocess = train_doc2vec(train, place_names=place_names, seed=seed)
    if model is None:
        return None
    train_features, test_features = (
        np.stack([_infer_vector(model, preprocess(words.split())) for words in rows.words])
        for rows in (train, test)
    )
    scaler = StandardScaler().fit(train_features)
    scale = np.float32(train_features.shape[1] ** -0.5)
    return _predict_logistic(
        scaler.transform(train_features) * scale, labels, scaler.transform(test_features) * scale
    )


def _infer_vector(model: Doc2Vec, words: list[str]) -> np.ndarray:
    """Infer a vector like gensim's `infer_vector`, but initialised to zero.

    gensim's initialisation differs between processes.
    """
    vector = np.zeros((1, model.vector_size), np.float32)
    work_buffer = np.zeros(model.layer1_size, np.float32)
    inference_options = {
        "learn_words": False,
        "learn_hidden": False,
        "doctags_lockf": np.ones(1, np.float32),
    }
    for alpha in np.linspace(model.alpha, model.min_alpha, model.epochs):
        for start in range(0, len(words), _MAX_DOCUMENT_WORDS):
            chunk = words[start : start + _MAX_DOCUMENT_WORDS]
            train_document_dbow(
                model, chunk, [0], alpha, work_buffer, doctag_vectors=vector, **inference_options
            )
    return np.asarray(vector[0])
