"""Language identification with the user's fastText model, the setting `language_model`."""

import re
import struct
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

import fasttext
import numpy as np
import pyarrow as pa
import regex

from geolect.errors import InputError
from geolect.text.characters import UNSPACED_PATTERN, has_unspaced_letters
from geolect.text.languages import normalise_language_code

_HEADER = struct.Struct("<3i24xi32xi")  # magic, version, dimension, model type, label count
_MAGIC_NUMBER, _SUPERVISED_MODEL_TYPE = 793712314, 3
_LOAD_LOCK = Lock()
_SEGMENT_BREAK_REGEX = regex.compile(
    rf"(?<={UNSPACED_PATTERN}\p{{M}}*) (?={UNSPACED_PATTERN})", regex.V1
)
# GlotLID and OpenLID name a standard language by its ISO 639-3 code, and platforms by the code of
# its macrolanguage.
_MACROLANGUAGE_CODES = {"als": "sq", "arb": "ar", "azj": "az", "cmn": "zh", "ekk": "et"}
_MACROLANGUAGE_CODES |= {"khk": "mn", "lvs": "lv", "npi": "ne", "ory": "or", "pes": "fa"}
_MACROLANGUAGE_CODES |= {"swh": "sw", "uzn": "uz", "ydd": "yi", "zsm": "ms"}


def predict_with_user_model(
    words: pa.Array, model_path: str, *, max_characters: int, min_probability: float
) -> tuple[pa.Array, np.ndarray]:
    """Return each text's language or null, and its probability or 0. `words` has joined words."""
    model = load_user_model(model_path)
    codes: list[str | None] = [None] * len(words)
    probabilities = np.zeros(len(words), np.float32)
    texts = zip(words.to_pylist(), has_unspaced_letters(words), strict=True)
    for index, (text, is_segmented) in enumerate(texts):
        if not text:
            continue
        prefix = text[:max_characters]
        if is_segmented:  # identifiers are trained on text as it is written
            prefix = _SEGMENT_BREAK_REGEX.sub("", prefix)
        labels, scores = model.predict(prefix, threshold=min_probability)
        if labels and (code := parse_label(labels[0])):
            codes[index], probabilities[index] = code, scores[0]
    return pa.array(codes, pa.string()), probabilities


@lru_cache(maxsize=4096)
def parse_label(label: str) -> str | None:
    """Return the language code of a label such as `__label__deu_Latn` or `__label__de`."""
    name, script_count = re.subn(r"[_-][A-Z][a-z]{3}$", "", label.removeprefix("__label__"))
    if name == "als" and not script_count:  # fastText's own models use Wikipedia's code
        return "gsw"
    return _MACROLANGUAGE_CODES.get(name) or normalise_language_code(name)


def load_user_model(model_path: str) -> Any:
    """Return the model at `model_path`. A process loads each version of the file once."""
    path = Path(model_path).expanduser().resolve()
    status = path.stat()
    with _LOAD_LOCK:
        return _load_model(path, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=1)
def _load_model(path: Path, size_bytes: int, modified_ns: int) -> Any:
    validate_model_file(path)
    return fasttext.load_model(str(path))


def validate_model_file(path: Path) -> None:
    """Raise `InputError` unless `path` is a complete supervised fastText model.

    fastText does not check this, and predicts from uninitialised memory if the file is truncated.
    """
    with path.open("rb") as stream:
        header = stream.read(_HEADER.size).ljust(_HEADER.size, b"\0")
        magic_number, _, dimension, model_type, label_count = _HEADER.unpack(header)
        if magic_number != _MAGIC_NUMBER or model_type != _SUPERVISED_MODEL_TYPE:
            raise InputError(
                f"{path}: language_model must be a supervised fastText model, .bin or .ftz."
            )
        # The file ends with the output matrix: a flag for quantisation, the shape and the values.
        shape, dense_size = struct.pack("<2q", label_count, dimension), 4 * label_count * dimension
        stream.seek(max(path.stat().st_size - dense_size - 2048 * (dimension + 1), 0))
        tail = stream.read()
    is_dense = tail[: len(tail) - dense_size].endswith(shape)
    if not (is_dense or b"\1\0" + shape in tail or b"\1\1" + shape in tail):
        raise InputError(f"{path}: the file of language_model is truncated. Download it again.")
