"""The setting `language_model`: a fastText identifier of the user's own."""

from pathlib import Path

import pyarrow as pa
import pytest

from fasttext_models import train_identifier
from geolect.errors import InputError
from geolect.text.alphabet import DEFAULT_ALPHABET
from geolect.text.batches import iter_batches_with_languages
from geolect.text.corpus_languages import build_language_table
from geolect.text.identifier import identify_languages
from geolect.text.identifier_model import get_model_path
from geolect.text.user_identifier import load_user_model, parse_label

TRAINING_TEXTS = {
    "deu_Latn": ["wir fahren heute in die berge", "die kinder spielen heute"],
    "tpi_Latn": ["mipela i go long maunten", "ol pikinini i pilai long haus"],
}
TEXTS = ["die kinder fahren heute in die berge", "ol pikinini i go long haus"]


@pytest.mark.parametrize("loss", ["softmax", "hs"])
def test_trained_model_identifies_its_languages(tmp_path, loss):
    path = train_identifier(tmp_path / "model.bin", TRAINING_TEXTS, loss)
    assert identify_languages(pa.array([*TEXTS, ""]), path).to_pylist() == ["de", "tpi", None]
    table = build_language_table(pa.chunked_array([TEXTS * 20]), path)
    assert table["language"].to_pylist() == ["de", "tpi"]


def test_quantised_model_equals_builtin_identifier():
    texts = pa.array([TEXTS[0], "nous allons à la montagne", "我们 去 公园", "мы идём в горы"])
    actual = identify_languages(texts, str(get_model_path())).to_pylist()
    assert actual == identify_languages(texts).to_pylist() == ["de", "fr", "zh", "ru"]


def test_labels():
    labels = ["deu_Latn", "gsw_Latn", "cmn_Hani", "als_Latn", "als", "en", "und_Cyrl", "zxx_Latn"]
    expected = ["de", "gsw", "zh", "sq", "gsw", "en", None, None]
    assert [parse_label(f"__label__{label}") for label in labels] == expected


def test_model_is_loaded_once_per_version(tmp_path):
    path = train_identifier(tmp_path / "model.bin", TRAINING_TEXTS)
    assert load_user_model(path) is load_user_model(path)
    train_identifier(Path(path), dict(zip(["nld", "bis"], TRAINING_TEXTS.values(), strict=True)))
    assert identify_languages(pa.array(TEXTS), path).to_pylist() == ["nl", "bi"]


@pytest.mark.parametrize(
    ("size", "message"), [(0, "supervised"), (150, "truncated"), (-4, "truncated")]
)
def test_incomplete_file_is_rejected(tmp_path, size, message):
    path = Path(train_identifier(tmp_path / "model.bin", TRAINING_TEXTS))
    path.write_bytes(path.read_bytes()[:size])
    with pytest.raises(InputError, match=message):
        load_user_model(str(path))


def test_new_text_without_model_file(tmp_path):
    path = train_identifier(tmp_path / "model.bin", TRAINING_TEXTS)

    def resolve_languages(texts, language, supported_languages):
        arguments = texts, language, supported_languages, DEFAULT_ALPHABET, path
        return next(iter_batches_with_languages(*arguments))[1]

    assert resolve_languages(TEXTS, None, ["de", "tpi"]) == ["de", "tpi"]
    Path(path).unlink()
    assert resolve_languages(TEXTS[:1], None, ["de", "fr"]) == ["de"]
    assert resolve_languages(TEXTS[1:], None, ["tpi"]) == ["tpi"]
    assert resolve_languages(TEXTS[1:], "tpi", ["de", "tpi"]) == ["tpi"]
    with pytest.raises(InputError, match=r"does not know tpi.*model\.bin"):
        resolve_languages(TEXTS, None, ["de", "tpi"])
