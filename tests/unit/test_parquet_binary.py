"""Parquet files with binary columns."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from corpus_files import read_corpus
from geolect.errors import InputError
from geolect.runtime.paths import PROJECT_DIRECTORY

KEY = b"\xff\xfe" * 8


def write_parquet(directory, **columns):
    pq.write_table(
        pa.table({"place": ["Graz"] * 2, "text": ["a", "b"]} | columns), directory / "a.parquet"
    )
    return directory / "a.parquet"


def test_the_binary_column_case_has_one_document():
    rows = read_corpus(PROJECT_DIRECTORY / "tests/cases/binary_column.parquet")
    assert (rows["text"], rows["author"], rows["problem"]) == (["grüß gott"], ["5"], [None])
    assert dict(rows["extra"][0])["key"] == "fffe"


@pytest.mark.parametrize(
    "data_type",
    [
        pa.binary(),
        pa.large_binary(),
        pa.binary(16),
        pa.dictionary(pa.int32(), pa.binary()),
        pa.uuid(),
    ],
    ids=str,
)
def test_a_binary_author_id_becomes_hexadecimal(tmp_path, data_type):
    author, missing = read_corpus(write_parquet(tmp_path, author=pa.array([KEY, None], data_type)))[
        "author"
    ]
    assert (author.replace("-", ""), missing) == (KEY.hex(), None)


def test_nested_binary_values_are_accepted(tmp_path):
    path = write_parquet(tmp_path, image=[{"bytes": KEY}, None], keys=[[KEY], []])
    assert read_corpus(path)["text"] == ["a", "b"]


def test_binary_text_must_be_utf8(tmp_path):
    assert read_corpus(write_parquet(tmp_path, text=["grüß".encode(), b"b"]))["text"] == [
        "grüß",
        "b",
    ]
    with pytest.raises(InputError, match="row 2 of the column 'text' is not valid UTF-8"):
        read_corpus(write_parquet(tmp_path, text=[b"a", "grüß".encode("cp1252")]))
