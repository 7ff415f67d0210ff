"""Text is decoded correctly, or the error names the first invalid line."""

import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus_files import read_corpus, write_file
from geolect.commands.settings_parser import read_settings_file
from geolect.corpus.new_text import read_new_text
from geolect.errors import InputError
from geolect.readers import streams
from geolect.runtime.paths import PROJECT_DIRECTORY

GERMAN = "Schöne Grüße aus München"
LEGACY_TEXTS = {
    "cp1252": "„Schöne Grüße“ aus München – das Brötchen kostet 1 € und ist größer…",
    "cp1250": "Zażółć gęślą jaźń i idź już do domu bo się ściemnia",
    "cp1251": "Привет как у тебя дела сегодня вечером",
    "koi8-r": "Привет как у тебя дела сегодня вечером",
    "cp1253": "Καλημέρα τι κάνεις σήμερα το πρωί",
    "cp1254": "Bugün hava çok güzel değil mi kardeşim",
    "cp1256": "صباح الخير كيف حالك اليوم يا صديقي",
    "gbk": "今天天气很好我们一起去公园玩吧",
    "big5": "今天天氣很好我們一起去公園玩吧",
    "shift_jis": "今日はとてもいい天気ですね",
    "euc-kr": "오늘 날씨가 정말 좋네요",
    "utf-16": "Grüße Привет 今天",
    "utf-16-le": GERMAN,
    "utf-16-be": GERMAN,
    "utf-32": GERMAN,
}
# For each format: the header, and a line that is repeated below it.
FORMATS = {
    "a.csv": ("place,text\n", f"Bern,{GERMAN}\n"),
    "a.tsv": ("place\ttext\n", f"Bern\t{GERMAN}\n"),
    "a.txt": ("", f"{GERMAN}\n"),
    "a.jsonl": ("", f'{{"place": "Bern", "text": "{GERMAN}"}}\n'),
    "a.json": ("[\n", f'{{"place": "Bern", "text": "{GERMAN}"}},\n'),
    "a.conllu": ("", f"# note = {GERMAN}\n"),
    "a.vrt": ('<text place="Bern">\n', "Grüße\n"),
    "a.TextGrid": ('File type = "ooTextFile"\n', f'text = "{GERMAN}"\n'),
}


def insert_invalid_byte(text, line_number):
    lines = text.encode().splitlines(keepends=True)
    lines[line_number - 1] = b"\xfc" + lines[line_number - 1]
    return b"".join(lines)


def test_the_stray_byte_case_names_its_line():
    path = PROJECT_DIRECTORY / "tests/cases/stray_byte.csv"
    lines = path.read_bytes().splitlines()
    [expected] = [n for n, line in enumerate(lines, 1) if "\ufffd" in line.decode(errors="replace")]
    with pytest.raises(InputError, match=f"line {expected} is not valid utf-8"):
        read_corpus(path)


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("line_number", [2, 1500])
@pytest.mark.parametrize("sample_bytes", [5_000, 16_000_000])
def test_every_text_format_names_the_invalid_line(
    tmp_path, monkeypatch, name, line_number, sample_bytes
):
    monkeypatch.setattr(streams, "_ENCODING_SAMPLE_BYTES", sample_bytes)
    header, line = FORMATS[name]
    path = write_file(tmp_path, name, insert_invalid_byte(header + line * 2000, line_number))
    with pytest.raises(InputError, match=f"{name}: .*line {line_number:,} is not valid utf-8"):
        read_corpus(path)


def test_compressed_files_new_text_and_settings_name_the_invalid_line(tmp_path):
    content = insert_invalid_byte(f"# {GERMAN}\r\n" * 9, 7)
    with pytest.raises(InputError, match="line 7 is"):
        read_corpus(write_file(tmp_path, "a.csv.gz", gzip.compress(content)))
    with pytest.raises(InputError, match="line 7 is"):
        path = write_file(tmp_path, "a.txt", content)
        list(read_new_text(path, columns=None, corpus_columns={}, encoding=None))
    with pytest.raises(InputError, match="line 7 is"):
        read_settings_file(write_file(tmp_path, "study.yml", content))


@pytest.mark.parametrize(
    ("encoding", "invalid_bytes"),
    [("cp1252", b"\x81"), ("gbk", b"\x81 "), ("utf-16-le", b"\x00\xd8")],
)
def test_a_given_encoding_is_strict(tmp_path, encoding, invalid_bytes):
    content = "place,text\nBern,a\nBern,".encode(encoding) + invalid_bytes + "b\n".encode(encoding)
    with pytest.raises(InputError, match=f"line 3 is not valid {encoding}"):
        read_corpus(write_file(tmp_path, "a.csv", content), encoding=encoding)


@pytest.mark.parametrize("encoding", LEGACY_TEXTS)
@pytest.mark.parametrize("row_count", [1, 200])
def test_a_legacy_encoding_is_detected(tmp_path, encoding, row_count):
    text = "place,text\n" + f"Bern,{LEGACY_TEXTS[encoding]}\n" * row_count
    assert "".join(streams.iter_lines(write_file(tmp_path, "a.csv", text.encode(encoding)))) == text


@given(st.text(st.characters(categories=["L", "M", "P", "So"]), min_size=1, max_size=20))
def test_valid_utf8_is_never_read_as_another_encoding(tmp_path_factory, word):
    text = f"place,text\nBern,{word}\n"
    path = write_file(tmp_path_factory.getbasetemp(), "valid_utf8.csv", text)
    assert "".join(streams.iter_lines(path)) == text


def test_a_loose_text_table_with_an_invalid_byte_is_not_skipped_as_notes(tmp_path):
    write_file(tmp_path, "a.csv", "place,text\nBern,hoi\n")
    write_file(tmp_path, "b.txt", insert_invalid_byte("place\ttext\n" + f"Bern\t{GERMAN}\n" * 3, 3))
    with pytest.raises(InputError, match=r"b\.txt: .*line 3 is"):
        read_corpus(tmp_path)
