import bz2
import csv
import gzip
import io
import json
import lzma
import unicodedata
from datetime import datetime
from unittest import mock

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus_files import read_corpus, write_file
from geolect.commands.settings_parser import parse_assignments, read_settings_file
from geolect.corpus.rows import prepare_rows
from geolect.corpus.sources import ReadingRules, find_sources
from geolect.corpus.tasks import plan_tasks
from geolect.errors import InputError
from geolect.readers import streams
from geolect.readers.formats import delimited, workbooks
from geolect.readers.layout import Layout
from geolect.readers.numbers import parse_degrees
from geolect.readers.registry import read_table
from geolect.settings import get_default_settings, validate_settings

REFERENCE_TABLE = pd.DataFrame(
    {
        "place": ["Zürich", "Genève", "St. Gallen"],
        "latitude": [47.37, 46.2, 47.42],
        "longitude": [8.54, 6.15, 9.37],
        "country": ["CH", "CH", "CH"],
        "posted_at": ["2020-03-25", "2020-04-01", "2021-01-02"],
        "text": ['Grüezi, "mitenand"; schöne Tag', "Ça va très bien à Genève", "#hoi\nzäme"],
    }
)


def make_csv(table=REFERENCE_TABLE, **options):
    return table.to_csv(index=False, **options)


def make_xlsx():
    stream = io.BytesIO()
    with pd.ExcelWriter(stream) as workbook:
        pd.DataFrame({"About": ["My survey"]}).to_excel(workbook, sheet_name="Notes")
        dated_table = REFERENCE_TABLE.assign(posted_at=pd.to_datetime(REFERENCE_TABLE.posted_at))
        dated_table.to_excel(workbook, sheet_name="Data", index=False, startrow=2)
    return stream.getvalue()


def make_csv_with_dates(*dates):
    return make_csv(REFERENCE_TABLE.assign(posted_at=dates))


EQUIVALENT_FILES = {
    "tabs.tsv": lambda: make_csv(sep="\t"),
    "excel.csv": lambda: make_csv(sep=";", decimal=",", lineterminator="\r\n").encode("cp1252"),
    "mark.csv": lambda: make_csv().encode("utf-8-sig"),
    "wide.CSV": lambda: make_csv(sep="\t").encode("utf-16"),
    "mac.csv": lambda: make_csv().replace("\n", "\r"),
    "quoted.csv": lambda: make_csv(quoting=csv.QUOTE_ALL),
    "title.csv": lambda: "My corpus, 2020\n,,,,,\n\n" + make_csv() + "\n,,,,,\n",
    "hint.csv": lambda: "sep=;\n" + make_csv(sep=";"),
    "headers.csv": lambda: make_csv(
        header=[" CITY", "Lat ", "LNG", "Country Code", "Date", "Body"]
    ),
    "names.csv": lambda: make_csv(REFERENCE_TABLE.assign(country=["Switzerland", "suisse", "CHE"])),
    "spaces.csv": lambda: make_csv(
        REFERENCE_TABLE.assign(place=[" Zürich", "Genève ", "St.  Gallen"])
    ),
    "decomposed.csv": lambda: unicodedata.normalize("NFD", make_csv()),
    "degrees.csv": lambda: make_csv(
        REFERENCE_TABLE.assign(latitude=["47.37° N", "N 46.2", "+47.42"])
    ),
    "dotted.csv": lambda: make_csv_with_dates("25.03.2020", "1.4.2020", "02.01.21"),
    "british.csv": lambda: make_csv_with_dates("25/03/2020", "01/04/2020", "02/01/2021"),
    "american.csv": lambda: make_csv_with_dates("3/25/2020", "4/1/2020 12:00 AM", "1/2/21"),
    "spelled.csv": lambda: make_csv_with_dates(
        "March 25, 2020", "1 Apr 2020", "Sat Jan 02 00:00:00 +0000 2021"
    ),
    "zones.csv": lambda: make_csv_with_dates(
        "2020-03-25T01:00+01:00", "2020-04-01 02:00 CEST", "2021/01/02"
    ),
    "numbers.csv": lambda: make_csv_with_dates("1585094400", "43922", "20210102"),
    "compressed.csv.gz": lambda: gzip.compress(make_csv().encode()),
    "compressed.csv.bz2": lambda: bz2.compress(make_csv().encode()),
    "compressed.csv.xz": lambda: lzma.compress(make_csv().encode()),
    "lines.jsonl": lambda: REFERENCE_TABLE.to_json(orient="records", lines=True),
    "array.json": lambda: REFERENCE_TABLE.to_json(orient="records", indent=2),
    "columns.parquet": REFERENCE_TABLE.to_parquet,
    "columns.parquet.gz": lambda: gzip.compress(REFERENCE_TABLE.to_parquet()),
    "book.xlsx": make_xlsx,
    "mac roman.csv": lambda: make_csv().encode("mac-roman"),
    "dos.csv": lambda: make_csv().encode("cp850"),
    "offsets.csv": lambda: make_csv_with_dates(
        "2020-03-25 02:00 UTC+02:00",
        "2020-03-31 19:00 GMT-5",
        "Sat Jan 02 2021 01:00:00 GMT+0100 (Central European Standard Time)",
    ),
    "times.csv": lambda: make_csv_with_dates(
        "25.03.2020 0.00", "12:00 AM · Apr 1, 2020", "02.01.2021 00.00 Uhr"
    ),
    "escaped.csv": lambda: make_csv(
        quoting=csv.QUOTE_NONNUMERIC, doublequote=False, escapechar="\\"
    ),
    "trailing.csv": lambda: make_csv().replace("text\n", "text,,\n", 1),
    "joined.csv": lambda: (
        "\ufeff"
        + make_csv(REFERENCE_TABLE[:1])
        + "\ufeff"
        + make_csv(REFERENCE_TABLE[1:], header=False)
    ),
    'it\'s "my" données [1].csv': make_csv,
}


