import csv
import io
import json
from pathlib import Path
from unittest import mock

import duckdb
import pandas as pd
import pytest
from backports import zstd

from corpus_files import read_corpus, write_file
from geolect.commands import output
from geolect.commands.output import write_frame
from geolect.corpus.lookups import read_lookup
from geolect.corpus.sites import infer_url_country
from geolect.demographics.indicators import read_indicators
from geolect.errors import InputError
from geolect.figures.files import render_image
from geolect.geography.polygons import read_areas

CASES = Path(__file__).parents[1] / "cases"
EXPECTED = {
    "quoted_tweet_coordinates.jsonl": {"latitude": [53.55, None], "place": [None, "Köln"]},
    "twitter_v2_page.jsonl": {"place": ["Hamburg"], "author": ["7"]},
    "twarc_two_author_ids.csv": {"author": ["501", "502"]},
    "twarc_geo_columns.csv": {"latitude": [48.14, None], "place": [None, "Hamburg"]},
    "twarc_geo_place.jsonl": {"latitude": [48.14, None], "place": [None, "Hamburg"]},
    "twarc_escaped_newlines.csv": {
        "words": ["fresh bread today warm rolls tomorrow see bring bags"]
    },
    "mastodon.jsonl": {"words": ["servus heut is schön wiesn bis bald gell"], "author": ["5"]},
    "bluesky.jsonl": {
        "place": ["Köln"],
        "author": ["did:plc:abc"],
        "language": ["de"],
        "note": [None],
    },
    "reddit_removed_bodies.jsonl": {"words": ["ask in about it"]},
    "reddit_submission.jsonl": {"words": ["a title here the body"], "country_code": [None]},
    "html_entities.csv": {"words": ["schöne grüße", "i don't mind", "first second third quoted"]},
    "geoparquet.parquet": {"latitude": [48.14], "longitude": [11.58]},
    "stale_encoding_header.warc": {"country_code": ["DE"]},
    "conllu_location_comments.conllu": {"place": ["Passau"], "extra": [[("sent_id", "1")]]},
    "conllu_spaces_in_forms.conllu": {"text": ["Vamos al mar.", "Học sinh đi học"]},
    "elan_export": {"author": ["A", "B", "C"], "place": ["Leeds", "Leeds", "York"]},
}


def read_valid_rows(path, **rule_overrides):
    columns = read_corpus(path, dropped_columns=[], **rule_overrides)
    valid_indices = [index for index, problem in enumerate(columns["problem"]) if not problem]
    return {name: [cells[index] for index in valid_indices] for name, cells in columns.items()}


@pytest.mark.parametrize("name", EXPECTED)
def test_an_export_needs_no_settings(name):
    actual = read_valid_rows(CASES / name)
    assert {column: actual[column] for column in EXPECTED[name]} == EXPECTED[name]


def test_tweets_are_located_in_their_bounding_box_and_retweets_are_rejected():
    columns = read_corpus(CASES / "twitter_v1_places.jsonl")
    assert columns["place"][:3] == ["Portland", "Paris", "Washington, USA"]
    assert columns["longitude"][:3] == [-70.26, -95.55, -120.7]
    assert list(filter(None, columns["problem_code"])) == ["repost"]
    assert set(columns["language"]) == {"en", None}


def test_qualtrics():
    columns = read_corpus(
        CASES / "qualtrics_three_headers.csv", columns={"text": "Q2", "place": "Q1"}
    )
    assert (columns["text"], columns["place"]) == (["a teacake and a brew"], ["Leeds"])


def write_qualtrics_export(directory, *questions, line_suffix=""):
    """Write a Qualtrics export with one response. Each question is (name, import id, answer)."""
    columns = [
        ("ResponseId", "Response ID", "_recordId", "R_1"),
        ("LocationLatitude", "Location Latitude", "locationLatitude", "53.8"),
        ("LocationLongitude", "Location Longitude", "locationLongitude", "-1.5"),
        *((name, "A question\nof two lines", key, answer) for name, key, answer in questions),
    ]
    names, labels, keys, answers = zip(*columns, strict=True)
    rows = [names, labels, [f'{{"ImportId":"{key}"}}' for key in keys], answers]
    csv.writer(stream := io.StringIO(), lineterminator=f"{line_suffix}\n").writerows(rows)
    return write_file(directory, "survey.csv", stream.getvalue())


