from crawl_files import LONG_PARAGRAPH, make_archive
from support import query_frame, query_scalar, run_geolect

SITES = {
    "пример.рф": "RU",
    "xn--e1afmkfd.xn--p1ai": "RU",
    "bbc.co.uk": "GB",
    "a.com.na": "NA",
    "WWW.NRK.NO:80": "NO",
    "a.io": None,
    "a.com": None,
    "10.0.0.1": None,
}


def test_every_step(tmp_path):
    pages = [
        (
            site,
            f"Home\n{LONG_PARAGRAPH} {index} https://x.org/y 😂\nsee https://{'x' * 60}.org\n{LONG_PARAGRAPH}",
        )
        for index, site in enumerate(SITES)
    ]
    (tmp_path / "a.warc.wet.gz").write_bytes(make_archive(pages, is_compressed=True))
    html = f"<html><body><nav><a href=/>{LONG_PARAGRAPH} in a menu</a></nav><main><p>{LONG_PARAGRAPH} für Käse</p></main></body></html>"
    (tmp_path / "b.warc").write_bytes(make_archive([("a.ch", html)], is_html=True))
    run_geolect("build", ".", "--only", "demographics", cwd=tmp_path)
    db = tmp_path / "geolect.duckdb"
    country_codes = query_frame(db, "from documents").set_index("text").country_code
    assert [country_codes.get(f"{LONG_PARAGRAPH} {index}") for index in range(len(SITES))] == list(
        SITES.values()
    )
    assert list(country_codes[country_codes == "CH"].index) == [f"{LONG_PARAGRAPH} für Käse"]
    assert query_scalar(db, "select count(posted_at) = 0 and min(language) = 'en' from documents")
    steps = query_frame(db, "from crawl_steps").set_index("step")
    assert steps.paragraph_count.to_dict() == {
        "country": 0,
        "cleaning": 0,
        "length": 10,
        "duplicates": 1,
        "kept": 10,
    }
    assert steps.page_count["country"] == 3
    assert set(query_frame(db, "from production_bias").country_code) == {
        "RU",
        "GB",
        "NA",
        "NO",
        "CH",
    }
