"""Runs the project's dbt models on given tables, in an in-memory DuckDB and without dbt."""

import runpy
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import duckdb
import jinja2
import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyRelation

from geolect.build.dbt_plugin import Plugin
from geolect.runtime.paths import PROJECT_DIRECTORY
from geolect.settings import get_default_settings, validate_settings

# These files call dbt's own objects. ModelRunner supplies `ref`, `source` and `get_setting`.
_DBT_ONLY_MACRO_FILES = ("hooks.sql", "names.sql")


@cache
def _find_model_paths() -> dict[str, Path]:
    paths = [
        *PROJECT_DIRECTORY.glob("models/**/*.sql"),
        *PROJECT_DIRECTORY.glob("python_models/**/*.py"),
    ]
    return {path.stem: path for path in paths}


@cache
def _load_python_model(path: Path) -> Callable[..., Any]:
    return runpy.run_path(str(path))["model"]


@cache
def _compile_template(path: Path) -> jinja2.Template:
    macro_paths = sorted(PROJECT_DIRECTORY.glob("macros/*.sql"))
    paths = [*(macro for macro in macro_paths if macro.name not in _DBT_ONLY_MACRO_FILES), path]
    source = "\n".join(source_path.read_text("utf-8") for source_path in paths)
    return jinja2.Template(source, extensions=["jinja2.ext.do"])


class ModelRunner:
    """Builds SQL and Python models, and recursively every parent that is not given.

    `settings` override the defaults of dbt_project.yml. Reuse one runner for many trials:

        runner = ModelRunner(event_start="2020-03")
        changes = runner.run_model("diversity_changes", int_country_counts=counts)
    """

    def __init__(self, **settings: Any) -> None:
        self.settings = validate_settings(get_default_settings() | settings)
        self.connection = duckdb.connect(config={"threads": 1})
        self._built_names = {"settings"}
        plugin = Plugin.__new__(Plugin)  # `initialize` needs dbt's flags
        plugin.db = Path(":memory:")
        plugin.configure_connection(self.connection)
        row = self.settings.model_dump(mode="json") | {"as_json": self.settings.model_dump_json()}
        # Arrow cannot infer a DuckDB type for a mapping; Python models read those from `as_json`.
        row = {name: value for name, value in row.items() if not isinstance(value, Mapping)}
        self._store_table("settings", pa.Table.from_pylist([row]))

    def run_model(self, name: str, /, **tables: pd.DataFrame | pa.Table) -> pd.DataFrame:
        """Build model `name`. `tables` replace the models, seeds or sources of those names."""
        self._built_names = {"settings", *tables}
        for table_name, table in tables.items():
            self._store_table(table_name, table)
        return self.read_model(name)

    def read_model(self, name: str) -> pd.DataFrame:
        """Return model `name` for the tables of the last `run_model`, and build it if needed."""
        return self.ref(name).df()

    def ref(self, name: str) -> DuckDBPyRelation:
        """Return a model's relation, as `dbt.ref` does in a Python model."""
        return self.connection.table(self._build_model(name))

    def source(self, source_name: str, name: str) -> DuckDBPyRelation:
        """Return a source's relation, as `dbt.source` does in a Python model."""
        return self.ref(name)

    def config(self, **options: Any) -> str:
        """Ignore a model's dbt configuration."""
        return ""

    def _build_model(self, name: str) -> str:
        if name in self._built_names:
            return name
        path = _find_model_paths().get(name)
        if path is None:
            raise KeyError(f"{name!r} is not a model; pass it to run_model as a table")
        if path.suffix == ".py":
            self._store_table(name, _load_python_model(path)(self, self.connection))
        else:
            query = _compile_template(path).render(
                ref=self._build_model,
                source=lambda source_name, table_name: self._build_model(table_name),
                config=self.config,
                get_setting=lambda setting_name: getattr(self.settings, setting_name),
                is_building=lambda: False,
                execute=False,
            )
            self.connection.execute(f"create or replace table {name} as {query}")
        self._built_names.add(name)
        return name

    def _store_table(self, name: str, table: Any) -> None:
        self.connection.register("input_table", table)
        self.connection.execute(f"create or replace table {name} as select * from input_table")
        self.connection.unregister("input_table")
