"""The `doc2vec` embedding: the paper's DBOW model with places as tags."""

import random
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from gensim.models.callbacks import CallbackAny2Vec
from gensim.models.doc2vec import Doc2Vec, TaggedDocument

from geolect.dialects.inputs import PLACE_VECTORS, WORD_VECTORS, build_word_block
from geolect.dialects.preprocessing import TextPreprocessor, fit_preprocessor
from geolect.runtime.progress import track_progress
from geolect.runtime.tables import build_table, pack_tables

PAPER_SETTINGS = {
    "dm": 0,
    "dbow_words": 1,
    "vector_size": 300,
    "window": 15,
    "min_count": 10,
    "negative": 5,
    "sample": 1e-5,
    "epochs": 10,
}
_CHUNK_WORD_COUNT = 1_000  # gensim truncates documents at 10,000 words


class _EpochProgressCallback(CallbackAny2Vec):
    def __init__(self) -> None:
        self.bar = track_progress(
            None, "Doc2Vec", total=int(PAPER_SETTINGS["epochs"]), unit="epochs"
        )

    def on_epoch_end(self, model: Any) -> None:
        self.bar.update()

    def on_train_end(self, model: Any) -> None:
        self.bar.close()


def train_doc2vec(
    documents: pd.DataFrame, *, place_names: Collection[str], seed: int
) -> tuple[Doc2Vec | None, TextPreprocessor]:
    """Train on rows of place_id, language and words, with one worker for reproducibility.

    The texts of each place are concatenated and split into equal chunks, because the paper's
    subsampling leaves only one or two words of a short text, too few for the context window. The
    model is None if fewer than two words reach `min_count`.
    """
    texts: Sequence[list[str]] = [words.split() for words in documents.words]
    language = next(iter(documents.language.mode()), None)
    preprocessor = fit_preprocessor(texts, language=language, place_names=place_names)
    words_by_place: dict[int, list[str]] = {}
    for place_id, text in zip(documents.place_id, texts, strict=True):
        words_by_place.setdefault(place_id, []).extend(preprocessor(text))
    chunks = [
        TaggedDocument(words[start : start + _CHUNK_WORD_COUNT], [str(place_id)])
        for place_id, words in words_by_place.items()
        for start in range(0, max(len(words), 1), _CHUNK_WORD_COUNT)
    ]
    random.Random(seed).shuffle(chunks)
    model = Doc2Vec(**PAPER_SETTINGS, seed=seed, workers=1)
    model.build_vocab(chunks)
    if len(model.wv) < 2:
        return None, preprocessor
    model.train(
        chunks,
        total_examples=len(chunks),
        epochs=model.epochs,
        callbacks=[_EpochProgressCallback()],
    )
    return model, preprocessor


def build_doc2vec_tables(
    documents: pd.DataFrame, *, place_names: Collection[str], seed: int
) -> pa.Table:
    """Return the packed tables `places` and `words`, which are empty if no model is trained."""
    place_blocks, word_blocks = [], []
    model = (
        train_doc2vec(documents, place_names=place_names, seed=seed)[0] if len(documents) else None
    )
    if model:
        key = {"method": "doc2vec", "is_retrofitted": False}
        place_ids = np.array(model.dv.index_to_key, int)
        place_blocks.append({**key, "place_id": place_ids, "vector": model.dv.vectors})
        word_blocks.append(build_word_block("doc2vec", model.wv.index_to_key, model.wv.vectors))
    return pack_tables(
        places=build_table(PLACE_VECTORS, place_blocks),
        words=build_table(WORD_VECTORS, word_blocks),
    )
