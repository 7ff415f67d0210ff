from geolect.readers.formats.crawl import TRUNCATED_MESSAGE
from support import query_scalar, run_geolect


def test_the_real_crawl_files(data_directory, tmp_path):
    run_geolect("build", data_directory / "crawl", "--only", "corpus", cwd=tmp_path)
    db = tmp_path / "geolect.duckdb"
    assert (
        query_scalar(
            db,
            "select count(distinct file) from (select file from documents union select file from rejected_rows)",
        )
        == 4
    )
    assert query_scalar(
        db,
        f"select list(parse_filename(file)) from rejected_rows where reason = '{TRUNCATED_MESSAGE}'",
    ) == ["truncated.warc.wet"]
    assert query_scalar(db, "select min(length(text)) from documents") >= 50
