"""Read-only access to a study."""

from __future__ import annotations

import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from geolect.errors import InputError
from geolect.study.text_directory import check_part_files, set_text_directory

if TYPE_CHECKING:
    from ibis.backends.duckdb import Backend

FORMAT_VERSION = 1


def quote_sql_string(text: object) -> str:
    """Return `text` as a SQL string literal, for statements that accept no parameters."""
    return "'" + str(text).replace("'", "''") + "'"


def open_study(path: str | Path, *, allow_unfinished: bool = False) -> duckdb.DuckDBPyConnection:
    """Return a read-only connection to the study. Raise `InputError` if the file is invalid.

    The study is attached to a new in-memory database, so that DuckDB's instance cache never serves
    a file that a later build has replaced. Close the connection promptly: while it is open, a
    direct `dbt build` cannot write.
    """
    path = Path(path)
    if not path.is_file():
        raise InputError(
            f"There is no study at {path}. Make one with: geolect build FILE --db {path}"
        )
    connection = duckdb.connect(
        config={"autoinstall_known_extensions": False, "temp_directory": ""}
    )
    try:
        _attach_study(connection, path)
        _validate_study(connection, path, allow_unfinished)
        set_text_directory(connection, path)
    except BaseException:
        connection.close()
        raise
    return connection


def _attach_study(connection: duckdb.DuckDBPyConnection, path: Path) -> None:
    try:
        path_literal = quote_sql_string(path.absolute())
        connection.execute(f"attach {path_literal} as study (type duckdb, read_only); use study")
    except duckdb.Error as error:
        if "set lock on file" in str(error) or "another process" in str(error):
            raise InputError(
                f"{path} is locked: a build or another program is writing to it. Try again when "
                "that has ended."
            ) from None
        raise InputError(f"{path} is not a geolect study, or it is damaged: {error}") from None


def list_relations(connection: duckdb.DuckDBPyConnection) -> dict[tuple[str, str], str | None]:
    """Return the comment of each table and view, keyed by schema and lower-case name."""
    query = """
        select table_schema, lower(table_name), table_comment from information_schema.tables
        where table_catalog = current_database()
    """
    return {(schema, name): comment for schema, name, comment in connection.sql(query).fetchall()}


def check_format(connection: duckdb.DuckDBPyConnection, path: Path) -> bool:
    """Return whether the database is a study. Raise `InputError` if its format is too new."""
    if ("staging", "build_state") not in list_relations(connection):
        return False
    [(format_version,)] = connection.sql(
        "select format_version from staging.build_state"
    ).fetchall()
    if format_version > FORMAT_VERSION:
        raise InputError(
            f"{path} is in format {format_version}, from a newer geolect. This one reads formats up "
            f"to {FORMAT_VERSION}: upgrade geolect."
        )
    return True


def _validate_study(
    connection: duckdb.DuckDBPyConnection, path: Path, allow_unfinished: bool
) -> None:
    if not check_format(connection, path):
        raise InputError(f"{path} is a DuckDB file, but not a geolect study.")
    if allow_unfinished:
        return
    check_part_files(connection, path)
    # Releases up to 0.2.0 mark the whole study as unfinished. Later releases mark each area in
    # `analysis_status`.
    if connection.sql("from staging.build_state where not is_finished").fetchall():
        raise InputError(
            f"The last build of {path} is unfinished: it failed or was stopped, so its tables may "
            "mix old and new results. Build it again."
        )


def get_outdated_notice(connection: duckdb.DuckDBPyConnection) -> str | None:
    """Return a sentence that names the areas with outdated tables, or None if there are none."""
    if ("main", "analysis_status") not in list_relations(connection):
        return None
    query = "select area from analysis_status where status = 'outdated' order by position"
    areas = ", ".join(area for (area,) in connection.sql(query).fetchall())
    notice = (
        f"The tables of these areas are out of date: {areas}. Their ids may no longer match "
        "places and documents. Run geolect build on this study."
    )
    return notice if areas else None


def connect(path: str | Path = "geolect.duckdb") -> Backend:
    """Open a study as a read-only Ibis backend. Call `.disconnect()` before running `dbt build`."""
    import ibis

    connection = open_study(path)
    if notice := get_outdated_notice(connection):
        warnings.warn(notice, stacklevel=2)
    return ibis.duckdb.from_connection(connection)
