"""Samples of exactly 1,000 words, in folds that share no author or site."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from geolect.text.alphabet import DEFAULT_ALPHABET, Alphabet
from geolect.text.tokens import tokenise

SAMPLE_WORDS = 1_000
FOLD_COUNT = 5


def split_into_samples(text: str, alphabet: Alphabet = DEFAULT_ALPHABET) -> tuple[list[str], str]:
    """Split `text` into samples of exactly 1,000 words, and a remainder."""
    words = tokenise(pa.array([text]), alphabet).select_words()
    boundaries = [0, *words.ends[SAMPLE_WORDS - 1 :: SAMPLE_WORDS], len(words.utf8_bytes)]
    *samples, remainder = (
        words.utf8_bytes[start:end].tobytes().decode() for start, end in pairwise(boundaries)
    )
    return samples, remainder


def assign_sources(documents: pd.DataFrame) -> np.ndarray:
    """Return each document's source: its connected component by shared author or site."""
    document_count = len(documents)
    edges = []
    for labels in (documents.author, documents.site):
        codes = pd.factorize(labels)[0]
        labelled_rows = np.flatnonzero(codes >= 0)
        edges.append(
            (
                labelled_rows,
                labelled_rows[np.unique(codes[labelled_rows], return_index=True)[1]][
                    codes[labelled_rows]
                ],
            )
        )
    endpoints = tuple(np.hstack(edges))
    graph = sparse.coo_array(
        (np.ones(len(endpoints[0])), endpoints), shape=(document_count, document_count)
    )
    return np.asarray(sparse.csgraph.connected_components(graph, directed=False)[1])


def _assign_folds(documents: pd.DataFrame, seed: int) -> pd.Series:
    """Assign each source, largest first, to the fold with the fewest words of its variety.

    Documents without author or site are split into five contiguous ranges in file order, because
    adjacent documents tend to share an author.
    """
    token_counts = documents.groupby("variety").token_count
    folds = (
        (token_counts.cumsum() - documents.token_count)
        * FOLD_COUNT
        // token_counts.transform("sum")
    )
    attributed_documents = documents[
        documents.author.notna() | (documents.groupby("source").source.transform("size") > 1)
    ]
    sources = attributed_documents.groupby("source").agg(
        variety=("variety", "first"), size=("token_count", "sum")
    )
    sources = sources.sample(frac=1, random_state=seed).sort_values(
        "size", ascending=False, kind="stable"
    )
    fold_sizes = {variety: np.zeros(FOLD_COUNT) for variety in sources.variety.unique()}
    fold_by_source = {}
    for source, variety, size in sources.itertuples():
        fold_by_source[source] = fold_sizes[variety].argmin()
        fold_sizes[variety][fold_by_source[source]] += size
    return documents.source.map(fold_by_source).fillna(folds).astype(int)


def draw_samples(
    documents: pd.DataFrame, *, seed: int, alphabet: Alphabet = DEFAULT_ALPHABET
) -> pd.DataFrame:
    """Return rows of variety, register, fold, source and text for `documents` in file order.

    The texts of a fold are concatenated by source, so a sample may span several sources. It is
    attributed to the source of its middle word.
    """
    documents = documents.assign(source=assign_sources(documents))
    documents = documents.assign(fold=_assign_folds(documents, seed)).sort_values(
        "source", kind="stable"
    )
    keys, samples = ["variety", "register", "fold"], []
    for key, group in documents.groupby(keys):
        sample_texts = split_into_samples("\n".join(group.text), alphabet)[0]
        middle_rows = np.searchsorted(
            group.token_count.cumsum(), (np.arange(len(sample_texts)) + 0.5) * SAMPLE_WORDS
        )
        samples += [
            (*key, *sample)
            for sample in zip(group.source.iloc[middle_rows], sample_texts, strict=True)
        ]
    return pd.DataFrame(samples, columns=[*keys, "source", "text"])
