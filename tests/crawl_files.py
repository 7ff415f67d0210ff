"""WARC and WET files for the crawl tests."""

import io

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

LONG_PARAGRAPH = "This paragraph is comfortably longer than the fifty characters that are needed"


def make_archive(pages, *, is_compressed=False, is_html=False):
    stream = io.BytesIO()
    writer = WARCWriter(stream, gzip=is_compressed)
    for site, text in pages:
        headers = (
            StatusAndHeaders(
                "200 OK", [("Content-Type", "text/html; charset=iso-8859-1")], "HTTP/1.1"
            )
            if is_html
            else None
        )
        content = io.BytesIO(text.encode("latin-1" if is_html else "utf-8"))
        record_type = "response" if is_html else "conversion"
        writer.write_record(
            writer.create_warc_record(
                f"http://{site}/page", record_type, content, http_headers=headers
            )
        )
    return stream.getvalue()
