"""Form exports, site columns, sheets, separators and missing answers, and their overrides."""

import csv
import io
import json
import re
from collections import Counter

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus_files import read_corpus, write_file
from geolect.corpus.lookups import read_lookup, read_place_table
from geolect.corpus.roles import DEFAULT_HEADERS
from geolect.errors import InputError
from geolect.readers.answer_cells import AnswerParser
from geolect.readers.context import ReadContext, SurveyOptions
from geolect.readers.layout import Layout
from geolect.readers.registry import read_survey
from geolect.runtime.paths import PROJECT_DIRECTORY

CASES = PROJECT_DIRECTORY / "tests/cases"
TOWNS = ["Kiel", "Bremen", "Passau", "Ulm"]
ROLLS = ["Rundstück", "Brötchen", "Semmel", "Wecken"]


def read_answers(path, columns=None, **options):
    layout = Layout(DEFAULT_HEADERS, ["text"], columns or {}, "utf-8")
    context = ReadContext(path, layout, survey=SurveyOptions(**options))
    return pd.concat(table.to_pandas() for table in read_survey(context)), context.decisions


def write_rows(directory, rows):
    buffer = io.StringIO()
    csv.writer(buffer).writerows(rows)
    return write_file(directory, "a.csv", buffer.getvalue())


def write_workbook(directory, **sheets):
    with pd.ExcelWriter(directory / "a.xlsx") as writer:
        for name, rows in sheets.items():
            pd.DataFrame(rows).to_excel(writer, sheet_name=name, header=False, index=False)
    return directory / "a.xlsx"


def parse_cells(cells, **options):
    context = ReadContext(CASES, Layout({}, []), survey=SurveyOptions(**options))
    return AnswerParser(context, has_plus=False).parse_item("item", cells)[cells[0]]


@pytest.mark.parametrize(
    ("name", "answer_count", "item_count", "place_count", "first_place"),
    [
        ("google_forms.csv", 88, 5, 8, "Hamburg"),
        ("slash.csv", 11, 2, 3, "Berlin"),
        ("items_named_like_roles.csv", 56, 7, 8, "Kiel"),
        ("who_first.csv", 9, 3, 3, "Berlin"),
        ("group_and_site_columns.csv", 32, 4, 8, "Hamburg"),
        ("hash.csv", 32, 4, 8, "Kiel"),
        ("merged_header.csv", 30, 2, 5, "Leipzig"),
        ("metadata_sheet.xlsx", 8, 2, 4, "Kiel"),
        ("cldf/separator/cldf-metadata.json", 4, 1, 2, "A"),
        ("cldf/header/cldf-metadata.json", 2, 1, 2, "A"),
        ("cldf/comment/cldf-metadata.json", 1, 1, 1, "A"),
        ("cldf/free/Wordlist.json", 1, 1, 1, "A"),
    ],
)
def test_answer_item_and_place_counts(name, answer_count, item_count, place_count, first_place):
    rows, _ = read_answers(CASES / name)
    actual = len(rows), rows.item.nunique(), rows.place.nunique(), rows.place.iloc[0]
    assert actual == (answer_count, item_count, place_count, first_place)


def test_missing_codes_are_no_answers_unless_the_setting_says_so():
    path = CASES / "missing_codes.csv"
    rows, decisions = read_answers(path)
    assert set(rows.text) == {"1", "2", "3"} and decisions["missing answers", ""].role == "'n.a.'"
    assert set(read_answers(path, missing_answers=["3"])[0].text) == {"1", "2", "n.a."}


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["soda/pop"], ["soda", "pop"]),
        (["bread roll/bap", "bap"], ["bread roll", "bap"]),
        (["soda;pop;"], ["soda", "pop"]),
        (["Melk.", "Melk"], ["Melk"]),
        (["ｐｏｐ", "pop"], ["pop"]),
        (["soda, pop", "soda", "pop"], ["soda", "pop"]),
        (["1,2,4", "1", "2", "4"], ["1", "2", "4"]),
        (["/a/ / /b/"], ["/a/", "/b/"]),
        (["soda / n.a."], ["soda"]),
        *(([cell], []) for cell in ["n/a", "N.A.", "k. A.", "?", "-", "[Satz nicht vorhanden.]"]),
        (["-99", "1", "2"], []),
        (["99", "55", "213"], ["99"]),
        (["Yes, often", "Yes", "No"], ["Yes, often"]),
        *(
            ([cell], [cell])
            for cell in [
                "/fonemik/",
                "1/2",
                "2,5",
                "Lehrer/-in",
                "bap (soft; white)",
                "na",
                "[broːt]",
            ]
        ),
        (["Ich habe/hab das gemacht"], ["Ich habe/hab das gemacht"]),
    ],
)
def test_cell_parsing(cells, expected):
    assert parse_cells(cells) == expected


def test_the_separator_setting_overrides_inference_and_resolves_decimal_commas():
    assert parse_cells(["soda/pop"], answer_separators=[]) == ["soda/pop"]
    with pytest.raises(InputError, match="decimal number or two answers"):
        parse_cells(["1,3", "1", "3"])
    assert parse_cells(["1,3", "1", "3"], answer_separators=[","]) == ["1", "3"]


