"""A corpus with reposts, a bot and places of unequal size, but no regional signal."""

import numpy as np
import pandas as pd

from corpora import ENGLISH, SPANISH, generate_posts
from support import WORD_OPTIONS, build_study, query_frame, query_scalar, read_summary


def test_no_words_regions_or_continuum_are_found(noise_study):
    db, summary = noise_study, read_summary(noise_study)
    assert (
        query_frame(db, "from regional_words").empty
        and query_frame(db, "from regional_names").empty
    )
    assert query_scalar(
        db, "select count(*) > 100 and sum(hot_place_count) = 0 from word_autocorrelation"
    )
    assert query_scalar(db, "select pattern from dialect_pattern") == "none"
    assert "no pattern is reproducible" in summary


def test_the_bot_is_named_and_all_texts_are_kept(noise_study):
    db, summary = noise_study, read_summary(noise_study)
    assert "one author wrote" in summary and "weatherbot" not in summary
    assert query_scalar(db, "select count(*) from documents") == 8600
    assert query_scalar(db, "select sum(word_count) from word_frequencies where word = 'rt'") == 600


def test_regions_that_only_separate_languages_are_reported_as_such(tmp_path):
    english, spanish = (
        generate_posts(np.random.default_rng(0), 3000, words) for words in (ENGLISH, SPANISH)
    )
    is_west = english.longitude < -98.7
    pd.concat([english[is_west], spanish[~is_west]]).to_csv(tmp_path / "posts.csv", index=False)
    db, summary = build_study(tmp_path, "posts.csv", *WORD_OPTIONS, "--set", "max_k=6")
    assert "only part languages: en, es" in summary
    assert query_scalar(db, "select pattern from dialect_pattern") == "languages"
    assert query_scalar(db, "select list_sort(list(distinct language)) from documents") == [
        "en",
        "es",
    ]
