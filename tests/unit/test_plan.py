"""Which models `geolect build` selects, and which models a study marks as outdated."""

import re
import threading
from dataclasses import replace

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geolect.build import project
from geolect.build.dbt_command import build_selectors
from geolect.build.models import get_memory_lock
from geolect.build.plan import (
    Model,
    find_outdated_models,
    find_reachable,
    plan_build,
    update_records,
)
from geolect.runtime.paths import PACKAGE_DIRECTORY, PROJECT_DIRECTORY
from geolect.settings import Settings, get_default_settings


def make_model(name, area, *parents, **options):
    return name, Model(name, ("main", name), area, "code", list(parents), **options)


MODELS = dict(
    [
        make_model("rows", "corpus", settings=["corpus"]),
        make_model("maps", "dialects", "rows", settings=["max_k"]),
        make_model("colours", "dialects", "rows"),
        make_model("words", "words", "maps"),
        make_model("grammars", "grammar", "rows"),
    ]
)
AREAS = ["corpus", "dialects", "words", "grammar"]
DIGESTS = {"corpus": "a", "max_k": "20"}
BUILD_RECORDS = update_records(MODELS, {}, MODELS, DIGESTS)


def test_a_current_study_needs_nothing():
    assert (
        plan_build(MODELS, BUILD_RECORDS, DIGESTS, AREAS) == []
        and find_outdated_models(MODELS, BUILD_RECORDS, DIGESTS) == set()
    )


def test_an_area_selects_all_models_of_its_upstream_areas():
    assert plan_build(MODELS, {}, DIGESTS, ["words"]) == ["rows", "maps", "colours", "words"]


def test_a_changed_setting_rebuilds_its_readers_and_their_descendants():
    changed_digests = DIGESTS | {"max_k": "5"}
    assert plan_build(MODELS, BUILD_RECORDS, changed_digests, AREAS) == ["maps", "words"]
    assert find_outdated_models(MODELS, BUILD_RECORDS, changed_digests) == {"maps", "words"}


def test_new_code_is_stale_but_outdates_nothing_until_it_has_run():
    edited_models = MODELS | {"maps": replace(MODELS["maps"], code_digest="edited")}
    assert plan_build(edited_models, BUILD_RECORDS, DIGESTS, AREAS) == ["maps", "words"]
    assert find_outdated_models(edited_models, BUILD_RECORDS, DIGESTS) == set()
    assert find_outdated_models(
        edited_models, update_records(edited_models, BUILD_RECORDS, ["maps"], DIGESTS), DIGESTS
    ) == {"words"}


def test_user_models_are_always_built_unless_their_parents_are_left_stale():
    models = MODELS | dict([make_model("mine", None, "words", is_tracked=False)])
    assert plan_build(models, BUILD_RECORDS, DIGESTS, ["corpus"]) == ["mine"]
    assert plan_build(models, BUILD_RECORDS, DIGESTS | {"max_k": "5"}, ["corpus"]) == []


@given(
    st.lists(
        st.tuples(
            st.sets(st.sampled_from(list(MODELS))), st.sampled_from("ab"), st.sampled_from("xy")
        )
    )
)
def test_after_any_partial_runs_exactly_the_tables_that_differ_from_a_fresh_build_are_stale(runs):
    def run_fake_build(tables, names, digests):
        for name in filter(names.__contains__, MODELS):
            setting_values = [digests[key] for key in MODELS[name].settings]
            tables = tables | {
                name: (name, setting_values, [tables.get(key) for key in MODELS[name].parents])
            }
        return tables

    records, tables, digests = {}, {}, DIGESTS
    for names, corpus, max_k in runs:
        digests = {"corpus": corpus, "max_k": max_k}
        records, tables = (
            update_records(MODELS, records, names, digests),
            run_fake_build(tables, names, digests),
        )
    fresh_tables = run_fake_build({}, MODELS, digests)
    assert find_outdated_models(MODELS, records, digests) == {
        name for name in MODELS if tables.get(name) != fresh_tables[name]
    }
    assert (
        run_fake_build(tables, plan_build(MODELS, records, digests, AREAS), digests) == fresh_tables
    )


def test_complete_areas_are_selected_by_tag_and_other_models_by_name():
    areas = {"a1": "a", "a2": "a", "b1": "b", "b2": "b", "shared": None}
    models = {name: Model(name, ("main", name), area, "") for name, area in areas.items()}
    assert build_selectors(models, ["a1", "a2", "b2", "shared"]) == [
        "fqn:*.b2",
        "fqn:*.shared",
        "tag:a",
    ]


@pytest.mark.parametrize("limit", [None, "4GB"])
def test_large_models_run_serially_only_under_a_memory_limit(limit):
    settings, has_started = (
        duckdb.sql("select $1 as memory_limit", params=[limit]),
        threading.Event(),
    )

    def acquire_lock():
        with get_memory_lock(settings):
            has_started.set()

    with get_memory_lock(settings):
        threading.Thread(target=acquire_lock).start()
        assert has_started.wait(0.2 if limit else 10) == (limit is None)
    assert has_started.wait(10)


MODEL_FILES = [
    *PROJECT_DIRECTORY.glob("models/**/*.sql"),
    *PROJECT_DIRECTORY.glob("python_models/**/*.py"),
]


def find_setting_references(code):
    matches = re.findall(r"settings\.(\w+)|(?:var|setting)\(['\"](\w+)", code)
    return {"".join(names) for names in matches} & set(Settings.model_fields)


def test_each_model_declares_the_settings_that_it_reads():
    for path in MODEL_FILES:
        code = path.read_text()
        declared_settings = re.findall(
            r"\w+", "".join(re.findall(r"settings['\"]: \[([^]]*)", code))
        )
        assert find_setting_references(code) == set(declared_settings) - {"file_names"} - (
            {"corpus"} - find_setting_references(code)
        ), path
        assert path.suffix == ".sql" or not re.search(r"[(, =]settings[,)]", code), path


def test_every_setting_has_a_default_a_reader_and_a_line_in_the_docs():
    assert set(get_default_settings()) == set(Settings.model_fields)
    referenced_settings = find_setting_references("".join(path.read_text() for path in MODEL_FILES))
    assert set(Settings.model_fields) - referenced_settings == {"corpus", "memory_limit"}
    docs = (PROJECT_DIRECTORY / "docs" / "settings.md").read_text()
    assert [name for name in Settings.model_fields if f"`{name}`" not in docs] == []


@pytest.mark.parametrize(
    ("module", "areas"),
    [
        ("figures/dialects.py", set()),
        ("commands/export.py", set()),
        ("varieties/svm.py", {"varieties"}),
        ("grammar/search.py", {"grammar", "varieties"}),
        ("dialects/stability.py", {"dialects"}),
        ("dialects/clusters.py", {"dialects", "variables", "words"}),
    ],
)
def test_a_module_change_affects_only_the_models_that_import_it(module, areas):
    models = PROJECT_DIRECTORY.glob("python_models/*/*.py")
    dependent_models = (
        path
        for path in models
        if PACKAGE_DIRECTORY / module in find_reachable([path], project._find_module_dependencies)
    )
    assert {path.parent.name for path in dependent_models} == areas
