"""Stream Common Crawl WET and WARC files as corpus rows.

Each accepted paragraph is a row. The discarded content of a page (the entire page, or all its short
paragraphs) is aggregated into one rejected row without text.
"""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from fastwarc.warc import ArchiveIterator, WarcRecord, WarcRecordType
from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.encoding import detect_encoding
from resiliparse.parse.html import HTMLTree

from geolect.errors import InputError
from geolect.readers.context import ReadContext
from geolect.readers.streams import MAX_ROW_CHARACTERS, open_bytes
from geolect.runtime.batching import iter_batches

MIN_PARAGRAPH_CHARACTERS = 50
# Links, e-mail addresses, @mentions, hashtags, emoji and control characters.
NOISE_PATTERN = (
    r"https?://\S+|www\.\S+|\S*@\S+|#\S+"
    "|[\x00-\x08\x0e-\x1f\x7f\ufeff\ufffd\u2600-\u27bf\U0001f000-\U0001faff]+"
)
_WHITESPACE_PATTERN = "[ \t\r\x0b\x0c\xa0\u3000]{2,}|[\t\r\x0b\x0c\xa0\u3000]"

TRUNCATED_MESSAGE = "the record is cut off"
NO_COUNTRY_MESSAGE = "the web address has no country's domain"
NO_TEXT_MESSAGE = "the page has no main text"
TOO_SHORT_MESSAGE = f"paragraphs of under {MIN_PARAGRAPH_CHARACTERS} characters after cleaning"
_PROBLEM_CODES = {
    NO_COUNTRY_MESSAGE: "no_location",
    NO_TEXT_MESSAGE: "no_text",
    TOO_SHORT_MESSAGE: "too_short",
}


@dataclass(frozen=True)
class _Page:
    url: str | None
    text: str = ""
    problem: str | None = None
    size: int = 0


def read_batches(context: ReadContext) -> Iterator[pa.Table]:
    """Yield batches with url, text, problem, row_number and `crawl`, a struct of per-row counts.

    There is no date column, because the crawl date is not the date of writing.
    """
    row_offset = page_offset = 0
    sized_pages = (
        (page, len(page.text)) for page in _iter_pages(context.path, context.infer_country)
    )
    for pages in iter_batches(sized_pages):
        rows = _build_paragraph_rows(pages, page_offset)
        yield rows.append_column("row_number", pa.array(np.arange(len(rows)) + row_offset + 1))
        row_offset, page_offset = row_offset + len(rows), page_offset + len(pages)


class _TruncationTolerantStream(io.RawIOBase):
    """A stream that treats truncation as end of file and records the last four bytes read."""

    def __init__(self, stream: Any) -> None:
        self._stream, self.last_bytes = stream, b""

    def read(self, size: int = -1) -> bytes:
        try:
            chunk = bytes(self._stream.read1(size))
        except EOFError:
            chunk = self.last_bytes = b""
        self.last_bytes = (self.last_bytes + chunk[-4:])[-4:]
        return chunk

    def tell(self) -> int:
        return int(self._stream.tell())


def _iter_pages(path: Path, get_country: Callable[[str], str | None]) -> Iterator[_Page]:
    has_records = False
    with open_bytes(path) as stream:
        tolerant_stream = _TruncationTolerantStream(stream)
        try:
            for record in ArchiveIterator(tolerant_stream, parse_http=False, stream_detect=False):
                has_records, url = True, (record.headers.get("WARC-Target-URI") or "").strip("<>")
                if "Content-Length" not in record.headers:
                    page = _Page(url, problem=TRUNCATED_MESSAGE)
                elif record.record_type in (WarcRecordType.conversion, WarcRecordType.response):
                    page = _read_page(record, url, get_country)
                else:
                    continue
                yield page
                if page.problem == TRUNCATED_MESSAGE:
                    return
        except OSError:
            # mid-file corruption would silently drop the remaining records
            if tolerant_stream.read(1):
                raise
            tolerant_stream.last_bytes = b""
    if not has_records:
        raise InputError("it holds no WARC records.")
    if tolerant_stream.last_bytes != b"\r\n\r\n":
        yield _Page(None, problem=TRUNCATED_MESSAGE)


def _read_page(record: Any, url: str, get_country: Callable[[str], str | None]) -> _Page:
    is_html = record.record_type == WarcRecordType.response
    if (size := record.content_length) > MAX_ROW_CHARACTERS:
        return _Page(url, problem=f"the record is over the limit of {MAX_ROW_CHARACTERS:,} bytes")
    if not get_country(url):
        is_complete = record.consume() == size
        return _Page(
            url,
            problem=NO_COUNTRY_MESSAGE if is_complete else TRUNCATED_MESSAGE,
            size=0 if is_html else size,
        )
    if len(content := record.reader.read()) < size:
        return _Page(url, problem=TRUNCATED_MESSAGE)
    if not is_html:
        return _Page(url, content.decode(errors="replace"))
    try:
        return _Page(url, _extract_main_text(content))
    except (OSError, ValueError):
        return _Page(url, problem="the record is no web page")


