import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from benchmarks.unmasking import fit_linear_svc
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics import f1_score

from geolect.grammar.sentences import Sentences
from geolect.text.terms import normalise_rows
from geolect.text.tokens import split_words
from geolect.varieties.masking import (
    find_name_positions,
    mask_foreign_passages,
    select_foreign_words,
)
from geolect.varieties.models import compute_macro_f1, run_unmasking
from geolect.varieties.samples import assign_sources, draw_samples, split_into_samples
from geolect.varieties.svm import LinearSvm


def generate_samples(informative_count, boost, seed=0):
    """Generate 600 samples of three varieties over 1,500 features.

    The first `informative_count` features differ between the varieties.
    """
    rng, labels = np.random.default_rng(seed), np.arange(600) % 3
    is_boosted = (np.arange(1500) < informative_count) & (np.arange(1500) % 3 == labels[:, None])
    return normalise_rows(
        sparse.csr_array(rng.poisson(0.3 * (1 + boost * is_boosted)).astype(np.float32))
    ), labels


def test_the_svm_equals_linear_svc_also_after_a_warm_start():
    samples, labels = generate_samples(300, 1)
    samples, labels = samples[100:], np.minimum(labels, np.arange(600) % 5)[100:]
    model = LinearSvm(samples, labels, 3)
    assert model.weights == pytest.approx(fit_linear_svc(samples, labels), abs=0.01)
    model.drop_features(np.arange(50))
    assert model.weights[50:] == pytest.approx(fit_linear_svc(samples[:, 50:], labels), abs=0.01)
    assert not model.weights[:50].any()


@pytest.mark.parametrize(
    ("informative_count", "boost", "is_robust"), [(6, 20, False), (1500, 0.6, True)]
)
def test_unmasking_collapses_only_when_few_features_carry_the_difference(
    informative_count, boost, is_robust
):
    curve = run_unmasking(*generate_samples(informative_count, boost), np.arange(600) % 5).macro_f1
    assert len(curve) == 101 and curve[0] > 0.9
    assert curve[100] > 0.85 if is_robust else curve[5:].max() < 0.45


@given(st.integers(0, 3500))
def test_samples_have_exactly_1000_words_and_lose_none(size):
    text = " ".join(f"wört{n}, 12" for n in range(size))
    samples, remainder = split_into_samples(text)
    assert [len(split_words(sample)) for sample in samples] == [1000] * (size // 1000)
    assert "".join(samples) + remainder == text


def test_authors_and_sites_link_documents():
    documents = pd.DataFrame(
        {
            "author": ["a", "b", "b", "c", "d", None],
            "site": ["x", "x", "y", None, None, None],
            "token_count": [1, 1, 1, 9, 9, 1],
        }
    )
    assert list(assign_sources(documents)) == [0, 0, 0, 1, 2, 3]


@pytest.mark.parametrize(
    ("language", "names"), [("es", ["peña", "nieto", "panamá"]), ("de", ["panamá"])]
)
def test_names_are_listed_or_capitalised_within_a_sentence(language, names):
    sentences = Sentences.from_texts(pa.array(["Vi a Peña Nieto. Mi nieto ES de panamá"]))
    slots = find_name_positions(sentences, pa.array(["panamá"]), language)
    assert sentences.forms.filter(np.isin(sentences.stream_positions, slots)).to_pylist() == names


def test_foreign_passages_are_removed_entirely():
    texts = pa.array(["La casa és amb el mar. El mar es amb azul", "", "Sí"])
    filtered_texts = mask_foreign_passages(texts, pa.array(["amb", "és"])).to_pylist()
    assert [split_words(text) for text in filtered_texts] == [
        ["el", "mar", "es", "azul"],
        [],
        ["sí"],
    ]


def test_a_corpus_second_language_is_not_foreign_to_texts_in_that_language():
    foreign_words = pd.DataFrame({"word": ["amb", "és", "the"], "language": ["ca", "ca", "en"]})
    assert select_foreign_words(
        pa.array(["La casa és amb the mar"]), foreign_words
    ).to_pylist() == ["the"]


def test_no_author_is_in_two_folds():
    rng = np.random.default_rng(0)
    authors, sizes = rng.integers(0, 40, 500), rng.integers(1, 400, 500)
    texts = [f"a{author} " * size for author, size in zip(authors, sizes, strict=True)]
    documents = pd.DataFrame(
        {
            "author": authors,
            "site": None,
            "register": "other",
            "variety": rng.choice(["A", "B"], 500),
            "token_count": sizes,
            "text": texts,
        }
    )
    samples = draw_samples(documents, seed=0)
    assert samples.fold.nunique() == 5
    assert (
        samples.assign(word=samples.text.str.split())
        .explode("word")
        .groupby("word")
        .fold.nunique()
        .max()
        == 1
    )


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 5)), min_size=1, max_size=30))
def test_the_macro_f1_is_scikit_learns(pairs):
    labels, predictions = np.array(pairs).T
    assert compute_macro_f1(labels, predictions) == pytest.approx(
        f1_score(labels, predictions, average="macro")
    )
