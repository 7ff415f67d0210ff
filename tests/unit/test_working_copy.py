"""Moving a build's files: across file systems, and over a study that is open on Windows."""

import errno
import os
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from geolect.build import builder, dbt_command
from geolect.errors import InputError


def test_the_cache_may_be_on_another_file_system(tmp_path, monkeypatch):
    if not Path("/dev/shm").is_dir() or Path("/dev/shm").stat().st_dev == tmp_path.stat().st_dev:
        pytest.skip("/dev/shm is not a second file system")

    def write_parse_results(arguments, copy, own_vars):
        copy.with_name("partial_parse.msgpack").write_text("parsed")
        copy.with_name("manifest.json").write_text('{"nodes": {}}')

    monkeypatch.setattr(dbt_command, "run_dbt", write_parse_results)
    with TemporaryDirectory(dir="/dev/shm") as cache_directory:
        monkeypatch.setenv("GEOLECT_CACHE", cache_directory)
        for directory in (tmp_path / "cold", tmp_path / "warm"):
            directory.mkdir()
            assert dbt_command.parse_project(directory / "study.duckdb", {}) == {}
            assert (directory / "partial_parse.msgpack").read_text() == "parsed"


def build_over_open_study(db, monkeypatch, failure_count):
    """Replace `db` while the first `failure_count` renames onto it fail as they do on Windows."""
    replace, attempts = os.replace, []

    def replace_unless_open(source, target):
        attempts.append(target)
        if len(attempts) <= failure_count:
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    class MockStudy(nullcontext):
        def close(self):
            pass

    db.write_text("old")
    monkeypatch.setattr(os, "replace", replace_unless_open)
    monkeypatch.setattr(builder, "open_study", lambda *args, **kwargs: MockStudy())
    monkeypatch.setattr(builder, "_RETRY_INTERVAL_SECONDS", 0.001)
    with builder._open_working_copy(db) as copy:
        copy.write_text("new")


def test_a_briefly_open_study_is_replaced(tmp_path, monkeypatch):
    build_over_open_study(tmp_path / "a.duckdb", monkeypatch, failure_count=3)
    assert [path.read_text() for path in tmp_path.glob("*.duckdb")] == ["new"]


def test_a_finished_build_is_saved_if_the_study_stays_open(tmp_path, monkeypatch):
    db, part = tmp_path / "a.duckdb", tmp_path / "a.duckdb.text" / f"{'0' * 32}_0.parquet"
    part.parent.mkdir()
    part.touch()
    monkeypatch.setattr(builder, "_REPLACE_TIMEOUT_SECONDS", 0.01)
    with pytest.raises(InputError, match="has finished") as error:
        build_over_open_study(db, monkeypatch, failure_count=float("inf"))
    [saved_path] = tmp_path.glob("a.*.duckdb")
    assert (db.read_text(), saved_path.read_text()) == ("old", "new")
    assert str(saved_path) in str(error.value) and part.exists()
