"""Validation, normalisation and batching of the texts passed to a fitted model."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import cycle, islice
from pathlib import Path

import pandas as pd
import pyarrow as pa

from geolect.errors import InputError
from geolect.runtime.batching import iter_batches
from geolect.text.alphabet import Alphabet
from geolect.text.characters import normalise_texts
from geolect.text.identifier import identify_languages, list_builtin_languages
from geolect.text.languages import normalise_language_code
from geolect.text.tokens import tokenise

_BATCH_SIZE = 2_000


def _coerce_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bytes | list | tuple | dict):
        raise InputError(f"A text is a string, and not {type(value).__name__}.")
    return "" if pd.isna(value) else str(value)


def iter_text_batches(texts: Iterable[str | None]) -> Iterator[pa.Array]:
    """Yield at least one batch of normalised texts.

    A single string counts as one text, and missing values become empty strings.
    """
    if isinstance(texts, pd.DataFrame | Mapping) or not isinstance(texts, Iterable):
        raise InputError(
            "Pass the texts themselves: a string, a list, or a column such as df.text."
        )
    strings = map(_coerce_text, [texts] if isinstance(texts, str) else texts)
    is_empty = True
    for group in iter_batches(((text, len(text)) for text in strings), _BATCH_SIZE, 1_000_000):
        is_empty = False
        yield normalise_texts(text.encode(errors="replace").decode() for text in group)
    if is_empty:
        yield normalise_texts([])


def align_index(predictions: pd.DataFrame, texts: object) -> pd.DataFrame:
    """Return `predictions` with the index of `texts` if that is a pandas Series."""
    return predictions.set_axis(texts.index) if isinstance(texts, pd.Series) else predictions


def iter_batches_with_languages(
    texts: Iterable[str | None],
    language: str | Iterable[str | None] | None,
    supported_languages: Collection[str],
    alphabet: Alphabet,
    language_model: str | None = None,
) -> Iterator[tuple[pa.Array, list[str | None]]]:
    """Yield batches of texts with the language of each text.

    That is `language` if specified, else the only supported language, else the identified one.
    `language_model` is the path of the identifier that the study was built with, if it is the user's.
    """
    labels: Iterator[object] = cycle([language])
    if language is not None and not isinstance(language, str):
        labels = iter(language)
    for batch in iter_text_batches(texts):
        specified_codes = [
            normalise_language_code(label) if isinstance(label, str) else None
            for label in islice(labels, len(batch))
        ]
        if len(supported_languages) == 1:
            yield batch, [code or next(iter(supported_languages)) for code in specified_codes]
        elif all(specified_codes):
            yield batch, specified_codes
        else:
            words = tokenise(batch, alphabet).join_words()
            model_path = _select_language_model(language_model, supported_languages)
            codes = zip(
                specified_codes, identify_languages(words, model_path).to_pylist(), strict=True
            )
            yield batch, [code or identified_code for code, identified_code in codes]


def _select_language_model(language_model: str | None, languages: Collection[str]) -> str | None:
    """Return `language_model` if its file exists, or None if the built-in identifier suffices."""
    if language_model is None or Path(language_model).expanduser().is_file():
        return language_model
    if unknown_languages := sorted(set(languages) - list_builtin_languages()):
        raise InputError(
            f"The built-in identifier does not know {', '.join(unknown_languages)}, and the study's "
            f"language_model is not at {language_model}. Restore that file, or give the language."
        )
    return None
