"""Measure the cost of geolect and dbt commands."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.measure import Cost, measure_call
from geolect.runtime.paths import PROJECT_DIRECTORY
from geolect.study.text_directory import get_text_directory

MEMORY_LIMIT = "4GB"

BIN_DIRECTORY = Path(sys.executable).parent


def measure_command(
    command: list[object], environment: dict[str, str], working_directory: Path | None = None
) -> Cost:
    """Run `command` with the additional variables in `environment` and return its cost."""

    def run_command() -> None:
        process = subprocess.run(
            list(map(str, command)),
            cwd=working_directory,
            env=os.environ | environment,
            capture_output=True,
            text=True,
        )
        if process.returncode:
            raise RuntimeError(process.stdout[-3000:] + process.stderr[-3000:])

    return measure_call(run_command, in_subprocess=True)


def measure_build(*arguments: object) -> Cost:
    """Run `geolect build` under `MEMORY_LIMIT` and return its cost."""
    return measure_command(
        [BIN_DIRECTORY / "geolect", "build", *arguments, "--set", f"memory_limit={MEMORY_LIMIT}"],
        {},
    )


def measure_dbt(db: Path, *arguments: object) -> Cost:
    """Run a dbt command and return its cost.

    Its artifacts are written to a directory next to `db`, with the same stem.
    """
    artifact_directory = str(db.with_suffix(""))
    path_variables = {
        "GEOLECT_DB": str(db),
        "DBT_TARGET_PATH": artifact_directory,
        "DBT_LOG_PATH": artifact_directory,
    }
    return measure_command([BIN_DIRECTORY / "dbt", *arguments], path_variables, PROJECT_DIRECTORY)


def reset_study(db: Path) -> Path:
    """Delete the study at `db`, if there is one, and return `db`."""
    db.unlink(missing_ok=True)
    shutil.rmtree(get_text_directory(db), ignore_errors=True)
    return db
