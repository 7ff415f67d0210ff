"""The names and order of a corpus's files affect only the ids in the results."""

import pandas as pd
import pytest

from geolect.demo.posts import generate_demo_posts
from support import compute_table_digests, query_scalar, run_geolect

SAMPLE_SIZE_SETTINGS = ["doc2vec_words", "geolocation_words", "grammar_words", "variable_words"]
ID_COLUMNS = ["document_id", "example_document_id", "file", "row_number"]


@pytest.mark.slow
def test_renamed_files_give_the_same_tables(tmp_path):
    posts = generate_demo_posts(seed=1)[::2]
    first_posts, second_posts, third_posts = (posts[start::3] for start in range(3))
    reposts = second_posts[:20].assign(text=first_posts.text[:20].to_numpy())
    files = [
        first_posts,
        pd.concat([second_posts, first_posts[20:40]]),
        pd.concat([third_posts, reposts]),
    ]
    options = [f"--set={name}=30000" for name in SAMPLE_SIZE_SETTINGS] + [
        "--set=max_k=4",
        "--set=variety_words=100000",
    ]
    digests, first_texts = [], []
    for names in ("abc", "zyx"):
        (tmp_path / names).mkdir()
        for name, file in zip(names, files, strict=True):
            file.to_csv(tmp_path / names / f"{name}.csv", index=False)
        db = tmp_path / f"{names}.duckdb"
        run_geolect("build", tmp_path / names, "--db", db, *options)
        digests.append(compute_table_digests(db, excluded_columns=ID_COLUMNS))
        first_texts.append(query_scalar(db, "select text from documents where document_id = 1"))
    assert first_texts[0] != first_texts[1]
    for table in ("rejected_rows", "regional_words", "geolocation_scores", "variety_scores"):
        assert digests[0][table][0]
    assert [name for name in digests[0] if digests[0][name] != digests[1][name]] == []
