"""Topic specificity of words."""

import numpy as np
import pyarrow as pa
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from geolect.runtime.tables import build_table
from geolect.text.stream import WordStream
from geolect.text.terms import compute_idf, lookup_indices

TOPICS = pa.schema({"word": pa.string(), "topic_similarity": pa.float64()})
_DIMENSIONS = 30
_PASSAGE_WORD_COUNT = 200
_STOP_WORD_COUNT, _TOPIC_WORD_COUNT = 100, 5_000


def build_topic_table(joined_words: pa.ChunkedArray, words: pa.Array, *, seed: int) -> pa.Table:
    """Return, for each of `words`, the mean topic cosine of two passages that contain it.

    The value is near 0 for an evenly distributed word. Topics come from latent semantic analysis of
    all other words, so that a regional word cannot form its own topic.
    """
    if not (len(words) and len(joined_words)):
        return TOPICS.empty_table()
    passages = WordStream.from_texts(joined_words).split_passages(_PASSAGE_WORD_COUNT)
    passage_count = len(passages.bounds) - 1
    occurrence_matrix = sparse.csc_array(
        passages.count_by_group(np.arange(passage_count), passage_count) > 0, dtype=np.float32
    )
    passage_frequencies, columns = (
        occurrence_matrix.sum(axis=0),
        lookup_indices(passages.words, words),
    )
    topic_word_ids = np.argsort(-passage_frequencies, kind="stable")[
        min(_STOP_WORD_COUNT, len(passage_frequencies) // 10) :
    ]
    topic_word_ids = topic_word_ids[
        ~np.isin(topic_word_ids, columns) & (passage_frequencies[topic_word_ids] >= 5)
    ][:_TOPIC_WORD_COUNT]
    if len(topic_word_ids) <= _DIMENSIONS:
        return TOPICS.empty_table()
    tfidf = normalize(
        occurrence_matrix[:, topic_word_ids]
        @ sparse.diags_array(compute_idf(passage_frequencies[topic_word_ids], passage_count))
    )
    left_vectors, singular_values, _ = randomized_svd(
        tfidf, _DIMENSIONS, n_iter=2, random_state=seed
    )
    topics = normalize(
        left_vectors * singular_values - (left_vectors * singular_values).mean(axis=0)
    )
    word_ids = columns[columns >= 0]
    squares, use_counts = (
        ((occurrence_matrix[:, word_ids].T @ topics) ** 2).sum(axis=1),
        passage_frequencies[word_ids],
    )
    similarity = (
        ((squares - use_counts) / np.maximum(use_counts * (use_counts - 1), 1)).clip(0, 1).round(4)
    )
    return build_table(
        TOPICS, [{"word": words.filter(columns >= 0), "topic_similarity": similarity}]
    )
