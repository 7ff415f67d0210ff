"""The build records that a study stores for its models."""

from collections.abc import Collection

import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.plan import BuildRecord, BuildRecords, Models
from geolect.errors import InputError
from geolect.study.migrations import migrate_model_records
from geolect.study.reader import FORMAT_VERSION, list_relations


def read_records(connection: DuckDBPyConnection, models: Models) -> BuildRecords:
    """Return the records of the models in the study. A model in progress has no fingerprint."""
    relations = list_relations(connection)
    connection.execute(f"""
        create schema if not exists staging;
        create table if not exists staging.build_state as
        select {FORMAT_VERSION} as format_version, true as is_finished;
        create table if not exists staging.model_records (
            name varchar primary key, area varchar, code varchar, fingerprint varchar, is_under_way bool
        )
    """)
    migrate_model_records(connection)
    query = "select name, code, if(is_under_way, null, fingerprint) from staging.model_records"
    return {
        name: BuildRecord(code, fingerprint)
        for name, code, fingerprint in connection.sql(query).fetchall()
        if name in models and models[name].relation in relations
    }


def write_records(
    connection: DuckDBPyConnection,
    models: Models,
    records: BuildRecords,
    in_progress: Collection[str] = (),
) -> None:
    """Store `records`. Models `in_progress` are treated as unknown if the build is killed."""
    rows = [
        {"name": name, "area": models[name].area, "is_under_way": name in in_progress}
        | records.get(name, BuildRecord())._asdict()
        for name in {*records, *in_progress}
    ]
    if rows:
        connection.register("new_records", pa.Table.from_pylist(rows))
        connection.execute("insert or replace into staging.model_records by name from new_records")


def check_name_conflicts(
    connection: DuckDBPyConnection, models: Models, selected_names: Collection[str]
) -> None:
    """Raise `InputError` if a selected model would replace a user's table or view."""
    records, comments = read_records(connection, models), list_relations(connection)
    for model in (models[name] for name in selected_names):
        schema, table = model.relation
        if schema == "main" and model.relation in comments:
            has_lost_comment = (
                model.has_comment and model.is_tracked and not comments[model.relation]
            )
            if model.name not in records or has_lost_comment:
                raise InputError(
                    f"The study has a table or view of your own called {table}, and the model of "
                    "that name would replace it. Rename or drop yours, as in: alter table "
                    f"{table} rename to my_{table}"
                )
