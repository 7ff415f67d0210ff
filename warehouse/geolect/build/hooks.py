"""The on-run-start and on-run-end hooks of dbt."""

import json
import re
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import yaml
from duckdb import DuckDBPyConnection

from geolect.build.plan import update_records
from geolect.build.project import parse_manifest_models
from geolect.build.records import check_name_conflicts, read_records, write_records
from geolect.build.status import format_summary, read_setting_digests, write_status
from geolect.errors import InputError
from geolect.study.build_config import BuildConfig, read_build_config
from geolect.study.reader import check_format, list_relations
from geolect.study.text_directory import (
    check_part_files,
    list_part_files,
    record_text_directory,
    remove_unlisted_parts,
)


@dataclass
class Hooks:
    """The hooks of a dbt run on `db`. `has_settings` means `geolect build` stored the settings."""

    connection: DuckDBPyConnection
    db: Path
    has_settings: bool

    def run_hook(self, name: str, arguments: str) -> str:
        """Run the hook `name` in one transaction.

        Return JSON with `lines` to log, or an `error`.
        """
        hook = self.start_run if name == "start" else self.end_run
        with self.connection.cursor() as cursor:
            try:
                lines = hook(cursor.begin(), **json.loads(arguments))
            except InputError as error:
                return json.dumps({"error": str(error)})
            cursor.commit()
        return json.dumps({"lines": lines})

    def start_run(
        self,
        cursor: DuckDBPyConnection,
        nodes: list[dict],
        selected_names: list[str],
        vars_yaml: str,
        is_full_refresh: bool,
    ) -> list[str]:
        """Validate the run, store its settings, and mark its models as in progress."""
        check_format(cursor, self.db)
        self.models, self.notices = parse_manifest_models(nodes), []
        selected_models = [self.models[name] for name in selected_names if name in self.models]
        self.selected_names = [model.name for model in selected_models]
        self.is_tracked = any(model.is_tracked for model in selected_models)
        self.records = read_records(cursor, self.models)
        check_name_conflicts(cursor, self.models, self.selected_names)
        if not self.has_settings and list_part_files(cursor):
            record_text_directory(cursor, self.db)
            if not (is_full_refresh and "stg_stored_rows" in selected_names):
                check_part_files(cursor, self.db)
        lacks_settings = self.is_tracked and ("staging", "settings") not in list_relations(cursor)
        if not self.has_settings and (
            lacks_settings or any(model.settings for model in selected_models)
        ):
            from geolect.build.inputs import store_inputs

            previous_config = read_build_config(cursor, self.db)
            # The demo's vars do not persist between runs, as is conventional in dbt.
            settings = (
                BuildConfig() if previous_config.is_demo else previous_config
            ).merge_settings(yaml.safe_load(vars_yaml))
            self.notices = store_inputs(cursor, self.db, settings, self.models, previous_config)
        write_records(cursor, self.models, self.records, in_progress=self.selected_names)
        if self.is_tracked:
            write_status(cursor, self.models, read_records(cursor, self.models), is_finished=False)
            _limit_memory(cursor)
        for module in sorted({module for model in selected_models for module in model.modules}):
            import_module(module)  # gensim deadlocks if two threads import it concurrently
        return []

    def end_run(self, cursor: DuckDBPyConnection, outcomes: list[tuple[str, str]]) -> list[str]:
        """Record the models that were built.

        Failed and skipped models keep their previous records.
        """
        built_names = {name for name, status in outcomes if status == "success"}
        digests = read_setting_digests(cursor) if self.is_tracked else {}
        records = update_records(self.models, self.records, built_names, digests)
        unfinished_names = set(self.selected_names) - {name for name, _ in outcomes}
        write_records(cursor, self.models, records, in_progress=unfinished_names)
        if "stg_rows" in built_names and not self.has_settings:
            remove_unlisted_parts(cursor, self.db)
        if not self.is_tracked:
            return []
        is_finished = all(
            name in built_names for name in self.selected_names if self.models[name].is_tracked
        )
        write_status(
            cursor, self.models, read_records(cursor, self.models), is_finished=is_finished
        )
        return [*self.notices, *format_summary(cursor)]


def _limit_memory(cursor: DuckDBPyConnection) -> None:
    """Give DuckDB a quarter of `memory_limit`.

    Python models and DuckDB's overhead need the rest.
    """
    if limit := cursor.sql("select memory_limit from staging.settings").fetchall()[0][0]:
        duckdb_limit = re.sub(r"[\d.]+", lambda size: f"{float(size[0]) / 4:f}", limit)
        cursor.execute("set memory_limit = ?", [duckdb_limit])
