"""Build a study on a working copy, which replaces the study only if the build succeeds."""

import os
import shutil
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import accumulate
from pathlib import Path
from typing import Any

import duckdb
from filelock import FileLock, Timeout

from geolect.build.dbt_command import WORKING_COPY_NAME, build_selectors, parse_project, run_dbt
from geolect.build.inputs import store_inputs
from geolect.build.plan import plan_build
from geolect.build.project import AREAS, find_project_vars, read_duckdb_options
from geolect.build.records import check_name_conflicts, read_records
from geolect.build.status import format_summary, read_setting_digests, write_status
from geolect.errors import InputError, format_suggestion
from geolect.readers.files import expand_pattern
from geolect.settings import Settings, get_default_settings, validate_settings
from geolect.study.build_config import BuildConfig, read_build_config
from geolect.study.reader import open_study
from geolect.study.text_directory import check_part_files, get_text_directory, remove_unlisted_parts

# Exclude unit tests and grain tests, which check the code rather than the input.
_BUILD_OPTIONS = ["--fail-fast", "--no-write-json"]
_BUILD_OPTIONS += ["--exclude-resource-type=unit_test", "--exclude=test_name:unique_grain"]
_SMALL_INPUT_BYTES = 20_000_000
_REPLACE_TIMEOUT_SECONDS = 10.0
_RETRY_INTERVAL_SECONDS = 0.2


def build_study(
    db: str | Path,
    settings: Mapping[str, Any],
    *,
    only: Sequence[str] = (),
    full_refresh: bool = False,
) -> list[str]:
    """Build or update the study at `db`, and return the lines of its summary.

    `settings` override the study's stored settings or, if they name a corpus, the defaults. `only`
    names the areas to build; all by default. `full_refresh` also rebuilds models whose input is
    unchanged. On any error, an existing study at `db` is left unchanged.
    """
    for area in set(only) - set(AREAS):
        raise InputError(f"There is no area '{area}'. {format_suggestion(area, AREAS)}")
    path, previous_config = Path(db).resolve(), BuildConfig()
    if path.exists():
        with open_study(db, allow_unfinished=True) as connection:
            previous_config = read_build_config(connection, path)
            if not full_refresh:
                check_part_files(connection, path)
    user_settings = previous_config.merge_settings(settings)
    validated_settings = validate_settings(
        get_default_settings() | user_settings, find_project_vars()
    )
    corpus_paths = {
        match.resolve()
        for pattern in validated_settings.corpus
        for match in expand_pattern(pattern)
    }
    survey_paths = {
        match for pattern in validated_settings.survey for match in expand_pattern(pattern)
    }
    # A grammar needs no locations, but changing `needs_location` would invalidate existing maps of
    # the same files.
    has_same_corpus = any(
        corpus_paths & {file, *file.parents} for file in previous_config.file_hashes
    )
    if list(only) == ["grammar"] and validated_settings.corpus:
        user_settings.setdefault(
            "needs_location",
            has_same_corpus and previous_config.user_settings.get("needs_location", True),
        )
    custom_vars = {
        name: value for name, value in user_settings.items() if name not in Settings.model_fields
    }
    try:
        with _open_working_copy(path) as working_copy:
            models = parse_project(working_copy, custom_vars)
            with duckdb.connect(
                working_copy,
                config=read_duckdb_options() | _choose_block_size(corpus_paths | survey_paths),
            ) as connection:
                records = read_records(connection, models)
                notices = store_inputs(connection, path, user_settings, models, previous_config)
                areas = [AREAS[0], *only] if only else AREAS
                stale_models = plan_build(
                    models, {} if full_refresh else records, read_setting_digests(connection), areas
                )
                check_name_conflicts(connection, models, stale_models)
                write_status(connection, models, records, is_finished=True)
            if stale_models:
                options = [*_BUILD_OPTIONS, *["--full-refresh"] * full_refresh]
                run_dbt(
                    ["build", *options, "--select", *build_selectors(models, stale_models)],
                    working_copy,
                    custom_vars,
                )
    except (OSError, duckdb.OperationalError, duckdb.FatalException) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{db} can't be written, and is unchanged: {cause}.") from None
    with open_study(db) as connection:
        return [*notices, *format_summary(connection)]


def _choose_block_size(input_paths: set[Path]) -> dict[str, int]:
    """Return the DuckDB option for small blocks if the input is small, or else an empty dict.

    Each table occupies whole blocks, so small blocks save space, but they are slower to write.
    """
    files = (file for path in input_paths for file in (path, *path.rglob("*")) if file.is_file())
    is_large = any(size > _SMALL_INPUT_BYTES for size in accumulate(map(os.path.getsize, files)))
    return {} if is_large else {"default_block_size": 2**16}


@contextmanager
def _open_working_copy(db: Path) -> Iterator[Path]:
    directory = db.with_name(f"{db.name}.building")
    working_copy = directory / WORKING_COPY_NAME
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(f"{db}.lock", blocking=False))
        except Timeout:
            raise InputError(f"Another build is writing {db}. Wait until it has ended.") from None
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir()
        stack.callback(shutil.rmtree, directory, ignore_errors=True)
        text_cleanup = stack.enter_context(ExitStack())
        text_cleanup.callback(_clean_text_directory, db)
        with ExitStack() as original_stack:
            if db.exists():
                open_study(db, allow_unfinished=True).close()
                _checkpoint_wal(db)
                shutil.copy(db, working_copy)
                # Hold a read lock, so that no process writes changes that the working copy would
                # lack.
                original_stack.enter_context(open_study(db, allow_unfinished=True))
            yield working_copy
        _checkpoint_wal(working_copy)
        with working_copy.open("rb+") as copy_file:
            os.fsync(copy_file.fileno())
        try:
            _replace_study(working_copy, db)
        except OSError as error:
            text_cleanup.pop_all()  # both studies need their Parquet parts
            saved_path = db.with_name(f"{db.stem}.{time.strftime('%Y%m%d-%H%M%S')}{db.suffix}")
            working_copy.rename(saved_path)
            raise InputError(
                f"The build has finished, but {db} can't be replaced: {error.strerror or error}. "
                f"The new study is saved as {saved_path}. Close any program that has {db.name} "
                f"open, then rename {saved_path.name} to {db.name}."
            ) from None


def _replace_study(source: Path, db: Path) -> None:
    """Rename `source` to `db`. Windows refuses while `db` is open, so retry until the timeout."""
    deadline = time.monotonic() + _REPLACE_TIMEOUT_SECONDS
    while True:
        try:
            Path(f"{db}.wal").unlink(missing_ok=True)
            source.replace(db)
            return
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(_RETRY_INTERVAL_SECONDS)


def _clean_text_directory(db: Path) -> None:
    """Delete the part files that the study at `db` does not list.

    After a failed build, that is the previous study.
    """
    if not db.exists():
        remove_unlisted_parts(None, db)
    elif get_text_directory(db).exists():
        with suppress(InputError), open_study(db, allow_unfinished=True) as connection:
            remove_unlisted_parts(connection, db)


def _checkpoint_wal(db: Path) -> None:
    """Checkpoint DuckDB's write-ahead log into the database file."""
    if Path(f"{db}.wal").exists():
        with duckdb.connect(db) as connection:
            connection.execute("checkpoint")