@pytest.mark.parametrize("line_suffix", ["", "\n", ","])
def test_qualtrics_needs_no_settings_with_one_free_text_question(tmp_path, line_suffix):
    other_option_question, free_text_question = (
        ("Q1_4_TEXT", "QID1_4_TEXT", "other"),
        ("Q2", "QID2_TEXT", "a brew"),
    )
    columns = read_corpus(
        write_qualtrics_export(
            tmp_path, other_option_question, free_text_question, line_suffix=line_suffix
        )
    )
    assert (columns["text"], columns["author"], columns["latitude"]) == (
        ["a brew"],
        ["R_1"],
        [53.8],
    )
    with pytest.raises(InputError, match="several free-text questions: 'Q2', 'Q3'"):
        read_corpus(
            write_qualtrics_export(
                tmp_path, free_text_question, ("Q3", "QID3_TEXT", "a bap"), line_suffix=line_suffix
            )
        )
    with pytest.raises(InputError, match="no column for text"):
        read_corpus(
            write_qualtrics_export(tmp_path, other_option_question, line_suffix=line_suffix)
        )


TIER_HEADER_PREFIX = "Begin Time - ss.msec|End Time - ss.msec|"


@pytest.mark.parametrize(
    "content",
    [
        TIER_HEADER_PREFIX + "tx@A|ft@A|tx@B\n0.1|2.0|ey up|hello|\n3.0|4.0|||aye\n",
        "Anfangszeit - msec|Endzeit - msec|A|B\n100|2000|ey up|\n3000|4000||aye\n",
        TIER_HEADER_PREFIX
        + "tx@A|words@A|tx@B\n0.1|1.0|ey up|ey|\n1.0|2.0|ey up|up|\n3.0|4.0|||aye\n",
        TIER_HEADER_PREFIX
        + "tx@A|mb@A|tx@B\n0.1|2.0|ey up|ey|\n0.1|2.0|ey up|up|\n3.0|4.0|||aye\n",
        TIER_HEADER_PREFIX + "A|B|File\n3.0|4.0|ey up||one.eaf\n0.1|2.0||aye|two.eaf\n",
        "tx|A|0.1|2.0|1.9|ey up|one.eaf\ntx|B|0.1|2.0|1.9|aye|two.eaf\n",
    ],
)
def test_elans_export_with_a_column_per_tier_or_from_several_files(tmp_path, content):
    columns = read_corpus(write_file(tmp_path, "York/a.txt", content.replace("|", "\t")))
    assert (columns["text"], columns["author"]) == (["ey up", "aye"], ["A", "B"])


def test_a_repeated_turn_is_kept_in_elans_export(tmp_path):
    content = TIER_HEADER_PREFIX + "tx|ft\n0.1|1.0|ja|yes\n1.0|2.0|ja|yes\n"
    assert read_corpus(write_file(tmp_path, "York/a.txt", content.replace("|", "\t")))["text"] == [
        "ja",
        "ja",
    ]


def test_the_replies_in_a_reddit_thread(tmp_path):
    def make_listing(body, replies):
        comment = {"body": body, "subreddit": "de", "replies": replies}
        return {"kind": "Listing", "data": {"children": [{"kind": "t1", "data": comment}]}}

    path = write_file(
        tmp_path, "a.json", json.dumps(make_listing("a", make_listing("b", make_listing("c", ""))))
    )
    assert read_valid_rows(path)["text"] == ["a", "b", "c"]


def test_twitters_archive_has_coordinates_as_text(tmp_path):
    tweet = {"id_str": "1", "full_text": "a", "coordinates": {"coordinates": ["8.5", "47.3"]}}
    columns = read_corpus(write_file(tmp_path, "a.json", json.dumps([{"tweet": tweet}])))
    assert (columns["latitude"], columns["longitude"]) == ([47.3], [8.5])


def test_the_points_of_a_kml_file_as_place_table(tmp_path):
    format_placemark = (
        "<Folder><Placemark><name>{}</name><ExtendedData><Data name='area'><value>{}</value></Data>"
        "</ExtendedData><Point><coordinates>{}</coordinates></Point></Placemark></Folder>"
    ).format
    points = format_placemark("Ål", "E", "8.5,60.6,0") + format_placemark("Bø", "W", "9.1,59.4")
    content = f"<kml xmlns='http://www.opengis.net/kml/2.2'><Document>{points}</Document></kml>"
    places = read_lookup(write_file(tmp_path, "places.kml", content), "place")
    columns = read_corpus(write_file(tmp_path, "a.csv", "place,text\nBø,a\nål,b\n"), places=places)
    assert (columns["latitude"], columns["longitude"]) == ([59.4, 60.6], [9.1, 8.5])
    assert places.get_column("area").to_pylist() == ["E", "W"]


