"""Cached queries on a study. Each query opens a separate connection."""

import json
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd
from duckdb import DuckDBPyConnection

from geolect.study.migrations import ADDED_AREA_STATUS, ADDED_SETTINGS, apply_migrations
from geolect.study.reader import open_study
from geolect.study.style import DEFAULT_STYLE, Style
from geolect.text.alphabet import Alphabet


@dataclass(frozen=True)
class Study:
    """One state of a study's file. After a build it is another, so no old answer is served.

    Figures that are drawn from it take its `style`. `views` are statements that create temporary
    views, which queries then read in place of the tables of the same names.
    """

    path: Path
    file_stats: tuple[tuple[int, int, int], ...]
    style: Style = DEFAULT_STYLE
    views: tuple[str, ...] = ()

    @classmethod
    def from_path(cls, path: str | Path) -> "Study":
        """Return the current snapshot of the study at `path`.

        Raise `InputError` if it is unreadable.
        """
        stat_results = [file.stat() for file in (Path(path), Path(f"{path}.wal")) if file.exists()]
        file_stats = tuple((file.st_ino, file.st_size, file.st_mtime_ns) for file in stat_results)
        study = cls(Path(path).absolute(), file_stats)
        study.query_rows("from build_info")
        return study

    def replace_style(self, style: Style = DEFAULT_STYLE) -> "Study":
        """Return the same snapshot with `style`."""
        return replace(self, style=style)

    def connect(self, query: str = "") -> DuckDBPyConnection:
        """Return a read-only connection with `views`, and with the migrations that `query` needs."""
        connection = open_study(self.path)
        for statement in self.views:
            connection.execute(statement)
        apply_migrations(connection, query)
        return connection

    def query_rows(self, query: str, *parameters: Any) -> pd.DataFrame:
        """Return the rows of `query`, with `parameters` bound to $1, $2 and so on."""
        return _run_cached_query(self.replace_style(), query, parameters).copy()

    def query_column(self, query: str, *parameters: Any) -> list[Any]:
        """Return the first column of `query` as a list."""
        return list(self.query_rows(query, *parameters).iloc[:, 0].tolist())

    @property
    def is_demo(self) -> bool:
        """Whether the data is the synthetic demo's."""
        return bool(self.query_column("select is_demo from build_info")[0])

    @property
    def settings(self) -> dict[str, Any]:
        """The settings with which the study was built."""
        [settings_json] = self.query_column("select settings from build_info")
        return ADDED_SETTINGS | dict(json.loads(settings_json))

    @property
    def alphabet(self) -> Alphabet:
        """The alphabet with which the study's text was tokenised."""
        return Alphabet.from_settings(self.settings)

    def has_rows(self, table: str) -> bool:
        """Return whether the mart `table` has rows."""
        return bool(self.query_column(f"select 1 from {table} limit 1"))

    def get_skip_reason(self, area: str) -> str | None:
        """Return a sentence on why `area` has no current results, or None if it has them."""
        query = "select status, reason from analysis_status where area = $1"
        status, reason = next(iter(self.query_rows(query, area).to_numpy()), ADDED_AREA_STATUS)
        if status == "outdated":
            return f"The area {area} is out of date, because {reason}. Run geolect build on this study."
        return f"The area {area} was skipped, because {reason}." if status == "skipped" else None


@lru_cache(maxsize=256)
def _run_cached_query(study: Study, query: str, parameters: tuple[Any, ...]) -> pd.DataFrame:
    with study.connect(query) as connection:
        return connection.execute(query, parameters).df()