def test_the_reference_file(tmp_path):
    columns = read_corpus(write_file(tmp_path, "clean.csv", make_csv()))
    assert columns["text"] == list(REFERENCE_TABLE.text)
    assert columns["latitude"] == list(REFERENCE_TABLE.latitude)
    assert columns["posted_at"][1] == datetime(2020, 4, 1)
    assert columns["words"][2] == "hoi zäme"
    assert columns["problem"] == columns["note"] == [None] * 3


@pytest.mark.parametrize("name", EQUIVALENT_FILES)
def test_equivalent_files_give_the_same_rows(tmp_path, name):
    assert read_corpus(write_file(tmp_path, name, EQUIVALENT_FILES[name]())) == read_corpus(
        write_file(tmp_path, "clean.csv", make_csv())
    )


@pytest.mark.parametrize("has_header", [False, True])
def test_listed_roles(tmp_path, has_header):
    path = write_file(tmp_path, "bare.csv", make_csv(header=has_header))
    assert read_corpus(path, columns=list(REFERENCE_TABLE)) == read_corpus(
        write_file(tmp_path, "clean.csv", make_csv())
    )


def test_mapped_headers_and_other_columns(tmp_path):
    path = write_file(tmp_path, "a.csv", "Wo,Satz,text,age\nBern,Grüessech,other,\n")
    columns = read_corpus(path, columns={"place": "wo", "text": "satz"})
    assert (columns["place"], columns["text"]) == (["Bern"], ["Grüessech"])
    assert columns["extra"] == [[("text", "other")]]


@given(
    st.lists(st.text('ab",;\t\n#\\', min_size=1, max_size=8), min_size=1, max_size=6),
    st.sampled_from(",;"),
)
def test_csv_round_trip(tmp_path_factory, texts, separator):
    texts = [f"x{text}x" for text in texts]
    content = make_csv(pd.DataFrame({"place": "Bern", "text": texts}), sep=separator)
    assert (
        read_corpus(write_file(tmp_path_factory.mktemp("csv"), "a.csv", content))["text"] == texts
    )


