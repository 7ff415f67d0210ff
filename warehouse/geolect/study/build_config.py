"""The files and settings that a study was built from, stored so that it can be rebuilt."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from geolect.errors import InputError
from geolect.settings import get_default_settings, resolve_setting_paths
from geolect.study.migrations import read_stored_config
from geolect.study.reader import list_relations


@dataclass(frozen=True)
class BuildConfig:
    """The user's settings and the input files' SHA-256.

    Paths resolve from the working directory.
    """

    user_settings: dict[str, Any] = field(default_factory=dict)
    file_hashes: dict[Path, str] = field(default_factory=dict)
    is_demo: bool = True

    def merge_settings(self, overrides: Mapping[str, Any]) -> dict[str, Any]:
        """Return `overrides` merged over the stored settings, or alone if they name a corpus."""
        has_corpus = any(
            name in overrides or get_default_settings()[name] for name in ("corpus", "survey")
        )
        overrides = dict(overrides) if has_corpus else self.user_settings | dict(overrides)
        settings = get_default_settings() | overrides
        if not (
            self.is_demo or settings["corpus"] or settings["survey"] or settings["language_counts"]
        ):
            raise InputError(
                "This is a study of real data, which the demo would replace. Build the demo in "
                "another file, with --db or GEOLECT_DB."
            )
        return overrides


def serialize_build_config(user_settings: Mapping[str, Any], db: Path) -> str:
    """Serialise `user_settings` as JSON, with the working directory as the base of their paths.

    The directory is stored both relative to `db` and absolute, since it may or may not move with
    the study.
    """
    working_directory, base_directories = Path.cwd(), [str(Path.cwd())]
    if working_directory.anchor == db.anchor:
        base_directories.insert(0, os.path.relpath(working_directory, db.parent))
    return json.dumps({"given": user_settings, "folders": base_directories}, default=str)


def read_build_config(connection: DuckDBPyConnection, db: Path) -> BuildConfig:
    """Read the build configuration of the study at `db`. It is empty if nothing was built."""
    if ("main", "build_info") not in list_relations(connection):
        return BuildConfig()
    [(hashes, is_demo)] = connection.sql(
        "select input_hashes, is_demo from main.build_info"
    ).fetchall()
    stored_config = read_stored_config(connection)
    file_hashes = (
        {} if is_demo else {key.partition(": ")[2]: sha256 for key, sha256 in hashes.items()}
    )
    base_directory = max(
        ((db.parent / base_directory).resolve() for base_directory in stored_config["folders"]),
        key=lambda base_directory: any((base_directory / name).exists() for name in file_hashes),
    )
    user_settings = stored_config["given"]
    if base_directory != Path.cwd():
        user_settings = resolve_setting_paths(base_directory, user_settings)
    return BuildConfig(
        user_settings,
        {(base_directory / name).resolve(): file_hashes[name] for name in file_hashes},
        is_demo,
    )
