"""Annotations stay in the text and are no words. Speech in brackets stays speech."""

import csv
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from geolect.grammar.sentences import Sentences
from geolect.study.serialization import serialize_models
from geolect.study.stored_alphabet import restore_alphabet
from geolect.text.alphabet import Alphabet
from geolect.text.characters import normalise_texts
from geolect.text.terms import count_terms
from geolect.text.tokens import split_words, tokenise

CASES_DIRECTORY = Path(__file__).parents[1] / "cases"


def join_words(text, alphabet=Alphabet()):  # noqa: B008 (immutable)
    return " ".join(split_words(text, alphabet))


@pytest.mark.parametrize(
    "annotation",
    [
        *["[laughs]", "[dog growls]", "[sound of the door]", "[?]", "[...]", "[1]", "[哈哈]"],
        *["<unk>", "<coughs>", "<SPOKEN_NOISE>", "</unclear>", "{LG}", "{door slams}", "xxx"],
        *["((laughs))", "((turns to the window))", "(.)", "(--)", "(1.5)", "(0.3s)", "(?)", "XXX"],
        *["(pause 0.52)", "(Laughter)", "(both laugh)", "(unverständlich)", "(СМЕХ)", "（笑）"],
        *["[Satz 12 nicht übersetzt]", "(Rest nicht übersetzt)", "[Anmerkung: u sehr kurz]"],
    ],
)
def test_annotation_yields_no_token(annotation):
    terms = count_terms(pa.array([f"went {annotation} home"]))
    assert terms.terms.to_pylist() == ["went", "home"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("gau(r) kin(n)er (ge)bliwen", "gaur kinner gebliwen"),
        ("d[a?]t gu[t/d?]e nicht(?) [S/Z?]olt we(/a)nn", "dat gute nicht solt wenn"),
        ("(wie in Wo(a)ter)", "wie in woater"),
        ("home[laughs] again(laughs)", "home again"),
        ("to[morrow (.) yes]terday", "tomorrow yesterday"),
        ("to[morrow", "tomorrow"),
        ("Madrid(EFE) Berlin(germany)", "madrid efe berlin germany"),
    ],
)
def test_brackets_inside_word(text, expected):
    assert join_words(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "my aunt (who lives in Leeds) came (twice) in spring (1998)",
        "the film (music by Glass) was long (I laugh about it now)",
        "see [this page](https://example.org/a) and [photo](img/a.png)",
        *["[hus]", "[ˈhaʊs]", "/hus/", "[hus], [hys]", "she says [ɡʊd] there"],
        *["so [yeah] fine", "and then [I went] home", "went [down hill] (.) later", "[down hill]"],
        *["went [down hill ] later", "went [down hill", "he said (( down hill )) once"],
        *["a < b and c > d", "love <3 all -> here", "dijo <<buenos días>> ayer", "((a) or (b))"],
        *["<I want> more", "maxxx xxl", "der Satz ist nicht vorhanden gewesen", "sil sp"],
        "one [line\nnext] line",
    ],
)
def test_speech_keeps_its_words(text):
    assert split_words(text) == split_words(text, Alphabet(keeps_annotations=True))


@pytest.mark.parametrize(
    "text",
    [
        *["[Satz nicht vorhanden.]", "Satz nicht vorhanden", "SATZ NICHT ÜBERSETZT", "(fehlt)"],
        *["--- Satz wurde nicht übersetzt. --- ", "sentence missing", "[laughs]", "[哈哈][泪]"],
    ],
)
def test_text_that_is_only_a_note_has_no_words(text):
    assert split_words(text) == []


def test_transcript_case():
    with (CASES_DIRECTORY / "annotations.tsv").open(encoding="utf-8") as file:
        texts = [row["text"] for row in csv.DictReader(file, delimiter="\t")]
    assert [join_words(text) for text in texts] == [
        "we went down to the mill on sunday",
        "",
        "my famly kept hens back then",
        "de kinner spelen buten in'n goorn",
    ]


def test_extra_letters_are_no_brackets():
    assert join_words("h{t b}k {nd} [f{mli]", Alphabet("{}")) == "h{t b}k {nd}"
    assert join_words("[f{mli]", Alphabet("{", keeps_case=True)) == "f{mli"


def test_keep_annotations_disables_masking():
    alphabet = Alphabet.from_settings({"keep_annotations": True})
    assert join_words("gau(r) [laughs] xxx", alphabet) == "gau r laughs xxx"


def test_spelling_includes_brackets():
    words = tokenise(pa.array(["de gau(r) [laughs] (ge)bliwen"])).select_words()
    assert words.extract_spellings().to_pylist() == ["de", "gau(r)", "(ge)bliwen"]


def test_pause_does_not_end_sentence():
    assert set(Sentences.from_texts(pa.array(["we (.) went (0.5) home"])).sentence_ids) == {1}


@pytest.mark.parametrize("stored_fields", [(), ("letters", "keeps_case")])
def test_older_model_tokenises_as_fitted(stored_fields):
    table = serialize_models(alphabets={"de": Alphabet()})
    rows = [tuple(row.values()) for row in table.to_pylist()]
    assert restore_alphabet(rows) == Alphabet()
    alphabet = restore_alphabet([row for row in rows if row[2] in stored_fields])
    assert alphabet == Alphabet.from_settings({})
    assert join_words("gau(r) [laughs] 今天 ไปโรงเรียน", alphabet) == "gau r laughs 今 天 ไปโรงเรียน"


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.text("aäXx()[]<>{}（）?/.1 \n\x7f天ก่@", max_size=90), max_size=4))
def test_words_do_not_depend_on_batch(texts):
    tokens = tokenise(normalise_texts(texts))
    assert (tokens.starts[1:] >= tokens.ends[:-1]).all()
    tokens.extract_spellings().validate(full=True)
    assert all(tokens.compute_forms().to_pylist())
    assert tokens.join_words().to_pylist() == [join_words(text) for text in texts]
