"""`geolect.build` and `geolect.export`, for scripts and notebooks."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import pyarrow as pa

from geolect.build import builder
from geolect.errors import InputError
from geolect.readers.table import wrap_read_errors
from geolect.runtime.paths import compute_sha256
from geolect.text.escaping import escape_control_characters

PathLike = str | os.PathLike[str]


def build(
    corpus: pd.DataFrame | PathLike | Sequence[PathLike] | None = None,
    db: PathLike = "geolect.duckdb",
    *,
    only: str | Sequence[str] = (),
    full_refresh: bool = False,
    **settings: Any,
) -> Path:
    """Build a study from a DataFrame, or from files, directories or globs, and print a summary.

    Without `corpus`, the study is rebuilt from its stored files and settings. `only` names the
    areas to build, and further keywords are settings. A DataFrame, including one passed for a
    setting such as `place_table`, is saved as Parquet next to the study, so that the study can be
    rebuilt. Returns the study's path.
    """
    db = Path(db)
    overrides = settings if corpus is None else settings | {"corpus": corpus}
    areas = only.replace(",", " ").split() if isinstance(only, str) else only
    created_paths: list[Path] = []
    try:
        overrides = {
            name: _convert_setting(name, value, db, created_paths)
            for name, value in overrides.items()
        }
        summary_lines = builder.build_study(db, overrides, only=areas, full_refresh=full_refresh)
    except BaseException:
        for path in created_paths:
            path.unlink()
        raise
    print(*map(escape_control_characters, summary_lines), sep="\n")
    return db


def _convert_setting(name: str, value: Any, db: Path, created_paths: list[Path]) -> Any:
    """Convert `value` to a YAML-compatible value. New files are appended to `created_paths`."""
    if isinstance(value, list | tuple):
        return [_convert_setting(name, item, db, created_paths) for item in value]
    if not isinstance(value, pd.DataFrame):
        return os.fspath(value) if isinstance(value, os.PathLike) else value
    with (
        wrap_read_errors(db.parent),
        TemporaryDirectory(dir=db.parent, prefix=".partial-") as temp_directory,
    ):
        _save_dataframe(value, temp_path := Path(temp_directory, "rows.parquet"))
        # The name includes a content hash, so it never overwrites the input of a previous build.
        path = db.with_name(f"{db.stem}.{name}-{compute_sha256(temp_path)[:8]}.parquet")
        if not path.exists():
            created_paths.append(temp_path.rename(path))
    return str(path)


def _save_dataframe(rows: pd.DataFrame, path: Path) -> None:
    index_names = [name for name in rows.index.names if name is not None and name not in rows]
    rows = (rows.reset_index(index_names) if index_names else rows).rename(columns=str)
    for name in rows.columns[rows.columns.duplicated()]:
        raise InputError(f"The DataFrame has two columns called '{name}'.")
    for name in rows.columns[rows.dtypes == "object"]:
        try:
            pa.array(rows[name], from_pandas=True)
        except (pa.ArrowInvalid, pa.ArrowTypeError):  # mixed types, such as strings and numbers
            rows[name] = rows[name].astype("string")
    rows.to_parquet(path, index=False)


def export(db: PathLike, to: PathLike, *, public: bool = False, **options: Any) -> list[Path]:
    """Save a study's tables, regions and figures in the directory `to`, and return the files.

    With `public`, it is a replication package without texts or authors.
    `options` are k, extent, width_mm, height_mm, palette and region_names.
    """
    from geolect.commands.export import export_study

    files, notices = export_study(Path(db), Path(to), public=public, **options)
    for notice in notices:
        warnings.warn(notice, stacklevel=2)
    return [Path(to, name) for name in files]
