"""Provinces as the only location of tables, Weibo posts and forms, and mixed CLDF directories."""

import json

import pytest

from corpus_files import read_corpus, write_file
from geocoding import resolve_locations
from geolect.corpus.sources import SourceFile, find_surveys
from geolect.errors import InputError
from geolect.readers.survey_grids import SurveyTable
from geolect.readers.survey_places import _find_place_question


@pytest.mark.parametrize(
    ("header", "expected"),
    [("Province", ["Ontario", "Alberta"]), ("都道府県", ["青森県", "沖縄県"])],
)
def test_a_column_of_divisions_is_the_place(tmp_path, header, expected):
    content = f"text,{header}\n" + "".join(f"hello there,{name}\n" for name in expected)
    assert read_corpus(write_file(tmp_path, "a.csv", content))["place"] == expected


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("text,state\nhi,open\nho,closed\n", {}),
        ("text,state\nhi,Ohio\nho,Texas\n", {"place": None}),
        ("text,region,province\nhi,Lazio,Ontario\nho,Veneto,Alberta\n", {}),
    ],
)
def test_other_disabled_or_ambiguous_columns_are_not_the_place(tmp_path, content, columns):
    path = write_file(tmp_path, "a.csv", content)
    assert read_corpus(path, columns=columns, needs_location=False)["place"] == [None, None]


def test_a_weibo_post_has_its_province_and_only_its_own_text(tmp_path):
    posts = [
        {"content": "今天下雨//@小王:昨天下雪", "ip_location": "发布于 四川"},
        {"content": "明天见", "ip_location": "来自湖南"},
        {"content": "好吃", "ip_location": "IP属地：福建"},
    ]
    columns = read_corpus(write_file(tmp_path, "a.jsonl", "\n".join(map(json.dumps, posts))))
    assert columns["place"] == ["四川", "湖南", "福建"]
    assert columns["text"] == ["今天下雨", "明天见", "好吃"]


@pytest.mark.parametrize(
    ("question", "answers", "expected"),
    [
        ("Da quale regione provieni?", ["Molise", "Liguria", "Marche"], [1]),
        ("In which state were you born?", ["ohio", "Texas, USA", "no idea"], [1]),
        ("In which year were you born?", ["1990", "1984", "2001"], []),
        ("Whose accent do you like best?", ["Ohio", "Texas", "Maine"], []),
    ],
)
def test_an_origin_question_with_divisions_as_answers_is_the_place(question, answers, expected):
    rows = [["2024-01-01 10:00:00", answer] for answer in answers]
    table = SurveyTable(header=["Timestamp", question], rows=rows, extra_headers=[])
    assert list(_find_place_question(table)) == expected


def test_a_word_list_and_a_structure_data_set_are_not_merged(tmp_path):
    prefix = "http://cldf.clld.org/v1.0/terms.rdf#"
    for name in ("FormTable", "ValueTable"):
        metadata = {
            "dc:conformsTo": f"{prefix}Generic",
            "tables": [{"dc:conformsTo": prefix + name}],
        }
        path = write_file(tmp_path, f"{name}.json", json.dumps(metadata))
    with pytest.raises(InputError, match="two CLDF data sets"):
        find_surveys([str(tmp_path)])
    assert find_surveys([str(path)]) == [SourceFile(path, label_role="survey")]


def test_a_state_as_the_only_location_is_not_its_namesake_city(tmp_path):
    rows = read_corpus(write_file(tmp_path, "a.csv", "text,state\nhi,New York\nho,Texas\n"))
    locations = [(name, None, None, None) for name in rows["place"]]
    assert list(resolve_locations(*locations, states=rows["state"]).kind) == ["division"] * 2
