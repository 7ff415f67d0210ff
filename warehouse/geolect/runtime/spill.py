"""Spill results that exceed memory to Parquet files next to the study, for DuckDB to read."""

import atexit
import glob
import os
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from geolect.runtime.batching import iter_batches
from geolect.runtime.paths import write_atomically

_ROW_GROUP_BYTES = 16_000_000


def create_temp_directory(session: DuckDBPyConnection, name: str) -> Path:
    """Create an empty directory next to the study, which is deleted at process exit.

    DuckDB's lock on the study excludes concurrent builds.
    """
    query = "select path from duckdb_databases() where database_name = current_database()"
    directory = Path(f"{session.execute(query).fetchall()[0][0]}.{name}.landing").absolute()
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir()
    atexit.register(shutil.rmtree, directory, ignore_errors=True)
    return directory


def read_parquet_parts(session: DuckDBPyConnection, part_paths: Iterable[Path]) -> DuckDBPyRelation:
    """Return a relation over the Parquet files in `part_paths`."""
    return session.read_parquet(
        [glob.escape(str(part_path)) for part_path in part_paths], hive_partitioning=False
    )


@dataclass(frozen=True)
class ParquetSpill:
    """A directory for the Parquet part files of one table.

    Dask workers must be able to access it under the same path.
    """

    directory: Path
    schema: pa.Schema
    prefix: str = ""  # file name prefix; set only if the directory persists after the build

    @classmethod
    def create_spill(
        cls,
        session: DuckDBPyConnection,
        name: str,
        schema: pa.Schema,
        directory: Path | None = None,
    ) -> "ParquetSpill":
        """Create a spill in a temporary directory, or a persistent one in `directory`.

        Persistent part files get a unique prefix, so they coexist with those of earlier builds.
        """
        if directory:
            return cls(directory, schema, f"{uuid4().hex}_")
        return cls(create_temp_directory(session, name), schema)

    def get_part_path(self, part_number: int) -> Path:
        """Return the path of part `part_number`."""
        return self.directory / f"{self.prefix}{part_number}.parquet"

    def write_part(self, part_number: int, tables: Iterable[pa.Table]) -> None:
        """Write `tables` as one part file, atomically, so a failed worker leaves no partial file."""

        def write_parquet(output_path: Path) -> None:
            # High-cardinality columns exceed this dictionary limit early and use plain encoding.
            writer_options = {"compression": "none", "dictionary_pagesize_limit": 16_000}
            with pq.ParquetWriter(output_path, self.schema, **writer_options) as writer:
                sized_tables = ((table, table.nbytes) for table in tables)
                for batch in iter_batches(sized_tables, max_size=_ROW_GROUP_BYTES):
                    writer.write_table(pa.concat_tables(batch))
            if self.prefix:
                with output_path.open("rb+") as stream:
                    os.fsync(stream.fileno())

        write_atomically(self.get_part_path(part_number), write_parquet)

    def read_rows(self, session: DuckDBPyConnection) -> DuckDBPyRelation:
        """Return a relation over the rows of all part files."""
        if not any(self.directory.glob(f"{self.prefix}*.parquet")):
            self.write_part(0, [])
        return read_parquet_parts(session, sorted(self.directory.glob(f"{self.prefix}*.parquet")))

    def build_stored_relation(
        self, session: DuckDBPyConnection, manifest: pa.Table
    ) -> DuckDBPyRelation:
        """Return the relation to store in the study: the rows, or `manifest` for a persistent
        spill.

        The manifest lists the contents of each part file. The macro `select_stored_rows` returns
        the rows in both cases.
        """
        rows = self.read_rows(session)
        if not self.prefix:
            return rows.project("*, null::varchar as part")
        columns = (
            name if name in manifest.column_names else f"null::{column_type} as {name}"
            for name, column_type in zip(rows.columns, rows.types, strict=True)
        )
        return session.from_arrow(manifest).project(f"{', '.join(columns)}, part")
