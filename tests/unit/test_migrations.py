"""Studies of earlier releases have the current shape when geolect queries them."""

import gzip

import duckdb
import pytest

from geolect.figures.varieties import draw_score_chart
from geolect.runtime.paths import compute_sha256
from geolect.study.findings import get_findings, list_areas, summarize_area
from geolect.study.findings.wording import read_findings
from geolect.study.migrations import apply_migrations, load_contracts
from geolect.study.public import redact_study
from geolect.study.queries import Study

STUDY_NAMES = {"0.2.0": "format1_demo", "0.3.0": "format1_demo_0.3.0"}


@pytest.fixture
def open_released_study(data_directory, tmp_path):
    def open_release(release):
        archive = data_directory.parent / f"studies/{STUDY_NAMES[release]}.duckdb.gz"
        (db := tmp_path / "study.duckdb").write_bytes(gzip.decompress(archive.read_bytes()))
        return Study.from_path(db)

    return open_release


def test_a_missing_table_is_empty_and_a_missing_column_is_null_or_its_default():
    connection = duckdb.connect()
    connection.execute("create table production_bias as select 7 as volume")
    apply_migrations(connection, "from production_bias, map_scores")
    query = "select volume, adjusted_volume, ratio_within_corpus from production_bias"
    assert connection.sql(query).fetchall() == [(7, 7, None)]
    assert connection.sql("select k, v_measure from map_scores").fetchall() == []


def test_a_stored_line_on_a_topic_map_keeps_its_kind():
    connection = duckdb.connect()
    connection.execute("""
        create table analysis_status as
        select 'variables' as area, ['no variables', 'the map from counts is one of topic'] as findings
    """)
    assert [kind for kind, _ in read_findings(connection, "variables")] == ["unknown", "topic_map"]


@pytest.mark.parametrize("release", STUDY_NAMES)
def test_a_released_study_has_every_column_and_its_findings(open_released_study, release):
    study = open_released_study(release)
    checksum = compute_sha256(study.path)
    with study.connect(" ".join(load_contracts())) as connection:
        for table, columns in load_contracts().items():
            assert set(connection.sql(f"from {table}").columns) >= columns.keys(), table
    redacted_study = redact_study(study)
    for area in list_areas(study):
        assert get_findings(redacted_study, area) == get_findings(study, area) != []
        assert summarize_area(redacted_study, area) == summarize_area(study, area) != ""
    assert compute_sha256(study.path) == checksum


def test_what_an_earlier_release_did_not_test_is_not_reported_as_a_result(open_released_study):
    study = open_released_study("0.2.0")
    assert "earlier release" in study.get_skip_reason("variables")
    assert "variables" not in list_areas(study)
    assert "median error of 101 km" in summarize_area(study, "geolocation")
    assert "without names" not in summarize_area(study, "varieties")
    assert "without names" not in draw_score_chart(study, "de").title