@pytest.mark.parametrize(("name", "encoding"), [("koi8r.csv", "koi8-r"), ("gbk.csv", "gbk")])
def test_encodings_are_detected_and_named(name, encoding):
    columns = read_valid_rows(CASES / name)
    assert columns["text"][0] in (CASES / name).read_text(encoding)
    assert columns["encoding"][0]


def test_a_table_saved_as_unicode_text(tmp_path):
    path = write_file(
        tmp_path, "a.txt", "Ort\tText\r\nBern\tgrüezi\r\nThun\thoi\r\n".encode("utf-16")
    )
    assert read_corpus(path)["place"] == ["Bern", "Thun"]


def test_a_reddit_dump_with_different_keys_in_each_row(tmp_path):
    posts = [
        {"body": "hi", "subreddit": "x", "media_metadata": {f"k{n}": {"e": n}}} for n in range(3000)
    ]
    columns = read_valid_rows(
        write_file(
            tmp_path, "RC_2020.zst", zstd.compress("\n".join(map(json.dumps, posts)).encode())
        )
    )
    assert columns["extra"][2999] == [("subreddit", "x"), ("media_metadata.k2999.e", "2999")]


def test_jetstream_and_long_tweets(tmp_path):
    record = {"text": "hoi", "langs": ["gsw", "de"], "createdAt": "2024-01-01T00:00:00Z"}
    event = {"did": "did:plc:a", "time_us": 1, "commit": {"record": record}}
    columns = read_valid_rows(write_file(tmp_path, "a.jsonl", json.dumps(event)))
    assert (columns["text"], columns["author"], columns["language"]) == (
        ["hoi"],
        ["did:plc:a"],
        ["gsw"],
    )
    tweet = {"text": "a…", "note_tweet": {"text": "a b"}, "geo": {"place_id": "p"}}
    place = {
        "id": "p",
        "name": "Ulm",
        "full_name": "Ulm, Germany",
        "geo": {"bbox": [9, 48, 11, 49]},
    }
    page = {"data": [tweet], "includes": {"places": [place]}}
    columns = read_valid_rows(write_file(tmp_path, "b.json", json.dumps(page, indent=2)))
    assert (columns["text"], columns["place"], columns["latitude"]) == (["a b"], ["Ulm"], [48.5])


def test_nested_parquet_and_geojson(tmp_path):
    pd.DataFrame([{"text": "a", "city": "Ulm", "user": {"id": 5, "n": 1}}]).to_parquet(
        tmp_path / "a.parquet"
    )
    assert read_corpus(tmp_path / "a.parquet")["author"] == ["5"]
    point = {"type": "Point", "coordinates": [9.99, 48.4]}
    features = [{"type": "Feature", "properties": {"text": "a"}, "geometry": point}]
    for name in ("a.geojson", "a.json"):
        path = write_file(
            tmp_path, name, json.dumps({"type": "FeatureCollection", "features": features})
        )
        assert read_corpus(path)["latitude"] == [48.4]


def test_deep_nesting_is_refused(tmp_path):
    with pytest.raises(InputError, match="too deeply"):
        read_corpus(write_file(tmp_path, "a.json", "[" * 100_000 + "]" * 100_000))


def test_a_vertical_file_with_its_tables(tmp_path):
    format_turn = '<u speaker="{}">\nkå\thva\n&lt;3\t&lt;3\n</u>\n'.format
    path = write_file(
        tmp_path, "a.vrt", f'<doc id="d">\n{format_turn("a1")}{format_turn("int")}</doc>\n'
    )
    tables = {
        "authors": read_lookup(
            write_file(tmp_path, "s.csv", "speaker,place,age\nA1,Ål,old\n"), "author"
        ),
        "places": read_lookup(
            write_file(tmp_path, "p.csv", "name,lat,lon,area\nÅl,60.6,8.5,E\n"), "place"
        ),
    }
    columns = read_corpus(path, text_layer="2", keeps_interviewers=True, **tables)
    assert (columns["text"][0], columns["latitude"][0], columns["kind"][0]) == (
        "hva <3",
        60.6,
        "turn",
    )
    assert dict(columns["extra"][0]) == {"doc_id": "d", "age": "old", "area": "E"}
    assert columns["problem_code"] == [None, "unknown_author"]


