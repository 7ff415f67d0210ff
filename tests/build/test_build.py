"""End-to-end builds of small files."""

import json
import os
import shutil
import subprocess
import sys

import duckdb
import pytest
from filelock import FileLock

import geolect as api
from corpora import SMALL_CORPUS_NAME
from support import (
    DIALECT_OPTIONS,
    call_cli,
    compute_table_digests,
    mark_slow,
    query_frame,
    query_scalar,
    run_dbt,
    run_geolect,
    run_geolect_process,
)


@pytest.fixture
def study_directory(small_study, tmp_path):
    return shutil.copytree(small_study.parent, tmp_path / "copy")


def rebuild_study(study_directory, *options, run_command=run_geolect, **kwargs):
    return run_command("build", SMALL_CORPUS_NAME, *options, cwd=study_directory, **kwargs)


def test_every_row_is_kept_or_rejected(small_study):
    db = small_study
    assert query_frame(
        db, "select row_number, reason from rejected_rows order by 1"
    ).values.tolist() == [
        [2, "duplicate of an earlier text in its place"],
        [5, "no text"],
    ]
    document_ids = query_scalar(
        db, "select list(document_id order by file, row_number) from documents"
    )
    assert document_ids == list(range(1, 900 + 3 + 1))
    assert (
        query_scalar(
            db,
            "select extra['age'] from documents where file like '%edge_cases.tsv' and row_number = 1",
        )
        == "31"
    )
    assert "ambiguous" in query_scalar(
        db, "select exclusion_reason from places where name = 'Neustadt'"
    )
    assert query_scalar(db, "select count(*) from places") == 61
    assert query_scalar(db, "select list(distinct method) from place_embeddings") == ["counts"]


@pytest.mark.parametrize("run_command", [run_geolect, *mark_slow(run_geolect_process)])
def test_changed_files_and_settings_give_what_a_fresh_build_gives(study_directory, run_command):
    db, corpus = study_directory / "geolect.duckdb", study_directory / SMALL_CORPUS_NAME
    with duckdb.connect(db) as study:
        study.sql("create table mine as select 7 as n; create view my_view as from places")
    (corpus / "AT.csv").unlink()
    (corpus / "CH.csv").write_text("".join((corpus / "CH.csv").read_text().splitlines(True)[:-5]))
    shutil.copy(corpus / "edge_cases.tsv", corpus / "copy.tsv")
    inputs = {path: path.read_bytes() for path in corpus.iterdir()}
    options = [*DIALECT_OPTIONS, "--set", "max_k=3", "--set", "place_unit=region"]
    rebuild_study(study_directory, *options, run_command=run_command)
    run_geolect("build", SMALL_CORPUS_NAME, "--db", "fresh.duckdb", *options, cwd=study_directory)
    updated_digests = compute_table_digests(db)
    assert (
        updated_digests.pop("mine")[0] == 1
        and updated_digests.pop("my_view") == updated_digests["places"]
    )
    assert updated_digests == compute_table_digests(study_directory / "fresh.duckdb")
    assert query_scalar(db, "select max(k) from dialect_regions") == 3
    assert inputs == {path: path.read_bytes() for path in corpus.iterdir()}


def test_an_unselected_area_keeps_its_tables_and_is_marked_outdated(
    study_directory, low_resolution
):
    db = study_directory / "geolect.duckdb"
    before = compute_table_digests(db)
    rebuild_study(study_directory, *DIALECT_OPTIONS, "--only", "corpus")
    assert compute_table_digests(db) == before
    (study_directory / SMALL_CORPUS_NAME / "AT.csv").unlink()
    summary = rebuild_study(study_directory, *DIALECT_OPTIONS, "--only", "corpus")
    assert summary.startswith("This build dropped files") and "AT.csv" in summary.splitlines()[0]
    assert "dialects: outdated" in summary
    assert compute_table_digests(db)["dialect_regions"] == before["dialect_regions"]
    assert "out of date: dialects" in call_cli("sql", "--db", db, "from places").stderr
    assert "out of date" in run_geolect(
        "concordance", "--db", db, "und", "--k", "2", expect_failure=True
    )
    with pytest.warns(UserWarning, match="out of date: dialects"):
        api.connect(db).disconnect()
    assert "They were left out" in run_geolect(
        "export", "--db", db, "--to", study_directory / "out"
    )
    assert (study_directory / "out/tables/places.csv").exists()
    assert not (study_directory / "out/tables/dialect_regions.csv").exists()


