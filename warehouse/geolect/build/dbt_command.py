"""Run dbt's command line in a subprocess, show its progress and report its first failure."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from geolect.build.plan import Models, compute_digest
from geolect.build.project import get_library_versions, list_project_files, parse_manifest_models
from geolect.errors import InputError
from geolect.runtime.paths import (
    PROJECT_DIRECTORY,
    compute_sha256,
    ensure_cached_file,
    write_atomically,
)
from geolect.runtime.progress import track_progress

WORKING_COPY_NAME = "study.duckdb"
# At its default threshold, garbage collection takes a quarter of dbt's import time. DuckDB treats a
# process without `__file__` as interactive and prints a progress bar.
_DBT_LAUNCHER = (
    "__file__ = 'dbt'; import gc; gc.set_threshold(100_000); from dbt.cli.main import cli; cli()"
)
_PARTIAL_PARSE_NAME = "partial_parse.msgpack"


def ensure_manifest(working_copy: Path, custom_vars: Mapping[str, Any]) -> Path:
    """Return the path of dbt's cached manifest, and run `dbt parse` if it is missing."""
    file_hashes = [(str(path), compute_sha256(path)) for path in list_project_files()]
    cache_key = f"dbt/{compute_digest(file_hashes, get_library_versions(), str(custom_vars))[:24]}"

    def write_manifest(manifest: Path) -> None:
        run_dbt(["parse"], working_copy, custom_vars)
        # The cache and the study may be on different file systems, where a rename fails.
        copy_parse = partial(shutil.copyfile, working_copy.with_name(_PARTIAL_PARSE_NAME))
        write_atomically(manifest.parent.with_name(_PARTIAL_PARSE_NAME), copy_parse)
        shutil.copyfile(working_copy.with_name("manifest.json"), manifest)

    return ensure_cached_file(f"{cache_key}/manifest.json", write_manifest)


def parse_project(working_copy: Path, custom_vars: Mapping[str, Any]) -> Models:
    """Return the project's models. dbt's parse is cached, and copied next to `working_copy`."""
    manifest = ensure_manifest(working_copy, custom_vars)
    shutil.copyfile(
        manifest.with_name(_PARTIAL_PARSE_NAME), working_copy.with_name(_PARTIAL_PARSE_NAME)
    )
    return parse_manifest_models(json.loads(manifest.read_bytes())["nodes"].values())


def build_selectors(models: Models, names: list[str]) -> list[str]:
    """Return dbt selectors for exactly `names`.

    Each is slow, so whole areas are selected by tag.
    """
    partial_areas = {model.area for name, model in models.items() if name not in names} | {None}
    return sorted(
        {
            f"fqn:*.{name}" if models[name].area in partial_areas else f"tag:{models[name].area}"
            for name in names
        }
    )


def run_dbt(arguments: list[str], working_copy: Path, custom_vars: Mapping[str, Any]) -> None:
    """Run a dbt command on `working_copy`, whose directory receives dbt's artifacts."""
    command = [sys.executable, "-P", "-c", _DBT_LAUNCHER, *arguments]
    command += [
        f"--project-dir={PROJECT_DIRECTORY}",
        f"--profiles-dir={PROJECT_DIRECTORY}",
        "--no-use-colors",
    ]
    command += [
        f"--target-path={working_copy.parent}",
        f"--log-path={working_copy.parent}",
        "--log-format=json",
    ]
    command += ["--log-level-file=none", f"--vars={json.dumps(custom_vars, default=str)}"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DBT_")}
    environment.setdefault("GEOLECT_THREADS", str(max(2, min(os.cpu_count() or 2, 8))))
    environment |= {"DO_NOT_TRACK": "1", "GEOLECT_DB": WORKING_COPY_NAME}
    environment |= {"GEOLECT_WORKING_COPY": str(working_copy), "GEOLECT_PARENT": str(os.getpid())}
    # Suppress the warning about semaphores that an interrupted build's workers leak.
    environment.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
    # Start a new session, so that only this process receives Ctrl-C.
    with psutil.Popen(command, env=environment, start_new_session=True, **pipes) as process:
        try:
            error_message = _follow_log(process.stdout)
            exit_status = 1 if error_message else process.wait()
        finally:
            with suppress(psutil.NoSuchProcess):
                for worker in process.children():
                    worker.terminate()
                process.kill()
    if exit_status:
        exit_message = (
            f"The build was stopped (exit status {exit_status}), "
            "perhaps for lack of memory or disk."
        )
        raise InputError(error_message or exit_message)


def _follow_log(log: Any) -> str | None:
    """Show progress from dbt's JSON `log`. Return the first error message, or None."""
    running_nodes: dict[str, None] = {}
    with track_progress(None, "Building", unit="steps") as progress_bar:
        for line in log:
            if not line.startswith(b'{"data"'):
                sys.stderr.write(line.decode(errors="replace"))
                continue
            event = json.loads(line)
            event_name, payload = event["info"]["name"], event["data"]
            node = payload.get("node_info", {})
            if event_name in ("RunResultError", "MainEncounteredError"):
                return _format_failure(node.get("node_name"), event["info"]["msg"])
            if event_name == "LogStartLine":
                progress_bar.total, running_nodes[node["node_name"]] = payload["total"], None
                progress_bar.set_postfix_str(", ".join(running_nodes)[:60], refresh=False)
                progress_bar.update(0)
            elif running_nodes.pop(node.get("node_name", ""), True) is None:
                progress_bar.update()
    return None


def _format_failure(node_name: str | None, message: str) -> str:
    _, is_input_error, cause = message.partition("Error in the input: ")
    if is_input_error:
        return cause.split("\n  \n  > in macro")[0].strip()
    if "Out of Memory Error" in message:
        return f"DuckDB ran out of memory in {node_name}. Raise memory_limit, if it is set."
    return f"The build failed in {node_name or 'dbt'}:\n{textwrap.dedent(message)}"
