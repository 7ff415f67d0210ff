import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge

from geolect.corpus.new_text import read_new_text
from geolect.demo.posts import generate_demo_posts
from geolect.errors import InputError
from geolect.geolocation import evidence, logistic, ridge
from geolect.geolocation.training import train_geolocator
from geolect.text.characters import normalise_texts
from geolect.text.familiarity import fit_familiarity
from geolect.text.terms import count_terms, normalise_rows
from support import NORTHERN_TEXT, SWISS_TEXT


def test_the_solver_equals_scikit_learns_ridge():
    rng = np.random.default_rng(0)
    texts = sparse.random_array((60, 30), density=0.2, rng=rng, dtype=np.float32, format="csr")
    spellings = sparse.random_array((30, 20), density=0.2, rng=rng, dtype=np.float32, format="csr")
    targets = rng.normal(size=(60, 3)).astype(np.float32)
    features = np.hstack([spellings.toarray(), np.eye(30) * evidence._TERM_FEATURE_WEIGHT])
    reference = Ridge(ridge._ALPHA, fit_intercept=False).fit(texts @ features, targets)
    assert evidence._fit_ridge_vectors(texts, spellings, targets, np.arange(30))[
        0
    ] == pytest.approx(features @ reference.coef_.T, abs=0.03)


def test_logistic_regression_equals_scikit_learns():
    rng = np.random.default_rng(0)
    labels = rng.integers(5, size=400)
    counts = rng.poisson(0.1 + 0.3 * (np.arange(60) % 5 == labels[:, None]))
    rows = normalise_rows(sparse.csr_array(counts.astype(float)))
    reference = LogisticRegression(
        C=logistic.LOGISTIC_C, fit_intercept=False, tol=1e-8, max_iter=999
    )
    assert logistic.fit_logistic(rows, labels) == pytest.approx(
        reference.fit(rows, labels).coef_.T, abs=0.1
    )


def test_other_languages_are_declined_and_new_posts_are_not():
    posts = generate_demo_posts(seed=0).sample(frac=1, random_state=0)
    model = fit_familiarity(normalise_texts(posts.text), posts.author.to_numpy())
    assert model.is_familiar(normalise_texts(generate_demo_posts(seed=1).text)).mean() >= 0.97
    foreign_texts = [
        "So I was in the bus",
        "Es la hora de ir al café",
        "Wij gaan morgen met de bus",
    ]
    assert not model.is_familiar(
        normalise_texts([*foreign_texts, " ".join(foreign_texts * 50)])
    ).any()


def test_uninformative_text_gets_a_large_radius():
    posts = generate_demo_posts(seed=0)[::4].reset_index()
    posts = posts.assign(place_id=pd.factorize(posts.place)[0], name=posts.place, unit=posts.index)
    shuffled_counts = count_terms(normalise_texts(posts.text.sample(frac=1, random_state=0)))
    assert (
        train_geolocator(shuffled_counts, posts, seed=0)
        .model.locate([SWISS_TEXT, NORTHERN_TEXT])
        .radius_km.min()
        > 250
    )


def test_the_corpus_layout_is_not_forced_on_another_file(tmp_path):
    (tmp_path / "a.csv").write_text("id,Beitrag,Notiz\n1,Grüezi,aus Bern\n")
    roles = ["latitude", "longitude", "text"]
    with pytest.raises(InputError, match="no column for text"):
        list(read_new_text(tmp_path / "a.csv", columns=None, corpus_columns=roles, encoding=None))