def test_an_equivalent_path_outdates_nothing(study_directory):
    before = compute_table_digests(study_directory / "geolect.duckdb")["dialect_regions"]
    for path in ("./it's my corpus", study_directory / SMALL_CORPUS_NAME):
        summary = run_geolect(
            "build",
            path,
            "--db",
            "geolect.duckdb",
            *DIALECT_OPTIONS,
            "--only",
            "corpus",
            cwd=study_directory,
        )
        assert summary.startswith("corpus: built") and "dialects: built" in summary
    assert query_scalar(
        study_directory / "geolect.duckdb", "select min(file) from documents"
    ).startswith(str(study_directory))
    assert compute_table_digests(study_directory / "geolect.duckdb")["dialect_regions"] == before


def rebuild_with_geolect(study_directory):
    return rebuild_study(study_directory, expect_failure=True)


def rebuild_with_dbt(study_directory):
    return run_dbt(study_directory / "geolect.duckdb", "build").stdout


REFUSED_REBUILDS = [rebuild_with_geolect, *mark_slow(rebuild_with_dbt)]


@pytest.mark.parametrize("run_refused_rebuild", REFUSED_REBUILDS)
def test_a_user_table_is_not_overwritten(study_directory, run_refused_rebuild):
    with duckdb.connect(study_directory / "geolect.duckdb") as study:
        study.sql("create table Constructions as select 7 as n")
    assert "your own called constructions" in run_refused_rebuild(study_directory)
    assert query_scalar(study_directory / "geolect.duckdb", "from constructions") == 7


def test_adding_the_grammar_keeps_the_maps(study_directory):
    before = compute_table_digests(study_directory / "geolect.duckdb")
    rebuild_study(study_directory, *DIALECT_OPTIONS, "--only", "grammar")
    after = compute_table_digests(study_directory / "geolect.duckdb")
    assert after["dialect_regions"] == before["dialect_regions"] and after["constructions"][0]


def test_a_bad_file_stops_the_build_and_changes_nothing(study_directory):
    before = (study_directory / "geolect.duckdb").read_bytes()
    (study_directory / SMALL_CORPUS_NAME / "bad.csv").write_text("a,b\n1,2\n")
    message = rebuild_study(
        study_directory, *DIALECT_OPTIONS, run_command=run_geolect_process, expect_failure=True
    )
    assert "bad.csv: it has no column for text" in message
    assert (study_directory / "geolect.duckdb").read_bytes() == before


@pytest.mark.slow
def test_insufficient_memory_gives_a_concise_error(study_directory):
    assert "Raise memory_limit" in rebuild_study(
        study_directory,
        "--set",
        "memory_limit=3MB",
        run_command=run_geolect_process,
        expect_failure=True,
    )


@pytest.mark.slow
def test_a_failed_direct_dbt_build_has_no_traceback_and_is_marked_unfinished(study_directory):
    db = study_directory / "geolect.duckdb"
    before = compute_table_digests(db)
    result = run_dbt(db, "build", "--vars", "{corpus: missing.csv}")
    assert result.returncode and "missing.csv: there is no such file" in result.stdout
    assert "Traceback" not in result.stdout
    assert compute_table_digests(db) == before
    (study_directory / "bad.csv").write_text("a,b\n1,2\n")
    result = run_dbt(
        db, "run", "-s", "stg_stored_rows+", "--vars", f"corpus: {study_directory / 'bad.csv'}"
    )
    assert result.returncode and "bad.csv: it has no column for text" in result.stdout
    assert "Traceback" not in result.stdout
    assert (
        query_scalar(db, "select status from analysis_status where area = 'corpus'") == "outdated"
    )
    assert not query_scalar(db, "select is_finished from build_info")
    assert compute_table_digests(db)["documents"] == before["documents"]


TOWNS = ["Bern", "Basel", "Zürich", "Luzern", "Chur"]
TINY_CORPORA = {
    "no rows": "place,text\n",
    "no text": "place,text\nBern,\n",
    "one place": "place,text\n" + "".join(f"Bern,wort{n} und so\n" for n in range(99)),
    "one author": "place,user,text\n"
    + "".join(f"{TOWNS[n % 5]},me,wort{n} und so\n" for n in range(300)),
    "ten documents": "place,text\n"
    + "".join(f"{TOWNS[n % 5]},{f'wort{n} ' * 200}\n" for n in range(10)),
}


