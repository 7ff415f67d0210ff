"""Samples of the real corpora, intact and with one invalid byte."""

import pytest

from geolect.readers.streams import iter_lines, open_bytes


@pytest.mark.parametrize("sample_bytes", [20_000, 500_000])
def test_one_invalid_byte_is_reported_with_its_line(data_directory, tmp_path, sample_bytes):
    corpora, path = sorted((data_directory / "corpora").glob("*.*")), tmp_path / "sample.txt"
    assert corpora
    for corpus in corpora:
        with open_bytes(corpus) as stream:
            lines = stream.readlines(sample_bytes)
        path.write_bytes(b"".join(lines))
        assert "".join(iter_lines(path)) == path.read_text("utf-8"), corpus
        for index in (0, len(lines) - 1):
            path.write_bytes(b"".join([*lines[:index], b"\xfc", *lines[index:]]))
            with pytest.raises(UnicodeError, match=f"line {index + 1:,} is not valid utf-8"):
                list(iter_lines(path))