def _extract_main_text(response: bytes) -> str:
    """Return the main text of the page in an HTTP `response`, without boilerplate."""
    record = WarcRecord()
    record.set_bytes_content(response)
    record.is_http = True
    # Common Crawl stores decoded bodies, but older crawls kept the original encoding headers.
    body = response.partition(b"\r\n\r\n")[2][:1000].lstrip(b"\xef\xbb\xbf \t\r\n")
    record.parse_http(auto_decode="none" if body.startswith(b"<") and b"\0" not in body else "all")
    headers = record.http_headers
    if (
        not headers
        or headers.status_code != 200
        or "html" not in (record.http_content_type or "html")
    ):
        raise ValueError
    html = record.reader.read(MAX_ROW_CHARACTERS)
    tree = HTMLTree.parse_from_bytes(
        html, record.http_charset or detect_encoding(html, from_html_meta=True) or "utf-8"
    )
    return str(extract_plain_text(tree, main_content=True, list_bullets=False, alt_texts=False))


def _build_paragraph_rows(pages: list[_Page], page_offset: int) -> pa.Table:
    lines_by_page = pc.split_pattern(pa.array([page.text for page in pages], pa.string()), "\n")
    lines, line_page_indices = (
        lines_by_page.flatten(),
        lines_by_page.value_parent_indices().to_numpy(),
    )
    line_sizes = pc.binary_length(lines).to_numpy()
    long_indices = np.flatnonzero(line_sizes >= MIN_PARAGRAPH_CHARACTERS)
    long_indices = long_indices[
        pc.utf8_length(lines.take(long_indices)).to_numpy() >= MIN_PARAGRAPH_CHARACTERS
    ]
    cleaned_lines = pc.utf8_trim_whitespace(
        _replace_with_space(
            _replace_with_space(lines.take(long_indices), NOISE_PATTERN), _WHITESPACE_PATTERN
        )
    )
    is_accepted = pc.utf8_length(cleaned_lines).to_numpy() >= MIN_PARAGRAPH_CHARACTERS
    accepted_indices, texts = long_indices[is_accepted], cleaned_lines.filter(is_accepted)

    is_short = line_sizes > 0
    is_short[accepted_indices] = False
    short_counts, short_sizes = (
        np.bincount(line_page_indices, weights, len(pages)).astype(int)
        for weights in (is_short, is_short * line_sizes)
    )
    has_text = np.bincount(line_page_indices[accepted_indices], minlength=len(pages)) > 0
    rejected_page_indices = np.flatnonzero((short_counts > 0) | ~has_text)
    problems = [
        pages[index].problem or (TOO_SHORT_MESSAGE if short_counts[index] else NO_TEXT_MESSAGE)
        for index in rejected_page_indices
    ]
    row_page_indices = np.append(line_page_indices[accepted_indices], rejected_page_indices)
    crawl_counts = {
        "page_number": row_page_indices + page_offset + 1,
        "paragraph_count": np.append(
            np.ones(len(accepted_indices), int), short_counts[rejected_page_indices]
        ),
        "byte_count": np.append(
            pc.binary_length(texts),
            (short_sizes + [page.size for page in pages])[rejected_page_indices],
        ).astype(int),
        "cleaned_byte_count": np.append(
            line_sizes[accepted_indices] - pc.binary_length(texts).to_numpy(),
            np.zeros(len(rejected_page_indices), int),
        ),
    }
    columns = {
        "url": pa.array([page.url for page in pages], pa.string()).take(row_page_indices),
        "text": pa.concat_arrays([texts, pa.nulls(len(rejected_page_indices), pa.string())]),
        "problem": pa.concat_arrays(
            [pa.nulls(len(accepted_indices), pa.string()), pa.array(problems, pa.string())]
        ),
        "problem_code": pa.array(
            [None] * len(accepted_indices)
            + [_PROBLEM_CODES.get(problem, "malformed") for problem in problems],
            pa.string(),
        ),
        "crawl": pa.StructArray.from_arrays(list(crawl_counts.values()), list(crawl_counts)),
    }
    return pa.table(columns).take(np.argsort(row_page_indices, kind="stable"))


def _replace_with_space(lines: pa.Array, pattern: str) -> pa.Array:
    """Replace each match of `pattern` with a space.

    Matching is much faster than replacing, so only the few matching lines are rewritten.
    """
    has_match = pc.match_substring_regex(lines, pattern)
    return pc.replace_with_mask(
        lines, has_match, pc.replace_substring_regex(lines.filter(has_match), pattern, " ")
    )