@pytest.mark.parametrize(
    "texts",
    [
        ['"a lone quote', "plain", 'closed later"'],
        ['"Hi" she said', '5" disk'],
        ['"all quoted"', 'and a 5" disk'],
        ["# no comment", "null", "NA", "nan", "\\N"],
    ],
)
def test_an_unquoted_tsv_keeps_every_character(tmp_path, texts):
    content = "".join(f"47.0\t8.0\t{text}\n" for text in texts)
    path = write_file(tmp_path, "a.tsv", content)
    assert read_corpus(path, columns=["latitude", "longitude", "text"])["text"] == texts


@given(
    st.lists(st.lists(st.text('aä ",\n', max_size=5), min_size=1, max_size=3), max_size=12),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from([1, 20, 10_000]),
)
def test_rows_equal_the_csv_modules_for_any_batch_size(
    tmp_path_factory, rows, quoting, batch_characters
):
    stream = io.StringIO()
    csv.writer(stream, quoting=quoting).writerows([["place", "text"], *rows, ["place", "text"]])
    path = write_file(tmp_path_factory.mktemp("csv"), "a.csv", stream.getvalue())
    with mock.patch.object(delimited, "BATCH_CHARACTERS", batch_characters):
        table = pa.concat_tables(read_table(path, Layout({"place": [], "text": []}, ["text"])))
    cells = [[cell.strip() or None for cell in row] for row in rows]
    expected = [([*row, None][1], len(row) > 1 and not any(row[2:])) for row in cells if any(row)]
    assert [(row["text"], not row["problem"]) for row in table.to_pylist()] == [
        *expected,
        ("text", False),
    ]


def test_spaces_before_quoted_fields(tmp_path):
    path = write_file(tmp_path, "a.csv", 'place, text\nBern, "a, b"\nThun, "c"\nChur, a 5" disk\n')
    assert read_corpus(path)["text"] == ["a, b", "c", 'a 5" disk']


def test_the_shards_of_a_large_file_equal_the_complete_file(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "BATCH_CHARACTERS", 300)
    swapped_table = REFERENCE_TABLE.assign(
        latitude=REFERENCE_TABLE.longitude, longitude=REFERENCE_TABLE.latitude
    )
    dates = ["25/03/2020", "01/04/2020", "02/01/2021"]
    # ambiguous without the earlier rows
    ambiguous_tables = [swapped_table.assign(country=None, posted_at="01/02/2020")] * 20
    path = write_file(
        tmp_path,
        "a.csv",
        make_csv(pd.concat([swapped_table.assign(posted_at=dates)] * 2 + ambiguous_tables)),
    )
    file_record = {
        "file": str(path),
        "size_bytes": 10**9,
        "label": None,
        "label_role": None,
        "file_key": 0,
    }
    tasks, rules = (
        plan_tasks([file_record], max_workers=3),
        ReadingRules({}, None, None, True, None, {}),
    )
    shards = [pa.concat_tables(prepare_rows(task, rules)) for task in tasks]
    assert len(shards) == 3
    assert pa.concat_tables(shards).drop_columns("decisions").sort_by(
        "row_number"
    ).to_pydict() == read_corpus(path, dropped_columns=[])
    assert set(read_corpus(path)["latitude"]) == set(REFERENCE_TABLE.latitude)


def test_a_first_quoted_field_after_many_unquoted_rows(tmp_path):
    content = "place,language,text\n" + "Bern,de,plain\n" * 30_000 + 'Bern,de,"a, ""b""\nc"\n'
    columns = read_corpus(write_file(tmp_path, "a.csv", content))
    assert (len(columns["text"]), columns["text"][-1]) == (30_001, 'a, "b"\nc')


def test_bad_rows_get_their_reason(tmp_path):
    lines = ["47,8,fine", "47,8,one,more", "47,8", "47,8, ", "0,0,x", "95,8,x", "north,8,x", ",,x"]
    columns = read_corpus(
        write_file(tmp_path, "a.csv", "\n".join(["lat,lon,text", *lines, "lat,lon,text"]))
    )
    assert columns["row_number"] == list(range(1, 10))
    assert columns["problem"] == [
        None,
        "the row has 4 fields where 3 are expected",
        "the row has 2 fields where 3 are expected",
        "no text",
        "the coordinates are 0, 0",
        "the coordinates are out of range",
        "the coordinates are not two numbers",
        "no location",
        "the row repeats the header",
    ]


