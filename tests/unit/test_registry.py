"""The format registry and the decision collector."""

import pkgutil
import re

import pytest

from geolect.corpus.sources import ReadingRules, SourceFile, iter_source_rows
from geolect.errors import InputError
from geolect.readers import formats
from geolect.readers.context import Decision
from geolect.readers.layout import Layout
from geolect.readers.registry import FORMATS
from geolect.runtime.paths import PROJECT_DIRECTORY


def test_every_format_module_is_registered():
    readers = [getattr(entry.read, "func", entry.read) for entry in FORMATS]
    modules = pkgutil.iter_modules(formats.__path__, f"{formats.__name__}.")
    assert {reader.__module__ for reader in readers} == {module.name for module in modules}


def test_every_suffix_is_documented():
    docs = "".join(path.read_text("utf-8") for path in (PROJECT_DIRECTORY / "docs").glob("*.md"))
    documented_suffixes = set(re.findall(r"`(\.\w+)`", docs.lower()))
    assert {suffix for entry in FORMATS for suffix in entry.suffixes} - documented_suffixes == set()


def test_every_suffix_has_exactly_one_default_format():
    default_suffixes = [
        suffix for entry in FORMATS if not entry.detect for suffix in entry.suffixes
    ]
    assert sorted(default_suffixes) == sorted(
        {suffix for entry in FORMATS for suffix in entry.suffixes}
    )


def test_column_roles_are_recorded(tmp_path):
    path, decisions = tmp_path / "posts.csv", {}
    path.write_text("city,said,age\nBern,hello there,30\n")
    rules = ReadingRules({"text": "said"}, None, None, True, None, {})
    list(iter_source_rows(SourceFile(path), rules, decisions))
    assert [decision for decision in decisions.values() if decision.kind == "column"] == [
        Decision("column", "city", "place", "its header is usual for it", "columns"),
        Decision("column", "said", "text", "the setting columns says so", "columns"),
        Decision("column", "age", "extra", "its header matches no role", "columns"),
    ]


def test_unknown_role_error_names_the_setting():
    with pytest.raises(InputError, match="Setting count_columns names 'txet'"):
        Layout({"text": []}, [], {"txet": "a"}, setting="count_columns")
