"""The SQL page's queries."""

from contextlib import suppress

import pytest

from geolect.commands.console import run_query
from geolect.errors import InputError


def test_the_console_supports_pivot_explain_and_duplicate_column_names(demo):
    pivot_table, _ = run_query(demo, "pivot (select country_code from places) on country_code")
    assert sum(pivot_table.to_pylist()[0].values()) == 60
    assert "places" in run_query(demo, "explain from places")[0]["explain_value"][0].as_py()
    assert run_query(demo, "select 1 as a, 2 as a, 3 as a_1")[0].to_pandas().values.tolist() == [
        [1, 2, 3]
    ]


NOT_A_QUERY = "only one that reads"
NO_FILE_ACCESS = "Permission Error: Cannot access file .* disabled by configuration"


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("create table t as select 1", NOT_A_QUERY),
        ("create temp table t as select 1", NOT_A_QUERY),
        ("copy places to '{directory}/out.csv'", NOT_A_QUERY),
        ("select 1; set memory_limit = '9GB'", NOT_A_QUERY),
        ("set enable_external_access = true", NOT_A_QUERY),
        ("load json", NOT_A_QUERY),
        ("create type t as enum ('a'); select 1", NOT_A_QUERY),
        ("explain analyze copy places to '{directory}/out.csv'", NO_FILE_ACCESS),
        ("attach '{directory}/other.duckdb'", NOT_A_QUERY),
        ("from read_text('{directory}/secret.txt')", NO_FILE_ACCESS),
        ("from '{directory}/secret.csv'", NO_FILE_ACCESS),
        ("from glob('{directory}/*')", NO_FILE_ACCESS),
    ],
)
def test_the_console_only_reads_the_study(demo, tmp_path, query, message):
    for name in ("secret.txt", "secret.csv"):
        (tmp_path / name).write_text("a\n1\n")
    with pytest.raises(InputError, match=message):
        run_query(demo, query.format(directory=tmp_path))
    assert len(list(tmp_path.iterdir())) == 2


def test_the_console_limits_rows_and_time(demo):
    result, total_row_count = run_query(demo, "from documents, places")
    assert (len(result), total_row_count) == (10_000, 7_200 * 60)
    with pytest.raises(InputError, match="stopped after"):
        run_query(demo, "select sum(range) from range(1000000000000)", timeout=2)


def test_the_console_cannot_log_to_a_file(demo, tmp_path):
    with suppress(InputError):
        run_query(
            demo,
            f"from enable_logging(storage = 'file', storage_path = '{tmp_path}/log', storage_buffer_size = 0, level = 'trace') union all select count(*) > 0 from documents",
        )
    assert not list(tmp_path.iterdir())
