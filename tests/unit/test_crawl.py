import gzip
from http.server import BaseHTTPRequestHandler

import pytest

from crawl_files import LONG_PARAGRAPH, make_archive
from geolect.errors import InputError
from geolect.fetch import crawl
from geolect.readers.context import ReadContext
from geolect.readers.formats.crawl import TRUNCATED_MESSAGE, read_batches
from geolect.readers.layout import Layout
from support import serve_http


@pytest.mark.parametrize("is_html", [False, True])
@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz"])
@pytest.mark.parametrize("truncated_bytes", [30, 150, 240])
def test_a_truncated_file_keeps_its_complete_records_and_reports_the_truncation(
    tmp_path, name, truncated_bytes, is_html
):
    content = make_archive(
        [("a.de", f"{LONG_PARAGRAPH} {n}") for n in range(3)],
        is_compressed=name.endswith("gz"),
        is_html=is_html,
    )
    (tmp_path / name).write_bytes(content[:-truncated_bytes])
    rows = [
        row
        for batch in read_batches(
            ReadContext(tmp_path / name, Layout({}, []), infer_country=lambda url: "DE")
        )
        for row in batch.to_pylist()
    ]
    assert [row["text"] or row["problem"] for row in rows] == [
        f"{LONG_PARAGRAPH} 0",
        f"{LONG_PARAGRAPH} 1",
        TRUNCATED_MESSAGE,
    ]


def test_fetch_backs_off_resumes_and_never_finalises_a_partial_file(tmp_path, monkeypatch):
    content, sleep_durations, range_starts = (
        make_archive([("a.de", LONG_PARAGRAPH * 99)] * 9, is_compressed=True),
        [],
        [],
    )
    responses = [503, 429, "truncated", "truncated", 200]

    class FlakyHandler(BaseHTTPRequestHandler):
        def do_GET(self):
            is_listing = self.path.endswith("wet.paths.gz")
            body, response = (
                (gzip.compress(b"x/a.wet.gz\nx/b.wet.gz\n"), 200)
                if is_listing
                else (content, responses.pop(0))
            )
            start = int(self.headers.get("Range", "bytes=0-")[6:-1])
            range_starts.append(start)
            assert not (tmp_path / "x/a.wet.gz").exists() or "b.wet" in self.path
            self.send_response(response if response in (503, 429, 404) else 206 if start else 200)
            if "a.wet" in self.path:
                self.send_header("Retry-After", "7")
            self.send_header("Content-Length", str(len(body) - start))
            self.end_headers()
            self.wfile.write(body[start : start + 500] if response == "truncated" else body[start:])

    monkeypatch.setattr("time.sleep", sleep_durations.append)
    with serve_http(FlakyHandler) as address:
        assert "1 of the listing's 2" in crawl.fetch_crawl(
            "CC-MAIN-2024-22", tmp_path, base_url=address, file_type="wet", limit=1
        )
        assert (tmp_path / "x/a.wet.gz").read_bytes() == content
        assert sleep_durations[:2] == [7, 7] and range_starts[-2:] == [500, 1000]
        responses += ["truncated", *[503] * 9]
        with pytest.raises(InputError, match="again"):
            crawl.fetch_crawl(
                "CC-MAIN-2024-22", tmp_path, base_url=address, file_type="wet", limit=None
            )
        assert sleep_durations[-1] > 100
        assert sorted(path.name for path in (tmp_path / "x").iterdir()) == [
            "a.wet.gz",
            "b.wet.gz.part",
        ]
        (tmp_path / "bad.paths").write_text("../outside.gz\n")
        with pytest.raises(InputError, match="not a path within"):
            crawl.fetch_crawl(
                str(tmp_path / "bad.paths"), tmp_path, base_url=address, file_type="wet", limit=1
            )