def test_json_lines_with_broken_and_nested_records(tmp_path):
    valid_line = json.dumps({"country": "NA", "user": {"id": 2**60}, "text": "half \ud83d"})
    columns = read_corpus(write_file(tmp_path, "a.jsonl", f"{valid_line}\n{{broken\n"))
    assert (columns["country_code"][0], columns["author"][0]) == ("NA", str(2**60))
    assert columns["problem"] == [None, "the line is not a JSON object"]


def test_countries(tmp_path):
    labels = ["NA", "no", "Saudi_Arabia", "Österreich", "UK", "N/A", "Atlantis"]
    columns = read_corpus(
        write_file(tmp_path, "a.csv", "country,text\n" + "".join(f"{x},hi\n" for x in labels))
    )
    assert columns["country_code"] == ["NA", "NO", "SA", "AT", "GB", None, None]
    assert columns["problem"][-1] == "unknown country: Atlantis"


def test_swapped_coordinates_are_corrected_and_noted(tmp_path):
    swapped_table = REFERENCE_TABLE.assign(
        latitude=REFERENCE_TABLE.longitude, longitude=REFERENCE_TABLE.latitude
    )
    columns = read_corpus(write_file(tmp_path, "a.csv", make_csv(swapped_table)))
    assert columns["latitude"] == list(REFERENCE_TABLE.latitude)
    assert "swapped" in columns["note"][0]


def test_an_unreadable_date_keeps_its_row(tmp_path):
    columns = read_corpus(
        write_file(tmp_path, "a.csv", make_csv_with_dates("soon", "5", "2020-02-30"))
    )
    assert columns["posted_at"] == columns["problem"] == [None] * 3
    assert all("date" in note for note in columns["note"])


def test_date_order_resolves_ambiguous_dates(tmp_path):
    path = write_file(
        tmp_path, "a.csv", make_csv_with_dates("01/02/2020", "03/04/2020", "05/05/2020")
    )
    assert read_corpus(path, date_order="month_first")["posted_at"][0] == datetime(2020, 1, 2)
    assert read_corpus(path, date_order="day_first")["posted_at"][0] == datetime(2020, 2, 1)


@pytest.mark.parametrize(
    ("directories", "role", "labels"),
    [(["Austria", "DE"], "country_code", ["AT", "DE"]), (["BE", "ZH"], "place", ["BE", "ZH"])],
)
def test_a_directory_of_texts(tmp_path, directories, role, labels):
    for directory in directories:
        write_file(tmp_path, f"{directory}/story.txt", "Es war, einmal\nein König".encode("cp1252"))
    write_file(tmp_path, "README.txt", "About these files")
    ignored_paths = [
        write_file(tmp_path, name, "x") for name in (f"{directories[0]}/a.docx", "notes.txt")
    ]
    assert find_sources([str(tmp_path)], {})[1] == ignored_paths
    columns = read_corpus(tmp_path)
    assert (columns[role], columns["variety"]) == (labels, directories)
    assert columns["text"] == ["Es war, einmal\nein König"] * 2


