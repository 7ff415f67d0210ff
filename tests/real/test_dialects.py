"""Dialect maps of real corpora."""

import shutil

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr

from geolect.dialects.continuum import compute_cosine_distances
from geolect.geography.sphere import compute_place_points
from support import query_frame, query_scalar, run_dbt, run_geolect, serve_directory


def test_wenker(wenker):
    assert query_scalar(wenker, "select count(distinct place_id) from dialect_regions") >= 2000
    best_score_query = "select max(v_measure) from cluster_scores where not is_retrofitted and "
    recommended_score = query_scalar(
        wenker, best_score_query + "method = 'counts' and algorithm = 'ward_refined'"
    )
    assert recommended_score >= 0.78
    assert (
        recommended_score - query_scalar(wenker, best_score_query + "method = 'geography'") >= 0.10
    )
    assert (
        query_scalar(wenker, best_score_query + "method = 'doc2vec' and algorithm = 'ward'") > 0.45
    )


def test_swiss_jodel(jodel):
    embeddings = query_frame(
        jodel,
        """from place_embeddings join places using (place_id)
        where method = 'counts' and not is_retrofitted and document_count >= 30""",
    )
    assert query_scalar(jodel, "select count(*) from documents") == 5085
    distances = (
        compute_cosine_distances(np.stack(embeddings.vector)),
        pdist(compute_place_points(embeddings)),
    )
    assert spearmanr(*distances).statistic >= 0.68


def test_fetch_wenker(data_directory, tmp_path):
    environment = {"GEOLECT_CACHE": str(tmp_path / "cache")}
    with serve_directory(data_directory / "upstream") as address:
        run_geolect("fetch", "wenker", "--base-url", address, cwd=tmp_path, env=environment)
    actual, expected = (
        pd.read_csv(path, keep_default_na=False).sort_values(
            ["place", "sentence"], ignore_index=True
        )
        for path in (tmp_path / "data/wenker.csv.gz", data_directory / "corpora/wenker.csv.gz")
    )
    assert list(actual.text.str.strip()) == list(expected.text.str.strip())
    assert list(actual.latitude) == pytest.approx(list(expected.latitude))


def test_wenker_is_one_language_with_high_prussian_as_an_island(wenker):
    share_query = (
        "select sum(token_count) filter (language = 'de') / sum(token_count) from documents"
    )
    assert query_scalar(wenker, share_query) >= 0.95
    regions = query_frame(wenker, "from dialect_regions join places using (place_id) where k = 2")
    villages = regions[regions.latitude.between(53.6, 54.2) & regions.longitude.between(19.4, 20.9)]
    high_german = regions.cluster[regions.latitude < 49].mode()[0]
    assert len(villages) == 16 and (villages.cluster == high_german).sum() >= 12


def test_dbts_tests_pass_on_wenker(wenker, tmp_path):
    result = run_dbt(
        shutil.copy(wenker, tmp_path / "wenker.duckdb"), "test", "-s", "test_type:data"
    )
    assert result.returncode == 0, result.stdout
