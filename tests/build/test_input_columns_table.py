"""The table input_columns follows the input files through incremental builds."""

import pytest

from corpus_files import write_file
from support import build_study, mark_slow, query_frame

ROLES_QUERY = """
    select parse_filename(file), coalesce(column_name, kind), role from input_columns
    where kind in ('column', 'file')
"""


def query_roles(db):
    return sorted(query_frame(db, ROLES_QUERY).itertuples(index=False, name=None))


@pytest.mark.parametrize("text_in_parquet", [False, *mark_slow(True)])
def test_input_columns_follow_added_removed_and_renamed_files(tmp_path, text_in_parquet):
    corpus = tmp_path / "corpus"
    write_file(corpus, "a.csv", "body,city\nmoin moin,Kiel\nmoin zusammen,Kiel\n")
    write_file(corpus, "b.jsonl", '{"text": "servus", "ort": "Wien", "likes": {"anna_b": 1}}')
    write_file(corpus, "empty.csv", "text,place\n")
    write_file(corpus, "photo.png", b"\x89PNG")
    write_file(tmp_path, "places.csv", "name,lat,lon\nKiel,54.3,10.1\n")
    options = ["--only=corpus", "--set=place_table=places.csv"]
    db, summary = build_study(tmp_path, "corpus", *options, f"--set={text_in_parquet=}")
    constant_roles = [
        ("empty.csv", "file", "left out"),
        ("photo.png", "file", "left out"),
        ("places.csv", "lat", "latitude"),
        ("places.csv", "lon", "longitude"),
        ("places.csv", "name", "place"),
    ]
    assert query_roles(db) == [
        ("a.csv", "body", "text"),
        ("a.csv", "city", "place"),
        ("b.jsonl", "likes.anna_b", "extra"),
        ("b.jsonl", "ort", "place"),
        ("b.jsonl", "text", "text"),
        *constant_roles,
    ]
    assert "corpus, 1 file read as CSV: text = body; place = city" in summary
    assert "change with columns" in summary and "anna_b" not in summary
    (corpus / "a.csv").rename(corpus / "c.csv")
    (corpus / "b.jsonl").unlink()
    write_file(corpus, "d.tsv", "town\tpost\nBern\tgrüezi mitenand\n")
    build_study(tmp_path, "--only=corpus")
    assert query_roles(db) == [
        ("c.csv", "body", "text"),
        ("c.csv", "city", "place"),
        ("d.tsv", "post", "text"),
        ("d.tsv", "town", "place"),
        *constant_roles,
    ]