@pytest.mark.parametrize(
    "case", ["no rows", "one author", *mark_slow("no text", "one place", "ten documents")]
)
def test_too_little_data_skips_areas_and_passes(tmp_path, case):
    (tmp_path / "a.csv").write_text(TINY_CORPORA[case])
    run_geolect("build", "a.csv", cwd=tmp_path)
    db = tmp_path / "geolect.duckdb"
    assert query_scalar(
        db,
        "select list(area) from analysis_status where status = 'built' and area != 'demographics'",
    ) == ["corpus"]
    assert list(query_frame(db, "from dialect_regions")) == ["k", "place_id", "cluster", "firmness"]
    assert query_scalar(db, "select count(*) from dialect_regions") == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--set", "sead=1"], "Did you mean 'seed'"),
        (["--set", "max_k=1"], "max_k can't be 1"),
        (["--set", "memory_limit=4"], "a size such as 4GB"),
        (["--set", "seed"], "KEY=VALUE"),
        (["--set", "columns=[a"], "not valid YAML"),
        (["--only", "dialect"], "Did you mean 'dialects'"),
        (["--config", "none.yml"], "none.yml"),
    ],
)
def test_bad_settings(tmp_path, options, message):
    assert message in run_geolect("build", *options, cwd=tmp_path, expect_failure=True)
    assert list(tmp_path.iterdir()) == []


def test_other_files_are_never_overwritten(tmp_path):
    (tmp_path / "notes.csv").write_text("a,b\n1,2\n")
    with duckdb.connect(tmp_path / "other.duckdb") as connection:
        connection.sql("create table mine as select 1")
    for name in ("notes.csv", "other.duckdb"):
        before = (tmp_path / name).read_bytes()
        assert "not a geolect study" in run_geolect(
            "build", "--db", name, cwd=tmp_path, expect_failure=True
        )
        assert (tmp_path / name).read_bytes() == before


@pytest.mark.parametrize("run_refused_rebuild", REFUSED_REBUILDS)
def test_a_newer_format_is_refused(study_directory, run_refused_rebuild):
    with duckdb.connect(study_directory / "geolect.duckdb") as study:
        study.sql("update staging.build_state set format_version = 99")
    assert "newer geolect" in run_refused_rebuild(study_directory)
    with duckdb.connect(study_directory / "geolect.duckdb") as study:
        assert study.sql("select is_demo, is_finished from build_info").fetchall() == [
            (False, True)
        ]


def test_output_is_utf8_in_any_locale(small_study):
    query, ascii_only = "select max(name) from places", os.environ | {"PYTHONIOENCODING": "ascii"}
    assert "Zürich" in run_geolect_process("sql", "--db", small_study, query, env=ascii_only)


def test_a_concurrent_build_is_refused(study_directory):
    with FileLock(study_directory / "geolect.duckdb.lock"):
        assert "Another build" in rebuild_study(study_directory, expect_failure=True)


def test_help_loads_neither_dbt_nor_the_model_libraries():
    command = [sys.executable, "-X", "importtime", "-m", "geolect", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded_modules = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "typer" in loaded_modules
    assert not loaded_modules & {
        "dbt",
        "numpy",
        "duckdb",
        "pandas",
        "sklearn",
        "numba",
        "streamlit",
    }


def test_without_file_arguments_a_moved_study_is_rebuilt_from_its_stored_config(study_directory):
    db = study_directory / "geolect.duckdb"
    (study_directory / SMALL_CORPUS_NAME / "edge_cases.tsv").unlink()
    run_geolect("build", "--db", db, "--only", "dialects", "--set", "seed=1")
    settings = json.loads(query_scalar(db, "select settings from build_info"))
    assert (settings["max_k"], settings["seed"]) == (4, 1)
    assert query_scalar(db, "select count(*) from documents") == 900


@pytest.mark.slow
def test_the_demo_does_not_replace_a_real_study(study_directory):
    db = study_directory / "geolect.duckdb"
    before = compute_table_digests(db)
    demo_result = run_dbt(db, "build", "--vars", "{corpus: []}")
    assert demo_result.returncode and "the demo would replace" in demo_result.stdout
    assert run_dbt(db, "build", "-s", "+tag:corpus").returncode == 0
    after = compute_table_digests(db)
    assert (
        after["places"] == before["places"]
        and after["analysis_status"] == before["analysis_status"]
    )