@pytest.mark.parametrize(
    ("name", "content", "expected_message"),
    [
        ("a.csv", "", "empty"),
        ("a.csv", "47,8,hello\n", "no column for text"),
        ("a.csv", "text\nhello\n", "no location column"),
        ("a.csv", "lat,text\n47,hello\n", "no column for longitude"),
        ("a.csv", "place,text,Text\nBern,a,b\n", "two columns"),
        ("a.csv", "place,sentence,comment\nBern,a,b\n", "'comment' or in 'sentence'"),
        (
            "a.csv",
            "text,place,user\none,Bonn,anna\nuser,place,text\nben,Bonn,two\n",
            "second header",
        ),
        ("a.csv", make_csv_with_dates("01.02.2020", "12/31/2020", "12/30/2020"), "date_order"),
        ("a.tsv", '"text"\t"city"\n"a" b\t"Kiel"\n', "line 2"),
        ("a.csv", "lat,lon,text\n47.22 N,1.55 O,salut\n", "east or west"),
        ("a.csv", 'place,text\nBern,a\nBern,"open, and\nBern,b\n', "line 3"),
        ("a.csv", make_csv_with_dates("01/02/2020", "03/04/2020", "05/05/2020"), "date_order"),
        ("a.csv", bytes(range(256)) * 9, "not a text file"),
        ("a.csv.gz", gzip.compress(make_csv().encode())[:-20], "can't be read"),
        ("a.csv.bz2", bz2.compress(make_csv().encode())[:-20], "can't be read"),
        ("a.csv.xz", lzma.compress(make_csv().encode())[:-40], "can't be read"),
        ("a.parquet", "not parquet", "can't be read"),
        ("a.xlsx", "not a workbook", "can't be read"),
        ("a.jsonl", "not json\n", "JSON"),
        ("a.pdf", "x", "reads files that end in"),
        ("a.csv", "place,text\nBern," + "x" * streams.MAX_ROW_CHARACTERS, "limit"),
    ],
    ids=lambda parameter: str(parameter)[:20],
)
def test_the_error_for_an_unusable_file_states_its_name_and_the_cause(
    tmp_path, name, content, expected_message
):
    with pytest.raises(InputError, match=expected_message) as error:
        read_corpus(write_file(tmp_path, name, content))
    assert str(error.value).count(name) == 1


@pytest.mark.parametrize("encoding", [None, "utf-8"])
def test_a_stray_byte_in_utf8_is_refused(tmp_path, encoding):
    path = write_file(tmp_path, "a.csv", make_csv().encode() + b"Bern,1,1,CH,,\xfc\n")
    with pytest.raises(InputError, match="not all in one encoding"):
        read_corpus(path, encoding=encoding)


@pytest.mark.parametrize("month", ["2020-03", "2020/3", "2020M03", "202003", "03.2020", "3/2020"])
def test_a_month_is_its_first_day(tmp_path, month):
    columns = read_corpus(write_file(tmp_path, "a.csv", f"place,date,text\nBern,{month},a\n"))
    assert columns["posted_at"] == [datetime(2020, 3, 1)]


@pytest.mark.parametrize("cell", ["47°18′36″S", "S 47º18'36''", "−47,31", "-４７.３１", "47.31 s"])
def test_degrees_in_common_notations(cell):
    assert parse_degrees(pa.array([cell])) == pytest.approx([-47.31])


def test_total_and_unit_rows_are_no_documents(tmp_path):
    content = "place,lat,lon,text\n,°N,°E,\nBern,46.9,7.4,hoi\nTotal,46.9,7.4,\n"
    assert read_corpus(write_file(tmp_path, "a.csv", content))["problem"] == [
        "no text",
        None,
        "no text",
    ]


def test_a_decompression_bomb_is_rejected(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "_MIN_DECOMPRESSION_LIMIT_BYTES", 100_000)
    path = write_file(
        tmp_path, "a.csv.gz", gzip.compress(b"place,text\n" + b"Bern,a\n" * 9_000_000)
    )
    with pytest.raises(InputError, match="decompresses to more than"):
        read_corpus(path)


def test_tweets_in_twitters_native_format(tmp_path):
    point = {"type": "Point", "coordinates": [-95.55, 33.66]}
    tweets = [
        {
            "text": "a",
            "place": None,
            "coordinates": point,
            "geo": point | {"coordinates": [33.66, -95.55]},
        },
        {"text": "b", "place": {"name": "Paris", "country_code": "US"}, "coordinates": None},
    ]
    columns = read_corpus(write_file(tmp_path, "a.jsonl", "\n".join(map(json.dumps, tweets))))
    assert (columns["latitude"], columns["place"]) == ([33.66, None], [None, "Paris"])
    assert columns["country_code"] == [None, "US"]


