"""Reading surveys from common file layouts."""

import json

import pandas as pd
import pytest

from corpus_files import read_corpus, write_file
from geolect.corpus.roles import DEFAULT_HEADERS
from geolect.errors import InputError
from geolect.readers.context import ReadContext
from geolect.readers.layout import Layout
from geolect.readers.registry import read_survey as read_survey_batches
from geolect.runtime.paths import PROJECT_DIRECTORY

GABMAP_TSV = (PROJECT_DIRECTORY / "tests/cases/gabmap_wide.tsv").read_text("utf-8")
ANSWERS = [
    (place, item, form)
    for place, forms in (("Kiel", "broːt huːs vɔːtɐ"), ("Ulm", "broat hous vasər"))
    for item, form in zip(("bread", "house", "water"), forms.split(), strict=True)
]
LONG_FORMAT_CSV = "".join(f"{','.join(answer)}\n" for answer in ANSWERS)


def get_sorted_answers(rows):
    return sorted(zip(rows["place"], rows["item"], rows["text"], strict=True))


def read_as_survey(path, **options):
    tables = read_survey_batches(ReadContext(path, Layout(DEFAULT_HEADERS, ["text"], **options)))
    return pd.concat(table.to_pandas() for table in tables)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", GABMAP_TSV),
        ("a.txt", GABMAP_TSV),
        ("a.txt", '# a "comment, with\ta tab\n\n' + GABMAP_TSV[1:] + "# the end\n"),
        ("a.txt", GABMAP_TSV.replace("\n", "\r\n").encode("utf-16")),
        ("a.csv", GABMAP_TSV.replace("\t", ";").encode("utf-8-sig")),
        ("a.csv", '"' + GABMAP_TSV.replace("\t", '","').replace("\n", '"\n"')[:-1]),
        ("a.csv", "place,item,text\n" + LONG_FORMAT_CSV),
        ("a.csv", "Doculect,Concept,IPA\n" + LONG_FORMAT_CSV),
    ],
)
def test_a_survey_given_as_a_corpus_is_recognised(tmp_path, name, content):
    rows = read_corpus(write_file(tmp_path, name, content))
    assert get_sorted_answers(rows) == ANSWERS
    assert set(rows["kind"]) == {"answer"} and set(rows["language"]) == {None}


def test_an_ambiguous_table_is_rejected_and_the_error_names_the_setting(tmp_path):
    path = write_file(tmp_path, "a.tsv", "place" + GABMAP_TSV)
    with pytest.raises(InputError, match="--set survey=FILE"):
        read_corpus(path)
    assert get_sorted_answers(read_as_survey(path)) == ANSWERS


def test_an_item_named_like_a_text_column_is_not_taken_for_the_text(tmp_path):
    header = ["village", "body", *(f"item{number}" for number in range(50))]
    lines = [header, *([f"V{number}", *["lif"] * 51] for number in range(9))]
    with pytest.raises(InputError, match="'body' may be its text"):
        read_corpus(write_file(tmp_path, "a.csv", "".join(",".join(line) + "\n" for line in lines)))


def test_prose_with_commas_is_no_survey(tmp_path):
    text = "Moin, du\nNa, wie geht's, alles klar"
    assert read_corpus(write_file(tmp_path, "Kiel/a.txt", text))["text"] == [text]


def test_texts_with_row_names_are_no_survey(tmp_path):
    rows = read_corpus(write_file(tmp_path, "a.csv", ",place,text\na,Kiel,Moin\nb,Ulm,Grüß Gott\n"))
    assert rows["text"] == ["Moin", "Grüß Gott"] and rows["item"] == [None, None]


def test_answers_stay_as_written(tmp_path):
    content = '\tlong\twho\tbelly\ttown\nKiel\t"la:N / lAN / lAN\t<i>\t\tr\\a\nUlm\t"loN\t&amp;\tnan\ta/b\n'
    rows = read_corpus(write_file(tmp_path, "a.txt", content))
    assert rows["text"] == ['"la:N', "lAN", "lAN", "<i>", "r\\a", '"loN', "&amp;", "nan", "a/b"]
    assert rows["place"] == ["Kiel"] * 5 + ["Ulm"] * 4


