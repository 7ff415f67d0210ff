"""Store corpus rows in the study database or in Parquet part files next to it."""

from pathlib import Path

import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from geolect.corpus.sources import ReadingRules
from geolect.corpus.tasks import STAGED_ROWS_SCHEMA, write_staging_files
from geolect.runtime.spill import ParquetSpill

_MANIFEST_SCHEMA = pa.schema({"file_key": pa.int64(), "part": pa.string()})


def find_unread_files(files: list[dict], stored_rows: DuckDBPyRelation) -> list[dict]:
    """Return the `files` that are not stored, or that share a part file with a removed file."""
    current_keys = {file["file_key"] for file in files}
    manifest = stored_rows.select("file_key, part").distinct().fetchall()
    stale_parts = {
        part_name for key, part_name in manifest if part_name and key not in current_keys
    }
    stored_keys = {key for key, part_name in manifest if part_name not in stale_parts}
    return [file for file in files if file["file_key"] not in stored_keys]


def stage_corpus_files(
    session: DuckDBPyConnection,
    files: list[dict],
    rules: ReadingRules,
    *,
    parts_directory: Path | None,
    scheduler: str | None,
) -> DuckDBPyRelation:
    """Read `files` and return the relation to store in the study.

    If `parts_directory` is set, the rows remain there and the relation only lists the input files
    of each part.
    """
    spill = ParquetSpill.create_spill(session, "rows", STAGED_ROWS_SCHEMA, parts_directory)
    manifest = [
        {"file_key": file_key, "part": spill.get_part_path(part_number).name}
        for part_number, task in enumerate(
            write_staging_files(files, rules, spill, scheduler=scheduler)
        )
        for _, file_key, _ in task
    ]
    return spill.build_stored_relation(session, pa.Table.from_pylist(manifest, _MANIFEST_SCHEMA))
