"""The app's SQL console. Each query runs in a subprocess that can read only the study."""

import subprocess
import sys
from pathlib import Path

import duckdb
import pyarrow as pa

from geolect.commands.output import serialize_relation
from geolect.errors import InputError
from geolect.study.reader import open_study
from geolect.study.text_directory import get_text_directory

MAX_ROWS = 10_000
TIMEOUT_SECONDS = 15
_DOWNLOAD_TIMEOUT_SECONDS = 120
_READ_ONLY_STATEMENT_TYPES = duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN
_NATIVE_TYPES = {"boolean", "tinyint", "smallint", "integer", "bigint", "float", "double"}
_MAX_RESULT_BYTES = 100_000_000
_SANDBOX_SQL = """
    set memory_limit = '2GB';
    set python_enable_replacements = false;
    set autoload_known_extensions = false;
    set enable_external_access = false;
    set lock_configuration = true;
"""


def run_query(
    db: Path, query: str, *, timeout: float = TIMEOUT_SECONDS
) -> tuple[pa.Table, int | None]:
    """Return the first `MAX_ROWS` rows of a read-only `query`, and its total row count.

    `timeout` is in seconds. The count is None if counting takes more than a third of it.
    """
    rows = pa.ipc.open_stream(_run_subprocess(db, query, "first", timeout)).read_all()
    if len(rows) <= MAX_ROWS:
        return rows, len(rows)
    try:
        return rows[:MAX_ROWS], int(_run_subprocess(db, query, "count", timeout / 3))
    except InputError:
        return rows[:MAX_ROWS], None


def export_query_result(db: Path, query: str, file_format: str) -> bytes:
    """Return all rows of `query` as a "csv" or "parquet" file, as `geolect sql` outputs them."""
    return _run_subprocess(db, query, file_format, _DOWNLOAD_TIMEOUT_SECONDS)


def _run_subprocess(db: Path, query: str, output_mode: str, timeout: float) -> bytes:
    command = [sys.executable, "-P", "-m", "geolect.commands.console", str(db), output_mode]
    try:
        process = subprocess.run(
            command, input=query.encode(), capture_output=True, timeout=timeout
        )
    except subprocess.TimeoutExpired:
        raise InputError(
            f"The query was stopped after {timeout:g} seconds. `geolect sql` has no limit."
        ) from None
    if process.returncode:
        raise InputError(
            process.stderr.decode(errors="replace").strip() or "The query ran out of memory."
        )
    return process.stdout


def _is_read_only(connection: duckdb.DuckDBPyConnection, query: str) -> bool:
    """Return whether `query` is a single SELECT or EXPLAIN statement.

    DuckDB inserts internal statements with empty text before a PIVOT. These are ignored.
    """
    if not (statements := connection.extract_statements(query)):
        return False
    return statements[-1].type in _READ_ONLY_STATEMENT_TYPES and not any(
        statement.query for statement in statements[:-1]
    )


def _serialize_preview(rows: duckdb.DuckDBPyRelation) -> bytes:
    """Serialise up to `MAX_ROWS + 1` rows as an Arrow stream with unique column names.

    Columns whose type is not in `_NATIVE_TYPES` are cast to varchar.
    """
    columns = [
        f"#{position}" if column_type.id in _NATIVE_TYPES else f"#{position}::varchar"
        for position, column_type in enumerate(rows.types, 1)
    ]
    names = rows.project("*").columns
    table = rows.limit(MAX_ROWS + 1).project(", ".join(columns)).to_arrow_table()
    if table.nbytes > _MAX_RESULT_BYTES:
        raise InputError("The result is too large to show. `geolect sql` has no limit.")
    sink, table = pa.BufferOutputStream(), table.rename_columns(names)
    with pa.ipc.new_stream(sink, table.schema) as stream:
        stream.write_table(table)
    return bytes(sink.getvalue())


def _execute_query(db: str, output_mode: str, query: str) -> bytes:
    with open_study(db) as connection:
        connection.execute("set allowed_directories = [?]", [str(get_text_directory(Path(db)))])
        connection.execute(_SANDBOX_SQL)
        if not _is_read_only(connection, query):
            raise InputError("The console runs one query at a time, and only one that reads.")
        rows = connection.sql(query)
        if output_mode == "count":
            return str(len(rows)).encode()
        return (
            _serialize_preview(rows)
            if output_mode == "first"
            else serialize_relation(rows, output_mode)
        )


def main() -> None:
    if sys.platform == "linux":  # DuckDB's memory_limit does not cover single huge values
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (6 * 2**30,) * 2)
    try:
        sys.stdout.buffer.write(
            _execute_query(sys.argv[1], sys.argv[2], sys.stdin.buffer.read().decode())
        )
    except (InputError, duckdb.Error, MemoryError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
