"""dbt's data tests: every mart has one, and each fails on broken rows."""

import re

import duckdb
import jinja2
import pandas as pd
import pytest
import yaml

from geolect.runtime.paths import PROJECT_DIRECTORY

MARTS = {
    model["name"]: model
    for path in sorted(PROJECT_DIRECTORY.glob("models/marts/**/*.yml"))
    for model in yaml.safe_load(path.read_text()).get("models", [])
    if model["name"] not in ("analysis_status", "build_info")
}


def run_data_test(name, tables, **arguments):
    """Return the failing rows of the dbt test `name` in tests/dbt, run against `tables`."""
    source = re.sub(
        r"{% (end)?test .*?%}", "", (PROJECT_DIRECTORY / "tests/dbt" / name).read_text()
    )
    query = jinja2.Template(source).render(ref=str, config=lambda **_: "", **arguments)
    with duckdb.connect() as connection:
        for table, rows in tables.items():
            connection.register(table, rows)
        return connection.sql(query).df()


def test_every_mart_has_a_grain_test():
    def get_test_names(model):
        return {
            test if isinstance(test, str) else next(iter(test))
            for owner in (model, *model["columns"])
            for test in owner.get("data_tests", [])
        }

    assert len(MARTS) > 40
    assert not [
        name
        for name, mart in MARTS.items()
        if not get_test_names(mart) & {"unique_grain", "unique"}
    ]


@pytest.mark.parametrize(
    ("row", "failure_count"),
    [
        (("DE", 2, 5), 0),
        (("AT", None, 5), 0),
        (("DE", 1, 6), 1),
        (("DE", None, 6), 1),
        ((None, 2, 5), 1),
        (("DE", 2, None), 1),
    ],
    ids=["new key", "nullable", "repeat", "repeated null", "null key", "null value"],
)
def test_the_grain_test_fails_on_duplicates_and_nulls(row, failure_count):
    mart = pd.DataFrame([("DE", 1, 5), ("DE", None, 5), row], columns=["country", "month", "n"])
    grain = {"columns": ["country", "month"], "nullable": ["month"], "not_null": ["n"]}
    failing_rows = run_data_test("generic/unique_grain.sql", {"mart": mart}, model="mart", **grain)
    assert len(failing_rows) == failure_count


@pytest.mark.parametrize(
    ("row_numbers", "kept_rows", "rejected_rows", "expected_files"),
    [
        ([1, 2, 3], "aab", "ab", ""),
        ([1, 2, 3], "aab", "b", "a"),
        ([1, 2, 3], "aaab", "ab", "a"),
        ([1, 2, 3], "aaa", "ab", "ab"),
        ([1, 2, 3], "aa", "a", "b"),
        ([1, 2, 3], "aabc", "ab", "c"),
        ([1, 2, 4], "aab", "ab", "a"),
        ([1, 3, 3], "aab", "ab", "a"),
        ([1, 2, 2, 3], "aab", "ab", "a"),
        ([0, 2, 3], "aab", "ab", "a"),
    ],
    ids=[
        "valid",
        "row lost",
        "row doubled",
        "row in the wrong file",
        "file lost",
        "file never read",
        "gap",
        "gap and repeat",
        "repeat hides a lost row",
        "numbered from 0",
    ],
)
def test_the_reconciliation_reports_files_whose_row_counts_differ(
    row_numbers, kept_rows, rejected_rows, expected_files
):
    """File a has the rows `row_numbers`, and file b has two rows.

    Each letter of `kept_rows` and `rejected_rows` is one row of the file with that name.
    """
    outcomes = pd.DataFrame(
        {"file_key": [" abc".index(file) for file in kept_rows + rejected_rows]}
    )
    outcomes = outcomes.assign(
        row_number=outcomes.groupby("file_key").cumcount() + 1, document_id=1
    )
    tables = {
        "stg_file_names": pd.DataFrame({"file_key": [1, 2, 3], "file": ["a", "b", "c"]}),
        "stg_rows": pd.DataFrame(
            {"file_key": [1] * len(row_numbers) + [2, 2], "row_number": [*row_numbers, 1, 2]}
        ),
        "int_row_outcomes": outcomes[: len(kept_rows)],
        "int_rejections": outcomes[len(kept_rows) :],
    }
    assert sorted(run_data_test("rows_read_are_kept_or_rejected.sql", tables).file) == list(
        expected_files
    )
