import json
import random

import pandas as pd
import pytest

import geolect
from corpus_files import read_corpus, write_file
from geolect.commands.inspection import format_preview
from geolect.corpus.lookups import read_lookup
from geolect.corpus.rows import Shard, prepare_rows
from geolect.corpus.sources import ReadingRules, SourceFile
from geolect.errors import InputError
from geolect.readers.column_roles import MAX_RECORDED_FIELDS
from geolect.readers.formats import delimited

RULES = ReadingRules({}, None, None, True, "de", {})


def inspect_roles(path, **settings):
    columns = geolect.inspect(path, **settings).columns.fillna("")
    return {f"{row.kind} {row.column_name}".strip(): row.role for row in columns.itertuples()}


def read_stored_decisions(path, shard_count=1):
    shards = [(SourceFile(path), 0, Shard(index, shard_count)) for index in range(shard_count)]
    tables = (table for shard in shards for table in prepare_rows([shard], RULES))
    return [
        json.loads(cell) for table in tables for cell in table["decisions"].drop_null().to_pylist()
    ]


def test_a_delimited_file_shows_its_columns_and_properties(tmp_path):
    text = "Umfrage\n\nOrt;body;Datum;age;age\nKöln;schöne Grüße für später;25/01/2020;3;4\n"
    path = write_file(tmp_path, "posts.csv", text.encode("cp1252"))
    assert inspect_roles(path, encoding="cp1252") == {
        "encoding": "cp1252",
        "format": "CSV",
        "delimiter": "semicolon",
        "header row": "3",
        "column Ort": "place",
        "column body": "text",
        "column Datum": "posted_at",
        "column age": "extra",
        "column column_5": "extra",
        "date order": "day first",
    }
    inspection = geolect.inspect(path, encoding="cp1252")
    assert list(inspection.rows.text) == ["schöne Grüße für später"]
    assert read_stored_decisions(path)[0][1:] == list(
        map(list, inspection.previews[0].decisions[1:])
    )


def test_a_workbook_shows_every_sheet(tmp_path):
    sheets = {
        "north": {"text": ["moin"], "city": ["Kiel"]},
        "south": {"text": ["servus"], "place": ["Wien"], "city": ["Wien"]},
        "notes": {"remark": ["unchecked"]},
    }
    with pd.ExcelWriter(tmp_path / "posts.xlsx") as writer:
        for name, columns in sheets.items():
            pd.DataFrame(columns).to_excel(writer, sheet_name=name, index=False)
    [decisions] = read_stored_decisions(tmp_path / "posts.xlsx")
    roles = {(kind, name): role for kind, name, role, *_ in decisions}
    assert [roles["sheet", name] for name in sheets] == ["data", "data", "left out"]
    assert (roles["column", "north: city"], roles["column", "south: city"]) == ("place", "extra")
    assert geolect.inspect(tmp_path / "posts.xlsx").previews[0].decisions == list(
        map(tuple, decisions)
    )


def test_a_tweet_shows_the_fields_that_locate_it(tmp_path):
    tweet = {
        "id_str": "1",
        "text": "moin",
        "coordinates": {"coordinates": [10.1, 54.3]},
        "quoted_status": {"coordinates": {"coordinates": [2.3, 48.9]}},
        "user": {"id_str": "5", "location": "the moon"},
    }
    path = write_file(tmp_path, "tweets.jsonl", json.dumps(tweet))
    roles = inspect_roles(path)
    assert roles["column coordinates.coordinates"] == "coordinates"
    assert roles["column quoted_status.coordinates.coordinates"] == "extra"
    assert (roles["column user.id_str"], roles["column user.location"]) == ("author", "extra")
    assert list(geolect.inspect(path).rows.latitude) == ["54.3"]


def test_decisions_are_stored_once_and_do_not_grow_with_rows(tmp_path):
    posts = ({"text": "", "place": "Kiel", "likes": {f"u{index}": 1}} for index in range(21_000))
    path = write_file(tmp_path, "posts.jsonl", "\n".join(map(json.dumps, posts)))
    [decisions] = read_stored_decisions(path, shard_count=2)
    assert len(decisions) == MAX_RECORDED_FIELDS + 1