def test_a_huge_workbook_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_WORKBOOK_BYTES", 1000)
    with pytest.raises(InputError, match="limit for a workbook"):
        read_corpus(write_file(tmp_path, "a.xlsx", make_xlsx()))


def test_a_huge_document_is_rejected(tmp_path):
    columns = read_corpus(
        write_file(tmp_path, "a.csv", "place,text\nBern,ok\nBern," + "a " * 2_000_001)
    )
    assert columns["problem"] == [None, "the text is over the limit of 2,000,000 words"]


def test_a_settings_file_as_windows_saves_it(tmp_path):
    content = "corpus: Zürich.csv\r\nlanguages: no\r\nvariant_sets:\r\n  not: [nöd, nid]\r\n"
    expected = {
        "corpus": str(tmp_path / "Zürich.csv"),
        "languages": False,
        "variant_sets": {"not": ["nöd", "nid"]},
    }
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        assert (
            read_settings_file(write_file(tmp_path, "study.yml", content.encode(encoding)))
            == expected
        )
    assert validate_settings(get_default_settings() | expected).languages == ["no"]


def test_sheets_with_other_columns(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"Ort": ["Bern"], "Text": ["a"], "Datum": ["25.03.2020"]}).to_excel(
            book, sheet_name="One"
        )
        pd.DataFrame({"Ort": ["Chur"], "Antwort": ["c"]}).to_excel(book, sheet_name="Two")
        pd.DataFrame({"Text": ["b"], "Ort": ["Thun"]}).to_excel(book, sheet_name="Three")
    columns = read_corpus(tmp_path / "a.xlsx")
    assert columns["place"] == ["Bern", "Thun", None]
    assert columns["problem"] == [None, None, "the sheet 'Two' has no column for text"]


def test_a_merged_cell_applies_to_each_of_its_rows(tmp_path):
    rows = pd.DataFrame({"Ort": ["Bern", None, "Thun", None], "Text": list("abcd")})
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        rows.to_excel(book, sheet_name="One", index=False, startrow=2, startcol=1)
        book.sheets["One"].merge_cells("B4:B5")
        book.sheets["One"].merge_cells("A4:A7")
    assert read_corpus(tmp_path / "a.xlsx")["place"] == ["Bern", "Bern", "Thun", None]


@pytest.mark.parametrize(("separator", "row_name_header"), [(",", '"",'), ("\t", "")])
def test_files_as_r_writes_them(tmp_path, separator, row_name_header):
    rows = [
        '"text","place","country","author"',
        '"1","NA","Passau",NA,NA',
        '"2",NA,"Windhoek","NA","x"',
    ]
    columns = read_corpus(
        write_file(tmp_path, "a.csv", row_name_header + "\n".join(rows).replace(",", separator))
    )
    assert (columns["text"], columns["place"]) == (["NA", ""], ["Passau", "Windhoek"])
    assert (columns["country_code"], columns["author"]) == ([None, "NA"], [None, "x"])


def test_placeholders_and_rounded_ids_are_no_labels(tmp_path):
    content = (
        "place;country;author;text\nNA;Germany;[deleted];NA\nNan;NA;1,23457E+17;b\nBonn;N/A;12;c\n"
    )
    columns = read_corpus(write_file(tmp_path, "a.csv", content))
    assert (columns["place"], columns["country_code"]) == (
        [None, "Nan", "Bonn"],
        ["DE", None, None],
    )
    assert (columns["author"], columns["text"]) == ([None, None, "12"], ["NA", "b", "c"])
    assert [note and "rounded" in note for note in columns["note"]] == [None, True, None]


@pytest.mark.parametrize(
    ("coordinate", "longitude"), [("40°25′N,3°42′O", -3.7), ("47°22′N,8°30′O", 8.5)]
)
def test_hemisphere_o_is_resolved_to_west_or_east_by_geography(tmp_path, coordinate, longitude):
    assert read_corpus(write_file(tmp_path, "a.csv", f"lat,lon,text\n{coordinate},x\n"))[
        "longitude"
    ] == [longitude]


