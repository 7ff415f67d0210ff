import pytest

from support import query_frame, query_scalar, run_geolect


def test_dunns_twitter_counts(data_directory, tmp_path):
    file = data_directory / "earthlings/map.countries.csv"
    options = [
        f"language_counts={file}",
        f"demographics={file}",
        "count_columns={count: Twitter Total Words Per Country}",
    ]
    run_geolect(
        "build",
        "--only",
        "demographics",
        *(argument for option in options for argument in ("--set", option)),
        cwd=tmp_path,
    )
    db = tmp_path / "geolect.duckdb"
    correlations = (
        query_frame(db, "from bias_correlations where is_without_outliers")
        .set_index("factor")
        .pearson
    )
    assert list(correlations[["population", "internet_users", "gdp"]]) == pytest.approx(
        [0.55, 0.63, 0.62], abs=0.015
    )
    assert (
        query_scalar(
            db,
            "select (select count(*) from production_bias) + (select count(*) from rejected_counts)",
        )
        == 236
    )
