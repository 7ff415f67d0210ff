"""Helpers shared by dbt's Python models."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from threading import Lock
from typing import Any, Protocol

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from geolect.errors import InputError
from geolect.settings import Settings

_LARGE_MODEL_LOCK = Lock()


class Dbt(Protocol):
    """The subset of the `dbt` argument's interface that the Python models use."""

    this: Any
    config: Any
    is_incremental: bool

    def ref(self, name: str) -> DuckDBPyRelation: ...

    def source(self, source: str, name: str) -> DuckDBPyRelation: ...


def read_settings(relation: DuckDBPyRelation) -> Settings:
    """Return the current build's settings from the source `run.settings`."""
    return Settings.model_validate_json(relation.select("as_json").fetchall()[0][0])


def get_memory_lock(settings: DuckDBPyRelation) -> AbstractContextManager:
    """Return a lock that serialises memory-intensive models if `memory_limit` is set.

    Otherwise return a no-op context manager.
    """
    return _LARGE_MODEL_LOCK if settings.select("memory_limit").fetchall()[0][0] else nullcontext()


def query_text_directory(session: DuckDBPyConnection) -> Path:
    """Return the directory for the Parquet part files of the study being built."""
    return Path(session.sql("select staging.text_folder()").fetchall()[0][0])


def group_parts_by_file(
    session: DuckDBPyConnection, stored_rows: DuckDBPyRelation
) -> dict[int, list[Path]]:
    """Return the Parquet part files by `file_key`, as listed in `stg_stored_rows`.

    The result is empty if the rows are stored in the database.
    """
    file_parts = stored_rows.filter("part is not null").aggregate("file_key, list(part)").fetchall()
    directory = query_text_directory(session) if file_parts else Path()
    return {file_key: [directory / name for name in names] for file_key, names in file_parts}


class ModelInputError(Exception):
    """An input error that hides its traceback, which dbt would otherwise print."""

    __traceback__: Any = property(lambda self: None, lambda self, traceback: None)


@contextmanager
def hide_input_tracebacks() -> Iterator[None]:
    """Re-raise `InputError` so that dbt reports its message without a traceback."""
    try:
        yield
    except InputError as error:
        raise ModelInputError(f"Error in the input: {error}") from None