def test_an_editors_note_in_a_corpus_is_a_missing_answer(tmp_path):
    texts = ["Satz nicht vorhanden", "--- Satz wurde nicht übersetzt. ---", "Dat Woort fehlt mi"]
    rows = [["place", "item", "text"], *(["Kiel", "20", text] for text in texts)]
    assert read_corpus(write_rows(tmp_path, rows))["problem_code"] == ["no_text", "no_text", None]


@pytest.mark.parametrize(
    ("header", "template"),
    [
        ("Zeitstempel|Wie alt sind Sie?", "0{n}.05.2024 10:00:00|2{n}"),
        ("Aikaleima|Ikä|Sukupuoli", "2024/05/0{n} 10:00:00|2{n}|{gender}"),
        ("Id|Heure de début|Heure de fin|Courriel|Nom", "{n}|1/{n}/24 9:00|1/{n}/24 9:05|anonyme|"),
        ("id|submitdate|lastpage|startlanguage|seed", "{n}|1980-01-01 00:00:00|2|de|2746027{n}"),
        (
            "Antwort ID|Datum Abgeschickt|Letzte Seite|Sprache|Zufallsstartwert",
            "{n}||2|de|9{n}7301",
        ),
        ("Gebiet|Ortsnummer", "Nord|K{n}"),
        ("dialect", "{gender}"),
    ],
)
def test_respondent_and_site_columns_are_no_items(tmp_path, header, template):
    rows = [[*header.split("|"), "site", "roll", "Saturday"]]
    for number, (town, roll) in enumerate(zip(TOWNS, ROLLS, strict=True), 1):
        cells = template.format(n=number, gender=["male", "female"][number % 2]).split("|")
        rows.append([*cells, town, roll, "Samstag"])
    answers, decisions = read_answers(write_rows(tmp_path, rows))
    assert set(answers.item) == {"roll", "Saturday"} and list(answers.place.unique()) == TOWNS
    assert [name for kind, name in decisions if kind == "column"] == rows[0]


def test_included_items_restores_a_metadata_column():
    rows, decisions = read_answers(CASES / "google_forms.csv")
    assert dict(rows.extra.iloc[0]) == {"How old are you?": "20"}
    assert decisions["column", "How old are you?"].setting == "included_items"
    rows, _ = read_answers(CASES / "google_forms.csv", included_items=["How old are you?"])
    assert "How old are you?" in set(rows.item)


def test_two_place_questions_are_ambiguous(tmp_path):
    header = ["Timestamp", "Where did you grow up?", "Where do you live?", "roll"]
    path = write_rows(tmp_path, [header, ["2024-01-02 10:00", "Kiel", "Ulm", "Semmel"]])
    with pytest.raises(InputError, match="its place may be in"):
        read_answers(path)
    assert list(read_answers(path, {"place": header[2]})[0].place) == ["Ulm"]


def test_checkbox_columns_are_one_item(tmp_path):
    limesurvey = [
        "id,submitdate,lastpage,startlanguage,town,roll [bap],roll [cob],roll [Other],interviewtime",
        "1,2024-01-02 10:00:00,1,en,Leeds,Yes,Yes,,61.25",
        "2,2024-01-02 11:00:00,1,en,York,No,N/A,barm,80.5",
    ]
    import_ids = [{"ImportId": "startDate"}, {"ImportId": "QID1"}]
    import_ids += [{"ImportId": "QID2", "choiceId": str(number)} for number in (1, 2, 3)]
    qualtrics = [
        ["StartDate", "Q1", "roll_1", "roll_2", "roll_3"],
        ["Start Date", "Where did you grow up?", "Roll - bap", "Roll - cob", "Roll - barm"],
        list(map(json.dumps, import_ids)),
        ["2024-01-02 10:00:00", "Leeds", "1", "cob", ""],
        ["2024-01-02 11:00:00", "York", "", "", "1"],
    ]
    for rows in ([line.split(",") for line in limesurvey], qualtrics):
        answers, _ = read_answers(write_rows(tmp_path, rows))
        assert set(answers.item) == {"roll"} and list(answers.text) == ["bap", "cob", "barm"]
        assert list(answers.place) == ["Leeds", "Leeds", "York"]


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("place,bread,,milk,\n,1,2,1,2", {"bread", "milk"}),
        (",bread,,milk,\nplace,sg,pl,sg,pl", {"bread sg", "bread pl", "milk sg", "milk pl"}),
        (",Food,,Drink,\nplace,a,b,c,d", set("abcd")),
        ("place,name,who,land,date", {"name", "who", "land", "date"}),
    ],
)
def test_item_names(tmp_path, header, expected):
    content = f"{header}\nKiel,naam,wer,lant,dag\nUlm,nome,wea,lond,tag\n"
    assert set(read_answers(write_file(tmp_path, "a.csv", content))[0].item) == expected