def test_towns_names_show_swapped_coordinates(tmp_path):
    swapped_table = REFERENCE_TABLE.assign(
        latitude=REFERENCE_TABLE.longitude,
        longitude=REFERENCE_TABLE.latitude,
        place=["Zürich", "Geneva", "Sankt Gallen"],
    )
    columns = read_corpus(
        write_file(tmp_path, "a.csv", make_csv(swapped_table.drop(columns="country")))
    )
    assert columns["latitude"] == list(REFERENCE_TABLE.latitude)


def test_a_year_of_two_digits_is_not_in_the_future(tmp_path):
    columns = read_corpus(
        write_file(tmp_path, "a.csv", make_csv_with_dates("04.03.68", "04.03.19", "04.03.2068"))
    )
    assert [date.year for date in columns["posted_at"]] == [1968, 2019, 2068]


def test_a_shifted_row_with_an_empty_end_is_rejected(tmp_path):
    content = "text,place,author\na,Bonn,x\nb,Bonn,y\nhello, Paris,Bonn,\nText,Place,Author\n"
    assert read_corpus(write_file(tmp_path, "a.csv", content))["problem"] == [
        None,
        None,
        "the row has 4 fields where 3 are expected",
        "the row repeats the header",
    ]


def test_a_tweets_full_text_overrides_its_truncated_text(tmp_path):
    tweets = [{"text": "a…", "extended_tweet": {"full_text": "a b"}}, {"text": "c"}]
    path = write_file(tmp_path, "a.jsonl", "\n".join(map(json.dumps, tweets)))
    assert read_corpus(path, needs_location=False)["text"] == ["a b", "c"]


def test_yaml_keywords_in_settings_remain_strings(tmp_path):
    expected = {"variant_sets": {"yes": ["yes", "no"]}, "ignored_words": ["on", "null"]}
    assert (
        parse_assignments(["variant_sets={yes: [yes, no]}", "ignored_words=[on, null]"]) == expected
    )
    content = "variant_sets:\n  yes: [yes, no]\nignored_words: [on, null]\n"
    assert read_settings_file(write_file(tmp_path, "a.yml", content)) == expected
    with pytest.raises(InputError, match="in quotes"):  # dbt's YAML parser passes booleans
        validate_settings(get_default_settings() | {"ignored_words": [True]})


def test_a_state_column_is_read_and_kept(tmp_path):
    columns = read_corpus(write_file(tmp_path, "a.csv", "city,State,text\nParis,TX,a\nParis,,b\n"))
    assert (columns["state"], columns["extra"]) == (["TX", None], [[("State", "TX")], None])


def test_values_that_read_like_headers_are_values(tmp_path):
    content = "role,type,kind,place,text\nuser,text,city,Bern,hi\nuser,text,city,Bern,place\n"
    columns = read_corpus(write_file(tmp_path, "a.csv", content))
    assert (columns["text"], columns["problem"]) == (["hi", "place"], [None, None])


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ('"text"|"city"|"age"\n"1"|"a"|"Berlin"|\n"2"|"b"|"Kiel"|\n', ["a", "b"]),
        ("text|city\n1|a|Berlin\n2|b|Kiel\n", ["a", "b"]),
        ("text|city|\na|Berlin|\nb|Kiel\n", ["a", "b"]),
        ('"text"|"city"\n"a \\"b\\""|"Berlin"\n"sad :\\"|"Kiel"\n', ['a "b"', "sad :\\"]),
    ],
)
def test_row_names_backslashes_and_irregular_line_ends(tmp_path, content, texts):
    columns = read_corpus(write_file(tmp_path, "a.tsv", content.replace("|", "\t")))
    assert (columns["text"], columns["place"]) == (texts, ["Berlin", "Kiel"])
    assert columns["problem"] == [None, None]


def test_a_url_shortener_implies_no_country(tmp_path):
    path = write_file(tmp_path, "a.csv", "text,url\na,https://tcrn.ch/x\nb,https://srf.ch/x\n")
    assert read_corpus(path)["country_code"] == [None, "CH"]
