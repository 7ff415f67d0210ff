"""JSON and JSON Lines files. Nested fields are flattened to dot-separated names."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa

from geolect.readers.api_responses import iter_posts
from geolect.readers.context import ReadContext
from geolect.readers.records import Record, iter_record_blocks
from geolect.readers.streams import PREVIEW_CHARACTERS, PREVIEW_ROW_COUNT, open_text, read_lines
from geolect.readers.table import convert_blocks
from geolect.runtime.batching import BATCH_ROWS

_ARRAY_START_REGEX, _ITEM_SEPARATOR_REGEX = re.compile(r"\ufeff?\s*\[\s*"), re.compile(r"\s*,\s*")
_MAX_FIELD_NAME_LENGTH = 200  # more deeply nested values remain JSON text


def read_batches(context: ReadContext) -> Iterator[pa.Table]:
    """Yield one row per JSON object."""
    path, encoding = context.path, context.layout.encoding
    values = (context.is_preview and _read_array_start(path, encoding)) or _iter_values(
        path, encoding
    )
    posts = chain.from_iterable(map(iter_posts, values))
    records = (dict(_flatten_record(post)) if isinstance(post, dict) else None for post in posts)
    batch_size = PREVIEW_ROW_COUNT if context.is_preview else BATCH_ROWS
    return convert_blocks(context, iter_record_blocks(records, context.layout, batch_size))


def _read_array_start(path: Path, encoding: str | None) -> list[Any]:
    """Return the first items of a file that is one large JSON array, and nothing for other files."""
    with open_text(path, encoding) as stream:
        text = stream.read(PREVIEW_CHARACTERS)
    items, end, decoder = [], 0, json.JSONDecoder(strict=False)
    separator_regex = _ARRAY_START_REGEX
    with suppress(ValueError):  # the last item is truncated
        while len(text) == PREVIEW_CHARACTERS and (separator := separator_regex.match(text, end)):
            item, end = decoder.raw_decode(text, separator.end())
            items.append(item)
            separator_regex = _ITEM_SEPARATOR_REGEX
    return items


def _iter_values(path: Path, encoding: str | None) -> Iterator[Any]:
    """Yield the JSON document, or the value of each line. Invalid lines yield None."""
    with open_text(path, encoding) as stream:
        first_line = next(filter(str.strip, stream), "").lstrip("\ufeff ")
        lines = filter(str.strip, iter(lambda: read_lines(stream), ""))
        values: Any = map(_parse_json_line, chain([first_line], lines))
        starts_document = first_line.startswith("[") or first_line.rstrip().endswith(
            ("{", "[", ",")
        )
        if starts_document and _parse_json_line(first_line) is None:
            values = [json.loads(first_line + stream.read(), strict=False)]
        yield from values


def _parse_json_line(line: str) -> Any:
    try:
        return json.loads(line.rstrip(", \n"), strict=False)
    except (ValueError, RecursionError):
        return None


def _flatten_record(record: Record, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict) and len(prefix + key) < _MAX_FIELD_NAME_LENGTH:
            yield from _flatten_record(value, f"{prefix}{key}.")
        elif value is not None:
            yield prefix + key, value
