"""Migrations that give a study of an earlier release the current shape. Reading changes no file.

A mart table or column that a study lacks is taken from the model's contract, and reads as an empty
table or a null column. Null and empty then mean "not computed". A new table or column therefore
needs an entry here only if older studies have another value for it.
"""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from backports import zstd
from duckdb import CatalogException, DuckDBPyConnection

from geolect.runtime.paths import DEFAULT_PROJECT_DIRECTORY

# The SQL expression for a column that an older study lacks, by table and column.
ADDED_COLUMNS = {("production_bias", "adjusted_volume"): "volume"}
# The value in effect before a setting existed.
ADDED_SETTINGS: dict[str, Any] = {"extra_letters": [], "keep_case": False}
# The status and reason of an area that `analysis_status` does not list.
ADDED_AREA_STATUS = "skipped", "the study is from an earlier release"

# Releases up to 0.2.0 listed all their tables in `staging.built_models` except these.
_UNLISTED_TABLES = ["associations", "documents", "rejected_rows"]
# Releases up to 0.3.0 stored summary lines in place of figures. Two lines held personal data.
_STORED_LINES = r"""
    select
        if(starts_with(finding, 'the map from'), 'topic_map', 'unknown') as kind,
        json_object('position', position, 'stored_line', finding
            .regexp_replace('(?s)^the author .* wrote (\d+% of the words)', 'one author wrote \1')
            .regexp_replace('^(files passed over .*?such as ).*[/\\]', '\1')
        ) as figures
    from {source} where finding is not null
"""
_STATUS_LINES = """(
    select unnest(findings) as finding, generate_subscripts(findings, 1) as position
    from main.analysis_status where area = '{area}'
)"""


@cache
def load_contracts() -> dict[str, dict[str, str]]:
    """Return the data type of each column of each public mart, by table and column."""
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return {
        model["name"]: {column["name"]: column["data_type"] for column in model["columns"]}
        for path in DEFAULT_PROJECT_DIRECTORY.glob("models/marts/*/*.yml")
        for model in yaml.load(path.read_text("utf-8"), loader).get("models", [])
        if all("data_type" in column for column in model.get("columns", [{}]))
    }


def select_table(connection: DuckDBPyConnection, table: str) -> str:
    """Return a query for the stored `table` that has all the columns of its contract."""
    [(database,)] = connection.sql("select current_database()").fetchall()
    source = '"{}".main.{}'.format(database.replace('"', '""'), table)
    stored_columns = _list_columns(connection, source)
    expressions = ["*"] if stored_columns else []
    for column, data_type in load_contracts().get(table, {}).items():
        if column not in stored_columns:
            value = ADDED_COLUMNS.get((table, column), "null") if stored_columns else "null"
            expressions.append(f'({value})::{data_type} as "{column}"')
    return (
        f"select {', '.join(expressions)} {f'from {source}' if stored_columns else 'where false'}"
    )


def apply_migrations(connection: DuckDBPyConnection, query: str) -> None:
    """Create a temporary view in the current shape for each older mart that `query` names."""
    for table in load_contracts().keys() & re.findall(r"\w+", query):
        if not (definition := select_table(connection, table)).startswith("select * from"):
            connection.execute(f"create temp view if not exists {table} as {definition}")


def select_findings(connection: DuckDBPyConnection, area: str) -> str:
    """Return a query for the `kind` and `figures` of the findings of `area`."""
    table = f"summary.{area}_findings"
    columns = _list_columns(connection, table)
    if "figures" in columns:
        return f"from {table}"
    return _STORED_LINES.format(source=table if columns else _STATUS_LINES.format(area=area))


def decompress_array(content: bytes) -> bytes:
    """Return the .npy bytes of a stored array. Releases up to 0.2.0 did not compress them."""
    return content if content.startswith(np.lib.format.MAGIC_PREFIX) else zstd.decompress(content)


def read_stored_config(connection: DuckDBPyConnection) -> dict[str, Any]:
    """Return the JSON object that `serialize_build_config` stored."""
    if _list_columns(connection, "staging.settings"):
        return dict(
            json.loads(connection.sql("select recipe from staging.settings").fetchall()[0][0])
        )
    # Releases up to 0.2.0 stored all settings, and no base directory.
    [(settings,)] = connection.sql(
        "select if(is_demo, '{}', settings) from main.build_info"
    ).fetchall()
    return {"given": json.loads(settings), "folders": [".", Path.cwd()]}


def migrate_model_records(connection: DuckDBPyConnection) -> None:
    """Move `staging.built_models` of releases up to 0.2.0 to `staging.model_records`, in a build."""
    if _list_columns(connection, "staging.built_models"):
        names = "select model from staging.built_models union select unnest(?)"
        connection.execute(f"insert into staging.model_records (name) {names}", [_UNLISTED_TABLES])
        connection.execute("drop table staging.built_models")


def _list_columns(connection: DuckDBPyConnection, table: str) -> list[str]:
    """Return the column names of `table`, or an empty list if it does not exist."""
    try:
        return connection.sql(f"from {table}").columns
    except CatalogException:
        return []