def test_an_elan_file_on_either_tier(tmp_path):
    tier = '<TIER TIER_ID="{}" {}><ANNOTATION><{kind} {}><ANNOTATION_VALUE>{}</ANNOTATION_VALUE></{kind}></ANNOTATION></TIER>'
    times = 'ANNOTATION_ID="a" TIME_SLOT_REF1="t" TIME_SLOT_REF2="u"'
    content = (
        '<ANNOTATION_DOCUMENT><TIME_SLOT TIME_SLOT_ID="t" TIME_VALUE="500"/>'
        + tier.format("ref@A", 'PARTICIPANT="Ann"', times, "001", kind="ALIGNABLE_ANNOTATION")
        + tier.format(
            "tx@A", 'PARENT_REF="ref@A"', 'ANNOTATION_REF="a"', "aye", kind="REF_ANNOTATION"
        )
        + tier.format(
            "ft@A", 'PARENT_REF="ref@A"', 'ANNOTATION_REF="a"', "yes", kind="REF_ANNOTATION"
        )
        + "</ANNOTATION_DOCUMENT>"
    )
    path = write_file(tmp_path, "York/a.eaf", content)
    columns = read_corpus(path)
    assert (columns["text"], columns["author"], columns["place"]) == (["aye"], ["Ann"], ["York"])
    assert read_corpus(path, text_layer="ft")["text"] == ["yes"]


def test_a_textgrid_of_aligned_words(tmp_path):
    content = """File type = "ooTextFile"
        Object class = "TextGrid"
        xmin = 0  xmax = 9  tiers? <exists> size = 2 item []:
        item [1]: class = "IntervalTier" name = "A - words" xmin = 0 xmax = 9 intervals: size = 3
        intervals [1]: xmin = 0 xmax = 1 text = "the"
        intervals [2]: xmin = 1 xmax = 2 text = "ginnel"
        intervals [3]: xmin = 7 xmax = 9 text = "aye"
        "IntervalTier" "A - phones" 0 9 1 0 1 "ð"
    """
    columns = read_corpus(write_file(tmp_path, "York/a.TextGrid", content.encode("utf-16")))
    assert (columns["text"], columns["author"]) == (["the ginnel", "aye"], ["A", "A"])


def test_every_folder_of_a_kml_file():
    labels, _ = read_areas(CASES / "kml_two_folders.kml").label_points([53.5, 48.1], [10, 11.6])
    assert list(labels) == ["north", "south"]


def test_the_world_banks_downloads():
    columns = read_indicators([str(CASES / "world_bank_download")]).to_pydict()
    assert columns["country_code"] == ["DE", "FR", "KR", "NA", "XK"]
    with pytest.raises(InputError, match="growth"):
        read_indicators([str(CASES / "API_NY.GDP.PCAP.KD.ZG.csv")])


def test_a_figure_renders_despite_a_control_character():
    spec = {"data": {"values": [{"name": "Ulm\x1b"}]}, "mark": "text"}
    assert b"Ulm\\x1b" in render_image(spec | {"encoding": {"text": {"field": "name"}}}, "svg")


def test_colombias_domains():
    urls = ["https://www.dane.gov.co/x", "https://exito.com.co", "https://t.co/x"]
    assert [infer_url_country(url, {}) for url in urls] == ["CO", "CO", None]


def test_control_characters_are_escaped_for_a_terminal(capsys):
    rows = pd.DataFrame({"text": ["a\x1b[2J\x9bb"]})
    for is_terminal, expected in ((True, "a\\x1b[2J\\x9bb"), (False, rows.text[0])):
        stream = io.StringIO()
        with mock.patch.object(stream, "isatty", return_value=is_terminal):
            write_frame(rows, stream)
        assert stream.getvalue() == f"text\n{expected}\n"
    with mock.patch.multiple(
        output, open_study=lambda _: duckdb.connect(), get_outdated_notice=lambda _: None
    ):
        output.print_query(Path(), "select 'a' || chr(27) || '[2J' || chr(155)", as_table=True)
    table = capsys.readouterr().out
    assert "[2J" in table and not {"\x1b", "\x9b"} & set(table)


def test_a_carriage_return_splits_no_row_of_the_output():
    write_frame(pd.DataFrame({"text": ["a\r=1+1"]}), stream := io.StringIO())
    assert list(csv.reader(io.StringIO(stream.getvalue(), newline=""))) == [["text"], ["a\r=1+1"]]