@pytest.mark.parametrize("role", ["author", "place"])
def test_a_lookup_table_shows_the_roles_that_it_is_read_with(tmp_path, role):
    path = write_file(tmp_path, "table.csv", "code,lat,lon,lang,age\nA,54,10,de,3\n")
    columns = geolect.inspect(**{f"{role}_table": path}).columns.query("kind == 'column'")
    cells = read_lookup(str(path), role).cells
    filled_roles = {name for name in cells if not cells[name].null_count} - {"row_number"}
    assert set(columns.role) == filled_roles > {role, "latitude"}


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
@pytest.mark.parametrize(
    ("role", "columns"),
    [
        ("place", {"city": ["Kiel", "Kiel"], "village": ["Laboe", "Strande"]}),
        ("place", {"town": ["Kiel", ""], "location": ["Kiel", "Wien"]}),
        ("author", {"user_id": ["1", "1"], "speaker": ["A", "B"]}),
        ("author", {"speaker": ["A", "A"], "speaker_id": ["kiel_A", "wien_A"]}),
        ("posted_at", {"timestamp": ["1700000000"] * 2, "date": ["2019-01-01"] * 2}),
        ("item", {"question": ["1", "1"], "concept": ["bread", "milk"]}),
    ],
)
def test_competing_columns_stop_until_the_setting_chooses(tmp_path, role, columns, suffix):
    frame = pd.DataFrame({"text": ["moin", "servus"], "country": "DE"} | columns)
    content = frame.to_json(orient="records") if suffix == "jsonl" else frame.to_csv(index=False)
    path, (first_name, second_name) = write_file(tmp_path, f"posts.{suffix}", content), columns
    with pytest.raises(InputError, match=f"'{first_name}' or in '{second_name}'.*columns=.{role}:"):
        read_corpus(path)
    assert inspect_roles(path, columns={role: second_name})[f"column {second_name}"] == role


@pytest.mark.parametrize(
    "columns",
    [
        {"place": ["Laboe", "Strande"], "city": ["Kiel", "Kiel"]},
        {"city": ["Kiel", "Wien"], "location": ["kiel, Germany", "NA"]},
        {"user_id": ["1", "1"], "screen_name": ["old", "new"]},
        {"speaker": ["Ann", "Bob"], "speaker_id": ["1", "2"]},
        {"timestamp": ["1577880000"] * 2, "date": ["2020-01-01"] * 2},
        {"created_at": ["2019-01-01"] * 2, "timestamp": ["1700000000"] * 2},
    ],
)
def test_a_safe_choice_between_columns_is_explained(tmp_path, columns):
    frame = pd.DataFrame({"text": ["moin", "servus"], "country": "DE"} | columns)
    inspection = geolect.inspect(write_file(tmp_path, "posts.csv", frame.to_csv(index=False)))
    assert not inspection.errors
    assert inspection.columns.reason.iloc[-1].startswith(
        f"'{next(iter(columns))}' takes precedence"
    )


def test_inspection_escapes_control_characters_and_continues_after_an_error(tmp_path):
    write_file(tmp_path, "a.csv", "foo,bar\n1,2\n")
    write_file(tmp_path, "b.csv", 'text,place,\x1b[2Jx\n"a\x1b]0;b\nError: c",Kiel,\x9b1m\n')
    inspection = geolect.inspect(tmp_path, encoding="utf-8")
    assert "no column for text" in inspection.errors[str(tmp_path / "a.csv")]
    output = format_preview(inspection.previews[1])
    assert r"a\x1b]0;b\nError: c" in output and output.replace("\n", "").isprintable()


def test_inspection_reports_a_missing_location(tmp_path):
    path = write_file(tmp_path, "a.csv", "text,Wohnort\nmoin,Kiel\n")
    assert "no location column" in geolect.inspect(path).errors[str(path)]
    assert not geolect.inspect(path, columns={"place": "Wohnort"}).errors


@pytest.mark.parametrize("separator", ",\t")
def test_small_and_large_blocks_are_parsed_alike(tmp_path, monkeypatch, separator):
    rng, paths = random.Random(0), []
    fragments = ["a", "ü b", " ", '"', '""', '"x"', '"p,\nq"', '\\"', "NA", "", "\x00", "\x0c", "#"]
    for index in range(150):
        rows = [
            ["".join(rng.choices(fragments, k=rng.choice([1, 1, 2]))), "Kiel"] for _ in range(3)
        ]
        text = "\n".join(map(separator.join, [["text", "place"], *rows]))
        paths.append(write_file(tmp_path, f"{index}.csv", text + rng.choice(["", "\n", "\n\n"])))
    small_output = repr(geolect.inspect(paths, encoding="utf-8"))
    monkeypatch.setattr(delimited, "_MAX_SMALL_BLOCK_CHARACTERS", 0)
    assert repr(geolect.inspect(paths, encoding="utf-8")) == small_output


def test_ids_written_as_floats_equal_those_written_as_integers(tmp_path):
    path = write_file(tmp_path, "a.csv", "text,place,author\n2.0,7.0,501.0\nb,7,501\nc,7.05,v1.0\n")
    rows = read_corpus(path)
    assert (rows["author"], rows["place"]) == (["501", "501", "v1.0"], ["7", "7", "7.05"])
    assert rows["text"][0] == "2.0"


def test_inspection_reads_only_the_start_of_a_large_json_array(tmp_path):
    posts = [{"text": f"moin {index}", "place": "Kiel"} for index in range(20_000)]
    path = write_file(tmp_path, "posts.json", json.dumps(posts)[:-5])
    assert list(geolect.inspect(path, row_count=2).rows.text) == ["moin 0", "moin 1"]