def test_workbooks_parquet_and_items_in_rows(tmp_path):
    table = pd.read_csv(PROJECT_DIRECTORY / "tests/cases/gabmap_wide.tsv", sep="\t", index_col=0)
    table.to_excel(tmp_path / "a.xlsx", startrow=2)
    table.rename_axis("site").reset_index().to_parquet(tmp_path / "a.parquet")
    table.T.rename_axis("concept").to_csv(tmp_path / "a.csv")
    for name in ("a.xlsx", "a.parquet", "a.csv"):
        assert get_sorted_answers(read_as_survey(tmp_path / name)) == ANSWERS, name


def test_a_form_has_a_row_per_respondent(tmp_path):
    content = (
        "Timestamp,Age,Where do you live?,roll,who,town\n"
        '2024-01-02,31,Kiel,"Brötchen, meist",wer,Stadt\n2024-01-03,60,Kiel,Rundstück,wokeen,\n'
    )
    rows = read_as_survey(
        write_file(tmp_path, "a.csv", content), columns={"place": "Where do you live?"}
    )
    assert list(rows.item) == ["roll", "who", "town", "roll", "who"]
    assert set(rows.place) == {"Kiel"} and rows.author.nunique() == 2
    assert dict(rows.extra[0]) == {"Age": "31"} and rows.posted_at[0] == "2024-01-02"


def test_a_row_that_lacks_a_cell_is_refused(tmp_path):
    with pytest.raises(InputError, match="'Bonn' has 3 cells where 4"):
        read_as_survey(write_file(tmp_path, "a.txt", GABMAP_TSV + "Bonn\thus\tvasɐ\n"))


def test_distances_as_a_square_or_in_gabmaps_triangle(tmp_path):
    square = read_as_survey(write_file(tmp_path, "a.csv", ";A;B;C\nA;0;;\nB;0,5;0;\nC;2;3;0\n"))
    triangle = read_as_survey(
        write_file(tmp_path, "a.dif", "# differences\n3\nA\nB\nC\n0.5\n2\n3\n")
    )
    assert get_sorted_answers(square) == get_sorted_answers(triangle)
    assert ("B", "A", "0.5") in get_sorted_answers(square)
    with pytest.raises(InputError, match="similarities"):
        read_as_survey(write_file(tmp_path, "b.csv", ",A,B,C\nA,1,.2,.3\nB,.2,1,.4\nC,.3,.4,1\n"))


def write_cldf_dataset(directory, url="v.csv"):
    def describe_table(url, table_type, **terms):
        prefix = "http://cldf.clld.org/v1.0/terms.rdf#"
        columns = [
            {"name": name, "propertyUrl": prefix + term, "null": ["?"]}
            for name, term in terms.items()
        ]
        return {
            "url": url,
            "dc:conformsTo": prefix + table_type,
            "tableSchema": {"columns": columns},
        }

    tables = [
        describe_table(url, "ValueTable", L="languageReference", P="parameterReference", V="value"),
        describe_table("l.csv", "LanguageTable", I="id", N="name", Y="latitude", X="longitude"),
    ]
    metadata = {"dc:conformsTo": "http://cldf.clld.org/v1.0/terms.rdf#Generic", "tables": tables}
    write_file(directory, "cldf/cldf-metadata.json", json.dumps(metadata))
    write_file(directory, "cldf/v.csv", "L,P,V\n1,p,A\n2,p,B\n2,q,?\n")
    write_file(directory, "cldf/l.csv", "I,N,Y,X\n1,Saxon,52,9\n2,Saxon,51,13\n")
    write_file(directory, "raw/notes.csv", "a,b\n1,2\n")
    return directory


def test_a_cldf_data_set_is_read_by_its_metadata(tmp_path):
    rows = read_corpus(write_cldf_dataset(tmp_path))
    assert get_sorted_answers(rows) == [("Saxon (1)", "p", "A"), ("Saxon (2)", "p", "B")]
    assert rows["longitude"] == [9, 13]


def test_a_cldf_table_outside_its_directory_is_rejected(tmp_path):
    with pytest.raises(InputError, match="not a file in its directory"):
        read_corpus(write_cldf_dataset(tmp_path, "../raw/notes.csv"))
