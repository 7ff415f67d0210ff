import random
import unicodedata
from collections import Counter
from unittest import mock

import duckdb
import fasttext
import numpy as np
import pyarrow as pa
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from geolect.geography.gazetteer import read_town_names
from geolect.text import counting
from geolect.text.alphabet import Alphabet
from geolect.text.characters import normalise_texts
from geolect.text.identifier import identify_languages
from geolect.text.identifier_model import get_model_path
from geolect.text.languages import normalise_language_code
from geolect.text.ngrams import count_ngrams
from geolect.text.tokens import split_words, tokenise


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Grüezi, geht’s? 'Ja'", "grüezi geht's ja"),
        ("Gru\u0308ße STRASSE Straße", "grüße strasse straße"),
        ("Fre\u035co da\u0361h", "fre\u035co da\u0361h"),
        ("مَرْحَبًا مـــرحبا", "مَرْحَبًا مرحبا"),
        ("नमस्ते दुनिया", "नमस्ते दुनिया"),
        ("می\u200cخواهم", "می\u200cخواهم"),
        ("ΟΔΟΣ İstanbul ПРИВЕТ", "οδος istanbul привет"),
        ("你好 カタカナ", "你好 カタカナ"),
        ("Sil\u00adbe a\u200bb", "silbe a b"),
        ("@hans an a.b@c.ch: HTTPS://x.y/z?q=1 www.x.ch #Züri", "an züri"),
        ("3.5 12:30 2x 😂 ²", "2x"),
        ("null NaN true", "null nan true"),
        ("R&amp;B &lt;3 &#39; a&b; c", "r b a b c"),
        ("", ""),
        ("el col·legi, a · b", "el col·legi a b"),
        ("tʰu⁵¹ tʰu³¹⁻²¹ ma˥˩ma˧ ɛ˔ːs hʊ˞t e˗", "tʰu⁵¹ tʰu³¹⁻²¹ ma˥˩ma˧ ɛ˔ːs hʊ˞t e˗"),
        ("ˈva.tɐ. ende.dann oʻz.bir", "ˈva.tɐ ende dann oʻz bir"),
        ("gu:t ge:ts ja: Frage:Wer foto:http://x.y", "gu:t ge:ts ja frage wer foto"),
        ("wiſch ge∫chn ∫ie ∫ x", "wisch geschn sie x"),
    ],
)
def test_words(text, words):
    assert " ".join(split_words(text)) == words


@pytest.mark.parametrize(
    ("alphabet", "words"),
    [
        (Alphabet("L:"), "bLi ja: s t sa"),
        (Alphabet("@∫"), "bli ja s@t ∫a"),
        (Alphabet(keeps_case=True), "bLi Ja S t sa"),
    ],
)
def test_custom_alphabets(alphabet, words):
    assert " ".join(split_words("bLi Ja: : S@t 12:30 ∫a", alphabet)) == words


@given(st.lists(st.text("abÄßЖ\u0361'1 ,!\n😂", max_size=30), max_size=5))
def test_words_equal_a_regular_expressions(texts):
    word = r"(?:\d[\d\p{M}]*(?:,\d[\d\p{M}]*)*)?\p{L}(?:[\p{L}\p{M}\d]|'(?=\p{L}))*"
    nfc_texts = normalise_texts(texts)
    expected = [" ".join(regex.findall(word, text.lower())) for text in nfc_texts.to_pylist()]
    assert tokenise(nfc_texts).join_words().to_pylist() == expected


@given(st.lists(st.text(max_size=40), max_size=4))
def test_tokens_are_ordered_and_on_character_boundaries_of_their_text(texts):
    nfc_texts = normalise_texts(texts)
    tokens = tokenise(nfc_texts)
    assert (tokens.starts[1:] >= tokens.ends[:-1]).all()
    for index, text in enumerate(nfc_texts.to_pylist()):
        for token in range(*tokens.bounds[index : index + 2]):
            assert (
                bytes(tokens.utf8_bytes[tokens.starts[token] : tokens.ends[token]]).decode() in text
            )
    tokens.compute_forms().validate(full=True)


@given(st.text("abcäЖ ", min_size=1, max_size=20))
def test_ngram_counts_equal_a_counters(text):
    padded_text = f" {text} "
    expected = Counter(
        padded_text[i : i + n] for n in (2, 3, 4) for i in range(len(padded_text) - n + 1)
    )
    actual = count_ngrams(pa.array([text]), min_length=2, max_length=4, hash_bits=30)
    assert sorted(actual.data) == sorted(expected.values())


def test_language_labels():
    labels = ["DE", "de-CH", "ger", "German", "gsw", "no", "und"]
    assert [normalise_language_code(label) for label in labels] == [*["de"] * 4, "gsw", "no", None]
    texts = pa.array(["wir fahren morgen mit dem zug in die berge", ""])
    assert identify_languages(texts).to_pylist() == ["de", None]


def test_language_predictions_equal_fasttexts():
    reference = fasttext.load_model(str(get_model_path()))
    towns = random.Random(0).sample(range(200_000), 3000)
    names = map(" ".join, read_town_names(towns))
    non_ipa_names = [name for name in names if "ɵ" not in name]  # a transcription gets no language
    texts = tokenise(normalise_texts(non_ipa_names)).join_words()
    predictions = [reference.predict(text[:200], threshold=0.3)[0] for text in texts.to_pylist()]
    expected = [labels[0][9:].replace("als", "gsw") if labels else None for labels in predictions]
    assert len(set(expected)) > 40
    assert identify_languages(texts).to_pylist() == expected


@given(st.lists(st.text("ae\u0308\u0323\u212bÅя😂\u1100\u1161\u0958\u09c7\u09be") | st.text()))
def test_normalised_equals_pythons_nfc(texts):
    assert normalise_texts(texts).to_pylist() == [
        unicodedata.normalize("NFC", text) for text in texts
    ]


@given(st.lists(st.tuples(st.integers(0, 5), st.lists(st.text("abä", min_size=1)))), st.booleans())
def test_word_counts_equal_a_counters(rows, use_small_chunks):
    # exceeds the hash table's initial capacity
    rows = [*rows, (3, [f"w{number}" for number in range(2000)])]
    texts = pa.table(
        {"id": [id for id, _ in rows], "words": [" ".join(tokens) for _, tokens in rows]}
    )
    expected = Counter((id, word) for id, tokens in rows for word in tokens if id and word != "a")
    words = sorted({word for _, word in expected})
    with mock.patch.multiple(
        counting, TEXT_BATCH_SIZE=2, _CHUNK_BYTES=1 if use_small_chunks else 10**6
    ):
        chunks = counting.count_words_by_group(duckdb.from_arrow(texts))
        actual = counting.build_count_matrix(chunks, np.arange(1, 6), pa.array(words)).todok()
    assert {(row + 1, words[index]): count for (row, index), count in actual.items()} == expected