def test_spellings_of_an_item_are_merged_unless_a_place_has_both(tmp_path):
    pairs = ["Kiel,roll", "Ulm,ROLL", "Bonn,roll.", "Kiel,Essen", "Kiel,essen"]
    content = "place,item,answer\n" + "".join(f"{pair},x\n" for pair in pairs)
    rows, _ = read_answers(write_file(tmp_path, "a.csv", content))
    assert list(rows.item) == ["roll", "roll", "roll", "Essen", "essen"]


def test_a_survey_workbook_is_its_own_place_table():
    survey = str(CASES / "metadata_sheet.xlsx")
    places = read_place_table(None, [survey], {}, [])
    assert places.get_column("dialect area")[places.find_row_index("Passau")].as_py() == "South"


def test_a_comment_column_is_not_the_answer(tmp_path):
    path = write_file(tmp_path, "a.csv", "place,item,answer,comment\nKiel,roll,Rundstück,rare\n")
    assert read_corpus(path)["text"] == ["Rundstück"]


def test_a_sheet_of_sites_gives_names_coordinates_and_columns(tmp_path):
    path = write_workbook(
        tmp_path,
        Readme=[["Title", "Rolls"], ["Year", "1980"]],
        Tabelle1=[["code", "place", "lat", "lon", "area"], ["K1", "Kiel", 54.3, 10.1, "North"]],
        Tabelle2=[["site", "roll", "milk"], ["K1", "Rundstück", "Melk"]],
    )
    rows, decisions = read_answers(path)
    assert list(rows.text) == ["Rundstück", "Melk"]
    assert (rows.place[0], rows.latitude[0], dict(rows.extra[0])["area"]) == (
        "Kiel",
        "54.3",
        "North",
    )
    roles = [decision.role for decision in decisions.values() if decision.kind == "sheet"]
    assert roles == ["left out", "sites", "answers"]
    assert read_lookup(str(path), "place").get_column("area").to_pylist() == ["North"]


def test_the_sheet_setting_overrides_inference():
    rows, _ = read_answers(CASES / "metadata_sheet.xlsx", survey_sheets=["Answers", "Sites"])
    assert "population" in set(rows.item)


def test_a_site_with_a_point_and_an_outline_is_at_its_point():
    places = read_lookup(str(CASES / "outline_and_point.kml"), "place")
    index = places.find_row_index("Borkum")
    assert places.cells["latitude"][index].as_py() == "53.59"


def test_cldf_titles_nulls_and_dialect(tmp_path):
    metadata = json.loads((CASES / "cldf/separator/cldf-metadata.json").read_text())
    metadata["dialect"] = {"delimiter": "\t", "skipRows": 1, "skipColumns": 1, "quoteChar": None}
    metadata["tables"][0]["null"] = "void"
    metadata["tables"][0]["tableSchema"]["columns"][3]["titles"] = {"de": ["Wert"]}
    content = (
        'Title\nn\tID\tLanguage_ID\tParameter_ID\tWert\n1\t1\tA\tp\t"x;void\n2\t2\tB\tp\tvoid\n'
    )
    write_file(tmp_path, "values.csv", content)
    rows, _ = read_answers(write_file(tmp_path, "any.json", json.dumps(metadata)))
    assert list(rows.text) == ['"x']


ANSWERS_BY_CELL = {"": [], "n.a.": [], "?": [], "bap": ["bap"], "1/2": ["1/2"], "#a": ["#a"]}
ANSWERS_BY_CELL |= {"bap;cob": ["bap", "cob"], "soda/pop": ["soda", "pop"], "a / NA": ["a"]}
CELL_ROWS = st.lists(st.sampled_from(list(ANSWERS_BY_CELL)), min_size=3, max_size=3)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(CELL_ROWS, min_size=1, max_size=4), st.sampled_from(["wide", "transposed", "long"]))
def test_every_cell_is_counted_once(tmp_path_factory, grid, layout):
    items, grid = ["#1 roll", "drink", "body"], [["bap"] * 3, *grid]
    places = [f"Site{number}" for number in range(len(grid))]
    triples = [
        (place, item, cell)
        for place, cells in zip(places, grid, strict=True)
        for item, cell in zip(items, cells, strict=True)
    ]
    expected = Counter((*key, text) for *key, cell in triples for text in ANSWERS_BY_CELL[cell])
    answered_count = sum(bool(ANSWERS_BY_CELL[cell]) for *_, cell in triples)
    rows = [
        ["place", *items],
        *([place, *cells] for place, cells in zip(places, grid, strict=True)),
    ]
    metadata_count, rejected_count = len(places), 0
    if layout == "transposed":
        rows = list(zip(["item", *items], *rows[1:], strict=True))
    elif layout == "long":
        rows = [["place", "item", "answer"], *triples, ["Site0", "mail", "a@example.org"]]
        metadata_count, rejected_count = 2 * (len(rows) - 1), 1
    answers, decisions = read_answers(write_rows(tmp_path_factory.mktemp("cells"), rows))
    kept = answers[answers.problem.isna()]
    assert Counter(zip(kept.place, kept.item, kept.text, strict=True)) == expected
    counts = list(map(int, re.findall(r"\d+", decisions["cells", ""].role)))
    assert counts == [answered_count, len(triples) - answered_count, metadata_count, rejected_count]
