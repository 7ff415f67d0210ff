"""Programming errors are not reported as input errors, and input errors state their cause."""

import sys
import traceback

import duckdb
import pytest

from geolect.build.models import ModelInputError, hide_input_tracebacks
from geolect.errors import InputError
from geolect.readers.table import wrap_read_errors
from geolect.study.reader import open_study


@pytest.mark.parametrize("error_type", [KeyError, IndexError, ValueError])
def test_a_programming_error_while_reading_is_not_wrapped(error_type):
    with pytest.raises(error_type) as exc_info, wrap_read_errors("a.csv"):
        raise error_type("oops")
    assert type(exc_info.value) is error_type


def test_an_input_error_suppresses_only_its_traceback():
    with pytest.raises(ModelInputError) as exc_info, hide_input_tracebacks():
        raise InputError("a.csv: it is empty.")
    assert len(traceback.format_exception(exc_info.value)) == 1
    assert not hasattr(sys, "tracebacklimit")


def test_a_corrupt_study_is_not_reported_as_locked(tmp_path):
    with duckdb.connect(db := tmp_path / "a.duckdb") as study:
        study.sql("create table t as select 1")
    db.write_bytes(db.read_bytes()[:12_300] + b"\xff" * (db.stat().st_size - 12_300))
    with pytest.raises(InputError, match="damaged"):
        open_study(db)
